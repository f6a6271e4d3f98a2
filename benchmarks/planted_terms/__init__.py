"""Plants a technique in real notes, and counts how many `unsupported_term` finds."""
