"""Kills `remeasure nightly` at seeded moments, and fills its disk at others.

A project takes up to ten strikes, one in each phase, with every restart the next victim. Tickets
are decided between them. Its last night is left alone, and must end as an undisturbed one does.
"""

import argparse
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

from benchmarks.chaos.life import Life, living
from benchmarks.chaos.moments import PHASES, Moment, choose_moments
from benchmarks.chaos.state import Fault, State, require_equal
from benchmarks.chaos.strikes import fill, kill, small_disk

Strike = Callable[[Life, Moment, random.Random], str]

_UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]
_UNSHARED = "CHAOS_UNSHARED"


def may_mount() -> bool:
    """Whether this machine lets a process have a small file system of its own."""
    trial = [*_UNSHARE, "mount", "-t", "tmpfs", "tmpfs", tempfile.gettempdir()]
    return bool(shutil.which("unshare")) and not subprocess.run(trial, check=False).returncode


def live(folder: Path, strike: Strike, count: int, seed: int) -> State:
    chance = random.Random(f"{seed} {folder.name}")
    with small_disk(folder / "disk") if strike is fill else nullcontext(), living(folder) as life:
        for moment in choose_moments(count, chance):
            try:
                happened = strike(life, moment, chance)
                print(f"{folder.name}, {moment.phase.name}: {happened}", flush=True)
                life.witness.inspect()
            except Fault as fault:
                raise Fault(f"In {moment.phase.name}: {fault}") from None
            # A command between nights may mend something, so sometimes none comes.
            if chance.random() < 0.7:
                life.decide()
        return life.end()


def run(folder: Path, kills: int, fills: int, seed: int, jobs: int) -> int:
    """Gives the number of projects that went wrong."""
    lives = {
        f"{strike.__name__}-{number}": (strike, min(len(PHASES), total - done))
        for strike, total in ((fill, fills), (kill, kills))
        for number, done in enumerate(range(0, total, len(PHASES)), 1)
    }
    faults = 0
    with ThreadPoolExecutor(jobs) as pool:
        undisturbed = pool.submit(live, folder / "undisturbed", kill, 0, seed)
        ends = {name: pool.submit(live, folder / name, *its, seed) for name, its in lives.items()}
        for name, end in ends.items():
            try:
                require_equal(end.result(), undisturbed.result())
                print(f"{name} ended as the undisturbed night did.", flush=True)
            except Fault as fault:
                faults += 1
                print(f"{name} FAILED. {fault}", flush=True)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--fills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2, help="projects at a time")
    parser.add_argument("--keep", type=Path, help="make the projects here, to look at afterwards")
    options = parser.parse_args()
    if options.fills and _UNSHARED not in os.environ:
        if not may_mount():
            raise SystemExit("Filling a disk needs Linux's user namespaces. Give --fills 0 here.")
        os.execvpe("unshare", [*_UNSHARE, *sys.orig_argv], os.environ | {_UNSHARED: "1"})

    started = time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        faults = run(folder, options.kills, options.fills, options.seed, options.jobs)
    seconds = time.monotonic() - started
    print(f"kills={options.kills} fills={options.fills} faults={faults} seconds={seconds:.0f}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
