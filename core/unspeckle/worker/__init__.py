"""The worker: the process that filters pixels for the GIMP plug-ins."""
