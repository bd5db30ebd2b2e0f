"""From an identifier to a plan."""
