"""Why something could not be checked, and what a user can do about that.

The review pages and the terminal group skipped checks by their cause. A cause that only one check
or loader has is defined beside it. Those that several share are here.
"""

from dataclasses import dataclass
from typing import Literal, TypedDict


class _Columns(TypedDict):
    cause: str
    remedy: str | None
    priority: str


@dataclass(frozen=True, slots=True)
class Cause:
    """One reason for skipping, in words that fit every subject that has it."""

    summary: str
    """What is missing, and what therefore could not be judged."""
    remedy: str | None
    """What to do, as an instruction. None if there is nothing to do."""
    priority: Literal["high", "medium", "low"] = "medium"
    """`high` if it hides data from every check, and `low` if the remedy seldom applies."""

    def columns(self) -> _Columns:
        """As the warehouse stores it."""
        priority = self.priority if self.remedy else "low"
        return {"cause": self.summary, "remedy": self.remedy, "priority": priority}


NO_PAPER = Cause(
    "No paper file is linked to a note, so the note cannot be compared with its paper.",
    "Run `remeasure add --record` to get the paper. If you have its paper file already, give that "
    "the note's id as its `record`.",
)
UNUSABLE_CELLS = Cause(
    "A claim's cells are not all numbers in one unit, so their difference cannot be worked out.",
    "Check that the claim names the right rows and `column`. If a cell was misread, type its table "
    "as a `grid`.",
)
UNKNOWN_FACTORS = Cause(
    "It is not known how a table's rows differ, so a gain cannot be traced to one change.",
    "Give each row's `factors` in the paper file, or add their spellings to vocabulary.yaml.",
)
