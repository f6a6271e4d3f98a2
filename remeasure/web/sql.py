"""The SQL page: one read-only query, as a table or a CSV download."""

from fastapi import APIRouter, Response

from remeasure.web.site import CurrentRequest
from warehouse.errors import QueryError

router = APIRouter()

EXAMPLES = {
    "Claims that a study has tested": (
        "select paper_id, claim_id, reported_effect, measured_effect, ci_low, ci_high,"
        "\n    scale, verdict\nfrom claim_verdicts\nwhere study_id is not null"
    ),
    "Reported beside measured": (
        "select cell_id, reported, measured, measured_sd, seeds, failed_seeds, scale, verdict"
        "\nfrom reported_vs_measured\nwhere verdict <> 'not_run'"
    ),
    "Each arm's mean, with its failures": (
        "select study_id, scale, arm, metric, split,"
        "\n    avg(value) filter (status = 'completed') as mean,"
        "\n    count(*) as seeds, count(*) filter (status <> 'completed') as failed"
        "\nfrom measured\nwhere point is null\ngroup by all\norder by all"
    ),
    "Notes with the most to repair": (
        "select document, count(*) as tickets, list(distinct check_name) as checks\nfrom tickets"
        "\nwhere not done and document is not null"
        "\ngroup by document\norder by tickets desc"
    ),
    "Why tickets were dismissed": (
        "select check_name, reason, count(*) as tickets\nfrom tickets"
        "\nwhere status = 'dismissed'\ngroup by all\norder by tickets desc"
    ),
}
_VIEWS = """
    select view_name, comment from duckdb_views()
    where database_name = current_database() and schema_name = 'main' and not internal
    order by view_name
"""


@router.get("/sql")
def sql(request: CurrentRequest, q: str = "") -> Response:
    table, error = None, None
    try:
        table = request.site.queries.run(q, "table") if q.strip() else None
    except QueryError as refusal:
        error = str(refusal)
    views = request.reader.rows(_VIEWS)
    shown = {"q": q, "table": table, "error": error, "examples": EXAMPLES, "views": views}
    return request.render("sql.html", 400 if error else 200, **shown)


@router.get("/sql.csv")
def download(request: CurrentRequest, q: str = "") -> Response:
    headers = {"Content-Disposition": 'attachment; filename="remeasure.csv"'}
    return Response(request.site.queries.run(q, "csv"), headers=headers, media_type="text/csv")
