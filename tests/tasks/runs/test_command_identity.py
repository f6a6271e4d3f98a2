"""Which changes to a command's files repeat its runs, with real trainers and real git."""

import hashlib
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from tasks.project.commands import inputs
from tasks.project.commands.inputs import CommandInputs
from tasks.project.commands.outputs import WatchedAttempt
from tasks.project.commands.stored import CommandVersion
from tasks.project.commands.versions import CommandFiles
from tasks.project.fingerprints import checksums_by_line_ending
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.studies import Trainer
from tasks.runs.command_files import watch_command
from tasks.runs.remote.bundles import bundles_for, pack, unpack
from tasks.runs.remote.workspace import WorkerWorkspace
from tests.conftest import Lab
from tests.tasks.runs.support import attempt, runs_of, scheduler, write_study


def look(lab, *command, config=None, corpus=None, **trainer):
    trainer = Trainer(command=list(command), **trainer)
    corpus = corpus and {"path": corpus, "checksums": {"folder": ""}}
    return CommandFiles(CommandInputs(lab.project, trainer, config or {}, corpus))


def git(folder, *arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(lab):
    git(lab.root, "init", "-q")
    git(lab.root, "add", "-A")
    git(lab.root, "commit", "-qm", "Work")


def clone(lab, folder, *options):
    git(lab.root, "clone", "-q", *options, ".", str(folder))
    other = Lab.__new__(Lab)
    other.project, other.root, other._blank_database = Project(folder), folder, None
    return other


@pytest.mark.parametrize(
    ("command", "more", "name"),
    [
        (["python", "-m", "pkg"], {}, "pkg/__main__.py"),
        (["sh", "train"], {}, "train"),
        (["x", "--config=../conf.yaml"], {"folder": "code"}, "conf.yaml"),
        (["x", "../conf.json"], {"folder": "code"}, "conf.json"),
        (["x"], {}, "configs/base.json"),
        (["x"], {}, "lib/deep/kernel.cu"),
        (["x"], {}, "studies/train.py"),
        (["sh", "-c", "x --data 'my rows.csv'"], {}, "my rows.csv"),
        (["x", "--data", "data"], {}, "data/a/rows.tsv"),
        (["x"], {"config": {"data": {"path": "rows.csv"}}}, "rows.csv"),
        (["x"], {"folder": "code", "env": {"PYTHONPATH": "../lib"}}, "lib/net.py"),
    ],
)
def test_an_edit_changes_a_command_and_its_line_endings_do_not(lab, command, more, name):
    lab.write("code/other.py", "")
    path = lab.write(name, "a\nb\n")
    before = look(lab, *command, **more).version
    path.write_bytes(b"a\r\nb\r\n")
    assert look(lab, *command, **more).version == before
    path.write_bytes(b"a\nc\n")
    assert look(lab, *command, **more).changes_since(before) == {name: "changed"}


def test_own_files_environments_and_data_that_is_not_named_are_left_out(lab):
    lab.write("remeasure.toml", 'record = "notes"')
    for name in (
        *("papers/a.yaml", "studies/a.yaml", "results/a.json", "nights/a.json", "notes/a.yaml"),
        *("reports/digest.json", "sources/a/plot.py", "expectations/a.json", "images/a.png"),
        *("env/pyvenv.cfg", "env/bin/python", "env/lib/a.py", "conda/conda-meta/a.json", "LICENSE"),
        "train.py",
    ):
        lab.write(name, "")
    named = ["env/bin/python", sys.executable, "vocabulary.yaml", "results", ".", "~nobody-here/x"]
    assert list(look(lab, *named, "x" * 5000).version.files) == ["train.py"]


def test_code_and_data_behind_links_count_and_are_sent_to_a_cluster(lab, tmp_path):
    for name in ("code", "data"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "loop").symlink_to(tmp_path / name)
        (tmp_path / name / "a.py").write_text("1")
    lab.write("data/b.txt", "")
    (lab.root / "lib").symlink_to(tmp_path / "code")
    (lab.root / "data/part").symlink_to(tmp_path / "data")
    before = look(lab, "x", corpus="data").version
    for name in ("code", "data"):
        (tmp_path / name / "a.py").write_text("2")
    changes = look(lab, "x", corpus="data").changes_since(before)
    assert list(changes) == ["data/part/a.py", "lib/a.py"]

    lab.write("conf.json", "{}")
    run = runs_of(lab, "finish()")[0]
    unpack([*pack(bundles_for(lab.project, run)["."])], tmp_path / "sent")
    worker = WorkerWorkspace(tmp_path / "home", tmp_path / "home", {".": tmp_path / "sent"})
    watch_command(worker, run).finish(completed=True)
    assert {"conf.json", "lib/a.py"} <= CommandVersion.unpack(run.files).files.keys()


def test_line_endings_are_ignored_across_chunks_but_not_in_binary_files(tmp_path):
    def checksum(content):
        (tmp_path / "a").write_bytes(content)
        return checksums_by_line_ending(tmp_path / "a")[0]

    long = b"a" * (2**20 - 1)
    assert checksum(long + b"\r\nb") == hashlib.sha256(long + b"\nb").hexdigest()
    assert checksum(b"\0\r\n") != checksum(b"\0\n")


def test_unchanged_files_are_not_read_again_and_too_many_are_refused(lab, monkeypatch):
    monkeypatch.setattr(inputs, "_SETTLED_NANOSECONDS", 0)
    lab.write("a.py", "")
    lab.write("b.py", "")
    before = look(lab, "x").version
    monkeypatch.setattr(inputs, "checksums_by_line_ending", None)
    assert look(lab, "x").version == before
    monkeypatch.setattr("tasks.project.commands.versions.MOST_FILES", 1)
    with pytest.raises(InputError, match=r"more than 1 source files.*smaller `folder`"):
        look(lab, "x")


WRITER = """
import shutil
own = pathlib.Path(f"exp-{time.time_ns()}")
own.mkdir()
shutil.copy("s.py", own)
for name in (own / "conf.yaml", "used.yaml", "model.bin", "stamp.py", "data/index.bin"):
    pathlib.Path(name).write_text(f"# {time.time_ns()}")
finish()
"""


@pytest.mark.parametrize("at_once", [1, 3])
def test_a_trainer_that_writes_into_its_folder_is_trained_once(lab, tmp_path, at_once):
    lab.write("lib.py", "")
    lab.write("data/rows.csv", "1\n")
    command = [sys.executable, "s.py", "used.yaml", "--weights=model.bin"]
    runs = runs_of(lab, WRITER, "corpus: {path: data}", command=command)
    assert [it.detail for it in scheduler(lab, cpu_runs=at_once).work(runs)] == [""] * 3
    assert lab.unrun() == []
    if at_once == 1:
        commit(lab)
        assert clone(lab, tmp_path / "clone", "-c", "core.autocrlf=true").unrun() == []
        lab.write("lib.py", "fixed = True")
        assert "3 stored runs no longer count, since lib.py changed." in lab.command("plan").out


def test_outputs_that_were_there_before_the_first_run_repeat_nothing(lab):
    for name in ("used.yaml", "model.bin", "stamp.py", "data/index.bin"):
        lab.write(name, "from a run by hand")
    runs = runs_of(lab, WRITER, command=[sys.executable, "s.py", "used.yaml", "model.bin"])
    assert [attempt(lab, run).state for run in runs] == ["finished"] * 3
    assert lab.unrun() == []


def test_an_edit_during_a_run_is_not_taken_for_its_output(lab):
    lab.write("conf.yaml", "rate: 1")
    edit = 'job["seed"] == 1 and pathlib.Path("conf.yaml").write_text("rate: 2"); finish()'
    runs = runs_of(lab, edit)
    assert [attempt(lab, run).state for run in runs] == ["finished", "finished", "waiting"]
    assert len(lab.unrun()) == 3
    lab.write("conf.yaml", "rate: 1")
    again = lab.unrun()
    assert [run.seed for run in again] == [2, 3]
    assert again[0].run_id != runs[1].run_id


def test_what_a_killed_attempt_wrote_leaves_its_id_as_it_was(lab):
    lab.write("train.py", "")
    before = look(lab, "x")
    WatchedAttempt(before.inputs, "a", "job", [])
    lab.write("exp/conf.yaml", "")
    assert look(lab, "x").version == before.version
    WatchedAttempt(before.inputs, "a", "job", []).finish(completed=True)
    assert look(lab, "x").version == before.version
    lab.write("exp/conf.yaml", "now a person's")
    assert look(lab, "x").changes_since(before.version) == {"exp/conf.yaml": "is new"}


def test_a_deleted_file_is_a_change_unless_git_never_had_it(lab):
    lab.write("code/overrides.yaml", "")
    lab.write("code/train.py", "")
    commit(lab)
    lab.write("code/scratch.py", "")
    before = look(lab, "x", folder="code").version
    for name in ("overrides.yaml", "scratch.py"):
        (lab.root / "code" / name).unlink()
    assert look(lab, "x", folder="code").changes_since(before) == {"code/overrides.yaml": "is gone"}


@pytest.mark.parametrize(("then", "now"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_the_first_releases_runs_stay_until_a_file_changes(lab, tmp_path, then, now):
    (run,) = runs_of(lab, "", "seeds: 1", command=["python", "t.py"])
    lab.edit("studies/s.yaml", "seeds: 1", "seeds: 1\ncorpus: {path: data}")
    checksum = hashlib.sha256(b"a" + then).hexdigest()
    first = {
        "trainer": ["python", "t.py"],
        "numerics": [None, {"t.py": checksum}],
        "factors": {"depth": 2, "wide": True},
        "config": {},
        "data": {"folder": hashlib.sha256(f"rows.csv\0{checksum}".encode()).hexdigest()},
        "seed": 1,
    }
    run_id = hashlib.sha256(json.dumps(first, sort_keys=True).encode()).hexdigest()[:16]
    lab.measure({run.arm: [50]}, "s", [replace(run, run_id=run_id)])
    next(lab.project.results.iterdir()).rename(lab.project.results / f"{run_id}.json")
    for name in ("t.py", "lib.py", "data/rows.csv"):
        lab.write(name, "").write_bytes(b"a" + now)
    assert lab.unrun() == []

    commit(lab)
    other = clone(lab, tmp_path / "clone")
    other.write("lib.py", "fixed")
    assert "1 stored run no longer counts, since lib.py changed." in other.command("plan").out
    other.write("lib.py", "a\n")
    assert other.unrun() == []


def test_clones_that_trained_the_same_run_merge_in_either_order(lab, tmp_path):
    write_study(lab, "finish(time.time() % 100)", "seeds: 1")
    commit(lab)
    other = clone(lab, tmp_path / "other")
    for each in (lab, other):
        attempt(each, each.unrun()[0])
        each.check()
        commit(each)
        git(each.root, "branch", "night")
    for each, theirs in ((lab, other), (other, lab)):
        git(each.root, "pull", "--no-rebase", "--no-edit", str(theirs.root), "night")
        assert each.check() == ""
    assert len(list(lab.project.results.glob("*.json"))) == 2
    (row,) = lab.rows("from measured")
    assert (row["study_id"], other.rows("from measured")) == ("s", [row])


def test_a_folder_in_nobodys_home_is_refused_with_its_file_and_field(lab):
    trainer = "{command: [x], folder: ~nobody-here/x}"
    lab.write("studies/s.yaml", f"id: s\narms: [{{depth: 2}}]\ntrainer: {trainer}\n")
    assert lab.check().startswith("studies/s.yaml:3: trainer.folder: There is no home folder ~nob")
