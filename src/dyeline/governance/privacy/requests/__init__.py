"""Requests for erasure and access, from their receipt to their approval."""
