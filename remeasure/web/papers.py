"""Papers, and each one's tables with a verdict on every cell."""

from dataclasses import replace

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from remeasure.web.paper_search import search, searchable_papers
from remeasure.web.paper_tables import PaperTables
from remeasure.web.results import address_of
from remeasure.web.site import ROWS_A_PAGE, CurrentRequest
from tasks.report.claims import claim_rows
from tasks.report.queries import MEASURED_CELLS, TICKET_ORDER, TICKETS

router = APIRouter()

_MOST_LISTED = 30
_MOST_TABLES_LISTED = 200

_PAPERS = """
    with cells as (
        select paper_id, count(*) as cells, count(verdict) as measured,
            count(*) filter (verdict = 'reproduced') as reproduced,
            count(*) filter (verdict = 'not_reproduced') as not_reproduced
        from internal.cells left join internal.cell_verdicts using (cell_id)
        where paper_id in $1 group by paper_id
    ),
    claims as (select paper_id, count(*) as claims from internal.claims group by paper_id),
    tickets as (
        select split_part(subject, '/', 1) as paper_id, count(*) filter (not done) as to_work_on,
            count(*) filter (status = 'accepted') as accepted
        from internal.tickets group by 1
    )
    from internal.papers
    left join cells using (paper_id)
    left join claims using (paper_id)
    left join tickets using (paper_id)
    where paper_id in $1
    order by list_position($1, paper_id)
"""
# The paper's systems or datasets that other papers have numbers for too, the commonest first.
_IN_OTHER_PAPERS = """
    select {aspect} as name, count(distinct paper_id) as papers from results
    where paper_id <> $1 and {aspect} in (select {aspect} from results where paper_id = $1)
    group by all order by papers desc, name limit $2
"""


@router.get("/papers")
def papers(request: CurrentRequest, q: str = "") -> Response:
    found = search(request.reader.cached(searchable_papers, key="searchable papers"), q)
    page = request.page_of(len(found.paper_ids))
    shown = found.paper_ids[page.offset : page.offset + ROWS_A_PAGE]
    rows = request.reader.rows(_PAPERS, shown) if shown else []
    return request.render("papers.html", papers=replace(page, rows=rows), q=q, partly=found.partly)


@router.get("/papers/{paper_id}")
def paper(request: CurrentRequest, paper_id: str, table: str = "") -> Response:
    reader = request.reader
    shown = request.one("paper", "from internal.papers where paper_id = ?", paper_id)
    tables = PaperTables(reader, shown["source_id"])
    starts = [it for it in tables.parts if not it.lines.start]
    if table:
        named = {it.title: it for it in starts} | {it.name: it for it in starts}
        if not (part := named.get(table)):
            raise HTTPException(404, f'{paper_id} has no table "{table}".')
        return RedirectResponse(f"?page={part.page}#{part.anchor}", 303)
    page = replace(request.page_of(tables.pages, size=1), total=len(starts))
    # Of very many tables, those around this page are listed.
    first = max(sum(it.page < page.number for it in starts) - _MOST_TABLES_LISTED // 4, 0)
    first = min(first, max(len(starts) - _MOST_TABLES_LISTED, 0))
    return request.render(
        "paper.html",
        paper=shown,
        page=page,
        listed=starts[first : first + _MOST_TABLES_LISTED],
        ticket_ids=tables.ticket_ids,
        tables=tables.on_page(page.number),
        in_other_papers={
            aspect: reader.rows(_IN_OTHER_PAPERS.format(aspect=aspect), paper_id, _MOST_LISTED)
            for aspect in ("system", "dataset")
        },
        address_of=address_of,
        most=_MOST_LISTED,
        claims=claim_rows(reader, "paper_id = ?", paper_id),
        cells=reader.rows(
            f"from ({MEASURED_CELLS}) where paper_id = ? order by position, scale", paper_id
        ),
        tickets=reader.rows(
            f"select *, count(*) over () as total from ({TICKETS})"
            " where split_part(subject, '/', 1) = ? and status in ('open', 'accepted')"
            f" order by {TICKET_ORDER} limit 10",
            paper_id,
        ),
    )
