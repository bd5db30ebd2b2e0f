"""Deleting rows for good, and checking that they are gone: one module for each kind of store."""
