"""Rules that delete or anonymise rows once they are old enough."""
