import gc
import io
import json
import os
import shutil
import sys
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from remeasure.cli import app
from remeasure.starter import create_project
from tasks import steps
from tasks.audit import problems
from tasks.plan.queue import unrun
from tasks.project.results import RunRecord, store_result
from tasks.read.formats import read_document
from tasks.read.named_grids import named_grids
from warehouse.snapshots import reading
from warehouse.writer import writing

# As the command does. At the default threshold, the garbage collector keeps rescanning modules.
gc.set_threshold(100_000)

# A developer's own settings must not send a test's tickets anywhere.
for secret in ("GITHUB_TOKEN", "GH_TOKEN", "REMEASURE_GITHUB_TOKEN", "REMEASURE_DIGEST_URL"):
    os.environ.pop(secret, None)
for setting in ("REMEASURE_READER_ENDPOINT", "REMEASURE_READER_KEY"):
    os.environ.pop(setting, None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Nothing in it is about translation, or known to the built-in vocabulary.
VISION_PAPER = """\
id: vision
tables:
  - id: main
    metric: accuracy
    dataset: imagenet
    split: test
    grid: |
      |          | top-1 |
      | -------- | ----- |
      | Baseline | 76.1  |
      | Ours     | 78.4  |
    rows:
      Baseline: {factors: {backbone: resnet, augment: crop}}
      Ours: {factors: {backbone: convnext, augment: mixup}}
claims:
  - id: gain
    treatment: Ours
    baseline: Baseline
    credits: [backbone]
    difference: "+2.3"
"""

VISION_STUDY = """\
id: rerun
tests: [vision/gain]
trainer: {command: [train]}
seeds: 10
"""


# The tests in these folders run whole nights, so one file can take minutes.
LONGEST_FOLDERS = ("tests/flows/", "tests/faults/", "tests/examples/")


def pytest_itemcollected(item):
    if "shared" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start the long files first, so that no worker is left with one at the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda it: (not it.nodeid.startswith(LONGEST_FOLDERS), it.path not in slow))


def pytest_terminal_summary(terminalreporter, config):
    """Make `--durations N` list the N slowest files too, since a worker takes a whole file."""
    if config.option.durations is None:
        return
    seconds = Counter()
    for reports in terminalreporter.stats.values():
        for report in reports:
            if isinstance(report, pytest.TestReport):
                seconds[report.nodeid.partition("::")[0]] += report.duration
    terminalreporter.section(f"slowest files, of {seconds.total():.0f}s in all")
    for name, total in seconds.most_common(config.option.durations or None):
        terminalreporter.line(f"{total:7.1f}s {name}")


@pytest.fixture(autouse=True)
def restore_denormals():
    """Training flushes denormal floats to zero for the whole process, which other tests share."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@dataclass
class Finished:
    """A command's exit status and output."""

    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Lab:
    """A real project on disk, with shortcuts for what tests do to it."""

    vision_paper = VISION_PAPER
    vision_study = VISION_STUDY

    def __init__(self, folder, empty=True, blank_database=None):
        self.project, _ = create_project(folder, empty)
        self.root = self.project.root
        self._blank_database = blank_database

    def _copy_blank_database(self):
        """Copying the schema is quicker than creating it. Only once, so that rebuilds are real."""
        blank, self._blank_database = self._blank_database, None
        files = self.project.warehouse
        if blank and not files.home.exists():
            files.home.mkdir()
            shutil.copyfile(blank(), files.private)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def check(self):
        """Run `check`, and return the problems with files as one text."""
        self._copy_blank_database()
        steps.check(self.project)
        with reading(self.project.warehouse) as reader:
            assert reader.rows("from internal.check_runs where error is not null") == []
            return "\n".join(problems(reader))

    def rows(self, query, *parameters):
        with reading(self.project.warehouse) as reader:
            return reader.rows(query, *parameters)

    def column(self, query, *parameters):
        with reading(self.project.warehouse) as reader:
            return reader.values(query, *parameters)

    def plan(self):
        self._copy_blank_database()
        steps.ingest_files(self.project)
        return steps.plan_runs(self.project)

    def unrun(self):
        """Every run that the studies allow, whether or not the planner would choose it."""
        self._copy_blank_database()
        steps.ingest_files(self.project)
        with writing(self.project.warehouse) as writer:
            return unrun(writer)

    def measure(self, outcomes, study="rerun", planned=None, **metric):
        """Store results for planned runs: for each arm, a value or a failure for each seed."""
        for run in planned or self.unrun():
            seeds = outcomes.get(run.arm, ())
            if run.study_id != study or run.seed > len(seeds):
                continue
            outcome = seeds[run.seed - 1]
            failed = isinstance(outcome, str)
            measurement = {"name": "accuracy", "split": "test", "value": outcome, **metric}
            record = RunRecord(
                **{key: getattr(run, key) for key in ("run_id", "study_id", "arm", "factors")},
                **{key: getattr(run, key) for key in ("seed", "scale", "dataset", "config")},
                status=outcome if failed else "completed",
                metrics=[] if failed else [measurement],
                trainer={},
                device="cpu",
                seconds=1,
                finished_at=datetime.now(UTC),
            )
            store_result(self.project, record)

    def command(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with (
            patch.object(sys, "argv", ["remeasure", "-C", str(self.root), *arguments]),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as exited,
        ):
            app.run()
        return Finished(exited.value.code, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session")
def each_validation_once():
    """Cache Great Expectations' results: most tests have the same rows, and a suite takes 0.2 s."""
    from quality.suites import checkpoint

    run, seen = checkpoint.run_checkpoint, {}

    def remembered(suite, asset, frame):
        key = json.dumps(suite), asset, frame.to_csv()
        if key not in seen:
            seen[key] = run(suite, asset, frame)
        return seen[key]

    with patch.object(checkpoint, "run_checkpoint", remembered):
        yield


@pytest.fixture(scope="session")
def new_lab(tmp_path_factory, each_validation_once):
    @cache
    def blank_database():
        files = Lab(tmp_path_factory.mktemp("blank")).project.warehouse
        with writing(files):
            return files.private

    def create(empty=True):
        # The apostrophe and the space expose missing quoting in SQL and in shells.
        return Lab(tmp_path_factory.mktemp("lab") / "Ann's project", empty, blank_database)

    return create


@pytest.fixture
def lab(new_lab):
    return new_lab()


@pytest.fixture
def vision(lab):
    lab.write("papers/vision.yaml", VISION_PAPER)
    return lab


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def cells_of():
    """A document's cells as `remeasure tables` finds them, by table, row and column."""

    def read(path):
        return {
            (table.name, row.label, column): cell
            for table in named_grids(read_document(path, path.name).tables)
            for row in table.grid.rows
            for column, cell in row.cells.items()
        }

    return read
