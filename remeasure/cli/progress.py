"""A progress bar for each run of a night, and a line for each when it ends."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column

from quality.wording import counted, measure, show
from remeasure.cli.output import console, plain, say
from tasks.plan.queue import PlannedRun
from tasks.project.results import RunRecord
from tasks.runs.outcomes import RunListener, RunOutcome

_METRICS_SHOWN = 2
_POLL_SECONDS = 0.2


class ProgressBars(RunListener):
    """Shows the runs in the terminal. Enter `showing` for as long as the night lasts."""

    def __init__(self) -> None:
        super().__init__()
        self.display = Progress(
            TextColumn(
                "{task.description}", markup=False, table_column=Column(ratio=2, no_wrap=True)
            ),
            BarColumn(bar_width=None, table_column=Column(ratio=1)),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            expand=True,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self._night = self.display.add_task("Starting Prefect", total=None)
        self._total = 0
        self._bars: dict[str, TaskID] = {}

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Show the bars, and answer Ctrl-C at once, since stopping can take many seconds."""
        night_ended = threading.Event()
        watcher = threading.Thread(target=self._announce_stop, args=[night_ended], daemon=True)
        with self.display:
            watcher.start()
            try:
                yield
            finally:
                night_ended.set()
                watcher.join()

    def _announce_stop(self, night_ended: threading.Event) -> None:
        while not self.stop_requested.is_set():
            if night_ended.wait(_POLL_SECONDS) and not self.stop_requested.is_set():
                return
        # A closed terminal also stops the night, and cannot be written to.
        with suppress(OSError):
            say("Stopping. The night first saves its runs and writes its report.", style="yellow")

    def planned(self, runs: Sequence[PlannedRun]) -> None:
        to_do = f"{counted(len(runs), 'more run' if self._total else 'run')} to do."
        say(to_do if runs else "No run is left to do.", style="bold")
        self._total += len(runs)
        self.display.update(self._night, description="All runs", total=self._total)

    def delayed(self, run: PlannedRun, why: str) -> None:
        if self._remove_bar(run):
            say(plain("↻ ", "yellow"), run.label, plain(f"  {why.splitlines()[0]}", "dim"))

    def started(self, run: PlannedRun, where: str) -> None:
        self._remove_bar(run)
        self._bars[run.run_id] = self.display.add_task(str(plain(run.label)), total=None)

    def progressed(self, run: PlannedRun, share: float) -> None:
        # Scoring follows the last step, and a full bar would stop its clock.
        self.display.update(self._bars[run.run_id], total=1, completed=min(share, 0.99))

    def ended(self, outcome: RunOutcome) -> None:
        self._remove_bar(outcome.run)
        self.display.advance(self._night)
        if outcome.record:
            mark = (
                plain("✓ ", "green")
                if outcome.record.status == "completed"
                else plain("✗ ", "yellow")
            )
            say(mark, outcome.run.label, plain(f"  {_summary(outcome.record)}", "dim"))
        elif outcome.state == "crashed":
            say(plain("! ", "red"), outcome.run.label, plain("  crashed", "red"))

    def _remove_bar(self, run: PlannedRun) -> bool:
        if (bar := self._bars.pop(run.run_id, None)) is not None:
            self.display.remove_task(bar)
        return bar is not None


def _summary(record: RunRecord) -> str:
    finals = [(it, it.value) for it in record.metrics if not it.point and it.value is not None]
    finals.sort(key=lambda final: (final[0].split != "test", final[0].name not in ("bleu", "chrf")))
    shown = finals[:_METRICS_SHOWN]
    is_repeated = len({it.name for it, _ in shown}) < len(shown)
    scores = [
        f"{measure(it.split if is_repeated else None, it.name)} {show(value)}"
        for it, value in shown
    ]
    status = [] if record.status == "completed" else [record.status]
    return ", ".join([*status, *scores, f"{record.seconds:.0f} s"])
