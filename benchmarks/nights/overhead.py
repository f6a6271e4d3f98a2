"""Measures what a night adds to 20 runs, against a scheduler that would cost nothing.

Each run computes until its own CPU clock says a minute, so whatever the night takes from the cores
makes it longer. The ideal is those clocks' sum over the slots. The night counts from its first
run's start until the command has exited: the look between rounds, loading, the audit, tickets, the
report and Prefect's shutdown are all overhead.
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import timed
from benchmarks.nights.project import RUNS, make_project, read_clocks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of each run")
    parser.add_argument(
        "--slots", type=int, default=2, choices=(1, 2, 4), help="at most one a core"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = make_project(Path(folder), options.seconds, options.slots)
        launched = time.time()
        timed("-C", project.root, "nightly")
        exited = time.time()
        starts, ends, used = zip(*read_clocks(project), strict=True)

    ideal, night = sum(used) / options.slots, exited - min(starts)
    inside = (sum(ends) - sum(starts)) / options.slots
    print(f"Start-up, to the first run: {min(starts) - launched:.1f} s")
    print(f"{RUNS} runs on {options.slots} slots, by their own CPU clocks: {ideal:.1f} s")
    print(f"  Runs slowed by sharing the cores: {inside - ideal:+.1f} s")
    print(f"  Slots idle between runs: {max(ends) - min(starts) - inside:+.1f} s")
    print(f"  After the last run: {exited - max(ends):+.1f} s")
    print(f"overhead_percent={100 * (night / ideal - 1):.1f}")


if __name__ == "__main__":
    main()
