"""What is known of one number of a note, once it has been looked for in its paper."""

from dataclasses import dataclass
from typing import Literal

from tasks.extract.notes.results import NoteNumber
from tasks.resolve.note_numbers.paper import PaperNumber
from warehouse.rows.papers import ClaimRow

Fault = Literal["differs", "misplaced", "split", "absent"]
"""It is not the number that its words point to; it is that of another row or column; it is that
of another split; or the paper's whole text lacks it."""


@dataclass(frozen=True)
class Tie:
    """With neither `agrees` nor a `fault`, nothing in the paper speaks for or against it."""

    number: NoteNumber
    agrees: bool = False
    fault: Fault | None = None
    meant: tuple[PaperNumber | ClaimRow, ...] = ()
    """What it should perhaps be. Empty if the words do not single out a few numbers."""
    holder: PaperNumber | None = None
    """Where the paper prints it, if it is misplaced."""
    gap: tuple[PaperNumber, PaperNumber] | None = None
    """For a gain, the two cells that it does not follow from."""
    is_outlier: bool = False
    """For an absent number, whether it is far from the numbers that it stands among."""
    split: str | None = None
    """The split that the paper gives it for, if the note gives another."""
