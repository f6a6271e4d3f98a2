"""Tells people what is new or resolved since they were last told."""
