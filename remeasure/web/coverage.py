"""The page on what each check covered, and on what to do about the rest."""

from typing import Literal

from fastapi import APIRouter, Response

from remeasure.web.site import CurrentRequest
from tasks.report.causes import causes
from tasks.report.queries import COVERAGE

router = APIRouter()

_SUBJECTS = """
    from coverage
    where ? in ('', check_name) and {chosen}
    order by subject, check_name, detail
"""


@router.get("/coverage")
def coverage(
    request: CurrentRequest,
    check: str = "",
    outcome: Literal["unchecked", "flagged", "passed"] = "unchecked",
    cause: str = "",
) -> Response:
    reader, by_cause, subjects = request.reader, [], None
    if outcome != "unchecked":
        query = _SUBJECTS.format(chosen="outcome = ? and subject is not null")
        subjects = request.paged(query, check, outcome)
    else:
        by_cause = reader.cached(lambda it: causes(it, check), key=("causes", check))
        if cause:
            by_cause = [it for it in by_cause if it["cause"] == cause]
            subjects = request.paged(_SUBJECTS.format(chosen="cause = ?"), check, cause)
    return request.render(
        "coverage.html",
        checks=reader.cached(lambda it: it.rows(COVERAGE), key="coverage"),
        causes=by_cause,
        subjects=subjects,
        check=check,
        outcome=outcome,
        cause=cause,
    )
