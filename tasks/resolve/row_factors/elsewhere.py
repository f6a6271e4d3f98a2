"""Gives systems the settings that another table of the paper lists for them."""

import re
from collections.abc import Mapping, Sequence

from tasks.resolve.names import tokens_of
from tasks.resolve.row_factors.systems import System

_LISTS_SETTINGS = re.compile(
    r"hyper-?\s?parameter|(?:training|implementation|experiment\w*|model|run|fine-?tuning) "
    r"(?:details|settings?|set-?ups?|config\w*|recipes?)|^\W*(?:settings|configurations?)\b",
    re.IGNORECASE,
)
# Each system is compared with each that is listed, so both numbers are bounded.
_MOST_SYSTEMS = 60
_MOST_LISTS = 8


def read_elsewhere(tables: Mapping[str, Sequence[System]], captions: Mapping[str, str]) -> None:
    """A system gets the settings of the one listed system whose name says most of its own."""
    small = {name: its for name, its in tables.items() if 1 < len(its) <= _MOST_SYSTEMS}
    lists = [name for name, its in small.items() if _lists_settings(its, captions[name])]
    listed = [
        (name, it, words, set(tokens_of(captions[name])))
        for name in lists[:_MOST_LISTS]
        for repeats in [len({(it.group, it.name) for it in small[name]}) < len(small[name])]
        for it in small[name]
        if (words := _words(it) | (_starting_point(it) if repeats else set())) and it.levels
    ]
    for system in (it for name, its in small.items() if name not in lists for it in its):
        own = _words(system) | _starting_point(system) if listed else set()
        # Where two tables list a `7B`, their captions say whose it is.
        fits = [
            ((len(words), len(own & caption)), name, it)
            for name, it, words, caption in listed
            if words <= own
        ]
        closest = max((fit for fit, _, _ in fits), default=None)
        best = [it for it in fits if it[0] == closest]
        if len(best) == 1:
            _, name, source = best[0]
            exact = _words(source) == _words(system)
            system.levels = {
                factor: it._replace(source="elsewhere", table=name, sure=it.sure and exact)
                for factor, it in source.levels.items()
                if it.sure and it.source in ("tick", "column")
            } | system.levels


def _words(system: System) -> set[str]:
    return {word for part in (*system.group, system.name) for word in tokens_of(part)} - {"ours"}


def _starting_point(system: System) -> set[str]:
    """The words of its base model and its data, which tell apart the systems of one name."""
    levels = (it.value for it in system.levels.values() if it.kind in ("model", "data"))
    return {word for it in levels if it[0].isalpha() for word in tokens_of(it)}


def _lists_settings(systems: Sequence[System], caption: str) -> bool:
    has_scores = any(cell.digits for it in systems for cell in it.cells.values())
    return any(it.levels for it in systems) and bool(
        not has_scores or _LISTS_SETTINGS.search(caption)
    )
