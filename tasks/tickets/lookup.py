"""Finds a ticket from as much of its id as somebody typed."""

from collections.abc import Collection

from tasks.project.problems import InputError

_SHORTEST_PREFIX = 3


def find_ticket_id(typed: str, ids: Collection[str], listed_by: str = "--all") -> str:
    """`listed_by` is the flag of `tickets list` that shows these ids."""
    digits = typed.strip().lower().removeprefix("t-")
    if f"T-{digits}" in ids:
        return f"T-{digits}"
    matches = [it for it in ids if len(digits) >= _SHORTEST_PREFIX and it.startswith(f"T-{digits}")]
    if len(matches) > 1:
        raise InputError(f'"{typed}" could be {" or ".join(matches)}. Type more of it.')
    if not matches:
        raise InputError(f'There is no ticket "{typed}". See `remeasure tickets list {listed_by}`.')
    return matches[0]
