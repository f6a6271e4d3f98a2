import pytest

from quality.suites import checkpoint, find_rejections
from warehouse.rows.base import TABLES
from warehouse.writer import frame_of, writing

PAPER = {"source_id": "bad", "paper_id": "p"}
CELL = {"source_id": "bad", "cell_id": "c", "paper_id": "p", "text": "1", "status": "number"}
RUN = {"source_id": "bad", "run_id": "r", "seed": 1, "status": "completed", "seconds": 1.0}
METRIC = {"source_id": "bad", "run_id": "r", "metric": "bleu", "value": 100.00000000000004}


def frame(table, rows):
    """Every column that a row does not give is null."""
    kind = TABLES[table]
    nulls = dict.fromkeys(column.name for column in kind.COLUMNS)
    return frame_of(kind, [kind(**nulls | row) for row in rows])


@pytest.fixture(scope="module")
def rejections(new_lab):
    lab = new_lab()
    lab.check()

    def of(**tables):
        with writing(lab.project.warehouse) as writer:
            frames = {name: frame(name, rows) for name, rows in tables.items()}
            return find_rejections(frames, writer, "paper")

    return of


def test_sound_rows_pass(rejections):
    assert rejections(papers=[PAPER], cells=[CELL], runs=[RUN], run_metrics=[METRIC]) == {}


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ([CELL, CELL], "has the cell_id of another"),
        ([CELL | {"status": None}], "has no status"),
        ([CELL | {"uncertainty": -1.0}], "has a negative uncertainty"),
        ([CELL | {"paper_id": "q"}], "has a paper_id that is not among the loaded papers"),
    ],
)
def test_keys_nulls_ranges_and_references_turn_away_only_their_file(rejections, fault, expected):
    sound = CELL | {"source_id": "good", "cell_id": "d"}
    found = rejections(papers=[PAPER], cells=[sound, *fault])
    assert list(found) == ["bad"]
    assert found["bad"].startswith(f'bad: "c" {expected}')


def test_a_reference_may_be_to_what_is_already_loaded(rejections):
    link = {"source_id": "bad", "study_id": "s", "subject": "p/claim"}
    assert "not among the loaded claims" in rejections(study_claims=[link])["bad"]


def test_an_impossible_measurement_is_kept_out_of_the_verdicts(vision):
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Ours": [70, 140]})
    assert '"accuracy" is 140.0, and lies outside that metric\'s range' in vision.check()
    assert vision.column("select value from measured") == [70]


def test_an_impossible_reported_value_is_still_what_the_paper_prints(vision):
    vision.edit("papers/vision.yaml", "78.4", "784")
    assert vision.check() == ""
    assert vision.column("select max(value) from reported") == [784]


def test_each_gate_is_a_named_suite_whose_results_can_be_queried(vision):
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Ours": [70, 140]})
    vision.check()
    suites = vision.column("select distinct suite || ' of ' || asset from validation_results")
    assert {"gate.cells of paper files", "gate.study_arms of study files"} < set(suites)
    (failed,) = vision.rows("from validation_results where not success")
    assert (failed["suite"], failed["element_count"]) == ("gate.run_metrics", 2)
    (row,) = failed["unexpected_rows"]

    (vision.root / row.removesuffix(': "accuracy"')).unlink()
    assert vision.check() == ""
    assert vision.rows("from validation_results where not success") == []


def test_a_rejected_file_is_validated_again_only_when_the_answer_may_differ(vision, monkeypatch):
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Ours": [70, 140]})
    problem = vision.check()
    with monkeypatch.context() as patch:
        patch.delattr(checkpoint, "run_checkpoint")
        assert vision.check() == problem != ""
    vision.write("vocabulary.yaml", "metrics: {accuracy: {range: [0, 200]}}")
    assert vision.check() == ""


def test_a_crashed_gate_is_an_error_and_lets_nothing_through(vision, monkeypatch):
    run = checkpoint.run_checkpoint

    def without_its_column(suite, asset, frame):
        return run(suite, asset, frame.rename(columns={"paper_id": "other"}))

    monkeypatch.setattr(checkpoint, "run_checkpoint", without_its_column)
    finished = vision.command("check")
    assert (finished.status, "The suite gate.papers crashed" in finished.err) == (1, True)
    with writing(vision.project.warehouse) as writer:
        assert writer.rows("from internal.cells") == []
