"""The height-field filter, and the other tools for masks and selections."""
