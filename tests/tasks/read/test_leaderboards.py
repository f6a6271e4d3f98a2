import gzip

import pytest

from tasks.project.problems import InputError
from tasks.read import leaderboards
from tasks.read.formats import read_document

BOARD = """[{"task": "Tagging", "datasets": [], "subtasks": [{"task": "NER", "datasets": [
  {"dataset": "News/2003", "sota": {"metrics": ["F1"], "rows": [
    {"model_name": "A", "metrics": {"F1": 93.50, "Size": "1M"}, "paper_url": "https://a.example"},
    {"model_name": "A", "metrics": {"F1": "92.1%"}},
    {"model_name": "B", "metrics": {"F1": ""}}]},
   "subdatasets": [{"subdataset": "German", "sota": {"rows": [
    {"model_name": "C", "metrics": {"F1": "88"}}]}}]}]}]}]"""
CARD = """\
model-index:
- name: tagger
  results:
  - task: {type: ner}
    dataset: {name: News, type: news, config: de, split: test, args: {a: 1}}
    metrics:
    - {type: f1, value: 0.930}
    - {type: accuracy, name: Accuracy, value: 0.99}
"""


def test_every_row_of_a_board_is_kept_with_its_digits(tmp_path, cells_of):
    (tmp_path / "board.json.gz").write_bytes(gzip.compress(BOARD.encode()))
    found = {place: cell.text for place, cell in cells_of(tmp_path / "board.json.gz").items()}
    assert found == {
        ("NER: News∕2003", "A", "F1"): "93.50",
        ("NER: News∕2003", "A", "Size"): "1M",
        ("NER: News∕2003", "A #2", "F1"): "92.1%",
        ("NER: News∕2003", "B", "F1"): "—",
        ("NER: News∕2003: German", "C", "F1"): "88",
    }


@pytest.mark.parametrize(("name", "text"), [("c.yaml", CARD), ("README.md", f"---\n{CARD}---\nHi")])
def test_a_model_index_alone_or_in_its_card(tmp_path, cells_of, name, text):
    (tmp_path / name).write_text(text)
    found = {place: cell.text for place, cell in cells_of(tmp_path / name).items()}
    assert found == {
        ("News (de): test", "tagger", "f1"): "0.930",
        ("News (de): test", "tagger", "Accuracy"): "0.99",
    }
    (table,) = read_document(tmp_path / name, name).tables
    assert (table.dataset, table.split) == ("News (de)", "test")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("f.json", BOARD[:-5], "f.json: This is not valid JSON"),
        ("f.json", '{"a": 1}', "neither a list of Papers with Code tasks"),
        ("f.json", '[{"datasets": []}]', r"f.json: \[0\].task: It is missing"),
        ("f.yaml", "model-index:\n- results: []", r"f.yaml:2: model-index\[0\].name"),
        ("f.json.gz", "plain", "cannot be read"),
        ("f.docx", "", "Its format is unknown"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=expected):
        read_document(tmp_path / name, name)


def test_the_limit_is_on_what_a_file_expands_to(tmp_path, monkeypatch):
    monkeypatch.setattr(leaderboards, "MAX_BYTES", 2**20)
    (tmp_path / "f.json.gz").write_bytes(gzip.compress(b" " * 2**21))
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read_document(tmp_path / "f.json.gz", "f")


def test_all_rows_of_a_real_leaderboard_load(lab, shared):
    lab.write("papers/b.yaml", f"id: b\nsource: {shared / 'leaderboards/pwc-nlp-progress.json'}")
    assert lab.check() == ""
    assert lab.column("select count(distinct (table_id, row_label)) from reported") == [559]


@pytest.mark.parametrize(
    ("args", "dataset"),
    [
        ("args: de-en", "News (de-en)"),
        ("args: deu eng devtest", "News (deu eng devtest)"),
        ("args: {tgt_lang: en, src_lang: de}", "News (de-en)"),
        ("args: [de, en]", "News (de-en)"),
        ("config: de, args: 'config: de, split: test'", "News (de)"),
        ("config: de, args: {language: de}", "News (de)"),
        ("args: {num_few_shot: 5}", "News"),
        ("args: default", "News"),
    ],
)
def test_a_datasets_args_choose_its_language_pair(document, args, dataset):
    result = f"{{dataset: {{name: News, {args}}}, metrics: [{{type: bleu, value: 1.5}}]}}"
    (table,) = document(f"---\nmodel-index:\n- name: Jay\n  results: [{result}]\n---\n").tables
    assert table.dataset == table.name == dataset
