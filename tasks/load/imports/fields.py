"""What the text of one field means. Each reader raises ValueError with advice."""

import json
import math
import re
from datetime import datetime
from functools import lru_cache
from typing import get_args

from tasks.load.imports.values import SEEDS, Scale, Status, Unit
from tasks.project.problems import suggest
from tasks.project.settings import parse_duration
from tasks.read.cells import read_cell
from tasks.resolve.labels import read_label
from tasks.resolve.names import name_key
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import naive_utc

# Ours, MLflow's and W&B's. To both of those, `failed` is a non-zero exit.
RESULTS: dict[str, Status] = {
    **dict.fromkeys(("completed", "complete", "finished", "done", "ok"), "completed"),
    **dict.fromkeys(("success", "succeeded"), "completed"),
    "diverged": "diverged",
    "ignoredsource": "ignored_source",
}
NO_RESULTS = (
    *("crashed", "failed", "killed", "running", "pending", "scheduled"),
    *("preempted", "preempting", "cancelled", "canceled", "interrupted"),
)

UNITS: dict[str, Unit] = {
    **dict.fromkeys(("fraction", "fractions", "proportion"), "fraction"),
    **dict.fromkeys(("percent", "percentage", "%"), "percent"),
}

_SCALES: tuple[Scale, ...] = get_args(Scale)
_LONGEST_RUN = 1e10
_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,30})(?:[.,]0)?")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.I)
_SETTING = re.compile(r"""\s*['"]?([^=:'"]+?)['"]?\s*[=:]\s*['"]?([^=:'"]*?)['"]?\s*""")
_SPLIT = "train|dev|val|valid|validation|test"
_SPLIT_FIRST = re.compile(rf"(?P<split>{_SPLIT})[-/_ .]+(?P<metric>.+)", re.IGNORECASE)
_SPLIT_LAST = re.compile(rf"(?P<metric>.+?)[-/_ .(]+(?P<split>{_SPLIT})\)?", re.IGNORECASE)


class FieldError(Exception):
    """A field of an imported row cannot be used."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def read_seed(text: str) -> int:
    # With one empty cell in the column, pandas writes 42 as 42.0.
    found = _WHOLE_NUMBER.fullmatch(text)
    if not found or int(found[1]) not in SEEDS:
        raise ValueError(f'A seed is a whole number that fits 64 signed bits, not "{text}".')
    return int(found[1])


def read_scale(text: str) -> Scale:
    for scale in _SCALES:
        if text.lower() == scale:
            return scale
    raise ValueError(f'There is no scale "{text}". {suggest(text, _SCALES)}')


def read_value(text: str) -> float | None:
    """NaN for a seed that failed, and None where the field says that it has no value."""
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    cell = read_cell(text)
    if cell.status in ("fail", "missing"):
        return math.nan if cell.status == "fail" else None
    if cell.uncertainty is not None:
        raise ValueError(f'"{text}" is a mean. Give each seed its own row and value.')
    if cell.comma == "either":
        raise ValueError(
            f'The "," in "{text}" could mark decimals or thousands. Use a point, or no mark.'
        )
    if cell.value is None or cell.unit not in (None, "%"):
        raise ValueError(f'"{text}" is not a plain number. For a seed that diverged, write nan.')
    return float(cell.value)


def read_unit(text: str) -> Unit:
    if text.lower() not in UNITS:
        raise ValueError(f'A unit is fraction or percent, not "{text}".')
    return UNITS[text.lower()]


def read_step(text: str) -> str:
    """With one empty cell in the column, pandas writes 100 as 100.0."""
    found = _WHOLE_NUMBER.fullmatch(text)
    return found[1] if found else text


def read_seconds(text: str) -> float | None:
    seconds = parse_duration(text) if text[-1].isalpha() else read_value(text)
    if seconds is not None and not 0 <= seconds < _LONGEST_RUN:
        raise ValueError(f'"{text}" is not a length of time.')
    return seconds


def read_moment(text: str) -> datetime:
    try:
        return naive_utc(datetime.fromisoformat(text.replace("/", "-")))
    except (ValueError, OverflowError):
        raise ValueError(
            f'Write "{text}" as in 2026-03-01 14:30, or leave it out with --set finished_at=.'
        ) from None


@lru_cache(maxsize=2**16)
def read_settings(text: str) -> dict[str, str]:
    """A JSON object, or `a=b, c=d` with commas or semicolons, colons, braces or quotes."""
    try:
        content = json.loads(text, parse_float=str, parse_int=str)
        json.dumps(content, ensure_ascii=False).encode()  # Half of a \u pair is no text.
    except (ValueError, RecursionError):
        content = None
    if isinstance(content, dict):
        pairs = [
            (name, level if isinstance(level, str) else json.dumps(level))
            for name, level in content.items()
            if level is not None
        ]
    else:
        parts = filter(str.strip, re.split("[,;]", text.removeprefix("{").removesuffix("}")))
        found = [_SETTING.fullmatch(part) for part in parts]
        pairs = [(it[1], it[2]) for it in found if it]
        if len(pairs) < len(found):
            raise ValueError(f'Write "{text}" as name=level; name=level, or as a JSON object.')
    if len({name_key(name.strip()) for name, _ in pairs}) < len(pairs):
        raise ValueError(f'"{text}" sets one name twice. Remove one.')
    return {name.strip(): level.strip() for name, level in pairs if level.strip()}


def read_factors(text: str, vocabulary: Vocabulary) -> dict[str, str]:
    """Settings, or a label such as `PreNorm + ScaleNorm` that the vocabulary wholly resolves."""
    reading = read_label(text, vocabulary)
    return reading.factors if reading.complete and reading.factors else read_settings(text)


def metric_and_split(name: str, vocabulary: Vocabulary) -> tuple[str, str | None]:
    """Trackers put the split in a metric's name, as in test/bleu and val_loss."""
    found = _SPLIT_FIRST.fullmatch(name) or _SPLIT_LAST.fullmatch(name)
    if not found or vocabulary.metric_for(name):
        return name, None
    return found["metric"], found["split"].lower()
