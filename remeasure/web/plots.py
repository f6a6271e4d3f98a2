"""Draws the plots that pages refer to."""

from functools import lru_cache

from fastapi import APIRouter, HTTPException, Response

from remeasure.web.site import ThisSite
from tasks.report.drawing import draw

router = APIRouter()

_drawn = lru_cache(maxsize=200)(draw)
# matplotlib styles each shape in place, and embeds a heat map's pixels.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@router.get("/plots/{digest}.svg")
def plot(site: ThisSite, digest: str) -> Response:
    if not (found := site.plots.get(digest)):
        raise HTTPException(404, "This plot is no longer kept. Reload its page.")
    headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "private, max-age=3600"}
    return Response(_drawn(found), headers=headers, media_type="image/svg+xml")
