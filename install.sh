#!/bin/sh
# Finds any Python, GIMP's own included, and has it run the installer. See --help.
bootstrap=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)/core/unspeckle/install/bootstrap.py

# Without its command-line tools, a Mac answers `python3` with an offer to install them.
command -v xcode-select >/dev/null && ! xcode-select -p >/dev/null 2>&1 && usual= || usual='python3 python'
for python in "${PYTHON:-}" $usual /opt/homebrew/bin/python3 /usr/local/bin/python3 \
    /Applications/[Gg][Ii][Mm][Pp]*.app/Contents/MacOS/python* ~/Applications/[Gg][Ii][Mm][Pp]*.app/Contents/MacOS/python*; do
    ("$python" -E -c 'import argparse' || exit) >/dev/null 2>&1 && exec "$python" -E "$bootstrap" "$@"
done
case $(flatpak list --app --columns=application 2>/dev/null) in *org.gimp.GIMP*)
    exec flatpak run --command=env org.gimp.GIMP XDG_CONFIG_HOME="${XDG_CONFIG_HOME:-}" \
        XDG_DATA_HOME="${XDG_DATA_HOME:-}" python3 -E "$bootstrap" "$@"
esac
# Some releases for the Mac let only GIMP itself start their Python.
for gimp in /Applications/[Gg][Ii][Mm][Pp]*.app/Contents/MacOS/gimp ~/Applications/[Gg][Ii][Mm][Pp]*.app/Contents/MacOS/gimp; do
    [ -x "$gimp" ] && UNSPECKLE_ARGV=$(printf '%s\n' "$bootstrap" "$@") exec "$gimp" -n -i -d -f --quit \
        --batch-interpreter python-fu-eval -b "import os, runpy, sys
sys.argv = os.environ['UNSPECKLE_ARGV'].splitlines()
try: runpy.run_path(sys.argv[0], run_name='__main__')
except SystemExit as stop: assert not stop.code, stop.code  # GIMP would report an exit as a crash."
done
echo 'Neither GIMP nor Python was found. Install GIMP (https://www.gimp.org/downloads/) and run this again.' >&2
exit 1
