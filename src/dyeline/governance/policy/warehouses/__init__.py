"""The grants in warehouses: read, compared with the policies, and driven by them."""
