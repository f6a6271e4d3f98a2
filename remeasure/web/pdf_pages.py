"""The pages of a PDF that a finding is about, and their pictures with its places marked.

Each picture is drawn in a process of its own. PDFium is not thread-safe, a check in another thread
may be using it, and a page can take very long to draw.
"""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from remeasure.web.grids import Grid
from remeasure.web.quotations import Quotation
from tasks.project.problems import InputError

MOST_PAGES = 4
_MOST_CELLS = 80
_LONGEST_DRAWING_SECONDS = 30
_PICTURES_KEPT = 32
_PLACE = re.compile(r"(.+\.pdf), page (\d+)", re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?|\.\d+")

_drawing = threading.Semaphore(2)


@dataclass(frozen=True)
class CellMark:
    """A table's number to find on a page."""

    number: str
    beside: tuple[str, ...]
    """The other numbers of its row, which tell it from an equal number elsewhere."""
    repeat: int
    """How many equal numbers come before it in its row."""
    strong: bool


@dataclass(frozen=True)
class PdfPage:
    """One page of a paper, and what to mark on it."""

    file: str
    """As locations name it."""
    number: int
    sentences: tuple[tuple[str, ...], ...]
    """Each as alternating plain and marked text."""
    cells: tuple[CellMark, ...]


@dataclass(frozen=True)
class Picture:
    """The addresses of a page's two pictures, or why it has none."""

    part: str = ""
    """Around its marks."""
    whole: str = ""
    problem: str | None = None


def pages_of(quotations: Sequence[Quotation], grids: Sequence[Grid]) -> list[PdfPage]:
    sentences = [(it.location, tuple(it.pieces)) for it in quotations]
    cells = [it for grid in grids for it in _cell_marks(grid)]
    locations = dict.fromkeys(location for location, _ in (*sentences, *cells))
    return [
        PdfPage(
            place[1],
            int(place[2]),
            tuple(it for at, it in sentences if at == location),
            tuple(it for at, it in cells if at == location)[:_MOST_CELLS],
        )
        for location in locations
        if (place := _PLACE.fullmatch(location))
    ][:MOST_PAGES]


def _cell_marks(grid: Grid) -> Iterator[tuple[str, CellMark]]:
    for row in grid.rows.values():
        numbered = [(it, found[0]) for it in row.values() if (found := _NUMBER.search(it["text"]))]
        numbers = [number for _, number in numbered]
        for at, (cell, number) in enumerate(numbered):
            if cell["mark"]:
                beside = tuple(it for it in numbers if it != number)
                repeat = numbers[:at].count(number)
                yield cell["location"], CellMark(number, beside, repeat, cell["mark"] != "used")


def draw_page(path: Path, page: PdfPage, whole: bool) -> bytes:
    """A PNG of the page, or of the part around its marks. Raises InputError."""
    try:
        stat = path.stat()
    except OSError as error:
        raise InputError(f"{page.file} cannot be read: {error.strerror}.") from None
    return _drawn(path, (stat.st_size, stat.st_mtime_ns), page, whole)


@lru_cache(maxsize=_PICTURES_KEPT)
def _drawn(path: Path, _version: tuple[int, int], page: PdfPage, whole: bool) -> bytes:
    failure = f"Page {page.number} of {page.file} cannot be drawn."
    try:
        with _drawing:
            return subprocess.run(
                # -P and -E keep a user's modules from shadowing ours.
                [sys.executable, "-PEm", "remeasure.web.pdf_worker"],
                input=json.dumps(asdict(page) | {"path": str(path), "whole": whole}).encode(),
                capture_output=True,
                timeout=_LONGEST_DRAWING_SECONDS,
                check=True,
            ).stdout
    except subprocess.TimeoutExpired:
        raise InputError(f"{failure} It takes over {_LONGEST_DRAWING_SECONDS} seconds.") from None
    except subprocess.CalledProcessError:
        raise InputError(f"{failure} The file is damaged, or has no such page.") from None
