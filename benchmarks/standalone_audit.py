"""Times `remeasure audit` on a folder of real papers, on each of its PDFs, and on long tables."""

import argparse
import random
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from benchmarks.measuring import timed, timed_with_workers
from tasks.read.pdf import page_count
from tasks.standalone_audit import audit_paths

ROUNDS = 3
_ROWS_PER_SENTENCE = 10


def long_paper(rows: int) -> str:
    """Every kind of check has work in it, and its text grows with its table."""
    draw = random.Random(rows)
    scores = [[round(draw.uniform(30, 90), 1) for _ in range(4)] for _ in range(rows)]
    best = [max(column) for column in zip(*scores, strict=True)]
    lines = ["# A long table", "", "## Results", ""]
    for at in range(1, rows, _ROWS_PER_SENTENCE):
        high, low = sorted((at, at - 1), key=lambda it: -scores[it][0])
        lines += [
            f"In Table 1, Net-{at} reaches {scores[at][1]} on ARC. Net-{high} outperforms "
            f"Net-{low} on MMLU. Adding mixup raises PIQA from {scores[at - 1][2]} to "
            f"{scores[at][2]}.",
            "",
        ]
    lines += ["Table 1: Accuracy. The best score is in bold.", ""]
    lines += ["| Model | Mixup | MMLU | ARC | PIQA | BoolQ | Avg. | Δ |", "|---" * 8 + "|"]
    first = round(mean(scores[0]), 1)
    for at, row in enumerate(scores):
        cells = [f"**{it}**" if it == top else str(it) for it, top in zip(row, best, strict=True)]
        average = round(mean(row), 1)
        cells += [str(average), f"{average - first:+.1f}"]
        lines.append(f"| Net-{at} | {'✗✓'[at % 2]} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def seconds_for_table(rows: int) -> float:
    """In this process, since start-up would hide most of the growth."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "long.md").write_text(long_paper(rows), encoding="utf-8")
        started = time.process_time()
        audit = audit_paths(["long.md"], Path(scratch), lambda *_: None)
        seconds = time.process_time() - started
    if audit.failures:
        raise SystemExit("\n".join(audit.failures))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of papers")
    folder = parser.parse_args().folder
    for pdf in sorted(folder.glob("*.pdf")):
        seconds = median(timed("audit", pdf)[0] for _ in range(ROUNDS))
        print(f"{pdf.name}, {page_count(pdf)} pages: {seconds:.1f} s", flush=True)
    seconds, gigabytes = timed_with_workers("audit", folder)
    print(f"The folder: {seconds:.1f} s and {gigabytes:.2f} GB", flush=True)

    seconds_for_table(20)  # Imports the checks.
    short, long = seconds_for_table(200), seconds_for_table(2000)
    print(f"A table of 200 rows: {short:.2f} CPU s. Of 2,000: {long:.2f} CPU s.")
    print(f"ten_times_the_rows={long / short:.1f}")


if __name__ == "__main__":
    main()
