"""Times `add` and `check` on a folder of real papers, and on ten times as many.

Each figure is of whole commands, start-up included. Memory is summed over a command's processes.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import timed_with_workers

COPIES = 10
# What can follow a file's last byte without changing what it prints.
_COMMENTS = {".pdf": "\n% copy {}\n", ".html": "\n<!-- copy {} -->\n"}


def papers_in(folder: Path) -> list[Path]:
    return sorted(it for it in folder.iterdir() if it.suffix in _COMMENTS)


def write_copy(paper: Path, number: int, folder: Path) -> Path:
    """Its bytes differ from those of every other copy, so that no cache has it."""
    path = folder / f"{number}-{paper.name}"
    path.write_bytes(paper.read_bytes() + _COMMENTS[paper.suffix].format(number).encode())
    return path


def measure(papers: list[Path], copies: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        project, folder = Path(scratch, "project"), Path(scratch, "papers")
        folder.mkdir()
        for copy in range(copies):
            for paper in papers:
                write_copy(paper, copy, folder)
        timed_with_workers("init", project, "--empty")
        adding, checking = (
            timed_with_workers("-C", project, "add", folder),
            timed_with_workers("-C", project, "check"),
        )
        unchanged, _ = timed_with_workers("-C", project, "check")
        drafted = len(list(project.glob("papers/*.yaml")))
    print(
        f"{drafted} papers: add {adding[0]:.1f} s and {adding[1]:.2f} GB, "
        f"check {checking[0]:.1f} s and {checking[1]:.2f} GB, unchanged check {unchanged:.1f} s",
        flush=True,
    )
    return adding[0] + checking[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of papers as PDF or HTML")
    papers = papers_in(parser.parse_args().folder)
    once = measure(papers, 1)
    print(f"ten_times_the_papers={measure(papers, COPIES) / once:.1f}")


if __name__ == "__main__":
    main()
