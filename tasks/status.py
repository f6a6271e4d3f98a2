"""What ran, what runs and what waits. While a night runs, this only reads."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC

from tasks.nights.crash_details import with_trainer_text
from tasks.nights.live_status import read_live_status
from tasks.nights.night import CLEANLY_ENDED, COUNTED_STATES, Night, NightRun
from tasks.nights.schedule import NextNight, next_night
from tasks.plan.queue import PlannedRun, plan
from tasks.project.layout import VOCABULARY_FILE, Project, list_folder
from tasks.project.problems import InputError
from tasks.project.settings import load_settings
from tasks.runs.devices import capacity, device_for, why_no_device
from tasks.runs.skipped_cards import skipped_by_latest_night
from tasks.tickets.snapshot import current_snapshot
from warehouse.errors import WarehouseError
from warehouse.night_files import night_files
from warehouse.reader import Reader
from warehouse.schema import is_current, literal
from warehouse.snapshots import reading

# The last two nights that were not skipped, and those that were skipped since the earlier one.
_RECENT_NIGHTS = """
    select * exclude (tickets_opened, tickets_resolved) from nights
    where started_at >= coalesce(
        (select started_at from nights where state <> 'skipped'
        order by started_at desc limit 1 offset 1),
        '-infinity'
    )
    order by started_at
"""


@dataclass
class Status:
    """Everything that `remeasure status` shows."""

    last: Night | None = None
    skipped: list[Night] = field(default_factory=list)
    """The nights skipped just before the last night, or since."""
    current: Night | None = None
    next: NextNight | None = None
    waiting: list[NightRun] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_status(project: Project) -> Status:
    # Read the live status first: a night reaches the snapshot before it clears that.
    live, status = read_live_status(project), Status()
    if live and live.state == "running":
        status.current = live
        status.waiting = live.runs_that("waiting")
        for run in status.waiting:
            run.detail = run.detail or "its turn has not come"
    else:
        with _collecting_problems(status):
            _bring_up_to_date(project)
    with _collecting_problems(status):
        status.next = next_night(project)
    with _collecting_problems(status):
        status.problems += skipped_by_latest_night(project)
    with _existing_snapshot(project) as reader:
        _add_history(status, reader, live)
        if reader:
            status.problems += reader.values(
                "select problem from internal.sources where state <> 'loaded' order by source_id"
            )
        if reader and not status.current:
            with _collecting_problems(status):
                status.waiting = _queue(project, reader, status.last)
    for night in filter(None, (status.last, status.current)):
        for run in night.runs_that("crashed", "waiting"):
            if ".remeasure/" in run.detail:
                run.detail = with_trainer_text(project, run.run_id, run.detail)
    status.problems = list(dict.fromkeys(status.problems))
    return status


@contextmanager
def _collecting_problems(status: Status) -> Iterator[None]:
    """List an error as a problem, since `status` is needed most when something is broken."""
    try:
        yield
    except (InputError, WarehouseError, OSError) as error:
        status.problems.append(str(error))


def _bring_up_to_date(project: Project) -> None:
    """Reload if papers, studies or nights have changed. New results alone are not worth it."""
    files = [
        path
        for folder in ("papers", "studies")
        for path in list_folder(project.root / folder, ".yaml", ".yml").files
    ]
    files += night_files(project.nights).values()
    with current_snapshot(project, wait=False) as reader:
        known = reader.values(
            "select source_id from internal.sources where kind in ('paper', 'study', 'night')"
        )
    published = project.warehouse.own_snapshot.stat().st_mtime_ns
    if set(known) != set(map(project.relative, files)) or any(
        path.exists() and path.stat().st_ctime_ns > published
        for path in (*files, project.root / VOCABULARY_FILE)
    ):
        from tasks.steps import check

        check(project, record_changes=False)


@contextmanager
def _existing_snapshot(project: Project) -> Iterator[Reader | None]:
    """The snapshot without a rebuild, or None if it is missing or has another schema."""
    with ExitStack() as stack:
        reader = None
        with suppress(WarehouseError):
            reader = stack.enter_context(reading(project.warehouse))
        yield reader if reader and is_current(reader) else None


def _add_history(status: Status, reader: Reader | None, live: Night | None) -> None:
    nights: dict[str, Night] = {}
    for row in reader.rows(_RECENT_NIGHTS) if reader else ():
        row |= {name: row[name].replace(tzinfo=UTC) for name in ("started_at", "finished_at")}
        counts = {f"runs_{state}": row.pop(f"runs_{state}") for state in COUNTED_STATES}
        nights[row["night_id"]] = Night(**row, stored_counts=counts)
    ended = {night.night_id for night in nights.values() if night.state in CLEANLY_ENDED}
    if status.current:
        # A night is stored before it writes its report, so it may be in both.
        nights.pop(status.current.night_id, None)
    elif live and live.night_id not in ended:
        nights[live.night_id] = live
    by_start = sorted(nights.values(), key=lambda night: night.started_at)
    not_skipped = [night for night in by_start if night.state != "skipped"]
    status.last = not_skipped[-1] if not_skipped else None
    since = by_start.index(not_skipped[-2]) if len(not_skipped) > 1 else 0
    status.skipped = [night for night in by_start[since:] if night.state == "skipped"]
    if reader and status.last and status.last is not live:
        # With no parameter, since binding one makes DuckDB import pandas.
        rows = reader.rows(
            "select * exclude (night_id, source_id) from internal.night_runs"
            f" where night_id = {literal(status.last.night_id)}"
        )
        status.last.runs = [NightRun(**row) for row in rows]


def _queue(project: Project, reader: Reader, last: Night | None) -> list[NightRun]:
    """What the next night would run, with what has held each run back."""
    devices = load_settings(project).devices
    earlier = {run.run_id: run for run in last.runs} if last else {}

    def lacks_device(run: PlannedRun) -> bool:
        # Detecting GPUs may take seconds, so do it only for a run that cannot use the CPU.
        if devices.cluster or (run.device != "gpu" and devices.cpu_runs != 0):
            return False
        return not device_for(run.device, capacity(devices))

    def why(run: PlannedRun) -> str:
        state = earlier[run.run_id].state if run.run_id in earlier else None
        if state == "crashed":
            return "it crashed last night; the next night tries it again"
        if state == "interrupted":
            return "it was interrupted last night; the next night goes on with it"
        lack = why_no_device(run.device) if lacks_device(run) else None
        reasons = [f"{lack}, unless a worker joins"] if lack else []
        if state == "waiting" and last and last.state in CLEANLY_ENDED:
            # A worker may have been there, and have refused it.
            detail = earlier[run.run_id].detail
            reasons += [] if detail == lack else [f"last night: {detail}"]
        return "; ".join(reasons) or "it is planned for the next night"

    return [NightRun.of(run, "waiting", why(run)) for run in plan(project, reader)]
