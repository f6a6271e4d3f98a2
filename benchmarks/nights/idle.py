"""Times the whole `nightly` command in a project whose runs are all done."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.measuring import timed
from benchmarks.nights.project import make_project, read_clocks

REPEATS = 3
TARGET_SECONDS = 12


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = make_project(Path(folder), seconds_a_run=0, slots=2)
        timed("-C", project.root, "nightly")
        usual = [timed("-C", project.root, "nightly")[0] for _ in range(REPEATS)]
        shutil.rmtree(project.home)
        afresh, _ = timed("-C", project.root, "nightly")
        read_clocks(project)
    print(f"A night with nothing to do: {', '.join(f'{it:.1f} s' for it in usual)}")
    print(f"The same with no .remeasure/, as in a new clone: {afresh:.1f} s")
    verdict = "within" if max(usual) <= TARGET_SECONDS else "over"
    print(f"The slowest of {REPEATS} is {verdict} the target of {TARGET_SECONDS} s.")
    print(f"idle_night_seconds={max(usual):.1f}")


if __name__ == "__main__":
    main()
