"""Reading a metric from a command's output and files, with no command."""

import math

import pytest

from tasks.project.commands.schema import MetricSource
from tasks.runs.unmodified.metrics import MetricError, Outputs


@pytest.fixture
def read(tmp_path):
    def value(text, **source):
        outputs = Outputs([MetricSource(name="score", **source)], tmp_path, tmp_path / "log.txt")
        with (tmp_path / source.get("file", "log.txt")).open("ab") as stream:
            stream.write(text.encode())
        return outputs.measurements()[0].value

    return value


@pytest.mark.parametrize(
    ("printed", "pattern", "value"),
    [
        ("acc 1.5\nacc 2.5\ndone\n", r"acc ([0-9.]+)", 2.5),
        ("acc 1.5\racc 2.5\r\n", r"^acc (\S+)$", 2.5),
        ("The score is 71.25.\n", r"is ([0-9.]+)", 71.25),
        ("acc=71.5%, loss=2\n", r"acc=(\S+)", 71.5),
        ("acc \x1b[32m64\x1b[0m\n", r"acc (\d+)", 64),
        ("loading\n0.75\n", r"^[0-9.]+$", 0.75),
        ("loss -2.5e-05\n", r"loss (\S+)", -2.5e-05),
        ("top-1 55.5\n", r"(top-\d) (?P<value>\S+)", 55.5),
        ("top-5 55.5,60.5\n", r"top-5 ([0-9.]+)", 55.5),
        ("3,4\n", r"(\d+),\d+", 3),
        ("hits@10:42\n", r"hits@10:(\d+)", 42),
    ],
)
def test_the_last_match_counts(read, printed, pattern, value):
    assert read(printed, output=pattern) == value


@pytest.mark.parametrize(
    ("printed", "pattern"),
    [
        ("loss 2.5e-05", r"loss ([0-9.]+)"),
        ("acc 81.5", r"acc (\d+)"),
        ("acc 81,5", r"acc ([0-9.]+)"),
        ("acc 81.5", r"acc.*([0-9.]+)"),
        ("reward -3.5 in all", r"([0-9.]+) in all"),
        ("reward: -3.5", r"reward.*?([0-9.]+)"),
    ],
)
def test_a_part_of_a_number_is_never_taken_for_it(read, printed, pattern):
    with pytest.raises(MetricError, match="only a part of a number"):
        read(printed, output=pattern)


def test_a_later_nan_is_not_hidden_by_an_earlier_epoch(read):
    assert math.isnan(read("loss: 0.5\nloss: nan\n", output=r"loss: ([0-9.]+)"))


def test_an_earlier_attempts_output_does_not_count(read):
    assert read("acc 5\n", output=r"acc (\S+)") == 5
    with pytest.raises(MetricError, match="nothing in the command's output matches"):
        read("usage: train.py\n", output=r"acc (\S+)")


def test_a_fraction_becomes_an_exact_percentage(read):
    assert read("0.719\n", output=r"\S+", unit="fraction") == 71.9
    for printed in ("71.9\n", "0.5%\n"):
        with pytest.raises(MetricError, match="Remove `unit: fraction`"):
            read(printed, output=r"\S+", unit="fraction")


@pytest.mark.parametrize(
    ("file", "text", "key"),
    [
        ("m.json", '{"test": {"acc": 7.5}}', "test.acc"),
        ("m.json", '\ufeff{"results": {"v1.1": {"acc,none": "7.5"}}}', "results.v1.1.acc,none"),
        ("m.json", '{"acc": [1, 7.5]}', "acc.-1"),
        ("m.json", '[{"acc": 1}, {"acc": 7.5}, {"loss": 2}]', "acc"),
        ("m.jsonl", '{"acc": 1}\n{"acc": 7.5}\n{"acc": null}\n', "acc"),
        ("m.csv", "epoch,acc,loss\n1,1,3\n2,7.5,\n3,,2\n\n", "acc"),
        ("m.csv", "Results\r\nepoch; acc \r\n2; 7.5\r\nepoch;acc\r\n", "acc"),
        ("m.csv", "Epoch,ACC\n2,7.5\n", "acc"),
        ("m[1].txt", "epoch\ttest acc\n2\t7.5\n", "test acc"),
    ],
)
def test_a_file_gives_its_last_value(read, file, text, key):
    assert read(text, file=file, key=key) == 7.5


def test_a_pattern_may_read_a_file(read):
    assert read("acc 3\n", file="train.log", output=r"acc (\S+)") == 3


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("m.json", '{"SECRET": 1}', "no value for the key acc"),
        ("m.json", '{"acc": "SECRET"}', "not a number"),
        ("m.json", '{"acc": true}', "not a number"),
        ("m.json", '{"acc": [1, 2]}', "write acc.-1"),
        ("m.json", '{"acc": 1, "SECRET', "not valid JSON"),
        ("m.csv", "SECRET,loss\n1,2\n", "no column acc"),
        ("m.csv", "epoch;acc\n1;7,5\n", "with a point for decimals"),
        ("m.csv", "epoch,acc\n1,7,5\n", "line 2 of m.csv has more cells"),
        ("m.csv", "acc,acc\n1,2\n", "2 columns named acc"),
        ("m.csv", "epoch,acc\n", "is empty"),
    ],
)
def test_a_file_that_gives_no_number_is_not_quoted(read, file, text, message):
    with pytest.raises(MetricError, match=message) as raised:
        read(text, file=file, key="acc")
    assert "SECRET" not in str(raised.value)


def test_only_a_file_that_the_run_wrote_counts(tmp_path):
    (tmp_path / "authors.json").write_text('{"acc": 99}')
    source = MetricSource(name="score", file="**/*.json", key="acc")
    outputs = Outputs([source], tmp_path, tmp_path / "log.txt")
    with pytest.raises(MetricError, match="was there before the run"):
        outputs.measurements()
    (tmp_path / "today").mkdir()
    (tmp_path / "today/ours.json").write_text('{"acc": 50}')
    assert outputs.measurements()[0].value == 50
    (tmp_path / "today/more.json").write_text('{"acc": 60}')
    with pytest.raises(MetricError, match="2 files that match"):
        outputs.measurements()


def test_a_file_that_runs_might_share_is_refused(tmp_path):
    (run := tmp_path / "run").mkdir()
    outputs = Outputs([MetricSource(name="a", file="../m.json", key="acc")], run, run / "log.txt")
    (tmp_path / "m.json").write_text('{"acc": 50}')
    with pytest.raises(MetricError, match="another run may have written it"):
        outputs.measurements()
