"""What every page needs: the project, today's snapshot, templates and paging."""

import math
import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from remeasure.web.latest import LatestSnapshot, PageReader
from remeasure.web.query_runner import QueryRunner
from tasks.project.layout import Project
from tasks.report.plots import Plot
from tasks.report.templating import environment
from warehouse.reader import Row

ROWS_A_PAGE = 50
_MOST_PLOTS_KEPT = 1000


class Site:
    def __init__(self, project: Project, snapshot: LatestSnapshot, queries: QueryRunner) -> None:
        self.project, self.snapshot, self.queries = project, snapshot, queries
        self.plots: OrderedDict[str, Plot] = OrderedDict()
        """Those of recent pages. Drawing is slow, so the browser asks for each afterwards."""
        self._keeping = threading.Lock()
        self._templates = environment(self._keep, "remeasure.web")
        for name in self._templates.list_templates():
            self._templates.get_template(name)

    def _keep(self, plot: Plot) -> str:
        digest = plot.digest
        with self._keeping:
            self.plots[digest] = plot
            self.plots.move_to_end(digest)
            if len(self.plots) > _MOST_PLOTS_KEPT:
                self.plots.popitem(last=False)
        return f"/plots/{digest}.svg"

    def render(self, request: Request, name: str, code: int = 200, **shown: object) -> HTMLResponse:
        def query(**changes: object) -> str:
            """This page's own query, with changes. A change of filter goes back to page 1."""
            merged = {**request.query_params, "page": None, "done": None, **changes}
            return f"?{urlencode({key: value for key, value in merged.items() if value})}"

        text = self._templates.get_template(name).render(
            project=self.project.root.name,
            section=request.url.path.split("/")[1],
            done=request.query_params.get("done"),
            query=query,
            **shown,
        )
        return HTMLResponse(text, code, {"Cache-Control": "no-store"})


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


@dataclass(frozen=True)
class Paged:
    rows: list[Row]
    number: int
    pages: int
    total: int
    offset: int


@dataclass(frozen=True)
class Visit:
    """One request for a page. All that it shows comes from one snapshot."""

    request: Request
    site: Site
    reader: PageReader
    page: int

    def render(self, name: str, code: int = 200, **shown: object) -> HTMLResponse:
        return self.site.render(self.request, name, code, **shown)

    def one(self, noun: str, query: str, key: str) -> Row:
        if not (rows := self.reader.rows(query, key)):
            raise HTTPException(404, f'There is no {noun} "{key}".')
        return rows[0]

    def page_of(self, total: int, size: int = ROWS_A_PAGE) -> Paged:
        """As yet with no rows. Past the end is the last page, since a decision shortens a list."""
        pages = max(1, math.ceil(total / size))
        number = min(max(self.page, 1), pages)
        return Paged([], number, pages, total, (number - 1) * size)

    def paged(self, query: str, *parameters: object, size: int = ROWS_A_PAGE) -> Paged:
        (total,) = self.reader.values(f"select count(*) from ({query})", *parameters)
        page = self.page_of(total, size)
        rows = self.reader.rows(f"{query} limit {size} offset {page.offset}", *parameters)
        return replace(page, rows=rows)


def _visit(request: Request, page: int = 1) -> Iterator[Visit]:
    site = site_of(request)
    with site.snapshot.reading() as reader:
        yield Visit(request, site, reader, page)


ThisSite = Annotated[Site, Depends(site_of)]
ThisVisit = Annotated[Visit, Depends(_visit)]
