"""The time and peak memory of a command, or of one step."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tasks.project.layout import Project

REMEASURE = str(Path(sys.executable).with_name("remeasure"))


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


def measure(name: str, step: Callable[[Project], object], project: Project) -> None:
    """In a process of its own, start-up included."""
    started = time.perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        gigabytes = pool.submit(_peak_gigabytes_of, step, project).result()
    print(f"{name}: {time.perf_counter() - started:.1f} s and {gigabytes:.2f} GB", flush=True)


def _peak_gigabytes_of(step: Callable[[Project], object], project: Project) -> float:
    step(project)
    return peak_gigabytes()
