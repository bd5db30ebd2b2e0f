"""Who may read what, and seeing to it."""
