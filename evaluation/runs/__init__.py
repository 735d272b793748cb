"""Launching runs and doing them."""
