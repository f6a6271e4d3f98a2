"""Finds this machine's cards: the UUID of each, and whether remeasure's torch can use it.

The driver and torch are asked in child processes, so that a faulty card cannot crash a night, and
the night holds no memory on a card. Each answer is kept for the life of this process.
"""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import models
from tasks.runs import card_uuids
from tasks.runs.failures import CARD_TAKEN, last_lines

_PROBE = Path(models.__file__).with_name("card_probe.py")
# Importing torch from a network disk can take a minute.
_ANSWER_SECONDS = 180
_HARDWARE_FAULT = re.compile(r"uncorrectable (ECC|NVLink) error")


@dataclass(frozen=True)
class Card:
    """A GPU or a MIG instance, with what is wrong with it."""

    listed_as: str
    """The number or UUID by which the user or the driver listed it."""
    uuid: str | None = None
    """None if the driver cannot find it, or there is no driver to ask."""
    problem: str | None = None
    """Why remeasure's own trainers cannot use it."""
    only_for_torch: bool = False
    """The problem may lie with remeasure's torch, so a trainer with its own libraries may work."""

    @property
    def name(self) -> str:
        """For its lock and for CUDA_VISIBLE_DEVICES. Numbers differ between jobs; UUIDs do not."""
        return self.uuid or self.listed_as

    @property
    def label(self) -> str:
        number = f"{self.listed_as} ({short_name(self.name)})"
        return f"card {number if self.uuid and self.listed_as.isdigit() else short_name(self.name)}"

    def warning(self, for_whom: str = "") -> str:
        return f"Skipped {self.label}{for_whom}: {self.problem}."


def short_name(name: str) -> str:
    """A UUID's first group, which is enough to find the card in `nvidia-smi -L`."""
    return "-".join(name.split("-")[:2])


def cuda_environment(visible: str | None) -> dict[str, str]:
    """This process's environment, with these cards visible. None leaves that as it is."""
    # By default CUDA numbers the fastest card 0, while nvidia-smi and Slurm go by the PCI bus.
    environment = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"} | dict(os.environ)
    return environment if visible is None else environment | {"CUDA_VISIBLE_DEVICES": visible}


def has_driver() -> bool:
    return _ask_driver(None).returncode != card_uuids.NO_DRIVER


def visible_cards() -> list[str]:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    return [card.strip() for card in listed if card.strip() not in ("", "-1")]


def detected_names() -> list[str]:
    """The cards that this process may use, as the driver or CUDA_VISIBLE_DEVICES names them."""
    answer = _ask_driver(None)
    count = len(answer.stdout.split())
    if not has_driver() or (answer.returncode == 0 and count == 0):
        return []
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return visible_cards()
    # A driver that fails has a card, and looking that up will say what is wrong.
    return [str(number) for number in range(count or 1)]


def look_up(names: Sequence[str], *, with_kernel: bool) -> list[Card]:
    """The cards with these names, each once. Running a kernel on them takes a few seconds."""
    with ThreadPoolExecutor() as threads:
        found = threads.map(partial(_look_up, with_kernel=with_kernel), names)
    return list({card.name: card for card in found}.values())


def _look_up(name: str, with_kernel: bool) -> Card:
    answer = _ask_driver(name)
    if answer.returncode == card_uuids.NO_DRIVER:
        # It may be another maker's card, or the trainer may run in a container or on another host.
        return Card(name)
    if answer.returncode:
        return Card(name, problem=f"NVIDIA's driver fails ({_why_failed(answer)})")
    if not answer.stdout.strip():
        return Card(name, problem="NVIDIA's driver finds no such card")
    card = Card(name, answer.stdout.split()[0])
    if with_kernel and (why := _kernel_failure(card.name)):
        problem = f"torch cannot run a kernel on it ({why})"
        return replace(card, problem=problem, only_for_torch=not _HARDWARE_FAULT.search(why))
    return card


@cache
def _ask_driver(visible: str | None) -> subprocess.CompletedProcess[str]:
    return _run_python(["-I", "-S", card_uuids.__file__], visible)


@cache
def _kernel_failure(uuid: str) -> str | None:
    answer = _run_python(["-P", "-W", "ignore", str(_PROBE)], uuid)
    # A card that another program has filled is sound, and its runs wait or are tried again.
    if answer.returncode == 0 or CARD_TAKEN.search(answer.stderr):
        return None
    return _why_failed(answer)


def _run_python(arguments: Sequence[str], visible: str | None) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *arguments]
    try:
        return subprocess.run(
            command,
            env=cuda_environment(visible),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            text=True,
            timeout=_ANSWER_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", f"no answer in {_ANSWER_SECONDS} s")


def _why_failed(answer: subprocess.CompletedProcess[str]) -> str:
    if answer.returncode < 0:
        return f"the probe was ended by a signal: {signal.strsignal(-answer.returncode)}"
    return last_lines(answer.stderr, 1) or f"the probe exited with status {answer.returncode}"
