"""Times every review page, and decisions, on a synthetic project with 10,000 tickets.

The tickets come from a real `check`, and the times are of requests to a real `remeasure review`.
"""

import argparse
import random
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx

from benchmarks.measuring import REMEASURE
from remeasure.starter import create_project
from tasks import steps
from tasks.project.layout import Project
from tasks.project.results import RunRecord, store_result
from tasks.report.page import write_report
from tasks.runs.outcomes import RunOutcome
from tasks.tickets.snapshot import current_snapshot

LIMIT_MS = 300
CLAIMS_A_PAPER, STUDIES, REPEATS = 20, 10, 10


def write_paper(root: Path, number: int, chance: random.Random) -> None:
    """Each claim is confounded and stated in the paper's note, so each opens one ticket."""
    gains = [chance.randrange(100, 400) / 100 for _ in range(CLAIMS_A_PAPER)]
    grid = "".join(f"      | System {at} | {70 + it:.2f} |\n" for at, it in enumerate(gains))
    rows = "".join(
        f"      System {at}: {{factors: {{backbone: net{at}, augment: mixup}}}}\n"
        for at in range(CLAIMS_A_PAPER)
    )
    claims = "".join(
        f"  - {{id: gain{at}, treatment: System {at}, baseline: Baseline, credits: [backbone],\n"
        f"     difference: '+{it:.2f}',\n"
        f"     stated_in: [{{doc: LIT-{number}, quote: net{at} gains}}]}}\n"
        for at, it in enumerate(gains)
    )
    (root / "papers" / f"paper{number}.yaml").write_text(
        f"id: paper{number}\ntitle: Paper {number}\ntables:\n  - id: main\n    metric: accuracy\n"
        "    dataset: imagenet\n    split: test\n    grid: |\n      | | top-1 |\n      |-|-|\n"
        f"      | Baseline | 70.00 |\n{grid}    rows:\n"
        f"      Baseline: {{factors: {{backbone: resnet, augment: crop}}}}\n{rows}"
        f"claims:\n{claims}",
        encoding="utf-8",
    )
    prose = "\n\n".join(f"Here net{at} gains {it:.2f} points." for at, it in enumerate(gains))
    (root / "record" / f"LIT-{number}.md").write_text(
        f"---\ntitle: Paper {number}\nversion: 1\n---\n\n{prose}\n", encoding="utf-8"
    )


def build(root: Path, tickets: int) -> None:
    """Papers and notes, ten studies of four arms and ten seeds with curves, and one night."""
    (project, _), chance, started = create_project(root, True), random.Random(0), datetime.now(UTC)
    for number in range(tickets // CLAIMS_A_PAPER):
        write_paper(project.root, number, chance)
    for number in range(min(STUDIES, tickets // CLAIMS_A_PAPER)):
        (project.root / "studies" / f"study{number}.yaml").write_text(
            f"id: study{number}\ntests: [paper{number}/gain0]\nseeds: 10\nmin_seeds: 10\n"
            f"trainer: {{command: [train]}}\nconfig: {{paper: {number}}}\narms:\n"
            "  Backbone alone: {backbone: net0, augment: crop}\n"
            "  Mixup alone: {backbone: resnet, augment: mixup}\n",
            encoding="utf-8",
        )
    steps.ingest_files(project)
    planned = steps.plan_runs(project)
    for run in planned:
        metrics = [{"name": "accuracy", "split": "test", "value": chance.gauss(60, 1)}] + [
            {"name": "train_loss_curve", "value": chance.gauss(9 / at, 0.1), "point": {"step": at}}
            for at in range(1, 101)
        ]
        kept = ("run_id", "study_id", "arm", "factors", "seed", "scale", "dataset", "config")
        result = {"status": "completed", "metrics": metrics, "trainer": {}, "device": "cpu"}
        result |= {name: getattr(run, name) for name in kept}
        store_result(
            project, RunRecord.model_validate(result | {"seconds": 1, "finished_at": started})
        )
    steps.check(project)
    steps.record_night(project, "night", started, [RunOutcome(it, "finished") for it in planned])


@contextmanager
def served(root: Path) -> Iterator[httpx.Client]:
    command = [REMEASURE, "-C", str(root), "review", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            ((address, token),) = re.findall(
                r"(http://[\d.:]+)/\?token=(\S+)", server.stdout.readline()
            )
            headers = {"Origin": address, "Authorization": f"Bearer {token}"}
            with httpx.Client(
                base_url=address, headers=headers, timeout=300, trust_env=False
            ) as client:
                yield client
        finally:
            server.send_signal(signal.SIGINT)


def report(name: str, requests: Iterable[Callable[[], httpx.Response]]) -> float:
    """Print the median and the slowest time, and return the slowest. There is no warm-up."""
    times = []
    for request in requests:
        started = time.perf_counter()
        response = request()
        times.append(1000 * (time.perf_counter() - started))
        if response.is_error:
            raise SystemExit(f"{name} answered {response.status_code}:\n{response.text}")
    print(f"{name:<58} median {statistics.median(times):5.0f} ms   slowest {max(times):5.0f} ms")
    return max(times)


def measure(project: Project) -> float:
    with current_snapshot(project) as reader:
        ids = reader.values("select ticket_id from tickets where status = 'open'")
        (measured,) = reader.values(
            "select ticket_id from tickets"
            " where subject = 'paper0/gain0' and check_name = 'confounded_comparison'"
        )
        (names,) = reader.rows(
            "select system, dataset from results where paper_id = 'paper0' limit 1"
        )
        print(f"tickets={reader.values('select count(*) from tickets')[0]}")
    pages = [
        *("/", "/?page=200", "/?q=mixup+net7&status=all", f"/tickets/{measured}"),
        *(f"/tickets/{ids[-1]}", "/papers", "/papers/paper0", "/studies", "/studies/study0"),
        *("/nights", "/nights/night", "/coverage", "/coverage?outcome=flagged&page=100", "/sql"),
        *("/sql?q=from+tickets", "/?group=cause", "/findings", "/results"),
        *(f"/{kind}s/{quote(name)}" for kind, name in names.items() if name),
    ]
    with served(project.root) as client:
        slowest = max(report(it, [partial(client.get, it)] * REPEATS) for it in pages)
        plots = re.findall(r'src="(/plots/[^"]+)"', client.get("/studies/study0").text)
        report("a plot, drawn for the first time", [partial(client.get, it) for it in plots])
        spare = [it for it in ids if it != measured]
        for name, decision, count in (
            ("accept", "accepted", 1),
            ("dismiss", "dismissed", 1),
            ("dismiss 50 at once", "dismissed", 50),
        ):
            batches = [[spare.pop() for _ in range(count)] for _ in range(3)]
            forms = [{"decision": decision, "reason": "Why.", "ticket": it} for it in batches]
            report(name, [partial(client.post, "/decisions", data=form) for form in forms])
        forms = [{"decision": "reopened", "ticket": it} for it in batches]
        report("reopen 50 at once", [partial(client.post, "/decisions", data=it) for it in forms])
        address = f"/tickets/{measured}/comments"
        comment = partial(client.post, address, data={"text": "Seen."})
        report("comment", [comment] * 3)

        def after_comments(page: str) -> Iterator[Callable[[], httpx.Response]]:
            """An action publishes a snapshot, which the next page has to open."""
            for _ in range(3):
                comment()
                yield partial(client.get, page)

        for name, page in (("a ticket", f"/tickets/{measured}"), ("the inbox", "/")):
            slowest = max(
                slowest, report(f"{name}, straight after an action", after_comments(page))
            )
    started = time.perf_counter()
    write_report(project, [])
    kilobytes = project.report.stat().st_size / 1000
    print(f"reports/latest.html: {kilobytes:,.0f} kB in {time.perf_counter() - started:.1f} s")
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=10_000)
    parser.add_argument("--keep", type=Path, help="a folder to build the project in, and reuse")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.keep or Path(scratch) / "project").resolve()
        if not root.exists():
            build(root, arguments.tickets)
        slowest = measure(Project(root))
    print(f"slowest_page_ms={slowest:.0f}")
    if slowest >= LIMIT_MS:
        raise SystemExit(f"A page took over {LIMIT_MS} ms.")


if __name__ == "__main__":
    main()
