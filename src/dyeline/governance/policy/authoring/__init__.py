"""Policies as code: checked, tested and previewed before they are stored, and explained afterwards."""
