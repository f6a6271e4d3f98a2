import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml

from benchmarks.measuring import timed
from benchmarks.planted.notes import IN_PROSE, IN_PROSE_UNSOURCED, notes, spellings
from benchmarks.planted.papers import Result, later_paper, paper, reruns, whole_text
from tasks.project.layout import Project
from warehouse.snapshots import reading

# The other checks are measured on real papers and notes.
CHECKS = (
    *("anachronistic_origin", "arithmetic_mismatch", "author_mismatch", "confounded_comparison"),
    *("effect_reversed", "fragile_effect", "impossible_value", "incomparable_protocol"),
    *("not_reproduced", "rerun_disagrees", "source_mismatch", "stale_absence"),
    *("unsupported_number", "within_noise"),
)


def write_project(root: Path, results: list[Result]) -> None:
    def write(name: str, text: str) -> None:
        (root / name).write_text(text, encoding="utf-8")

    factors = {it.name: {"levels": {"on": spellings(it.name)}} for it in results}
    # Two datasets are known to differ only if the vocabulary has both.
    names = ["other", *(name for it in results for name in it.datasets)]
    datasets = {name: {"spellings": [name]} for name in names}
    write("vocabulary.yaml", yaml.safe_dump({"factors": factors, "datasets": datasets}))
    for result in results:
        original = paper(result)
        sourced = {IN_PROSE: True, IN_PROSE_UNSOURCED: False}
        if sourced.get(result.fault or "", result.chance.random() < 0.5):
            original["source"] = f"{result.name}.md"
            write(original["source"], whole_text(original["tables"]))
        for content in (original, later_paper(result)):
            write(f"papers/{content['id']}.yaml", yaml.safe_dump(content))
        for document, text in notes(result).items():
            write(f"record/{document}.md", text)
    write("runs.jsonl", "\n".join(json.dumps(run) for it in results for run in reruns(it)))


def flagged_by_check(root: Path) -> defaultdict[str, set[str]]:
    """The results about whose papers or notes each check has opened a ticket."""
    flagged: defaultdict[str, set[str]] = defaultdict(set)
    with reading(Project(root).warehouse) as reader:
        for ticket in reader.rows("select check_name, subject from tickets"):
            flagged[ticket["check_name"]].add("t" + re.findall(r"\d{4}", ticket["subject"])[0])
    return flagged


def main() -> None:
    parser = argparse.ArgumentParser(description="Each check's sensitivity and false-alarm rate.")
    parser.add_argument("--faults", type=int, default=100, help="planted for each check")
    parser.add_argument("--clean", type=int, default=500, help="results with no fault")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="make the project here, to look at afterwards")
    options = parser.parse_args()
    kinds = sorted([*CHECKS, IN_PROSE, IN_PROSE_UNSOURCED])
    faults = [*kinds * options.faults, *[None] * options.clean]
    chance = random.Random(options.seed)
    results = [Result(f"t{at}", chance, fault) for at, fault in enumerate(faults, 1000)]

    with tempfile.TemporaryDirectory() as folder:
        root = options.keep or Path(folder)
        timed("init", root, "--empty")
        write_project(root, results)
        timed("-C", root, "import-runs", root.resolve() / "runs.jsonl")
        flagged = flagged_by_check(root)

    clean = {it.name for it in results if it.fault is None}
    for kind in kinds:
        planted = {it.name for it in results if it.fault == kind}
        ticketed = flagged[kind.partition(",")[0]]
        found, false = len(ticketed & planted), len(ticketed & clean)
        print(f"{kind}: found {found} of {len(planted)}, false alarms {false} of {len(clean)}")


if __name__ == "__main__":
    main()
