"""Turns a project's files into rows of the warehouse."""
