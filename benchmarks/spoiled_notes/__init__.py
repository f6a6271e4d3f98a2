"""Changes one number at a time in real notes, and counts how often `unsupported_number` sees it."""
