"""Erasing from SQL databases: one way to select and change rows, and for each engine its own way to purge."""
