"""What all filters share: checks, lightness, `where` and changes."""
