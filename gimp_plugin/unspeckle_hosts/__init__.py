"""The plug-in files that the installer copies into GIMP."""
