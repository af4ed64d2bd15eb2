@rem Double-click this on Windows to remove Unspeckle.
@"%~dp0install.cmd" --uninstall %*
