"""Nights: when they are due, how the present one is going, and what came of the past ones."""
