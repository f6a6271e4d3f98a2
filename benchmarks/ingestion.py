"""Times `check` on synthetic records of two sizes, and `tables` on a folder of real papers.

Each figure is of the whole command, start-up included, as a user would meet it.
"""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks.measuring import timed

WORDS = "the model loss baseline training norm layer attention result improves over with and of a"
PARAGRAPHS, LINES_A_PARAGRAPH, WORDS_A_LINE = 18, 6, 12


def note(number: int, count: int, chance: random.Random) -> str:
    """About 8 kB, like a real note: front matter, links, 40 numbers, and in half a table."""

    def other() -> str:
        return f"LIT-{chance.randrange(count):05}"

    def line() -> str:
        words = chance.choices(WORDS.split(), k=WORDS_A_LINE)
        extras = (f"**{chance.uniform(0, 99):.2f}**", f"{chance.randrange(99)}%", other(), "(2019)")
        return " ".join([*words, chance.choice((*extras, "", ""))])

    paragraphs = ["\n".join(line() for _ in range(LINES_A_PARAGRAPH)) for _ in range(PARAGRAPHS)]
    if number % 2:
        rows = [
            f"| System {row} | "
            + " | ".join(f"{chance.uniform(0, 99):.2f}" for _ in range(4))
            + " |"
            for row in range(5)
        ]
        paragraphs.insert(4, "\n".join(["| | a | b | c | d |", "|---|--:|--:|--:|--:|", *rows]))
    return (
        f"---\nnumber: {number}\nstatus: Active\ntitle: 'Paper {number}'\nversion: 2\nhistory:\n"
        f"- version: 2\n  date: '2026-01-02'\n  note: >-\n    {line()}\n    {line()}\n"
        f"tags:\n- one\n- two\ndate: '2026-01-01'\npublished: '2020-10-01'\nfirst_author: Lee\n"
        f"keywords:\n- norm\n- attention\ncompared_against:\n- {other()}\n- {other()}\n"
        f"summary: >-\n  {line()}\n  {line()}\n---\n\n# LIT-{number:05}: Paper {number}\n\n"
        + "\n\n".join(paragraphs)
    )


def measure_record(count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        project, chance = Path(folder), random.Random(0)
        timed("init", project, "--empty")
        for number in range(count):
            path = project / "record" / f"LIT-{number:05}.md"
            path.write_text(note(number, count, chance), encoding="utf-8")
        first, gigabytes = timed("-C", project, "check")
        unchanged, _ = timed("-C", project, "check")
        path.write_text(note(0, count, chance), encoding="utf-8")
        one_changed, _ = timed("-C", project, "check")
    print(
        f"{count:,} documents: first check {first:.1f} s and {gigabytes:.2f} GB, "
        f"unchanged {unchanged:.1f} s, one changed {one_changed:.1f} s"
    )
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1500)
    parser.add_argument("--papers", type=Path, help="a folder with latex/, html/ and pdf/ in it")
    arguments = parser.parse_args()
    small = measure_record(arguments.documents)
    print(f"ten_times_the_documents={measure_record(10 * arguments.documents) / small:.1f}")
    for paper in sorted(arguments.papers.glob("*/*")) if arguments.papers else ():
        seconds, _ = timed("tables", paper, "--format", "json")
        print(f"{paper.relative_to(arguments.papers)}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
