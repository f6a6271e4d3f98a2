"""Suites that rows must meet before they are loaded: keys, nulls, ranges and references."""

from quality.gates.admission import find_rejections

__all__ = ["find_rejections"]
