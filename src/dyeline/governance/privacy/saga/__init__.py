"""Carries out approved erasures, verifies them, and sees that they stay done."""
