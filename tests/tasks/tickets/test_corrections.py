"""Corrections of what was inferred: what is offered, what is written, and what the checks do."""

import pytest

from tasks.project.papers import Paper
from tasks.project.problems import InputError
from tasks.project.validation import validate
from tasks.project.yaml_files import Unquoted, parse_yaml
from tasks.tickets.discrepancies import read_finding
from tasks.tickets.repairs.corrections import correct, file_token, offers
from tasks.tickets.repairs.corrections.forms import SentencePlace, TablePlace
from tasks.tickets.repairs.corrections.paper_edits import with_values
from tasks.tickets.repairs.edited_files import EditedFile
from tests.faulty_papers import SENTENCE, TRUE_TITLE, add_paper
from warehouse.snapshots import reading

KEYS = """
    select coalesce(confirm_as, ticket_id) from internal.findings
    left join internal.tickets using (finding_key)
    where split_part(findings.subject, '/', 1) in ($1, 'LIT-' || $1)
"""
# The kind of paper, some words of the assumption, and the answers.
EXPLAINED = {
    "weighted": ("average", 'column "Avg."', {"derived": "weighted"}),
    "no-average": ("average", 'column "Avg."', {"derived": "false"}),
    "no-total": ("total", 'row "Total"', {"derived": "false"}),
    "across-row": ("across", 'row "KelpNet"', {"derived": "weighted"}),
    "no-shares": ("shares", 'row "Oracle"', {"shares": "false"}),
    "no-difference": ("difference", "hold differences", {"derived": "true"}),
    "other-metric": ("slip", 'row "KelpNet"', {"metric": "perplexity"}),
    "no-rank": ("emphasis", "for a rank", {"bold": "other"}),
    "reference": ("emphasis", 'row "ConvNet"', {"reference": "true"}),
    "other-system": ("conflict", 'row "KelpNet" of Table 2', {"system": "Llama 2 7B"}),
    "other-measure": ("conflict", 'column "Bay" of Table 2', {"metric": "F1"}),
    "run-again": ("conflict", 'row "KelpNet" of Table 2', {"origin": "rerun"}),
    "not-quoted": ("quotation", "quoted from", {"origin": "rerun"}),
    "no-cell": ("value", "a marked cell", {"about": "none"}),
    "no-gap": ("gain", "the gap", {"about": "none"}),
    "no-ranking": ("ranking", "compare the marked", {"about": "none"}),
    "lower-wins": ("ranking", 'column "Bay"', {"better": "lower"}),
    "no-credit": ("credit", "compare the marked", {"about": "none"}),
    "credits-all": ("credit", "no credit", {"credits": "all"}),
    "same-epochs": ("credit", "Epochs 200", {"factors.epochs": "90"}),
    "many-runs": ("noise", "by its ±", {"runs": "10000", "uncertainty_kind": "sd"}),
    "other-title": ("mistitled", "`title`", {"title": TRUE_TITLE}),
    "own-number": ("noted", "The 74.3 of", {"about": "none"}),
    "own-claim": ("noted_credit", "compare the marked", {"about": "none"}),
}
ANOTHER_CELL = {"other-cell": ("value", "another cell", {"about.row": "ConvNet"})}


def findings_of(lab, paper_id):
    with reading(lab.project.warehouse) as reader:
        return [read_finding(reader, it) for it in reader.values(KEYS, paper_id)]


def offered(lab, finding, words):
    with reading(lab.project.warehouse) as reader:
        found = offers(reader, finding)
    chosen = [it for it in found if words in it.assumption]
    assert len(chosen) == 1, found
    return chosen[0]


@pytest.fixture(scope="module")
def corrected(new_lab):
    """Every case in one project, so that two checks do for all. Gives the findings before too."""
    lab, cases = new_lab(), EXPLAINED | ANOTHER_CELL
    for paper_id, (kind, *_) in [*cases.items(), ("source", ["source"])]:
        add_paper(lab, kind, paper_id)
    assert lab.check() == ""
    before, failures = {it: findings_of(lab, it) for it in cases}, {}
    for paper_id, (_, words, answers) in cases.items():
        try:
            chosen = offered(lab, before[paper_id][0], words)
            path = lab.root / chosen.file
            file = EditedFile.of(chosen.file, path.read_bytes())
            path.write_text(with_values(file, chosen.place, chosen.values(answers)).after)
        except (AssertionError, IndexError, InputError) as error:
            failures[paper_id] = error
    assert lab.check() == ""
    return lab, before, failures


@pytest.mark.parametrize("paper_id", EXPLAINED)
def test_a_correction_ends_the_finding_that_rested_on_the_inference(corrected, paper_id):
    lab, before, failures = corrected
    assert len(before[paper_id]) == 1
    assert failures.get(paper_id) is None
    assert [it["title"] for it in findings_of(lab, paper_id)] == []


def test_a_number_is_checked_against_the_cell_that_a_person_names(corrected):
    lab, before, _ = corrected
    titles = [it["title"] for it in (*before["other-cell"], *findings_of(lab, "other-cell"))]
    assert titles == [f"The text says 74.3, but Table 1 has {it}" for it in ("74.8", "71.6")]


def test_corrections_become_a_persons_meanings(corrected):
    lab, *_ = corrected
    query = "from results where paper_id = ? and cell_id like '%Table 2/KelpNet/Bay'"
    (named,), (rerun,) = (lab.rows(query, it) for it in ("other-system", "run-again"))
    assert (named["system"], named["method"]) == ("Llama 2 7B", "person")
    assert rerun["origin"] == "rerun"


def test_a_correction_is_refused_whole_or_saved_checked_and_recorded(lab):
    path = add_paper(lab, "conflict")
    lab.check()
    (finding,), before = findings_of(lab, "conflict"), path.read_text()
    (key,) = lab.column(KEYS, "conflict")
    form = offered(lab, finding, 'column "Bay" of Table 2').key
    token = file_token(lab.project, "papers/conflict.yaml")
    refusals = {
        "Nothing was filled in": (form, token, {"shots": " "}),
        "would not load.*whole number": (form, token, {"shots": "five"}),
        "200 characters": (form, token, {"dataset": "x" * 201}),
        "finding has changed": ("another", token, {"shots": "5"}),
        "conflict.yaml has changed": (form, "stale", {"shots": "5"}),
    }
    for message, arguments in refusals.items():
        with pytest.raises(InputError, match=message):
            correct(lab.project, key, *arguments)
    assert path.read_text() == before
    assert [it.name for it in path.parent.iterdir() if it.suffix == ".tmp"] == []

    # The other table's shots are not known, so this explains nothing.
    assert correct(lab.project, key, form, token, {"shots": "5"}) == key
    token = file_token(lab.project, "papers/conflict.yaml")
    form = offered(lab, findings_of(lab, "conflict")[0], 'column "Bay" of Table 1').key
    assert correct(lab.project, key, form, token, {"shots": "0"}) is None
    assert path.read_text().startswith(before)
    events = lab.rows("from ticket_events where ticket_id = ? order by event_number", key)
    assert events[-1]["event"] == "resolved"
    assert any(
        '`shots: 0` for the column "Bay" of Table 1' in (it["reason"] or "") for it in events
    )


DRAFT = """\
# Drafted.
id: kelp
source: "kelp.html"   # v2

tables:
  - id: table-1  # Accuracy
    from: Table 1
    rows:
      kelp-net: {factors: {size: 7}}  # checked
      Linear:
    columns: {}
  - {id: table-2, from: Table 2}

claims:
  # - id: gain
"""
TRUE = Unquoted("true")


def edited(place, values, text=DRAFT):
    after = with_values(EditedFile.of("kelp.yaml", text.encode()), place, values).after
    return after, validate(Paper, parse_yaml(after.removeprefix("\ufeff"), "kelp.yaml"))


@pytest.mark.parametrize(
    ("place", "old", "new"),
    [
        (("table-1", "row", "KelpNet"), "{size: 7}}", "{size: 7}, reference: true}"),
        (("table-1", "row", "Linear"), "Linear:", "Linear: {reference: true}"),
        (("table-1", "column", "Bay"), "columns: {}", "columns: {Bay: {reference: true}}"),
        (("table-2", None, ""), "from: Table 2}", "from: Table 2, reference: true}"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda it: "\ufeff" + it.replace("\n", "\r\n")])
def test_only_the_entry_changes(place, old, new, saved):
    table, axis, label = place
    after, _ = edited(TablePlace(table, "", axis, label), {("reference",): TRUE}, saved(DRAFT))
    assert after == saved(DRAFT.replace(old, new))


def test_a_sentence_has_one_entry_which_leaves_the_drafted_claims_under_their_key():
    place = SentencePlace(SENTENCE, "74.3")
    first, _ = edited(place, {("about", "table"): "table-1"})
    after, paper = edited(place, {("about",): Unquoted("none")}, first)
    assert [(it.quote, it.number, it.about) for it in paper.sentences] == [
        (SENTENCE, "74.3", "none")
    ]
    assert after.endswith(DRAFT[DRAFT.index("\ntables:") :])


@pytest.mark.parametrize(
    "text",
    [
        "null",
        "no",
        "1e3",
        "*a",
        "a: b # c",
        "{x}, [y]",
        'it\'s "q"',
        "<<",
        "- 日本",
        "x " * 60 + "y",
    ],
)
def test_labels_and_answers_stay_text(text):
    _, paper = edited(TablePlace("Table 3", "Table 3", "row", text), {("system",): text})
    assert {label: it.system for label, it in paper.tables[2].rows.items()} == {text: text}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{about: none}", "Give `quote`"),
        ("{quote: a}", "is `about`"),
        ("{quote: a, about: nothing}", "Give `none`"),
        ("{quote: a, about: {table: t, row: r}}", "both `row` and `column`"),
        ("{quote: a, about: {tabel: t}}", 'Did you mean "table"'),
        ("{quote: a, about: {table: t, row: r, column: c}}", "which `number`"),
        ("{doc: LIT-1, quote: a, about: {table: t}}", "only `about: none`"),
    ],
)
def test_a_sentences_entry_says_what_it_lacks(entry, message):
    with pytest.raises(InputError, match=rf"a.yaml:2: sentences\[0\].*{message}"):
        validate(Paper, parse_yaml(f"id: a\nsentences: [{entry}]", "a.yaml"))


def test_an_entry_that_fits_nothing_is_reported(lab):
    entries = {
        "stale": "{quote: Not in the paper, about: none}",
        "wrong": "{quote: reaches, number: 74.3, about: {table: Table 1, row: Kelp, column: Bay}}",
    }
    for paper_id, entry in entries.items():
        path = add_paper(lab, "value", paper_id)
        path.write_text(f"{path.read_text()}sentences: [{entry}]\n")
    assert 'papers/wrong.yaml:4: sentences[0].about.row: There is no row "Kelp"' in lab.check()
    assert lab.rows("from coverage where detail like '%stale.yaml:4: No sentence of the paper%'")
    assert len(findings_of(lab, "stale")) == 1
