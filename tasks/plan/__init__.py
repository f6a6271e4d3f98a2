"""Decides what to run, and in what order."""
