"""Writes docs/findings.md from the per-seed results in runs.csv."""
