"""The page on what each check covered."""

from typing import Literal

from fastapi import APIRouter, Response

from remeasure.web.site import CurrentRequest
from tasks.report.queries import COVERAGE

router = APIRouter()

_COVERAGE_DETAILS = """
    from coverage
    where subject is not null and ? in ('', check_name)
        and case when outcome in ('passed', 'flagged') then outcome else 'unchecked' end = ?
    order by outcome, check_name, subject, detail
"""


@router.get("/coverage")
def coverage(
    request: CurrentRequest,
    check: str = "",
    outcome: Literal["unchecked", "flagged", "passed"] = "unchecked",
) -> Response:
    return request.render(
        "coverage.html",
        checks=request.reader.cached(lambda it: it.rows(COVERAGE), key="coverage"),
        details=request.paged(_COVERAGE_DETAILS, check, outcome),
        check=check,
        outcome=outcome,
    )
