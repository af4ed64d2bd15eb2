"""Despeckle by region."""
