"""Times loading, planning and the views, with a million cells and 100,000 runs.

The project is made of files, and the product itself loads and judges them.
"""

import argparse
import itertools
import json
import random
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb

from benchmarks.audit import CELLS_A_PAPER, write_papers
from benchmarks.measuring import REMEASURE, measure
from remeasure.starter import create_project
from tasks import steps
from tasks.plan.queue import unrun
from tasks.project.layout import Project
from warehouse.writer import writing

SEEDS, CURVE_POINTS, UNRUN_STUDIES = 10, 7, 10
CORNERS = list(itertools.product(("false", "true"), ("crop", "mixup"), ("adam", "sgd")))
RUNS_A_STUDY = SEEDS * len(CORNERS)
REPEATS = 3
TARGET_SECONDS = 1
# Each view by a key, as when following a ticket, and by a value that many of its rows have.
QUERIES = (
    "from reported where paper_id = 'p7'",
    "from reported where factors['trick7'] = 'true' and split = 'test'",
    "from measured where study_id = 's7'",
    "from measured where metric = 'accuracy' and split = 'test' and value > 70",
    "from measured where factors['trick7'] = 'true' and point is null",
    "from measured where status = 'diverged'",
    "from reported_vs_measured where paper_id = 'p7'",
    "from reported_vs_measured where verdict = 'not_reproduced'",
    "from claim_verdicts where paper_id = 'p7'",
    "from claim_verdicts where verdict = 'same_direction'",
    "from factor_effects where study_id = 's7'",
    "from factor_effects where factor = 'augment' and ci_low > 0",
    "from findings where subject like 'p7/%'",
    "from findings where check_name = 'arithmetic_mismatch'",
    "from tickets where subject like 'p7/%'",
    "from tickets where status = 'open' and check_name = 'source_mismatch'",
    "from ticket_events where ticket_id like 'T-7%'",
    "from coverage where subject like 'p7/%'",
    "from coverage where outcome = 'flagged' and check_name = 'impossible_value'",
)


def write_studies(project: Project, count: int) -> None:
    """Each tests a paper's claim at full scale, in a factorial with two factors of its own."""
    for number in range(count):
        trick = f"trick{number % 200}"
        arms = "".join(
            f"  - {{{trick}: {level}, augment: {augment}, optimizer: {optimizer}}}\n"
            for level, augment, optimizer in CORNERS
        )
        paper = project.root / "papers" / f"p{number}.yaml"
        described = paper.read_text(encoding="utf-8")
        for level in ("off", "on"):
            described = described.replace(
                f"{trick}: {level}}}", f"{trick}: {level}, augment: crop, optimizer: adam}}"
            )
        described = described.replace("id: c0,", "id: c0, column: set00,")
        paper.write_text(described, encoding="utf-8")
        (project.root / "studies" / f"s{number}.yaml").write_text(
            f"id: s{number}\ntests: [p{number}/c0]\nscale: full\ntrainer: {{command: [train]}}\n"
            f"config: {{paper: {number}}}\nseeds: {SEEDS}\narms:\n{arms}",
            encoding="utf-8",
        )


def write_results(project: Project, studies: int) -> None:
    """Near the paper's numbers, though a tenth of the studies miss them and a few runs diverge."""
    with writing(project.warehouse) as writer:
        runs = [run for run in unrun(writer) if int(run.study_id[1:]) < studies]
        baselines = writer.rows(
            "select paper_id, value from reported"
            " where row_label = 'System 1' and column_label = 'set00'"
        )
    reported = {f"s{cell['paper_id'][1:]}": cell["value"] for cell in baselines}
    chance, began = random.Random(0), datetime(2026, 1, 1, tzinfo=UTC)
    project.results.mkdir()
    for number, run in enumerate(runs):
        levels = run.factors.values()
        value = reported[run.study_id] + 3 * ("true" in levels) + ("mixup" in levels)
        value += chance.gauss(0, 0.3) - 4 * run.study_id.endswith("9")
        metrics = [
            {"name": "accuracy", "value": value, "split": "test"},
            {"name": "accuracy", "value": value + chance.gauss(0, 0.3), "split": "dev"},
            {"name": "loss", "value": chance.uniform(1, 2), "split": "dev"},
            *(
                {"name": "train_loss_curve", "value": chance.uniform(1, 9), "point": {"step": it}}
                for it in range(CURVE_POINTS)
            ),
        ]
        kept = ("run_id", "study_id", "arm", "factors", "seed", "scale", "dataset", "config")
        record = {name: getattr(run, name) for name in kept} | {
            "status": "diverged" if chance.random() < 0.01 else "completed",
            "metrics": metrics,
            "trainer": {"command": run.trainer.command},
            "device": "cpu",
            "seconds": chance.uniform(50, 70),
            "finished_at": (began + timedelta(minutes=number)).isoformat(),
        }
        (project.results / f"{run.run_id}.json").write_text(json.dumps(record), encoding="utf-8")


def build(project: Project, cells: int, runs: int) -> None:
    studies = runs // RUNS_A_STUDY
    write_papers(project, max(cells // CELLS_A_PAPER, studies + UNRUN_STUDIES))
    write_studies(project, studies + UNRUN_STUDIES)
    measure("Reading the papers and studies", steps.ingest_files, project)
    write_results(project, studies)
    measure("Loading the results", steps.ingest_files, project)
    measure("Verdicts, checks, tickets and the snapshot", steps.settle_tickets, project)
    measure("Planning", steps.plan_runs, project)
    measure("A check with nothing changed", steps.check, project)


def time_query(project: Project, query: str) -> tuple[int, float, float]:
    """Its rows, and its slowest seconds in a new connection and through the whole command."""
    plain, command = [], []
    for _ in range(REPEATS):
        started = time.perf_counter()
        with duckdb.connect(project.warehouse.analysts_snapshot, read_only=True) as connection:
            rows = len(connection.execute(query).fetchall())
        plain.append(time.perf_counter() - started)
        arguments = [REMEASURE, "-C", str(project.root), "sql", query, "--format", "json"]
        started = time.perf_counter()
        answer = subprocess.run(arguments, capture_output=True, check=True)
        command.append(time.perf_counter() - started)
        if not rows or len(json.loads(answer.stdout)) != rows:
            raise SystemExit(f"This gave no rows, or other rows through the command: {query}")
    return rows, max(plain), max(command)


def time_views(project: Project) -> None:
    with duckdb.connect(project.warehouse.analysts_snapshot, read_only=True) as connection:
        for source in ("(select distinct run_id from measured)", *_views()):
            ((count,),) = connection.execute(f"select count(*) from {source}").fetchall()
            print(f"{count:>9,} rows in {source}")
    print(f"\n{'rows':>7} {'DuckDB':>7} {'sql':>7}  the slowest of {REPEATS}, in seconds")
    commands = []
    for query in QUERIES:
        rows, plain, command = time_query(project, query)
        commands.append(command)
        print(f"{rows:>7,} {plain:>7.2f} {command:>7.2f}  {query}", flush=True)
    within = f"{sum(it <= TARGET_SECONDS for it in commands)} of {len(QUERIES)} queries"
    print(f"Through the command, {within} are within the target of {TARGET_SECONDS} s.")
    print(f"slowest_query_seconds={max(commands):.2f}")


def _views() -> list[str]:
    return list(dict.fromkeys(query.split()[1] for query in QUERIES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="make the project here, or query the one here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = Project((options.keep or Path(folder)).resolve())
        if not project.warehouse.analysts_snapshot.exists():
            create_project(project.root, empty=True)
            build(project, options.cells, options.runs)
        time_views(project)


if __name__ == "__main__":
    main()
