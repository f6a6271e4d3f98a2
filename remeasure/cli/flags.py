"""Reads a flag with the parser of the setting that it overrides."""

from collections.abc import Callable
from typing import TypeVar

from tasks.project.problems import InputError

Value = TypeVar("Value")


def parse_flag(name: str, typed: str | None, parse: Callable[[str], Value]) -> Value | None:
    try:
        return None if typed is None else parse(typed)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
