#!/usr/bin/env bash
# Sets up .venv, then runs lint, types and all tests. With arguments, runs only pytest with those.
set -euo pipefail
cd "$(dirname "$0")"

if ! cmp -s pyproject.toml .venv/installed-from.toml; then
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    .venv/bin/python -m pip install --quiet --editable '.[test]'
    cp pyproject.toml .venv/installed-from.toml
fi
export PATH="$PWD/.venv/bin:$PATH"

if [ $# -gt 0 ]; then
    exec pytest "$@"
fi
ruff check
ruff format --check
mypy
NUMBA_BOUNDSCHECK=1 pytest -q tests/filters tests/clean
pytest -q
