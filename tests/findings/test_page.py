import csv
import re
import shutil
from collections import Counter

import pytest

from findings.page import PAGE, write_page
from findings.runs import RUNS, export_runs, project_with_runs
from tasks.project.problems import InputError

pytestmark = pytest.mark.slow


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def turned_on(lab):
    shutil.rmtree(lab.root / "studies")
    (lab.root / "more-studies/reduced").rename(lab.root / "studies")
    return lab


def test_the_committed_page_is_what_the_committed_runs_give(tmp_path, each_validation_once):
    page = tmp_path / PAGE.name
    write_page(project_with_runs(tmp_path / "project", RUNS), page)
    assert page.read_text(encoding="utf-8") == PAGE.read_text(encoding="utf-8")
    # A plot's bytes depend on the machine's fonts.
    drawn, committed = ({it.name for it in at.with_suffix("").iterdir()} for at in (page, PAGE))
    assert drawn == committed


def test_a_studys_settings_name_the_factors_that_it_takes_from_its_claims():
    after_heading = PAGE.read_text(encoding="utf-8").partition("### depth-without-warmup\n\n")[2]
    settings = dict(re.findall(r"`(\w+): (\S+)`", after_heading.splitlines()[0]))
    assert (settings["init"], settings["schedule"], settings["steps"]) == (
        "small",
        "no_warmup",
        "500",
    )
    assert not {"layers", "placement"} & settings.keys()


def test_every_figure_in_the_notes_is_in_a_row(shared):
    notes = "".join(path.read_text(encoding="utf-8") for path in (shared / "notes").iterdir())
    figures = set(re.findall(r"(?<![\d.])\d{1,2}\.\d+", re.sub(r"Section [\d.]+", "", notes)))
    tables = [line.split(" | ") for line in PAGE.read_text(encoding="utf-8").splitlines()]
    reported = " ".join(" ".join(cells[:2]) for cells in tables if cells[-1].endswith("` |"))
    assert {"0.986", "2.167", "5.76"} <= figures
    assert figures - set(re.findall(r"\d+\.\d+", reported)) == set()


def test_after_an_import_only_the_missing_seeds_are_planned(new_lab, tmp_path):
    lab = turned_on(new_lab(empty=False))
    rows = [row for row in rows_of(RUNS) if row["seed"] != "2"]
    with (tmp_path / "runs.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    allowed = {(run.study_id, run.arm, run.seed): run.run_id for run in lab.unrun()}
    assert lab.command("import-runs", str(tmp_path / "runs.csv")).status == 0

    imported = {(row["study"], row["arm"], int(row["seed"])) for row in rows}
    missing = {run_id for run, run_id in allowed.items() if run not in imported}
    assert 0 < len(missing) < len(set(allowed.values()))
    assert {run.run_id for run in lab.plan()} == missing


def test_an_export_keeps_failures_and_no_speed_from_a_shared_machine(new_lab, tmp_path):
    lab, path = turned_on(new_lab(empty=False)), tmp_path / "runs.csv"
    with pytest.raises(InputError, match="No run"):
        export_runs([lab.project], tmp_path / "empty", path)
    planned = lab.unrun()
    outcomes = {"layers=6, placement=post": ["diverged"] * 3, "layers=6, placement=pre": [7, 8, 9]}
    lab.measure(outcomes, "depth-without-warmup", planned, name="bleu", split="dev")
    lab.measure({"NoWarmup": [30.0]}, "schedules", planned, name="steps_per_second")

    assert export_runs([lab.project], tmp_path / "export", path) == 6
    assert Counter((row["status"], row["metric"]) for row in rows_of(path)) == {
        ("diverged", ""): 3,
        ("completed", "bleu"): 3,
    }
