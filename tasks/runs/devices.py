"""This machine's cores and cards, lent to runs one slot at a time."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tasks.project.settings import Devices


@dataclass(frozen=True)
class Slot:
    card: str | None = None
    """The value for CUDA_VISIBLE_DEVICES, or None for a core."""

    @property
    def device(self) -> str:
        return "cpu" if self.card is None else "cuda"


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def usable_cards() -> list[str]:
    """The cards that our torch can use. Asking costs seconds, so only where there is a driver."""
    if not shutil.which("nvidia-smi"):
        return []
    answer = subprocess.run(
        [sys.executable, "-P", "-c", "import torch; print(torch.cuda.device_count())"],
        capture_output=True,
        text=True,
        check=False,
    )
    count = int(answer.stdout.split()[-1]) if answer.returncode == 0 else 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (
        [card.strip() for card in visible.split(",")][:count]
        if visible
        else [*map(str, range(count))]
    )


class Slots:
    def __init__(self, settings: Devices, cards: list[str]) -> None:
        self._free = {
            "cpu": [Slot()] * (settings.cpu_runs or usable_cores()),
            "cuda": [Slot(card) for _ in range(settings.runs_per_gpu) for card in cards],
        }
        self.capacity = {device: len(slots) for device, slots in self._free.items()}
        self._returned = threading.Condition()

    def device_for(self, wanted: str) -> str | None:
        """Where a study's runs go. None: it needs a card, and there is none."""
        if wanted != "cpu" and self.capacity["cuda"]:
            return "cuda"
        return None if wanted == "gpu" else "cpu"

    @contextmanager
    def borrow(self, device: str) -> Iterator[Slot]:
        free = self._free[device]
        with self._returned:
            self._returned.wait_for(lambda: free)
            slot = free.pop(0)
        try:
            yield slot
        finally:
            with self._returned:
                free.append(slot)
                self._returned.notify_all()
