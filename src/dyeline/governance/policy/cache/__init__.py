"""What makes decisions quick, and keeps them true to the store."""
