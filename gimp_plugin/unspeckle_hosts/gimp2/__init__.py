"""The host for GIMP 2.10, whose plug-ins run on Python 2.7."""
