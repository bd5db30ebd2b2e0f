"""Erases from folders of files, and from the table formats that are built on them."""
