"""Keeps a literature record honest."""
