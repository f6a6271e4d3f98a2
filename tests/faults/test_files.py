"""Faults that users of similar tools have met in their files, through the commands."""

import shutil

import pytest

PAPER = """\
id: lee
arxiv: 2010.04240
record: LIT-1
tables:
  - id: main
    metric: bleu
    split: test
    scoring: tokenized
    grid: |
      |      | en-vi |
      | ---- | ----- |
      | Base | 27.10 |
      | Ours | 28.20 |
claims:
  - {id: best, kind: value, value: 28.20, metric: bleu}
"""
BOARD = "id: board\nsource: board.csv\ntables: [{id: t, from: Table 1, metric: accuracy}]\n"
BOARD_ROWS = "Wide,71.5\nDeep,172.5\n"
RUN_FIELDS = "paper,table,row,column,seed,value,scale,scoring\n"


def runs(row, scoring):
    """Eight BLEU below the paper's numbers."""
    return "".join(f"lee,main,{row},en-vi,{it},20.{it},full,{scoring}\n" for it in (1, 2, 3))


@pytest.fixture(scope="module")
def lee(new_lab):
    lab = new_lab()
    lab.write("papers/lee.yaml", PAPER)
    lab.write("record/LIT-1.md", "---\narxiv: 2010.04240\n---\nA note.")
    lab.write("papers/board.yaml", BOARD)
    lab.write("board.csv", f"Model,Accuracy\n{BOARD_ROWS}")
    lab.runs = runs("Base", "tokenized") + runs("Ours", "detokenized")
    imported = lab.command("import-runs", str(lab.write("runs.csv", RUN_FIELDS + lab.runs)))
    assert imported.status == 0, imported.err
    return lab


def test_another_tokenizer_is_not_comparable_where_the_same_one_is_not_reproduced(lee):
    verdicts = lee.rows("from reported_vs_measured where paper_id = 'lee' and table_id = 'main'")
    by_row = {it["row_label"]: it["verdict"] for it in verdicts}
    assert by_row == {"Base": "not_reproduced", "Ours": "not_comparable"}
    (subject,) = lee.column("select subject from tickets where check_name = 'not_reproduced'")
    assert "Base" in subject


def test_unquoted_trailing_zeros_reach_the_views(lee):
    assert lee.column("select arxiv from documents") == ["2010.04240"]
    assert lee.column("select arxiv from internal.papers where paper_id = 'lee'") == ["2010.04240"]
    cells = lee.rows("select text, precision from reported where value = 28.2")
    assert cells == [{"text": "28.20", "precision": 0.01}] * 2


def test_duplicate_rows_and_second_imports_add_no_cell_run_or_ticket(lee):
    def contents():
        queries = ("select cell_id, text from reported", "from measured", "from ticket_events")
        return [lee.rows(f"{query} order by all") for query in queries]

    before = contents()
    assert lee.column("select count(*) from tickets where subject ^@ 'board/'") == [1]
    lee.write("board.csv", f"Model,Accuracy\n{BOARD_ROWS * 2}")
    lee.write("twice.csv", RUN_FIELDS + lee.runs * 2)
    for name in ("twice.csv", "runs.csv"):
        assert lee.command("import-runs", str(lee.root / name)).status == 0
    assert contents() == before


@pytest.mark.slow
def test_whichever_command_comes_next_rebuilds_a_deleted_private_folder(vision):
    vision.write("papers/other.yaml", vision.vision_paper.replace("id: vision", "id: other"))
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Baseline": [70, 71, 73], "Ours": [72, 75, 76]})
    vision.check()
    dismissed, other = vision.column("select ticket_id from tickets")
    vision.command("tickets", "dismiss", dismissed, "--reason", "Known.")

    def contents():
        reason = vision.column("select reason from tickets where ticket_id = ?", dismissed)
        return reason, vision.rows("from measured order by all"), vision.rows("from claim_verdicts")

    before = contents()
    assert (before[0], len(before[1])) == (["Known."], 6)
    for command in (
        ["check"],
        ["plan"],
        ["status"],
        ["tickets", "list"],
        ["tickets", "show", other],
        ["tickets", "comment", other, "Looking."],
        ["tickets", "accept", other],
    ):
        shutil.rmtree(vision.project.home)
        assert vision.command(*command).status == 0, command
        assert contents() == before, command
