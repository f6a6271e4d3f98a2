"""Keeps a literature record honest. Its interfaces are its commands, files and SQL views."""

__all__: list[str] = []
