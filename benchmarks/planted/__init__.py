"""Plants faults of every kind in clean, invented literature, and counts what each check finds."""
