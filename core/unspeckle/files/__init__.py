"""Image files.

A file that keeps its format is not converted and saved again: its own structure is copied, with new
pixel data put in. That is how everything else in it survives, including what no library knows about.
"""
