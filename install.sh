#!/bin/sh
# Installs Unspeckle for the current user, in a Python environment of its own, and adds it to GIMP.
# Run it again to upgrade. Options go to `unspeckle gimp install`.
set -eu

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
commands=${XDG_BIN_HOME:-$HOME/.local/bin}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

is_recent() {
    "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

identify() {
    "$1" -I -c 'import os, sys; print(os.path.realpath(sys.base_prefix), sys.version_info[:2])' 2>/dev/null
}

case ${1:-} in -h | --help)
    cat <<'END'
Usage: ./install.sh [--plugin-dir FOLDER] [--gimp-version 2.10|3]

Installs or upgrades the unspeckle command and the GIMP plug-in. Needs no root.

  PYTHON=...          the Python to build on (3.11 or newer)
  UNSPECKLE_HOME=...  where the environment goes (default: ~/.local/share/unspeckle)
END
    exit
    ;;
esac

if [ "$(id -u)" = 0 ] && [ "${SUDO_USER:-root}" != root ]; then
    fail "Run this without sudo: the plug-in belongs in your own GIMP settings, not in root's."
fi

# A sandboxed GIMP cannot see the system's Python, and a snap cannot see hidden folders either.
sandboxed=
home=$data/unspeckle
if has flatpak && flatpak info org.gimp.GIMP >/dev/null 2>&1; then
    sandboxed=yes
fi
if has snap && snap list gimp >/dev/null 2>&1; then
    sandboxed=yes
    home=$HOME/Unspeckle
fi
home=${UNSPECKLE_HOME:-$home}
case $home in /*) ;; *) home=$PWD/$home ;; esac
environment=$home/environment

uvs_python() {
    uv python find --system --no-project "$@" '>=3.11' 2>/dev/null
}

# Prints the path of a self-contained Python, which uv fetches into our folder.
own_python() (
    export UV_PYTHON_INSTALL_DIR="$home/python"
    uvs_python --managed-python || { uv python install --no-bin 3.13 >&2 && uvs_python --managed-python; }
)

find_python() {
    if [ -n "$sandboxed" ] && has uv && own_python; then
        return
    fi
    for name in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if is_recent "$name"; then
            # The real program, not a version manager's shim.
            "$name" -I -c 'import sys; print(sys.executable)'
            return
        fi
    done
    has uv && { uvs_python || own_python; }
}

python=${PYTHON:-$(find_python || echo python3)}
is_recent "$python" || fail \
    "Unspeckle needs Python 3.11 or newer. Found: $("$python" -V 2>/dev/null || echo "no such Python as $python")." \
    "Install a newer one (https://www.python.org/downloads/), or uv (https://docs.astral.sh/uv/), which" \
    "fetches one, and run this again. To name a Python yourself: PYTHON=/path/to/python3 ./install.sh"

if ! has uv && ! "$python" -I -c 'import ensurepip, venv' 2>/dev/null; then
    package=$("$python" -I -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
    fail "This Python cannot make environments: its venv module is packaged apart." \
        "On Debian or Ubuntu: sudo apt install $package" \
        "Or, without root, install uv (https://docs.astral.sh/uv/). Then run this again."
fi

# An environment that works is kept, so that a failed download leaves the old release in place.
echo "Installing into $environment"
if [ "$(identify "$environment/bin/python")" != "$(identify "$python")" ]; then
    if [ -f "$environment/pyvenv.cfg" ]; then
        rm -rf -- "$environment"
    fi
    "$python" -I -m venv --without-pip "$environment"
fi

# Building from a copy leaves the checkout as it is, and keeps an earlier build's files out.
copy=$(mktemp -d)
trap 'rm -rf -- "$copy"' EXIT
trap 'exit 130' HUP INT TERM
(cd "$checkout" && cp -R pyproject.toml README.md core docs gimp_plugin "$copy")
chmod -R u+w "$copy"

# Where the newest release has no wheel for this machine, take an older one rather than need a compiler.
set_up() {
    "$@" --quiet --only-binary numba --only-binary llvmlite --only-binary numpy --only-binary imagecodecs \
        --only-binary pillow "$copy" || fail "The packages could not be installed: see the message above."
}
if has uv; then
    set_up uv pip install --python "$environment/bin/python" --reinstall-package unspeckle
else
    "$environment/bin/python" -I -m ensurepip >/dev/null
    set_up "$environment/bin/python" -I -m pip install --disable-pip-version-check
fi

link=$commands/unspeckle
mkdir -p "$commands"
case $(readlink "$link" || { [ -e "$link" ] || echo none; }) in
none | */environment/bin/unspeckle)
    ln -sf "$environment/bin/unspeckle" "$link"
    case :$PATH: in
    *:"$commands":*) echo "The command is $link" ;;
    *) printf '%s\n' "The command is $link, which is not on your PATH yet. Add this to your shell's profile:" \
        "    export PATH=\"$commands:\$PATH\"" ;;
    esac
    ;;
*) echo "$link is not this installer's and was left alone. The command is $environment/bin/unspeckle" ;;
esac

"$environment/bin/python" -I -m unspeckle gimp install "$@"
