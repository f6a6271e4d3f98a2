"""The time and peak memory of a command, or of one step."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from tasks.project.layout import Project

REMEASURE = str(Path(sys.executable).with_name("remeasure"))
_SECONDS_BETWEEN_SAMPLES = 0.05


def peak_gigabytes(usage: resource.struct_rusage | None = None) -> float:
    """Of this process, unless another's `usage` is given."""
    usage = usage or resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def timed(*arguments: str | Path) -> tuple[float, float]:
    """A whole command's wall-clock seconds and peak gigabytes."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([REMEASURE, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"remeasure {' '.join(map(str, arguments))} exited {child.returncode}")
    return time.perf_counter() - started, peak_gigabytes(usage)


def timed_with_workers(*arguments: str | Path) -> tuple[float, float]:
    """Wall-clock seconds, and the peak gigabytes of the command and its workers together."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen([REMEASURE, *map(str, arguments)], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            with suppress(psutil.Error):
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(it.memory_info().rss for it in family))
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
    if command.returncode:
        raise SystemExit(f"remeasure {' '.join(map(str, arguments))} exited {command.returncode}")
    return time.perf_counter() - started, peak / 1e9


def measure(name: str, step: Callable[[Project], object], project: Project) -> None:
    """In a process of its own, start-up included."""
    started = time.perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        gigabytes = pool.submit(_peak_gigabytes_of, step, project).result()
    print(f"{name}: {time.perf_counter() - started:.1f} s and {gigabytes:.2f} GB", flush=True)


def _peak_gigabytes_of(step: Callable[[Project], object], project: Project) -> float:
    step(project)
    return peak_gigabytes()
