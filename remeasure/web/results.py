"""A page for each system and each dataset, and an index of them."""

import re
import threading
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, HTTPException, Response

from remeasure.web.result_listing import Aspect, Filters, Listing, find_name
from remeasure.web.result_measurements import studies_on
from remeasure.web.result_plots import section_plots, study_plots
from remeasure.web.site import ROWS_A_PAGE, CurrentRequest, PageRequest

router = APIRouter()

_MOST_SEARCH_WORDS = 10
# A search ignores these, so that "llama2-7b" finds Llama 2 7B.
_SEPARATORS = " _-"

# One row is a name, however it is spelled. A dataset that only a study runs on has a row too.
# The table is kept in the memory of the snapshot's connection, and so lasts as long as that does.
_INDEX = """
    create table if not exists memory.{aspect}s as
    with counted as (
        select {aspect} as name, paper_id, count(*) as results,
            count(*) filter (cell_id in (select cell_id from internal.cell_verdicts)) as measured
        from results where {aspect} is not null group by all
        union all
        select dataset, null, 0, 0 from internal.studies where '{aspect}' = 'dataset'
    )
    select arg_max(name, results) as name, count(distinct paper_id) as papers,
        sum(results) as results, sum(measured) as measured,
        count(*) filter (paper_id is null) as studies,
        translate(lower(string_agg(distinct name, chr(10))), '{separators}', '') as search_keys
    from counted left join (from internal.names where aspect = '{aspect}') using (name)
    where name is not null
    group by coalesce(name_id, '=' || name)
"""
_INDEX_LOCK = threading.Lock()
_INDEX_ORDER = "measured + studies = 0, papers desc, results desc, name"


def address_of(aspect: Aspect, name: str) -> str:
    # A browser takes these two for folders, and a route cannot match a line break.
    if name in (".", "..") or not name.isprintable():
        return f"/{aspect}s/?{urlencode({'name': name})}"
    return f"/{aspect}s/{quote(name, safe='')}"


@router.get("/results")
def index(
    request: CurrentRequest, q: str = "", kind: Literal["systems", "datasets"] = "systems"
) -> Response:
    with _INDEX_LOCK:
        for aspect in ("system", "dataset"):
            request.reader.connection.execute(_INDEX.format(aspect=aspect, separators=_SEPARATORS))
    words = [re.sub(f"[{_SEPARATORS}]", "", it) for it in q.lower().split()[:_MOST_SEARCH_WORDS]]
    matches = " and ".join(["contains(search_keys, ?)"] * len(words)) or "true"
    counts = {
        it: request.reader.values(f"select count(*) from memory.{it} where {matches}", *words)[0]
        for it in ("systems", "datasets")
    }
    if "kind" not in request.request.query_params and counts["datasets"] > 0 == counts["systems"]:
        kind = "datasets"
    return request.render(
        "results.html",
        kind=kind,
        counts=counts,
        names=request.paged(f"from memory.{kind} where {matches} order by {_INDEX_ORDER}", *words),
        q=q,
        address_of=address_of,
    )


# A name may hold slashes, hence `:path`. One that cannot stand in a path comes as `name`.
@router.get("/systems/{spelling:path}")
def system(
    request: CurrentRequest, spelling: str, filters: Annotated[Filters, Depends()], name: str = ""
) -> Response:
    return _page(request, "system", spelling or name, filters)


@router.get("/datasets/{spelling:path}")
def dataset(
    request: CurrentRequest, spelling: str, filters: Annotated[Filters, Depends()], name: str = ""
) -> Response:
    return _page(request, "dataset", spelling or name, filters)


def _page(request: PageRequest, aspect: Aspect, spelling: str, filters: Filters) -> Response:
    reader = request.reader
    name = find_name(reader, aspect, spelling)
    listing = Listing(reader, name)
    summary = listing.summary()
    studies, more_studies = studies_on(reader, name.name_id) if aspect == "dataset" else ([], 0)
    if not (summary["results"] or studies):
        raise HTTPException(404, f'There is no {aspect} "{spelling}". Search for it under Results.')
    page = request.page_of(listing.count(filters))
    sections = listing.sections(filters, ROWS_A_PAGE, page.offset)
    return request.render(
        "result.html",
        named=name,
        title=summary["usual"] or spelling,
        summary=summary,
        filters=filters,
        page=page,
        sections=[(it, section_plots(it, aspect)) for it in sections],
        studies=[(it, study_plots(it)) for it in studies],
        more_studies=more_studies,
        address_of=address_of,
    )
