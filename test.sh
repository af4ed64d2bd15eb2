#!/usr/bin/env bash
# Sets up .venv, then runs lint, types and all tests. With arguments, runs only pytest with those.
# `--on wine|arm|flatpak` before them runs pytest as that platform.
set -euo pipefail
cd "$(dirname "$0")"

if ! cmp -s pyproject.toml .venv/installed-from.toml; then
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    .venv/bin/python -m pip install --quiet --editable '.[test]'
    cp pyproject.toml .venv/installed-from.toml
fi
export PATH="$PWD/.venv/bin:$PATH"

# The tests of PDF and JPEG check results with other people's programs.
if ! type qpdf pdftoppm jpegtran >/dev/null 2>&1 && [ "$(id -u)" = 0 ] && type apt-get >/dev/null 2>&1; then
    apt-get update -qq || true
    apt-get install -qy --no-install-recommends libjpeg-turbo-progs poppler-utils qpdf
fi

if [ "${1:-}" = --on ]; then
    exec python -m tests.platforms "${@:2}"
elif [ $# -gt 0 ]; then
    exec pytest "$@"
fi
ruff check
ruff format --check
mypy
NUMBA_BOUNDSCHECK=1 pytest -q tests/filters tests/clean
pytest -q
