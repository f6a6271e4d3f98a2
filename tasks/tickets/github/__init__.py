"""Mirrors tickets to GitHub Issues. The issues themselves say what has been mirrored."""
