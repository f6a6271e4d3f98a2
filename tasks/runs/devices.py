"""This machine's cores and cards, and the locks that give each slot on a card to one run."""

import fcntl
import os
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tasks.project.settings import Devices
from tasks.runs.cards import Card, detected_names, look_up
from tasks.runs.outcomes import RunCallbacks
from tasks.runs.processes import POLL_SECONDS

NO_GPU = "it needs a GPU, and there is none"

# The cards that this process last probed and left out, for the reasons of runs that wait.
_skipped: list[Card] = []


@dataclass(frozen=True)
class HeldCard:
    """A GPU on which this process has locked a slot."""

    name: str
    """The value for CUDA_VISIBLE_DEVICES: its UUID, if the driver gave one."""
    lock: int
    """The slot is taken for as long as any process has this file descriptor open."""


def cards(settings: Devices) -> list[str]:
    """The cards that runs may use, by UUID where the driver gives one."""
    return [card.name for card in _probed(settings) if _is_offered(card, settings)]


def card_warnings(settings: Devices) -> list[str]:
    """A sentence for each card that some or all runs cannot use."""
    return [
        card.warning(" for the built-in trainers" if _is_offered(card, settings) else "")
        for card in _probed(settings)
        if card.problem
    ]


def _probed(settings: Devices) -> list[Card]:
    found = look_up(detected_names() if settings.gpus is None else settings.gpus, with_kernel=True)
    _skipped[:] = [card for card in found if not _is_offered(card, settings)]
    return found


def _is_offered(card: Card, settings: Devices) -> bool:
    # Whoever lists a card that our torch cannot use may have a trainer that can.
    return not card.problem or (card.only_for_torch and settings.gpus is not None)


def capacity(settings: Devices) -> dict[str, int]:
    """How many runs fit at once, on each device that has room for any."""
    cpu = _usable_cores() if settings.cpu_runs is None else settings.cpu_runs
    counts = {"cpu": cpu, "cuda": len(cards(settings)) * settings.runs_per_gpu}
    return {device: count for device, count in counts.items() if count}


def device_for(wanted: str, available: Collection[str]) -> str | None:
    """The device for a study's `device` setting, or None if none that suits it is available."""
    choices = {"cpu": ["cpu"], "gpu": ["cuda"], "any": ["cuda", "cpu"]}[wanted]
    return next((device for device in choices if device in available), None)


def why_no_device(wanted: str) -> str:
    if wanted != "gpu":
        return "it needs a core, and no machine offers one"
    return why_unusable(_skipped) if _skipped else NO_GPU


def why_unusable(skipped: Sequence[Card]) -> str:
    """The reason of a run that needs a card and can use none of these."""
    labels: dict[str | None, list[str]] = {}
    for card in skipped:
        labels.setdefault(card.problem, []).append(card.label)
    reasons = (f"{', '.join(alike)}: {problem}" for problem, alike in labels.items())
    return f"it needs a GPU, and none can be used: {'; '.join(reasons)}"


@contextmanager
def free_card(
    names: Sequence[str], runs_per_card: int, callbacks: RunCallbacks
) -> Iterator[HeldCard | None]:
    """Waits for a slot, on the least used card. Yields None if the run is stopped first.

    The locks are per machine, not per project, so other projects' nights and workers respect them.
    """
    folder = Path(tempfile.gettempdir()) / f"remeasure-cards-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    told = False
    while True:
        for name, place in [(name, place) for place in range(runs_per_card) for name in names]:
            path = folder / f"{quote(name, safe='')}.{place}"
            with open(os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)) as lock:  # noqa: PTH123
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield HeldCard(name, lock.fileno())
                return
        if not callbacks.keep_going():
            yield None
            return
        if not told:
            callbacks.delayed("another night or worker holds every slot on the cards")
            told = True
        time.sleep(POLL_SECONDS)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
