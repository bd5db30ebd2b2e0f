"""PostgreSQL 13 and later: column grants, masking views and row security."""
