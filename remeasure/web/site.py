"""What the routes share: the project, its snapshot, templates, plots and pagination."""

import math
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from remeasure.web.query_runner import QueryRunner
from remeasure.web.snapshot_cache import LatestSnapshot, PageReader
from tasks.audit import check_errors, problems
from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError
from tasks.project.settings import load_settings
from tasks.report.drawing import draw
from tasks.report.page import environment
from tasks.report.plots import Plot
from warehouse.reader import Reader, Row

ROWS_A_PAGE = 50
_MOST_PLOTS_KEPT = 1000
# matplotlib styles each shape inline, and embeds a heat map's pixels.
_PLOT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)
_draw_cached = lru_cache(maxsize=200)(draw)


@dataclass(frozen=True)
class LeftOut:
    """The files that fail to load and the checks that crash. Every page warns of them."""

    files: Sequence[str] = ()
    checks: Sequence[str] = ()
    reasons: Sequence[str] = ()

    @classmethod
    def read(cls, reader: Reader) -> "LeftOut":
        files = "select source_id from internal.sources where state <> 'loaded' order by 1"
        checks = "select check_name from internal.check_runs where error is not null order by 1"
        reasons = problems(reader) + check_errors(reader)
        return cls(reader.values(files), reader.values(checks), reasons) if reasons else cls()

    def with_settings_of(self, project: Project) -> "LeftOut":
        """Settings that fail to load stop a check before it can record that in the warehouse."""
        try:
            load_settings(project)
        except InputError as error:
            files = dict.fromkeys((SETTINGS_FILE, *self.files))
            return replace(self, files=list(files), reasons=[str(error), *self.reasons])
        return self


class Site:
    """The server's state, shared by all requests. It renders templates and keeps recent plots."""

    def __init__(self, project: Project, snapshot: LatestSnapshot, queries: QueryRunner) -> None:
        self.project, self.snapshot, self.queries = project, snapshot, queries
        self.plots: OrderedDict[str, Plot] = OrderedDict()
        """Recent pages' plots by digest. Drawing is slow, so the browser fetches each one later."""
        self.left_out = LeftOut()
        """As the latest page found it, for an error page, which may have no snapshot to read."""
        self._plots_lock = threading.Lock()
        self._templates = environment(self._register_plot, "remeasure.web")
        for name in self._templates.list_templates():
            self._templates.get_template(name)

    def _register_plot(self, plot: Plot) -> str:
        digest = plot.digest
        with self._plots_lock:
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
            left_out_of_check=self.left_out.with_settings_of(self.project),
            **shown,
        )
        return HTMLResponse(text, code, {"Cache-Control": "no-store"})


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


@dataclass(frozen=True)
class Paged:
    """One page of a long list, with its number and the list's length."""

    rows: list[Row]
    number: int
    pages: int
    total: int
    offset: int


@dataclass(frozen=True)
class PageRequest:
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
        """The requested page, without rows. If a decision has shortened the list, its last page."""
        pages = max(1, math.ceil(total / size))
        number = min(max(self.page, 1), pages)
        return Paged([], number, pages, total, (number - 1) * size)

    def paged(self, query: str, *parameters: object, size: int = ROWS_A_PAGE) -> Paged:
        (total,) = self.reader.values(f"select count(*) from ({query})", *parameters)
        page = self.page_of(total, size)
        rows = self.reader.rows(f"{query} limit {size} offset {page.offset}", *parameters)
        return replace(page, rows=rows)


def _page_request(request: Request, page: int = 1) -> Iterator[PageRequest]:
    site = site_of(request)
    with site.snapshot.reading() as reader:
        site.left_out = reader.cached(LeftOut.read, key=LeftOut)
        yield PageRequest(request, site, reader, page)


CurrentSite = Annotated[Site, Depends(site_of)]
CurrentRequest = Annotated[PageRequest, Depends(_page_request)]


def serve_plot(site: CurrentSite, digest: str) -> Response:
    if not (found := site.plots.get(digest)):
        raise HTTPException(404, "This plot has expired. Reload its page.")
    headers = {"Content-Security-Policy": _PLOT_POLICY, "Cache-Control": "private, max-age=3600"}
    return Response(_draw_cached(found), headers=headers, media_type="image/svg+xml")
