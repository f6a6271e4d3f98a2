"""Commands with `metrics`: their words, their private copies, their commits and environments."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from filelock import FileLock

from tasks.load.studies.command_line import CommandLineError, command_line
from tasks.nights.crash_details import with_trainer_text
from tasks.project.problems import InputError
from tasks.project.studies import Trainer
from tasks.project.validation import validate
from tasks.project.yaml_files import parse_yaml
from tasks.runs.execute import Hardware, execute
from tasks.runs.outcomes import RunCallbacks
from tasks.runs.remote import bundles
from tasks.runs.remote.workspace import RunRequest, WorkerWorkspace, request_for
from tasks.runs.unmodified import working_copy
from tasks.runs.unmodified.shared_setup import SetupStopped, SharedSetup
from tests.tasks.runs.support import ACCURACY, attempt, scheduler, write_unmodified
from tests.tasks.runs.test_remote import Clones, work
from warehouse.links import remove_stray_links

PRINTS = "print('accuracy', 50 + int(sys.argv[2]))"


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Train", "--no-gpg-sign"]):
        subprocess.run([*git, *words], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def write_wheel(folder, version):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"bonus-{version}-py3-none-any.whl", "w") as wheel:
        info = f"bonus-{version}.dist-info"
        wheel.writestr("bonus.py", f"POINTS = {version}")
        metadata = f"Metadata-Version: 2.1\nName: bonus\nVersion: {version}\n"
        wheel.writestr(f"{info}/METADATA", metadata)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """uv finds two versions of one package of ours, and nothing else."""
    for version in ("1.0", "2.0"):
        write_wheel(tmp_path / "wheels", version)
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.delenv("UV_FIND_LINKS", raising=False)


def line(command, factors=None, config=None, **trainer):
    trainer = Trainer(command=command, metrics=[ACCURACY], **trainer)
    return command_line(trainer, factors or {}, config or {}, {"seed": "3"})


def test_placeholders_cover_argparse_and_hydra():
    words = ["run", "--lr={optim.lr}", "seed={seed}", "sizes={sizes}", "+amp={amp}", "{Pre-Norm}"]
    config = {"optim": {"lr": 0.01}, "sizes": [1, 2], "amp": True, "spare": 1}
    filled = line(words, {"pre norm": "yes"}, config, env={"SEED": "{seed}"})
    assert filled.words == ["run", "--lr=0.01", "seed=3", "sizes=[1,2]", "+amp=true", "yes"]
    assert (filled.env, filled.unused) == ({"SEED": "3"}, ["spare"])


def test_other_braces_stay():
    words = ["run", "${seed}", "${oc.env:HOME}", "+a={b:1}", '{"a": {"b": 1}}', "{}"]
    assert line([*words, "{{seed}}"]).words == [*words, "{seed}"]


def test_flags_match_a_level_in_any_spelling():
    flags = {"Norm": {"Batch": ["--bn", "{seed}"], "none": None}, "wide": {"yes": "--wide"}}
    assert line(["run"], {"norm": "batch"}, flags=flags).words == ["run", "--bn", "3"]
    assert line(["run"], {"norm": "none"}, {"wide": True}, flags=flags).words == ["run", "--wide"]
    with pytest.raises(CommandLineError, match='no words for the level "layer"'):
        line(["run"], {"norm": "layer"}, flags=flags)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("repository: a, commit: main", "a branch or a tag may move"),
        ("repository: a", "`repository` and its `commit` together"),
        ("repository: --upload-pack=x, commit: abcdef0", "Give a git URL"),
        ("repository: 'https://token@example.org/a', commit: abcdef0", "credential helper"),
        ("repository: a, commit: abcdef0, folder: b", "use `start_in`"),
        ("start_in: ../other", "inside the code's folder"),
        ("environment: [numpy>=1,<2]", '"<2" is not a package'),
        ("environment: [numpy], command: [.venv/bin/python]", "would not use the `environment`"),
        ("flags: {norm: {batch: --norm batch}}", "Give the words as a list"),
        ("metrics: [], flags: {}", "at least one entry in `metrics`"),
        ("metrics: {name: a, output: '(a'}", "not a regular expression"),
        ("metrics: {name: a, output: '(a)(b)'}", "It has 2 groups"),
        ("metrics: {name: a, file: a.json}", "a `file` with a `key`"),
        ("metrics: [{name: a, output: b}, {name: a, output: c}]", "has a twice"),
    ],
)
def test_a_trainer_that_cannot_work_is_refused(keys, message):
    text = f"{{<<: {{command: [python], metrics: {{name: a, output: b}}}}, {keys}}}"
    with pytest.raises(InputError, match=message):
        validate(Trainer, parse_yaml(text, "s.yaml"))


def test_a_trainer_without_metrics_has_only_the_keys_that_older_workers_know():
    known = {"name", "command", "version", "folder", "env", "time_limit"}
    assert set(json.loads(Trainer(command=["run"]).model_dump_json())) <= known


def test_a_study_whose_settings_would_not_arrive_is_refused_on_loading(lab):
    studies = {
        "The factor norm of the arm": ("[run]", "arms: [{norm: batch}]"),
        'Nothing gives {epoch} a value. Did you mean "epochs"?': (
            "[run, '{epoch}']",
            "arms: [{}]\nconfig: {epochs: 1}",
        ),
        "Give the study a `dataset`": ("[run, '{dataset}']", "arms: [{}]"),
        "would run the same command": ("[run], flags: {a: {1: [], 2: []}}", "arms: [a: 1, a: 2]"),
        'write "{seed}" in quotes': ("[run, {seed}]", "arms: [{}]"),
        "remeasure sets {seed}": ("[run, '{seed}']", "arms: [{}]\nconfig: {seed: 42}"),
    }
    for at, (command, rest) in enumerate(studies.values()):
        trainer = f"{{command: {command}, metrics: {{name: a, output: b}}}}"
        lab.write(f"studies/{at}.yaml", f"id: s{at}\ntrainer: {trainer}\n{rest}")
    problems = lab.check()
    assert [message for message in studies if message not in problems] == []
    assert lab.unrun() == []


def test_each_run_writes_in_its_own_copy_and_each_placeholder_is_one_argument(lab):
    level = "a b; $(touch x) '{seed}'"
    script = f"""
        assert sys.argv[1:] == [{level!r}, os.environ["SEED"], sys.argv[3]]
        assert open(sys.argv[3]).read() == open("linked").read() == "rows"
        open("lock", "x").close()
        open("data.txt", "w").write("spoiled")
        json.dump({{"loss": float("nan")}}, open(os.environ["OUT"] + "/result.json", "w"))
        print("accuracy 0.5" + sys.argv[2], file=sys.stderr)
    """
    loss = {"name": "loss", "file": "{workdir}/result.json", "key": "loss"}
    write_unmodified(
        lab,
        script,
        f"arms: [{{depth: {json.dumps(level)}}}]\nseeds: 2",
        command=[sys.executable, "train.py", "{depth}", "{seed}", "../rows.txt"],
        env={"SEED": "{seed}", "OUT": "{workdir}"},
        metrics=[ACCURACY | {"unit": "fraction"}, loss],
    )
    data = lab.write("code/data.txt", "kept")
    (lab.root / "code/linked").symlink_to(lab.write("rows.txt", "rows"))
    outcomes = scheduler(lab, cpu_runs=2).work(lab.unrun())
    assert [it.detail for it in outcomes] == ["", ""]
    assert [it.record.metrics[0].value for it in outcomes] == [51, 52]
    assert outcomes[0].record.metrics[1].not_finite
    assert (data.read_text(), (lab.root / "code/lock").exists()) == ("kept", False)
    left = lab.project.workdir(outcomes[0].run.run_id) / "code"
    assert {it.name for it in left.iterdir()} == {"lock", "data.txt", "linked"}
    assert lab.unrun() == []


def test_a_pattern_that_matches_nothing_is_a_crash_that_keeps_the_output_private(lab):
    write_unmodified(lab, "print('Acc: 81 SECRET')")
    outcome = attempt(lab, lab.unrun()[0])
    assert outcome.state == "crashed"
    assert r"nothing in the command's output matches 'accuracy (\S+)'" in outcome.detail
    assert "SECRET" not in outcome.detail
    shown = with_trainer_text(lab.project, outcome.run.run_id, outcome.detail)
    assert shown.endswith("ends:\nAcc: 81 SECRET")


def test_a_run_is_repeated_for_what_decides_its_numbers_and_for_nothing_else(lab):
    def run_id(**trainer):
        command = ["python", "train.py", "data/{depth}.csv"]
        write_unmodified(lab, PRINTS, command=command, environment="pins.txt", **trainer)
        return lab.unrun()[0].run_id

    lab.write("code/pins.txt", "bonus==1.0")
    lab.write("code/data/2.csv", "1")
    ids = [run_id(flags={"depth": {"2": ["-a"]}})]
    assert run_id(flags={"depth": {"2": ["-a"], "3": ["-b"]}}) == ids[0]
    ids += [run_id(), run_id(metrics=ACCURACY | {"unit": "fraction"})]
    for name in ("pins.txt", "data/2.csv"):
        lab.write(f"code/{name}", "changed")
        ids.append(run_id())
    assert len(set(ids)) == len(ids)


def test_a_commit_is_fetched_and_its_environment_built_once_and_only_to_run(lab, wheels):
    lab.write("code/requirements.txt", "bonus==1.0\n")
    lab.write("code/src/main.py", "import bonus\nprint('accuracy', bonus.POINTS)")
    commit = commit_all(lab.root / "code")
    lab.write("code/src/main.py", "print('accuracy 99')")
    commit_all(lab.root / "code")
    write_unmodified(
        lab,
        "",
        "arms: [{depth: 2}]\nseeds: 3",
        folder=None,
        repository="code",
        commit=commit[:8],
        start_in="src",
        command=["python", "main.py", "{depth}"],
        environment={"requirements": "requirements.txt", "packages": "bonus==2.0"},
    )
    assert lab.command("plan").status == 0
    assert not {"repositories", "environments"} & {it.name for it in lab.project.home.iterdir()}

    first, *others = lab.unrun()
    outcomes = scheduler(lab, cpu_runs=2).work(others)
    remove_stray_links(lab.project.warehouse, in_runs=True)
    outcomes.append(attempt(lab, first))
    assert [it.detail for it in outcomes] == [""] * 3
    logs = [it.read_text() for it in lab.project.home.glob("runs/*/log.txt")]
    assert sum("+ bonus==2.0" in log for log in logs) == 1
    lab.check()
    query = "select distinct value, versions['git_commit'] as git, versions['bonus'] as bonus"
    assert lab.rows(f"{query} from measured") == [{"value": 2, "git": commit, "bonus": "2.0"}]


def test_a_setup_that_fails_is_reported_for_every_run_and_tried_again_later(lab, wheels, tmp_path):
    command = ["python", "train.py", "{depth}", "{seed}"]
    write_unmodified(lab, PRINTS, "arms: [{depth: 2}]", command=command, environment=["bonus==3.0"])
    runs = lab.unrun()
    outcomes = scheduler(lab, cpu_runs=1).work(runs)
    assert ["uv could not build the environment" in it.detail for it in outcomes] == [True] * 3
    write_wheel(tmp_path / "wheels", "3.0")
    assert attempt(lab, runs[0]).record.versions["bonus"] == "3.0"


def test_a_missing_commit_or_program_is_named(lab):
    write_unmodified(lab, PRINTS, command=["no-such-program", "{depth}"])
    assert "There is no program no-such-program" in attempt(lab, lab.unrun()[0]).detail
    commit_all(lab.root / "code")
    write_unmodified(lab, PRINTS, folder=None, repository="code", commit="a" * 40)
    assert f"could not check out the commit {'a' * 40}" in attempt(lab, lab.unrun()[0]).detail


def test_a_run_that_waits_for_anothers_setup_can_be_stopped(lab):
    setup = SharedSetup(lab.project, {}, lab.root / "log.txt", keep_going=lambda: False)
    with FileLock(lab.project.home / "environments/a/lock"), pytest.raises(SetupStopped):
        setup.once("environments/a", print)


def test_a_copy_links_environments_and_leaves_out_the_projects_results(lab, monkeypatch):
    for name in ("train.py", ".venv/pyvenv.cfg", "results/a.json", ".remeasure/runs/a/log.txt"):
        lab.write(name, "text")
    copy = working_copy.WorkingCopy(lab.project, lab.root, lab.project.workdir("a") / "code").root
    assert (copy / ".venv").is_symlink()
    assert {it.name for it in copy.iterdir()} & {"train.py", "results", ".remeasure"} == {
        "train.py"
    }
    monkeypatch.setattr(working_copy, "MOST_BYTES_COPIED", 3)
    with pytest.raises(InputError, match="leave a symbolic link"):
        working_copy.WorkingCopy(lab.project, lab.root, copy)


def test_a_worker_without_the_history_gets_the_nights_commit(lab, tmp_path):
    write_unmodified(lab, PRINTS)
    commit = commit_all(lab.root / "code")
    write_unmodified(lab, f"{PRINTS} # edited")
    (run,) = lab.unrun()
    assert RunRequest.model_validate_json(request_for(lab.project, run)).run == run
    clones = Clones(lab, tmp_path / "clone")
    shutil.rmtree(tmp_path / "clone/code/.git")
    (outcome,) = work(clones, [run])
    assert outcome.record.metrics[0].value == 51
    assert outcome.record.versions["git_commit"] == f"{commit}-dirty"


def test_a_cluster_fetches_a_repository_itself_or_refuses_it(lab, tmp_path):
    write_unmodified(lab, PRINTS)
    commit = commit_all(lab.root / "code")
    write_unmodified(lab, "", folder=None, repository="code", commit=commit)
    with pytest.raises(InputError, match="cannot reach code"):
        bundles.bundles_for(lab.project, lab.unrun()[0])

    write_unmodified(lab, "", folder=None, repository=(lab.root / "code").as_uri(), commit=commit)
    (run,) = lab.unrun()
    assert bundles.bundles_for(lab.project, run) == {}
    worker = WorkerWorkspace(tmp_path / "worker", tmp_path / "worker")
    outcome = execute(worker, run, Hardware(), RunCallbacks(lambda: True, print, print, print))
    assert (outcome.record.metrics[0].value, outcome.record.versions["git_commit"]) == (51, commit)


def test_tidying_a_copy_deletes_nothing_behind_a_link_that_the_run_made(lab):
    original = lab.write("code/data/rows.txt", "rows")
    copy = working_copy.WorkingCopy(lab.project, lab.root / "code", lab.root / "copy")
    shutil.rmtree(copy.root / "data")
    (copy.root / "data").symlink_to(original.parent)
    copy.remove_unchanged()
    assert original.exists()
