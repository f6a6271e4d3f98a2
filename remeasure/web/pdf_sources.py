"""Serves the pictures of a finding's PDF pages, as long as each file is the one that was read."""

from collections.abc import Sequence
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response

from remeasure.web.evidence import gather_evidence
from remeasure.web.pdf_pages import PdfPage, Picture, draw_page
from remeasure.web.site import CurrentRequest, PageRequest
from tasks.tickets.discrepancies import read_finding

router = APIRouter()


def pictures(request: PageRequest, key: str, pages: Sequence[PdfPage]) -> list[Picture]:
    """Drawing is slow, so the browser fetches each picture after the page."""
    addresses = (f"/findings/{quote(key)}/pages/{at}.png" for at in range(1, len(pages) + 1))
    return [
        Picture(address, f"{address}?whole=true", _why_not_shown(request, page))
        for page, address in zip(pages, addresses, strict=True)
    ]


def _why_not_shown(request: PageRequest, page: PdfPage) -> str | None:
    """Another version of a paper has other pages, and would pass for the evidence."""
    try:
        now = request.site.project.resolve(page.file).stat()
    except OSError as error:
        return f"It cannot be read: {error.strerror}."
    read = request.reader.values(
        "select (size, modified_ns) from internal.pdf_sources where name = ?", page.file
    )
    if (now.st_size, now.st_mtime_ns) not in read:
        return "It has changed since the last check. Check again to see its page."
    return None


@router.get("/findings/{key}/pages/{position}.png")
def picture(request: CurrentRequest, key: str, position: int, whole: bool = False) -> Response:
    """`key` is a ticket's id or a finding's, and `position` counts its pages from 1."""
    finding = read_finding(request.reader, key)
    evidence = gather_evidence(request.reader, finding) if finding else None
    if not (evidence and 1 <= position <= len(evidence.pages)):
        raise HTTPException(404, "The finding has no such page.")
    page = evidence.pages[position - 1]
    if why := _why_not_shown(request, page):
        raise HTTPException(404, f"{page.file}: {why}")
    drawn = draw_page(request.site.project.resolve(page.file), page, whole)
    return Response(drawn, media_type="image/png")
