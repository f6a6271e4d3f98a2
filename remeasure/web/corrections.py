"""The route that writes a correction to a paper file, and sends the reviewer to what is left."""

from typing import Annotated
from urllib.parse import quote, urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from remeasure.web.actions import in_order_of_arrival
from remeasure.web.site import CurrentSite
from tasks.tickets.repairs.corrections import correct

router = APIRouter(dependencies=[Depends(in_order_of_arrival)])


async def _fields(request: Request) -> dict[str, str]:
    """Each correction has fields of its own, so they cannot be declared."""
    return {name: it for name, it in (await request.form()).items() if isinstance(it, str)}


@router.post("/tickets/{key}/corrections")
@router.post("/findings/{key}/corrections")
def save_correction(
    request: Request,
    site: CurrentSite,
    key: str,
    correction: Annotated[str, Form()],
    token: Annotated[str, Form()],
    answers: Annotated[dict[str, str], Depends(_fields)],
) -> Response:
    standing = correct(site.project, key, correction, token, answers)
    section = request.url.path.split("/")[1]
    if standing:
        with site.snapshot.reading() as reader:
            is_info = reader.values(
                "select 1 from internal.findings where confirm_as = ?", standing
            )
        section = "findings" if is_info else "tickets"
    # The inbox's filters decide which ticket is the next.
    filters = urlsplit(request.headers.get("referer", "")).query
    address = request.url.replace(path=f"/{section}/{quote(standing or key)}", query=filters)
    return RedirectResponse(address.include_query_params(done="corrected"), 303)
