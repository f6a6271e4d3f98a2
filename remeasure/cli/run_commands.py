"""Runs `check` and `nightly`, prints their summaries, and returns the exit status."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from flows.launch import night_lock, run_night
from quality.verdicts.separations import separations
from quality.wording import counted
from remeasure.cli.arguments import command_for, shortest
from remeasure.cli.coverage import print_unchecked
from remeasure.cli.output import MOST_LISTED, errors, plain, say, say_more
from remeasure.cli.progress import ProgressBars
from remeasure.cli.tickets import print_headline
from tasks import steps
from tasks.audit import check_errors, problems
from tasks.nights.crash_details import with_trainer_text
from tasks.nights.history import why_all_runs_failed
from tasks.nights.recorder import recorded_night
from tasks.project.layout import Project
from tasks.runs.outcomes import RunOutcome
from warehouse.errors import detect_full_disk
from warehouse.reader import Reader, naive_utc
from warehouse.snapshots import reading

_CHANGED_TICKETS = """
    select tickets.*, event from tickets join ticket_events using (ticket_id)
    where happened_at >= ? and event in ('opened', 'reopened', 'resolved')
    qualify row_number() over (partition by ticket_id order by event_number desc) = 1
    order by event_number
"""
_VERDICTS = """
    from internal.claim_verdicts where study_id is not null order by study_id, subject
"""
_LOADED = """
    select count(*) filter (kind = 'paper') as paper,
        (select count(*) from internal.documents where standing <> 'journal') as note,
        (select count(*) from internal.cells) as cell,
        (select count(*) from internal.claims) as claim,
        (select count(*) from internal.runs) as run
    from internal.sources where state <> 'failed'
"""


def run_check(project: Project, strict: bool) -> int:
    started_at = datetime.now(UTC)
    steps.check(project)
    with reading(project.warehouse) as reader:
        _print_audit(reader, project, started_at)
        open_ids = _print_ticket_count(reader)
        if open_ids:
            say(f"Next: {command_for(project)} tickets show {open_ids[0]}")
        return report_problems(reader) or int(strict and bool(open_ids))


@dataclass(frozen=True)
class NightEnding:
    """How a night ended, once it had written its report."""

    exit_status: int
    stopped: bool
    errors: list[str]
    """Each makes the night fail: all of its runs crashed, a file was skipped, a check crashed."""


def run_nightly(project: Project, budget: float | None) -> int:
    return run_and_summarize_night(project, budget).exit_status


def run_and_summarize_night(project: Project, budget: float | None) -> NightEnding:
    started_at = datetime.now(UTC)
    bars = ProgressBars()
    with (
        detect_full_disk(project.root),
        night_lock(project),
        recorded_night(project, started_at, bars) as recorder,
    ):
        recorder.doing("auditing")
        # Prefect takes half a minute to start, and the first tickets need not wait for it.
        steps.check(project)
        with reading(project.warehouse) as reader:
            _print_audit(reader, project, started_at)
            if skipped := problems(reader):
                say(f"{counted(len(skipped), 'file')} skipped; the reasons follow at the end.")
        say()
        recorder.doing("starting Prefect")
        with bars.showing():
            outcomes = run_night(project, budget, started_at, recorder)

    with reading(project.warehouse) as reader:
        _print_runs(project, outcomes)
        _print_verdicts(reader)
        say("\nTickets", style="bold")
        _print_changed_tickets(reader, started_at)
        open_ids = _print_ticket_count(reader)
        say("\nNext", style="bold")
        if open_ids:
            say(f"  {command_for(project)} tickets show {open_ids[0]}")
        say(f'  {command_for(project)} sql "from claim_verdicts"')
        say(f"  open {shortest(project.report)}")
        status, faults = report_problems(reader), [*problems(reader), *check_errors(reader)]
    stopped = bars.stop_requested.is_set()
    if not stopped and (reason := why_all_runs_failed(outcomes)):
        say(f"\nThe night failed. {reason}", style="bold red", to=errors)
        faults.insert(0, reason)
    return NightEnding(status or int(stopped or bool(faults)), stopped, faults)


def _print_audit(reader: Reader, project: Project, since: datetime) -> None:
    (loaded,) = reader.rows(_LOADED)
    say(
        f"Audited {', '.join(counted(count, noun) for noun, count in loaded.items())}.",
        style="bold",
    )
    _print_changed_tickets(reader, since)
    print_unchecked(reader, project)


def _print_changed_tickets(reader: Reader, since: datetime) -> None:
    changed = reader.rows(_CHANGED_TICKETS, naive_utc(since))
    for ticket in changed[:MOST_LISTED]:
        print_headline(ticket, "new" if ticket["event"] == "opened" else ticket["event"])
    say_more(len(changed) - MOST_LISTED)


def _print_ticket_count(reader: Reader) -> list[str]:
    """Print the counts, and return the open tickets' ids, with those about a note first."""
    counts = Counter(reader.values("select status from tickets"))
    others = [f"{counts[it]} {it}" for it in ("accepted", "dismissed", "resolved") if counts[it]]
    say(", ".join([f"{counted(counts['open'], 'ticket')} open", *others]) + ".")
    return reader.values(
        "select ticket_id from tickets where status = 'open'"
        " order by document is null, updated_at desc"
    )


def _print_runs(project: Project, outcomes: Sequence[RunOutcome]) -> None:
    crashes: dict[str, list[RunOutcome]] = {}
    for outcome in outcomes:
        if outcome.state == "crashed":
            crashes.setdefault(outcome.run.study_id, []).append(outcome)
    for study_id, (first, *rest) in crashes.items():
        say(
            f"\n{counted(1 + len(rest), 'run')} of {study_id} crashed, with no result.", style="red"
        )
        say(f"{first.run.label}: {with_trainer_text(project, first.run.run_id, first.detail)}")
    waiting = Counter((it.run.study_id, it.detail) for it in outcomes if it.state == "waiting")
    for (study_id, why), count in waiting.items():
        say(f"{counted(count, 'run')} of {study_id} left for later: {why}.", style="yellow")
    overlaps = {
        outcome.run.study_id: int(metric.value)
        for outcome in outcomes
        for metric in (outcome.record.metrics if outcome.record else ())
        if metric.name == "test_overlap" and metric.value
    }
    for study_id, count in overlaps.items():
        say(
            f"The training data of {study_id} holds {count:,} of its test segments.", style="yellow"
        )


def _print_verdicts(reader: Reader) -> None:
    verdicts = reader.rows(_VERDICTS)
    if verdicts:
        say("\nVerdicts", style="bold")
    separated = separations(reader)
    for row in verdicts[:MOST_LISTED]:
        verdict = plain(row["verdict"], "bold")
        say(f"{row['subject']} in {row['study_id']}: ", verdict)
        say(f"    {row['answer']}")
        for each in separated.get(row["subject"], ()):
            if each.study_id == row["study_id"] and each.has_several_changes:
                say("    Each change by itself:")
                for answer in each.answers(with_outlook=not row["outlook"]):
                    say(f"    - {answer}")
    say_more(len(verdicts) - MOST_LISTED)


def report_problems(reader: Reader) -> int:
    """Print any problems, and return 2 if a file was skipped, 1 if a check crashed, else 0."""
    skipped, crashed = problems(reader), check_errors(reader)
    if skipped:
        note = "A skipped file keeps the data last loaded from it."
        say(f"\nSkipped {counted(len(skipped), 'file')}. {note}", style="bold red", to=errors)
    for problem in (*skipped, *crashed):
        say(problem, to=errors)
    return 2 if skipped else int(bool(crashed))
