"""The OpenID AuthZEN 1.0 protocol."""
