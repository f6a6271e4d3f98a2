"""Takes a form from the browser at once, and submits it to its own route in its turn.

An action may wait minutes for the writer's lock. By then the reviewer is on another page, which
could never see the answer to an ordinary POST. So the answer is kept, and any page can ask for it.
"""

import asyncio
import logging
from collections import OrderedDict
from typing import Annotated

import httpx
from fastapi import APIRouter, BackgroundTasks, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

router = APIRouter()

_MOST_KEPT = 1000
_SECONDS_TO_WAIT = 20
_CRASHED = "The server met an error. The terminal of `remeasure review` shows it."


class ActionQueue:
    """The latest actions by the ids that the browser gave them, each with its eventual answer."""

    def __init__(self) -> None:
        self.answers: OrderedDict[str, asyncio.Task[httpx.Response]] = OrderedDict()
        self._turn = asyncio.Lock()

    def add(self, action_id: str, app: httpx.ASGITransport, form: httpx.Request) -> None:
        """An id that is known is not run again, so that the browser can safely resend."""
        if action_id not in self.answers:
            self.answers[action_id] = asyncio.create_task(self._submit(app, form))
        while len(self.answers) > _MOST_KEPT and next(iter(self.answers.values())).done():
            self.answers.popitem(last=False)

    async def _submit(self, app: httpx.ASGITransport, form: httpx.Request) -> httpx.Response:
        async with self._turn:
            try:
                answer = await app.handle_async_request(form)
            except Exception:
                logging.getLogger("uvicorn.error").exception("%s failed", form.url.path)
                return httpx.Response(500, text=_CRASHED)
            await answer.aread()
            return answer


async def _queue_of(request: Request) -> ActionQueue:
    state = request.app.state
    if not hasattr(state, "queued_actions"):
        state.queued_actions = ActionQueue()
    queue: ActionQueue = state.queued_actions
    return queue


CurrentQueue = Annotated[ActionQueue, Depends(_queue_of)]


@router.post("/queued/{action_id}/{path:path}")
async def enqueue(
    request: Request, queue: CurrentQueue, later: BackgroundTasks, action_id: str
) -> Response:
    # The path as it was sent, since decoding would turn an id's "%3F" into the start of a query.
    path = b"/" + request.scope["raw_path"].split(b"/", 3)[-1]
    address = httpx.URL(str(request.base_url), raw_path=path + b"?" + request.scope["query_string"])
    form = httpx.Request("POST", address, headers=request.headers.raw, content=await request.body())
    queue.add(action_id, httpx.ASGITransport(request.app), form)
    # Ctrl-C waits for open requests, and so for this action.
    later.add_task(asyncio.wait, [queue.answers[action_id]])
    return Response(status_code=202)


@router.get("/queued/{action_id}")
async def outcome(queue: CurrentQueue, action_id: str) -> Response:
    if not (task := queue.answers.get(action_id)):
        raise HTTPException(404, "The server has no record of this, so it may not have been saved.")
    await asyncio.wait([task], timeout=_SECONDS_TO_WAIT)
    if not task.done():
        return Response(status_code=202)
    answer = task.result()
    return JSONResponse({"location": answer.headers.get("location"), "page": answer.text})
