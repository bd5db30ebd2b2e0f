"""Enforcement in Trino, through its file access control or its OPA plug-in."""
