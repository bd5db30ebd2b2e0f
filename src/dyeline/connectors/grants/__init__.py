"""Reads the grants of warehouses, and writes them."""
