"""The nights as the pages show them: those in the snapshot, and one that is running or was killed.

A night enters the snapshot when it ends. Until then, and after a kill until the next night starts,
only its live status knows of it.
"""

from dataclasses import replace
from datetime import UTC, datetime

from remeasure.web.site import ROWS_A_PAGE, Paged, PageRequest
from tasks.nights.live_status import read_live_status
from tasks.nights.night import CLEANLY_ENDED, Night
from warehouse.reader import Row, naive_utc

_TICKET_COUNTS = """
    select count(*) filter (event in ('opened', 'reopened')) as tickets_opened,
        count(*) filter (event = 'resolved') as tickets_resolved
    from internal.ticket_events where happened_at between ? and ?
"""


class NightHistory:
    """Gives each night as a row of the `nights` view. A running one ends at this moment."""

    def __init__(self, request: PageRequest) -> None:
        self._request, self._reader = request, request.reader
        stored = {it["night_id"]: it for it in self._reader.rows("from nights")}
        live = read_live_status(request.site.project)
        # A night is stored before it writes its report, so one that was killed then has ended.
        if live and live.state != "running" and live.night_id in stored:
            live = None if stored[live.night_id]["state"] in CLEANLY_ENDED else live
        self._live = live
        self._by_id = stored | ({live.night_id: self._as_row(live)} if live else {})
        self._newest_first = sorted(
            self._by_id.values(), key=lambda it: it["started_at"], reverse=True
        )

    def _as_row(self, night: Night) -> Row:
        until = datetime.now(UTC) if night.state == "running" else night.finished_at
        times = {"started_at": naive_utc(night.started_at), "finished_at": naive_utc(until)}
        (tickets,) = self._reader.rows(_TICKET_COUNTS, *times.values())
        described = {"night_id": night.night_id, "state": night.state, "reason": night.reason}
        return described | times | night.counts() | tickets

    def page(self) -> Paged:
        page = self._request.page_of(len(self._newest_first))
        return replace(page, rows=self._newest_first[page.offset : page.offset + ROWS_A_PAGE])

    def find(self, night_id: str) -> Row | None:
        return self._by_id.get(night_id)

    def latest(self) -> Row | None:
        """The latest night that was not skipped. It may still be running."""
        return next((it for it in self._newest_first if it["state"] != "skipped"), None)

    def runs(self, night_id: str) -> list[Row]:
        """Rows of `night_runs`. Those that are running now also have a `place` and a `progress`."""
        if self._live and self._live.night_id == night_id:
            return [vars(it) for it in self._live.runs]
        return self._reader.rows("from internal.night_runs where night_id = ?", night_id)
