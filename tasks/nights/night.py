"""A night and its runs, as the live status and the history both describe them. Quick to import."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    from tasks.plan.queue import PlannedRun

NightState = Literal["running", "finished", "stopped", "interrupted", "failed", "skipped"]
RunState = Literal["running", "finished", "crashed", "waiting", "interrupted"]
CLEANLY_ENDED: tuple[NightState, ...] = ("finished", "stopped", "failed")
"""The states that a night stores itself. They stand even if it is killed afterwards."""
COUNTED_STATES: tuple[RunState, ...] = ("finished", "crashed", "waiting", "interrupted")


@dataclass
class NightRun:
    """The state of one planned run during a night, or at its end."""

    run_id: str
    study_id: str
    arm: str
    seed: int
    state: RunState
    detail: str = ""
    """Why it crashed or waits."""
    place: str | None = None
    started_at: datetime | None = None
    progress: float | None = None

    @classmethod
    def of(cls, run: "PlannedRun", state: RunState, detail: str) -> Self:
        return cls(run.run_id, run.study_id, run.arm, run.seed, state, detail)

    @property
    def label(self) -> str:
        return f"{self.study_id} · {self.arm} · seed {self.seed}"


@dataclass
class Night:
    """One execution of `nightly` or `reproduce`, or a scheduled one that did not start."""

    night_id: str
    started_at: datetime
    finished_at: datetime
    """For a night that is running or was killed, when it last wrote its live status."""
    state: NightState
    reason: str | None = None
    """Why it did not finish, or what it is doing."""
    runs: list[NightRun] = field(default_factory=list)
    stored_counts: dict[str, int] | None = None
    """The first release kept a night's counts, and not its runs."""

    def runs_that(self, *states: RunState) -> list[NightRun]:
        return [run for run in self.runs if run.state in states]

    def counts(self) -> dict[str, int]:
        counted = {f"runs_{state}": len(self.runs_that(state)) for state in COUNTED_STATES}
        return self.stored_counts or counted
