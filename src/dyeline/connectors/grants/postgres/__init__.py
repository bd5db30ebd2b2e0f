"""PostgreSQL: column grants, masking views and row security."""
