#!/bin/sh
# Double-click this on a Mac to install Unspeckle.
sh "$(dirname -- "$0")/install.sh" "$@"
status=$?
printf '\nPress Return to finish. '
read -r _
exit $status
