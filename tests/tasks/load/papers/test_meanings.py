import pytest

TYPED = """\
id: typed
tables:
  - id: main
    metric: accuracy
    grid: |
      |            | HumanEval (0-shot) | HumanEval+ | Mine |
      | LLaMA-2 7b | **12.8**           | 11.0       | 1.0  |
      | OPT-1.3B   | 3.0                | 2.0        | 2.0  |
      | OPT-13B    | 4.0                | 3.0        | 3.0  |
    rows:
      OPT-13B: {system: opt 6.7b, shots: 3, dataset: WMT14 En-De}
    columns:
      Mine: {dataset: WMT 2014 English-German}
claims:
  - id: across
    treatment: {row: LLaMA-2 7b, column: HumanEval (0-shot)}
    baseline: {row: OPT-1.3B, column: HumanEval+}
    credits: []
"""
PAGE = """\
<h1>A paper</h1><p>We begin here.</p>
<table><tr><th>Model</th><th>MMLU</th><th>GSM8K</th></tr>
<tr><td>Mistral 7B</td><td><b>60.1</b></td><td><u>52.2</u></td></tr>
<tr><td>Ours</td><td>55.0</td><td>53.0</td></tr></table><p>We end here.</p>
"""
TURNED = """\
# Another paper

Table 1 gives 5-shot results.

Table 1: Base and tuned models.

| | mistral-7b | Mistral-7B-Instruct | Mistral 7B + RAG |
|---|---|---|---|
| # Params | 7.2B | 7.2B | 7.3B |
| MMLU | 62.5 | 55.4 | 64.0 |
| MMLU / STEM | 52.0 | 45.0 | 53.0 |
| CMMLU | 44.0 | 42.0 | 45.0 |
"""


@pytest.fixture(scope="module")
def loaded(new_lab):
    lab = new_lab()
    lab.write("papers/typed.yaml", TYPED)
    lab.write("papers/page.html", PAGE)
    lab.write("papers/bare.yaml", "id: bare\nsource: page.html")
    lab.write("papers/turned.md", TURNED)
    lab.write("papers/turned.yaml", "id: turned\nsource: turned.md")
    assert lab.check() == ""
    return lab


def meanings(lab, cell_id):
    rows = lab.rows("from internal.cell_meanings where cell_id = ?", cell_id)
    return {it["aspect"]: (it["value"], it["method"], it["words"]) for it in rows}


def test_a_meaning_has_its_method_and_its_words(loaded):
    assert meanings(loaded, "typed/main/LLaMA-2 7b/HumanEval (0-shot)") == {
        "system": ("Llama 2 7B", "rule", "LLaMA-2 7b"),
        "dataset": ("HumanEval", "rule", "HumanEval (0-shot)"),
        "shots": ("0", "rule", "HumanEval (0-shot)"),
        "metric": ("accuracy", "person", "accuracy"),
    }


def test_what_a_person_says_wins(loaded):
    cell_id = "typed/main/OPT-13B/HumanEval (0-shot)"
    assert loaded.rows(
        "select system, dataset, shots from reported where cell_id = ?", cell_id
    ) == [{"system": "OPT 6.7B", "dataset": "WMT14 En-De", "shots": 3}]
    assert {method for _, method, _ in meanings(loaded, cell_id).values()} == {"person"}


def test_reported_and_the_stored_meanings_agree(loaded):
    shown = loaded.rows(
        "select cell_id, aspect, value from (unpivot (select cell_id, system, dataset, metric,"
        " shots::varchar as shots from reported) on columns(* exclude cell_id)"
        " into name aspect value value) order by all"
    )
    stored = loaded.rows("select cell_id, aspect, value from internal.cell_meanings order by all")
    assert shown == stored


def test_results_lists_one_models_scores_on_one_dataset(loaded):
    assert loaded.rows(
        "select paper_id, value, shots, method from results"
        " where system = 'Mistral 7B' and dataset = 'MMLU' order by all"
    ) == [
        {"paper_id": "bare", "value": 60.1, "shots": None, "method": "rule"},
        {"paper_id": "turned", "value": 62.5, "shots": 5, "method": "rule"},
    ]
    assert loaded.column("select count(*) from results where paper_id = 'turned'") == [9]


def test_results_has_typed_cells_under_the_catalogues_names(loaded):
    query = (
        "select distinct dataset, metric, better, method from results where column_label = 'Mine'"
    )
    assert loaded.rows(query) == [
        {"dataset": "WMT14 en-de", "metric": "accuracy", "better": "higher", "method": "person"}
    ]


def test_tables_prints_the_meanings_that_are_loaded(loaded):
    fields = ("system", "dataset", "metric", "shots", "split", "role")
    printed = loaded.command("tables", "papers/turned.md", "--format", "json").json
    stored = loaded.rows(f"select {', '.join(fields)} from reported where paper_id = 'turned'")
    assert sorted(str([it[name] for name in fields]) for it in printed) == sorted(
        str([*it.values()]) for it in stored
    )


def test_what_is_inferred_is_kept_from_the_checks_of_typed_cells(loaded):
    stated = "select distinct metric, dataset, split from internal.cells where paper_id = 'turned'"
    assert loaded.rows(stated) == [{"metric": None, "dataset": None, "split": None}]


def test_an_inferred_dataset_opens_no_ticket(loaded):
    assert loaded.rows("from tickets where check_name = 'incomparable_protocol'") == []


def test_sql_compares_stored_keys_in_three_values(loaded):
    def compared(expression, first, second):
        query = f"select {expression} from internal.cells as a, internal.cells as b"
        ids = f"typed/main/{first}", f"typed/main/{second}"
        return loaded.column(f"{query} where a.cell_id = ? and b.cell_id = ?", *ids)

    datasets = "internal.same_dataset(a, b)"
    assert compared(datasets, "OPT-13B/Mine", "OPT-1.3B/Mine") == [True]
    assert compared(datasets, "OPT-13B/Mine", "OPT-1.3B/HumanEval+") == [None]
    systems = (
        "select distinct name_id, resolved from internal.cell_meanings where aspect = 'system'"
    )
    assert loaded.rows(f"{systems} and cell_id like '%/OPT-%' order by 1") == [
        {"name_id": "opt:1.3b", "resolved": True},
        {"name_id": "opt:6.7b", "resolved": True},
    ]
    assert compared("a.row_label_key = b.row_label_key", "OPT-13B/Mine", "OPT-1.3B/Mine") == [False]


def test_a_caption_in_the_paper_file_can_say_that_nan_is_a_failure(lab):
    lab.write(
        "papers/runs.md", "| | Loss | Acc |\n|---|---|---|\n| A | NaN | 1.0 |\n| B | 2.5 | 3.0 |"
    )
    tables = "[{id: plain, from: 1}, {id: told, from: 1, caption: 'NaN: the run diverged.'}]"
    lab.write("papers/p.yaml", f"id: p\nsource: runs.md\ntables: {tables}")
    assert lab.check() == ""
    statuses = "select status from internal.cells where text = 'NaN' order by table_id"
    assert lab.column(statuses) == ["missing", "fail"]


def test_emphasis(loaded):
    assert loaded.column("select value from reported where bold order by 1") == [12.8, 60.1]
    assert loaded.column("select value from reported where underline") == [52.2]


def test_an_unannotated_paper_has_meanings_and_passages_and_no_notices(loaded):
    query = "select system, dataset from reported where paper_id = 'bare' and column_label = 'MMLU'"
    assert loaded.rows(f"{query} order by value") == [
        {"system": None, "dataset": "MMLU"},
        {"system": "Mistral 7B", "dataset": "MMLU"},
    ]
    paragraphs = (
        "select text from internal.passages where paper_id = 'bare' and kind = 'paragraph'"
        " order by position"
    )
    assert loaded.column(paragraphs) == ["We begin here.", "We end here."]
    assert loaded.rows("from internal.notices where source_id = 'papers/bare.yaml'") == []
