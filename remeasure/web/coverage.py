"""What was checked, and what could not be."""

from typing import Literal

from fastapi import APIRouter, Response

from remeasure.web.site import ThisVisit
from tasks.report.queries import COVERAGE

router = APIRouter()

_DETAILS = """
    from coverage
    where subject is not null and ? in ('', check_name)
        and case when outcome in ('passed', 'flagged') then outcome else 'unchecked' end = ?
    order by outcome, check_name, subject, detail
"""


@router.get("/coverage")
def coverage(
    visit: ThisVisit,
    check: str = "",
    outcome: Literal["unchecked", "flagged", "passed"] = "unchecked",
) -> Response:
    return visit.render(
        "coverage.html",
        checks=visit.reader.once(lambda it: it.rows(COVERAGE), key="coverage"),
        details=visit.paged(_DETAILS, check, outcome),
        check=check,
        outcome=outcome,
    )
