"""Assigns a night's runs to free slots, within the time budgets, and retries those that fail."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial

from tasks.plan.queue import PlannedRun
from tasks.runs.executors import Executor, Slot, SlotPool
from tasks.runs.outcomes import RunCallbacks, RunListener, RunOutcome

Attempt = Callable[[], RunOutcome]

_TICK_SECONDS = 1
_MOST_RUNS_AT_ONCE = 4096


@dataclass
class _QueuedRun:
    run: PlannedRun
    failure: RunOutcome | None = None
    retries: int = 0
    not_before: float = 0
    why_no_slot: str | None = None


class RunScheduler:
    """Runs a queue by priority on the executors' slots, for at most `budget` seconds.

    It retries runs itself. Prefect's task retries would sleep while holding the slot, ignore
    Ctrl-C, and then use the same lost machine again.
    """

    def __init__(
        self,
        executors: Sequence[Executor],
        budget: float,
        retry_delays: Sequence[float],
        listener: RunListener,
        wrap_attempt: Callable[[PlannedRun, Attempt], RunOutcome] = lambda _, attempt: attempt(),
    ) -> None:
        """Every attempt is called through `wrap_attempt`, in a thread of its own."""
        self._slots = SlotPool(executors, grace_seconds=sum(retry_delays))
        self._deadline = time.monotonic() + budget
        self._retry_delays = retry_delays
        self._listener = listener
        self._wrap_attempt = wrap_attempt
        self._clocks = StudyClocks()
        self._queue: list[_QueuedRun] = []
        self._running: dict[Future[RunOutcome], tuple[_QueuedRun, Slot]] = {}
        self._outcomes: dict[str, RunOutcome | None] = {}
        self._abandoned = False

    def work(
        self, runs: Sequence[PlannedRun], replan: Callable[[], Sequence[PlannedRun]] = list
    ) -> list[RunOutcome]:
        """Run them all. Whenever a study has no runs left, `replan` is called and may add more."""
        self._enqueue(runs)
        with ThreadPoolExecutor(_MOST_RUNS_AT_ONCE) as threads:
            try:
                while self._dispatch(threads):
                    priority = self._priority_of_done(self._collect())
                    if priority is None or self._why_over():
                        continue
                    # Fill the slots before replanning, unless new runs might outrank the queue.
                    if all(queued.run.priority >= priority for queued in self._queue):
                        self._dispatch(threads)
                    self._enqueue(replan())
            finally:
                self._abandoned = True
        for queued in self._queue:
            self._end(self._slots.outcome_without_slot(queued.run))
        return [outcome for outcome in self._outcomes.values() if outcome]

    def _enqueue(self, runs: Sequence[PlannedRun]) -> None:
        if new := [run for run in runs if run.run_id not in self._outcomes]:
            self._outcomes |= {run.run_id: None for run in new}
            self._queue = sorted(
                [*self._queue, *map(_QueuedRun, new)], key=lambda it: -it.run.priority
            )
            self._listener.planned(new)

    def _dispatch(self, threads: ThreadPoolExecutor) -> bool:
        """Give each free slot to the first run that can use it. Returns False when all is done."""
        self._slots.refresh(at_once=not self._running)
        taken = {slot for _, slot in self._running.values()}
        usable: dict[str, list[Slot]] = {}
        free: dict[str, list[Slot]] = {}
        left = []
        for queued in self._queue:
            run, study = queued.run, queued.run.study_id
            if study not in usable:
                usable[study] = self._slots.slots_for(run)
            if study not in free:
                free[study] = [slot for slot in usable[study] if slot not in taken]
            if not usable[study]:
                self._report_no_slot(queued)
                left.append(queued)
            elif why := self._why_stop(run):
                self._end(queued.failure or RunOutcome(run, "waiting", why))
            elif free[study] and time.monotonic() >= queued.not_before:
                slot = free[study][0]
                taken.add(slot)
                free.clear()
                attempt = partial(self._attempt, run, self._slots.executor_of[slot], slot)
                self._running[threads.submit(copy_context().run, attempt)] = queued, slot
            else:
                left.append(queued)
        self._queue = left
        return bool(self._running) or any(
            usable[queued.run.study_id] or self._may_return(queued.run) for queued in left
        )

    def _may_return(self, run: PlannedRun) -> bool:
        return self._slots.is_awaited(run) and not self._why_stop(run)

    def _report_no_slot(self, queued: _QueuedRun) -> None:
        why = self._slots.outcome_without_slot(queued.run).detail
        if why != queued.why_no_slot:
            queued.why_no_slot = why
            self._listener.delayed(queued.run, why)

    def _attempt(self, run: PlannedRun, executor: Executor, slot: Slot) -> RunOutcome:
        ended = threading.Event()

        def started(where: str) -> None:
            # A cluster's news can arrive after its run was given up.
            if not ended.is_set():
                self._clocks.start(run)
                self._listener.started(run, where)

        callbacks = RunCallbacks(
            keep_going=lambda: not self._why_stop(run),
            delayed=partial(self._listener.delayed, run),
            started=started,
            progressed=partial(self._listener.progressed, run),
        )
        try:
            return self._wrap_attempt(run, lambda: executor.attempt(run, slot, callbacks))
        except Exception as error:
            # One run must not stop the others, whatever went wrong with it.
            return RunOutcome(run, "crashed", f"{type(error).__name__}: {error}")
        finally:
            ended.set()
            self._clocks.stop(run)

    def _collect(self) -> list[PlannedRun]:
        """Wait briefly for attempts to end, requeue those to retry, and return the runs of all."""
        if not self._running:
            self._listener.stop_requested.wait(_TICK_SECONDS)
        ended = []
        for future in wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done:
            (queued, slot), outcome = self._running.pop(future), future.result()
            ended.append(queued.run)
            if outcome.retry == "elsewhere":
                self._slots.note_refusal(slot, outcome)
            elif outcome.retry == "later" and queued.retries < len(self._retry_delays):
                self._back_off(queued, outcome)
            elif outcome.retry != "unstarted":
                tries = f"Tried {queued.retries + 1} times. " if queued.retries else ""
                told = outcome.state == "crashed"
                self._end(replace(outcome, detail=tries + outcome.detail) if told else outcome)
                continue
            self._slots.refresh(at_once=True)
            self._queue = sorted([queued, *self._queue], key=lambda it: -it.run.priority)
        return ended

    def _back_off(self, queued: _QueuedRun, failure: RunOutcome) -> None:
        delay = self._retry_delays[queued.retries]
        queued.failure, queued.retries = failure, queued.retries + 1
        queued.not_before = time.monotonic() + delay
        self._listener.delayed(queued.run, f"it is tried again in {delay:g} s. {failure.detail}")

    def _end(self, outcome: RunOutcome) -> None:
        self._outcomes[outcome.run.run_id] = outcome
        self._listener.ended(outcome)

    def _priority_of_done(self, ended: Sequence[PlannedRun]) -> int | None:
        """The highest priority among the studies of these runs that have no runs left."""
        unfinished = [*self._queue, *(queued for queued, _ in self._running.values())]
        busy = {queued.run.study_id for queued in unfinished}
        return max((run.priority for run in ended if run.study_id not in busy), default=None)

    def _why_over(self) -> str | None:
        if self._listener.stop_requested.is_set() or self._abandoned:
            return "the night was stopped"
        return "the night's budget is spent" if time.monotonic() >= self._deadline else None

    def _why_stop(self, run: PlannedRun) -> str | None:
        spent = run.max_hours and self._clocks.seconds(run.study_id) >= 3600 * run.max_hours
        return self._why_over() or ("the study's max_hours are spent" if spent else None)


@dataclass(frozen=True)
class _Clock:
    running: frozenset[str] = frozenset()
    elapsed: float = 0
    since: float = 0

    def seconds(self) -> float:
        return self.elapsed + (time.monotonic() - self.since if self.running else 0)


class StudyClocks:
    """Counts, for `max_hours`, the time during which any run of each study was training.

    Waiting for a card, or in a cluster's queue, does not count.
    """

    def __init__(self) -> None:
        self._clocks: defaultdict[str, _Clock] = defaultdict(_Clock)
        self._lock = threading.Lock()

    def start(self, run: PlannedRun) -> None:
        self._update(run, frozenset.union)

    def stop(self, run: PlannedRun) -> None:
        self._update(run, frozenset.difference)

    def seconds(self, study_id: str) -> float:
        return self._clocks[study_id].seconds()

    def _update(self, run: PlannedRun, change: Callable[..., frozenset[str]]) -> None:
        with self._lock:
            clock = self._clocks[run.study_id]
            running = change(clock.running, {run.run_id})
            self._clocks[run.study_id] = _Clock(running, clock.seconds(), time.monotonic())
