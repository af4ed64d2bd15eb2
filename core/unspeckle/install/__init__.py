"""Putting the plug-in into GIMP, taking it out, and finding out why it does not work."""
