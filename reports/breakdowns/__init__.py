"""Failures and losses counted by metadata value and by cluster."""
