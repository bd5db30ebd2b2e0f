"""What `sql.masks` must know of types and engines."""
