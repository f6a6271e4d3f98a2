"""Files as trackers export them and as people type them."""

import json
import shutil

import pytest

from tasks import import_runs
from tasks.load.imports.columns import Flags
from tasks.load.imports.fields import metric_and_split, read_factors
from tasks.project.problems import InputError
from tasks.resolve.vocabulary import Vocabulary

MLFLOW = """\
Start Time,Duration,Run ID,Name,Source Type,Source Name,User,Status,norm,seed,test_bleu,val_loss
2026-03-01 12:00:00,1.5min,a1,able-ox-1,LOCAL,train.py,me,FINISHED,LN,42,24.5,1.25
2026-03-01 12:05:00,1.5min,a2,calm-elk-2,LOCAL,train.py,me,FINISHED,LN,0,,NaN
2026-03-01 12:09:00,2.0s,a3,deft-owl-3,LOCAL,train.py,me,FAILED,LN,7,3.1,9.5
2026-03-01 12:10:00,,a4,keen-yak-4,LOCAL,train.py,me,RUNNING,LN,8,,2.5
"""
SEARCH_RUNS = """\
,run_id,status,metrics.test_bleu,metrics.val_loss,params.norm,params.seed,tags.mlflow.user
0,a1,FINISHED,24.5,1.25,LN,42.0,me
1,a2,FINISHED,,inf,LN,0.0,me
2,a3,KILLED,3.1,9.5,LN,,me
"""
WANDB = """\
"Name","State","Notes","Created","Runtime","norm","seed","status","test/bleu","val/loss"
"a","finished","-","2026-03-01T12:00:00.000Z","90","LN","42","","24.5","1.25"
"b","finished","-","2026-03-01T12:05:00.000Z","90","LN","0","","","NaN"
"c","crashed","two
lines","2026-03-01T12:09:00.000Z","2","LN","7","ok","3.1","9.5"
"d","finished","-","2026-03-01T12:10:00.000Z","2","","","","",""
"""
EXCEL = """\
sep=;
Results of March;;;
Norm;Seed;BLEU (test);Val loss

LN;42;24,5;1,25
LN;0;–;diverged
"""
NESTED = """\
{"config": {"norm": "LN", "seed": 42}, "summary": {"test/bleu": 24.5, "val/loss": 1.25}}
{"config": {"norm": "LN", "seed": 0}, "summary": {"test/bleu": null, "val/loss": NaN}}
"""
CELL = "paper,table,row,column,seed,value,scale\n"
STUDY = "study,factors,metric,seed,value,scale,status\n"


@pytest.fixture(scope="module")
def project(new_lab):
    lab = new_lab()
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("studies/s.yaml", lab.vision_study)
    return lab


@pytest.fixture
def store(project):
    def values(name, text, **flags):
        path = project.write(name, text)
        imported = import_runs.import_file(project.project, path, name, Flags(**flags))
        lines = (project.root / imported.stored_in).read_text().splitlines()
        return [json.loads(line) for line in lines[1:]]

    yield values
    shutil.rmtree(project.project.results, ignore_errors=True)


@pytest.mark.parametrize(
    ("name", "text", "metrics"),
    [
        ("runs.csv", MLFLOW, ["test_bleu", "val_loss"]),
        ("runs.csv", SEARCH_RUNS, ["test_bleu", "metrics.val_loss"]),
        ("wandb_export.csv", WANDB, ["test/bleu", "val/loss"]),
        ("saved.csv", EXCEL, ["BLEU (test)", "val loss=Val loss"]),
        ("runs.jsonl", NESTED, ["test/bleu", "val/loss"]),
    ],
    ids=["mlflow", "search_runs", "wandb", "excel", "nested"],
)
def test_wide_exports_give_the_same_values(store, name, text, metrics):
    flags = {"constants": ["study=s", "scale=Reduced"], "factors": ["norm"], "metrics": metrics}
    values = store(name, text, **flags)
    assert all(it["factors"] == {"norm": "layernorm"} for it in values)
    assert [
        (it["seed"], it["split"], it["metric"], it.get("value"), it["status"]) for it in values
    ] == [
        (42, "test", "bleu", 24.5, "completed"),
        (42, "val", "loss", 1.25, "completed"),
        (0, "val", "loss", None, "diverged"),
    ]


def test_a_run_that_diverged_and_then_exited_with_an_error_is_a_failed_seed(store):
    text = "State,outcome,rng,top1,Duration\nfailed,diverged,3,,1.5min\n"
    mapped = ["status=outcome", "seed=rng", "value=top1", "seconds=Duration"]
    constants = ["paper=vision", "row=ours", "scale=full"]
    (value,) = store("runs.csv", text, mapped=mapped, constants=constants)
    assert value["cell_id"] == "vision/main/Ours/top-1"
    assert (value["seed"], value["status"], value["seconds"]) == (3, "diverged", 90)


@pytest.mark.parametrize(
    "text",
    [
        '{"placement": "pre", "norm": "scalenorm"}',
        "{'placement': 'pre', 'norm': 'scalenorm'}",
        "{placement=pre, norm=scalenorm}",
        "placement: pre; norm: scalenorm;",
        "PreNorm + ScaleNorm",
    ],
)
def test_factors_as_they_are_written(text):
    assert read_factors(text, Vocabulary()) == {"placement": "pre", "norm": "scalenorm"}


def test_only_a_whole_word_of_a_metric_is_a_split():
    assert metric_and_split("test.mAP", Vocabulary()) == ("mAP", "test")
    assert metric_and_split("deviance", Vocabulary()) == ("deviance", None)


@pytest.mark.parametrize(
    ("header", "faults"),
    [
        (
            CELL,
            {
                "vision,main,Ours,top-1,1,78,full": None,
                "visoin,main,Ours,top-1,1,78,full": 'paper: No loaded paper has the id "visoin"',
                "vision,main,Our,top-1,1,78,full": 'has no row "Our". Did you mean "Ours"?',
                "vision,main,- Ours,top-1,1,78,full": 'has no row "- Ours"',
                "vision,,Ours,,2,780,full": "value: 780 is outside the range of accuracy",
                "vision,,Ours,,1,78,ful": 'scale: There is no scale "ful". Did you mean "full"?',
                "vision,,Ours,,1.5,78,full": "seed: A seed is a whole number",
                "vision,,Ours,,1,,full": "value: It is empty. Write nan",
                "vision,,Ours,,1,78 ± 0.2,full": "is a mean",
                "vision,,Ours,,1,79,full": "79 accuracy here, and 78 accuracy on line 2",
            },
        ),
        (
            STUDY,
            {
                "s,a=b,loss,1,2,full,": None,
                "s,a=b,loss,2,2,full,diverge": 'no status "diverge". Did you mean "diverged"?',
                "s,a=b c=d,loss,1,2,full,": "factors: Write",
                "s,,loss,1,2,full,": "--factor COLUMN",
                "s,a=b,,1,2,full,": "metric: Name the metric",
                "s,a=b,,1,,full,diverged": "diverged here, and 2 loss on line 2",
                "rerun,backbon=x;augment=y,loss,1,2,full,": 'Did you mean "backbone"?',
                "rerun,backbone=resnet,loss,1,2,full,": "studies/s.yaml differ in augment",
            },
        ),
    ],
    ids=["cells", "studies"],
)
def test_each_faulty_row_is_named_and_the_sound_one_is_not_stored(project, store, header, faults):
    with pytest.raises(InputError) as refused:
        store("bad.csv", header + "\n".join(faults))
    *messages, _ = str(refused.value).splitlines()
    expected = list(faults.values())[1:]
    for line, (message, part) in enumerate(zip(messages, expected, strict=True), 3):
        assert message.startswith(f"bad.csv:{line}: ")
        assert part in message
    assert not project.project.results.exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CELL + "vision,main,Ours,,1,78,4,full", ":2: This line has 8 fields"),
        (CELL.replace("seed", "seeds") + "vision,,Ours,,1,78,full", 'seed. Is it "seeds"?'),
        ("paper,row,seed,value\nvision,Ours,1,78", "--set scale=reduced"),
        ("paper,row,seed,seed,value,scale\nvision,Ours,1,2,78,full", 'are headed "seed"'),
        (CELL, "It has no rows"),
        ('{"seed": 1}\n\n{"seed": 2,}', "bad.jsonl:3: This is not JSON"),
        ('{"study": "\\ud800"}', "an incomplete"),
        ('{"seed": 1, "seed": 2}', 'gives "seed" twice'),
    ],
)
def test_a_faulty_file_is_named(store, text, expected):
    with pytest.raises(InputError) as refused:
        store("bad.jsonl" if text[0] == "{" else "bad.csv", text)
    assert expected in str(refused.value)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"metrics": ["test_blue"]}, 'there is none. Did you mean "test_bleu"?'),
        ({"constants": ["scal=full"]}, 'Did you mean "scale"?'),
        ({"mapped": ["seed"]}, "as in --map seed=random_seed"),
    ],
)
def test_a_mistaken_flag_is_named(store, flags, expected):
    with pytest.raises(InputError) as refused:
        store("runs.csv", MLFLOW, **flags)
    assert expected in str(refused.value)


def test_a_file_over_the_limit_is_refused(store, monkeypatch):
    monkeypatch.setattr(import_runs, "MAX_VALUES", 7)
    with pytest.raises(InputError, match="over 7 values"):
        store(
            "a.csv", MLFLOW, constants=["study=s", "scale=full"], metrics=["val_loss", "test_bleu"]
        )


def test_what_a_reader_cannot_see_makes_no_second_arm_or_metric(store):
    text = (
        "```csv\narm;metric;seed;value;seconds;finished_at\n"
        "soft;pr\u00e9cision;1;71,5;1\u00a0250,5;2026/03/04\n"
        "\x1b[32msoft\x1b[0m;pre\u0301cision;2;72;;\n"
        "soft;accuracy.;2;73;;\n```\n"
    )
    first, *others = store("runs.csv", text, constants=["study=s", "scale=full"])
    assert (first["seconds"], first["finished_at"]) == (1250.5, "2026-03-04T00:00:00")
    assert [(it["arm"], it["metric"]) for it in others] == [
        ("soft", first["metric"]),
        ("soft", "accuracy"),
    ]
