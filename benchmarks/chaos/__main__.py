"""Kills `remeasure nightly` at seeded moments, and fills its disk at others.

A project gets up to ten faults, one in each phase and each in a new night. Tickets are decided
between them. Its last night is left alone, and must end in the same state as an undisturbed one.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from benchmarks.chaos.faults import fill, kill, small_disk
from benchmarks.chaos.harness import Harness, new_harness
from benchmarks.chaos.moments import PHASES, Moment, choose_moments
from benchmarks.chaos.state import State, Violation, require_equal

InjectFault = Callable[[Harness, Moment, random.Random], str]

_UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]
_UNSHARED = "CHAOS_UNSHARED"


def may_mount() -> bool:
    """Whether this machine lets a process have a small file system of its own."""
    trial = [*_UNSHARE, "mount", "-t", "tmpfs", "tmpfs", tempfile.gettempdir()]
    return bool(shutil.which("unshare")) and not subprocess.run(trial, check=False).returncode


def run_project(folder: Path, inject: InjectFault, count: int, seed: int) -> State:
    rng = random.Random(f"{seed} {folder.name}")
    with (
        small_disk(folder / "disk") if inject is fill else nullcontext(),
        new_harness(folder) as harness,
    ):
        for moment in choose_moments(count, rng):
            try:
                happened = inject(harness, moment, rng)
                print(f"{folder.name}, {moment.phase.name}: {happened}", flush=True)
                harness.checker.inspect()
            except Violation as violation:
                raise Violation(f"In {moment.phase.name}: {violation}") from None
            # A command between nights might repair damage and hide it, so sometimes none is run.
            if rng.random() < 0.7:
                harness.decide()
        return harness.end()


def undisturbed_state(folder: Path, baseline: Path | None) -> State:
    if baseline and baseline.exists():
        return dict(json.loads(baseline.read_bytes()))
    state = run_project(folder, kill, count=0, seed=0)
    if baseline:
        baseline.write_text(json.dumps(state), encoding="utf-8")
    return state


def run(folder: Path, kills: int, fills: int, seed: int, jobs: int, baseline: Path | None) -> int:
    """Returns the number of projects that went wrong."""
    projects = {
        f"{inject.__name__}-{number}": (inject, min(len(PHASES), total - done))
        for inject, total in ((fill, fills), (kill, kills))
        for number, done in enumerate(range(0, total, len(PHASES)), 1)
    }
    faults = 0
    with ThreadPoolExecutor(jobs) as pool:
        undisturbed = pool.submit(undisturbed_state, folder / "undisturbed", baseline)
        ends = {
            name: pool.submit(run_project, folder / name, *its, seed)
            for name, its in projects.items()
        }
        for name, end in ends.items():
            try:
                require_equal(end.result(), undisturbed.result())
                print(f"{name} ended as the undisturbed night did.", flush=True)
            except Violation as violation:
                faults += 1
                print(f"{name} FAILED. {violation}", flush=True)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--fills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2, help="projects at a time")
    parser.add_argument("--keep", type=Path, help="make the projects here, to look at afterwards")
    parser.add_argument(
        "--baseline", type=Path, help="the undisturbed night's end state: read, or else written"
    )
    options = parser.parse_args()
    if options.fills and _UNSHARED not in os.environ:
        if not may_mount():
            raise SystemExit("Filling a disk needs Linux's user namespaces. Give --fills 0 here.")
        os.execvpe("unshare", [*_UNSHARE, *sys.orig_argv], os.environ | {_UNSHARED: "1"})

    started = time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        faults = run(
            folder, options.kills, options.fills, options.seed, options.jobs, options.baseline
        )
    seconds = time.monotonic() - started
    print(f"kills={options.kills} fills={options.fills} faults={faults} seconds={seconds:.0f}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
