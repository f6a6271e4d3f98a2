"""Changes one number at a time in real papers, and counts the changes that `audit` finds."""
