"""Which proposals are kept, on one paper in a database in memory."""

import pytest

from tasks.load.document_cache import read_source
from tasks.load.file_rows import Source
from tasks.load.papers import source_rows
from tasks.load.second_readings.paper_text import PaperText
from tasks.load.second_readings.proposals import Verifier
from tasks.load.second_readings.statements import statement_key
from tasks.load.sources import synchronize
from tasks.project.answers import Answer
from tasks.project.layout import Project
from tasks.resolve.vocabulary import Vocabulary
from tasks.second_reader.retrieval import Retriever
from tests.tasks.second_reader.support import DATASET, DROPPED_QUALIFIER, PAPER, WRONG_GAIN
from warehouse.rows.papers import ClaimRow
from warehouse.rows.second_readings import ContradictionRow, ProposedMeaningRow
from warehouse.writer import in_memory

STATEMENTS = [
    "Gated mixing matches attention at every length.",
    "Gives a convergence proof",
    "It is a cheap choice.",
]


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary()


@pytest.fixture(scope="module")
def paper(tmp_path_factory, vocabulary):
    project = Project(tmp_path_factory.mktemp("paper"))
    (path := project.root / "gated.md").write_text(PAPER)
    rows = source_rows("gated", read_source(project, path), vocabulary)
    with in_memory(project.warehouse) as writer:
        synchronize(project, writer, "paper", [Source("gated.md", lambda: rows, "1")], gated=False)
        text = PaperText.read(writer, "gated")
    text.whole = True
    return text


@pytest.fixture
def verify(paper, vocabulary):
    def verified(topic, *proposals, only_source=True):
        answer = Answer(
            model="m",
            paper_content="",
            reply_tokens=0,
            tokens=0,
            topic=topic,
            document="LIT-001",
            only_source=only_source,
            asked=["Table 1"] if topic == "meanings" else STATEMENTS,
            proposals=proposals,
        )
        verifier = Verifier(paper, vocabulary)
        dropped = "; ".join(verifier.add(answer))
        kind = {"claims": ClaimRow, "meanings": ProposedMeaningRow}.get(topic, ContradictionRow)
        return verifier.rows().of(kind), dropped

    return verified


def test_a_quotation_is_shown_as_the_papers_whole_sentence(verify):
    retyped = {"paper_quote": "“MATCHES attention  only on sentences.”"}
    (row,), _ = verify("contradictions", DROPPED_QUALIFIER | retyped)
    sentence = "Gated mixing matches attention only on sentences shorter than 64 tokens."
    assert (row.paper_quote, row.statement) == (sentence, STATEMENTS[0])
    assert row.reason == DROPPED_QUALIFIER["reason"]


@pytest.mark.parametrize("reason", ["It is 12% worse.", "See https://example.com for more."])
def test_a_reason_with_a_number_of_its_own_or_an_address_is_left_out(verify, reason):
    (row,), _ = verify("contradictions", DROPPED_QUALIFIER | {"reason": reason})
    assert row.reason is None


@pytest.mark.parametrize(
    ("topic", "changed", "why"),
    [
        ("contradictions", {"paper_quote": "fails on every long sentence"}, "not in the paper"),
        ("contradictions", {"paper_quote": "able to copy rare words"}, "not in the paper"),
        ("contradictions", {"paper_quote": "on sentences shorter than 6"}, "not in the paper"),
        ("contradictions", {"paper_quote": "Gated mixing … only on sentences"}, "not in the paper"),
        ("contradictions", {"paper_quote": "gated mixing"}, "too short"),
        ("contradictions", {"note_quote": "beats attention"}, "not in the note"),
        ("contradictions", {"note_quote": "a"}, "too short"),
        ("contradictions", {"kind": "error"}, "not in the form"),
        ("contradictions", {"kind": "absent", "note_quote": "a cheap choice"}, "itself uses"),
        ("claims", {"row": "Gated large"}, "cell that is not in"),
        ("claims", {"table": "Table 2"}, "cell that is not in"),
        ("claims", {"figure": "2.4"}, "not in the quotation"),
        ("claims", {"baseline_row": "Gated"}, "cannot be compared"),
        ("meanings", {"value": "ImageNet"}, "not in the quotation"),
        ("meanings", {"quote": "we use Treebank-Q"}, "not in the paper"),
        ("meanings", {"column": "Score B"}, "cell that is not in"),
        ("meanings", {"aspect": "shots", "value": "5"}, "not in the quotation"),
    ],
)
def test_what_the_documents_do_not_hold_is_dropped(verify, topic, changed, why):
    true = {"contradictions": DROPPED_QUALIFIER, "claims": WRONG_GAIN, "meanings": DATASET}[topic]
    assert verify(topic, true)[0]
    rows, dropped = verify(topic, true | changed)
    assert rows == []
    assert why in dropped


def test_an_absence_counts_only_against_a_notes_only_source(verify):
    absent = DROPPED_QUALIFIER | {"kind": "absent", "note_quote": "convergence proof"}
    assert verify("contradictions", absent)[0]
    assert verify("contradictions", absent, only_source=False)[0] == []


def test_a_figure_is_stored_as_the_sentence_prints_it(verify):
    (claim,), _ = verify("claims", WRONG_GAIN | {"figure": "-3.4%"})
    assert (claim.stated, claim.measure, claim.method) == ("3.4", "difference", "model")


def test_a_meaning_fills_only_what_is_unknown(verify):
    metric = {"aspect": "metric", "value": "macro-F1", "quote": "All scores are macro-F1"}
    shots = {"aspect": "shots", "value": "5", "quote": "with five examples", "row": "Gated"}
    rows, dropped = verify("meanings", metric | {"column": "Accuracy"}, shots)
    assert (dropped, {it.metric for it in rows}) == ("already known", {None})
    assert {(it.cell_id.split("/")[2], it.shots) for it in rows if it.shots} == {("Gated", 5)}


def test_the_appendix_is_retrieved_before_better_matches(paper):
    found = Retriever(paper).about(["Gated mixing is a cheap choice"], 300, caveats=True)
    assert [it.text for it in found if it.in_appendix] == [PAPER.splitlines()[-1]]
    assert sum(len(it.text) for it in found) <= 300


def test_a_statements_key_changes_with_its_words_and_signs_alone():
    assert statement_key("It gains  2.5 BLEU.") == statement_key("it gains 2.5 BLEU")
    others = ("It gains 25 BLEU.", "It gains -2.5 BLEU.", "It gains 2.5 BLEU at 7B.")
    assert statement_key("It gains 2.5 BLEU.") not in map(statement_key, others)
