"""Creates the FastAPI app, and turns each kind of error into an error page."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from quality.errors import ExpectationCrashed
from remeasure.web import (
    actions,
    coverage,
    inbox,
    nights,
    papers,
    results,
    sql,
    study_pages,
    ticket,
)
from remeasure.web.security import TokenAuthentication, same_origin_only
from remeasure.web.site import Site, serve_plot, site_of
from tasks.project.problems import InputError
from warehouse.errors import QueryError, WarehouseError

_BAD_REQUESTS = (InputError, QueryError, RequestValidationError)
_FAILURES = (WarehouseError, ExpectationCrashed, OSError)


def create_app(site: Site, token: str) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site = site
    for module in (inbox, ticket, actions, papers, results, study_pages, nights, coverage, sql):
        app.include_router(module.router)
    app.get("/plots/{digest}.svg")(serve_plot)
    app.mount(
        "/static", StaticFiles(packages=[("remeasure.web", "static"), ("tasks.report", "static")])
    )
    for kind in (HTTPException, *_BAD_REQUESTS, *_FAILURES):
        app.add_exception_handler(kind, _error_page)
    app.middleware("http")(TokenAuthentication(token))
    # Added last, so it runs first.
    app.middleware("http")(same_origin_only)
    return app


def _error_page(request: Request, error: Exception) -> Response:
    status, message = 400 if isinstance(error, _BAD_REQUESTS) else 500, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        message = "\n".join(f"{it['loc'][-1]}: {it['msg']}." for it in error.errors())
    return site_of(request).render(request, "error.html", status, message=message)
