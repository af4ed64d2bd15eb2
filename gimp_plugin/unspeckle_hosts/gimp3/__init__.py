"""The host for GIMP 3."""
