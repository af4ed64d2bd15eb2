#!/bin/sh
# Double-click this on a Mac to remove Unspeckle.
exec sh "$(dirname -- "$0")/install.command" --uninstall "$@"
