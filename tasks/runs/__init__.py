"""Corpora, devices, and the one way that a job becomes a result."""
