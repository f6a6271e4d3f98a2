"""The values and gains of prose_mismatch on invented papers, all audited in one database."""

from functools import partial

import pytest

from benchmarks.spoiled.papers import context_of
from tasks.extract.statements import extract_statements
from tasks.load.document_cache import ReadSource
from tasks.load.papers import source_rows
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project
from tasks.read.document import Document, Passage, PrintedCell, PrintedRow, PrintedTable
from tasks.resolve.figures.doubts import is_of_something_else
from tasks.standalone_audit import audit_sources
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow
from warehouse.writer import in_memory

MAIN = """Model | Harbour | Meadow | Quarry
    Alder | 51.3 | 62.5 | 45.1
    Birch (small) | 57.6 | 66.9 | 49.7
    Birch (large) | 60.2 | 70.1 | 54.8
    Cedar (ours) | 64.7 | 73.4 | 58.2"""
OTHER = """Model | Lagoon | Tundra
    Alder | 0.312 | 0.448
    Alder + pruning | 0.335 | 0.471
    Cedar (ours) | 0.397 | 0.526"""
CITED = "Table 1 has the results. "

FAULTS = {
    "Cedar reaches 73.9 on Meadow.": ("73.9", "73.4"),
    "Cedar reaches 37.4 on Meadow.": ("37.4", "73.4"),
    "On Quarry, our model achieves an accuracy of 53.2%.": ("53.2%", "58.2"),
    "Alder scores 57.6 on Harbour.": ("57.6", "51.3"),
    "Alder scores 62.5 on Harbour.": ("62.5", "51.3"),
    "The large Birch model has a Meadow score of 66.9.": ("66.9", "70.1"),
    "Cedar reaches 68.9 on Meadow.": ("68.9", "73.4"),
    "Cedar scores 64.7, 73.4 and 58.7 on the three tasks.": ("58.7", "58.2"),
    "On Harbour, Cedar beats Alder (64.7 vs. 51.8).": ("51.8", "51.3"),
    "Cedar and Alder get 58.2 and 45.7 on Quarry, respectively.": ("45.7", "45.1"),
    "Cedar outperforms Alder by 11.9 points on Meadow.": ("11.9", "10.9"),
    "On Harbour, accuracy rises from 51.3 to 64.7, a gain of 14.4 points.": ("14.4", "13.4"),
    "Alder is 10.9 points higher than Cedar on Meadow.": ("10.9", "-10.9"),
    "Alder trails Cedar by 11.9 points on Meadow.": ("11.9", "10.9"),
    "Relative to Alder, Cedar improves Meadow accuracy by 37.4%.": ("37.4%", "10.9"),
    "Cedar reaches 37% on Meadow.": ("37%", "73.4"),
    "Cedar reaches over 80% on Meadow.": ("80%", "73.4"),
    "As reported in Table 1, Cedar reaches 73.5 on Meadow.": ("73.5", "73.4"),
    "On Quarry, Cedar reaches 58.2 (Alder: 49.7).": ("49.7", "45.1"),
    "On Quarry, Cedar beats Alder (58.2 vs. 49.7).": ("49.7", "45.1"),
    "Alder and Cedar get 58.2 and 45.1 on Quarry, respectively.": ("58.2; 45.1", "45.1; 58.2"),
    "Cedar raises the Quarry score from 45.1 to 54.8.": ("54.8", "58.2"),
    "After a long search, our tagger gets 64.7/70.1/58.2.": ("70.1", "73.4"),
    "The accuracy of Cedar ranges from 56.9 to 73.4.": ("56.9", "58.2"),
    "Cedar outperforms Alder by 37.4% on Meadow.": ("37.4%", "10.9"),
    "Cedar outperforms Alder by 21 points on Meadow.": ("21", "10.9"),
    "Cedar outperforms Alder by 10.9 to 15.4 points.": ("15.4", "13.4"),
    "Cedar improves on Alder by between 13.1 and 13.4 points on all tasks.": ("13.1", "10.9"),
    "Cedar outperforms Alder by up to 15.4 points.": ("15.4", "13.4"),
    "Cedar outperforms Alder by 14.5 points on average.": ("14.5", "12.47"),
    "Cedar beats Alder by 10.9 points on Meadow and by 14.1 on Quarry.": ("14.1", "13.1"),
    "Cedar beats Alder by 14.1 and 10.9 on Quarry and Meadow, respectively.": ("14.1", "13.1"),
    "Cedar beats the strongest baseline by 5.3 points on Meadow.": ("5.3", "3.3"),
    "The gap between Cedar and Alder on Meadow is 11.9 points.": ("11.9", "10.9"),
    "Cedar reduces accuracy on Meadow by 10.9 points compared with Alder.": ("10.9", "10.9"),
    "Scores go up by 13.4 (64.7 vs. 57.6) on Harbour.": ("57.6", "51.3"),
    "In the long run Alder gets 51.3 and 62.5, and Cedar gets 64.7 and 66.9.": ("66.9", "73.4"),
    "Quarry is the hard one, with long inputs: 58.2 (Cedar) vs. 49.7 (Alder).": ("49.7", "45.1"),
    "On Quarry we reach a useful 58.2; old Alder is stuck at 58.2 there.": ("58.2", "45.1"),
    "Alder gets 62.5 on Meadow, and after that 49.7 on Quarry.": ("49.7", "45.1"),
}
SOUND = [
    "This increases the Meadow score of Cedar to 73.9.",
    "On Meadow, Alder is slightly weaker than Cedar (62.5 vs.73.4).",
    "On Meadow, our model gets 73.4 (the oracle is 93.4).",
    "Scores go up by 7.1 (64.7 vs. 57.6) on Harbour.",
    "Cedar gets 64.7 and 73.4, and the best earlier scores are 60.2 and 70.1.",
    "Gains are 4.5 (64.7 vs. 60.2) on Harbour and 6.5 (73.4 vs. 66.9) on Meadow.",
    "With a wider beam, the results are 64.9 on Harbour and 71.8 on Meadow.",
    "In the long run, BigElm achieves a score of 62.9 on Meadow.",
    "Cedar loses little, and falls only to 70.1 on Meadow when half of its layers are frozen.",
    "With Cedar, the largest rise on Meadow was from 62.5 answers in a hundred to 73.4.",
    "This older system is rather weaker than Cedar on Meadow: accuracy=62.5.",
    "Okafor and Lund (2019) reported 37.4 on Meadow for Cedar.",
    "Cedar reaches 73.4 on Meadow.",
    "Cedar has 73.4 on Meadow, and the best baseline for Cedar has 70.1.",
    "Table 2 shows that Alder then reaches 0.335 on Lagoon.",
    "Cedar reaches 65% on Harbour.",
    "Cedar reaches 64% on Harbour.",
    "Cedar reaches about 73.0 on Meadow.",
    "Cedar reaches over 73.0 on Meadow.",
    "Cedar reaches 0.734 on Meadow.",
    "Cedar reaches 39.7% on Lagoon.",
    "Cedar outperforms Alder on Meadow with a score of 73.4.",
    "Compared with Alder, our model reaches 73.4 on Meadow.",
    "On Meadow, Alder is behind (62.5 vs. 73.4).",
    "Cedar reaches 73.9 on the development set of Meadow.",
    "As Figure 3 shows, Cedar reaches 73.9 on Meadow after longer training.",
    "Alder gets 62.5 on Meadow, close to the 62.9 reported in the original paper.",
    "We train Cedar on Meadow with a dropout rate of 0.15 and a temperature of 0.7.",
    "Cedar outperforms Alder by 10.9 points on Meadow.",
    "Cedar outperforms Alder by 17.4% on Meadow.",
    "Cedar outperforms Alder by 29.1% on Meadow, in terms of errors.",
    "Cedar outperforms Alder by over 10 points on Meadow.",
    "Cedar outperforms Alder by 12.5 points on average.",
    "Cedar outperforms Alder by up to 13.4 points.",
    "Cedar is 2.5 times faster than Alder on Meadow.",
    "Alder is not 10.9 points higher than Cedar on Meadow.",
    "After distillation, Cedar reaches 71.4 on Meadow.",
    "With 10% of the labels, Cedar reaches 71.4 on Meadow.",
    "On the validation set, Cedar reaches 75.4 on Meadow.",
    "On noisy inputs, Cedar outperforms Alder by 8.9 points on Meadow.",
    "The best seed of Cedar reaches 74.1 on Meadow.",
    "The calibrated Meadow score of Cedar is 72.9.",
    "Cedar reaches 93.1 top-5 accuracy on Meadow.",
    "Cedar has an error rate of 26.6% on Meadow.",
    "Birch gets between 57.6 and 60.2 on Harbour.",
    "Alder and Cedar get 51.3/62.5 and 64.7/73.4 on Harbour/Meadow, respectively.",
    "The improvement on Meadow is (73.4 − 62.5)/62.5 = 17.4% for Cedar.",
    "Cedar gets 10.9 on Harbour and 33.4 (30.0 → 63.4) on Meadow.",
    "With more data, Cedar goes from 71.8 to 73.6 on Meadow.",
    "Our best Cedar variant outperforms Alder by 12.9 points on Meadow.",
    "Cedar sees 50% of Meadow.",
    "Cedar is 25% smaller than Alder.",
    "Cedar outperforms Alder by 10.9 to 13.4 points on all tasks.",
]
ABLATION = """Variant | Harbour F1 | Harbour AUC | Meadow F1 | Meadow AUC
    Full model | 61.3 | 82.5 | 45.1 | 77.4
    w/o pruning | 57.6 | 80.9 | 43.7 | 72.2
    w/o dropout | 60.2 | 78.1 | 40.8 | 75.9"""
ABLATED = {
    "Without pruning, F1 on Meadow is 57.6.": ["43.7"],
    "Without pruning, F1 on Meadow is 43.7.": [],
    "Without dropout, F1 on Meadow drops by 5.3 points.": ["4.3"],
    "Without dropout, F1 on Meadow drops by 4.3 points.": [],
    "Without dropout, F1 on Meadow drops by 2.9 points.": [],
}
PAPERS = {
    "repeated": ["Cedar reaches 37.4 on Meadow.", CITED + "On Meadow, Cedar scores 37.4."],
    "after a bullet": [
        "• Figure 2 has the layers. They are wide. So it is. Cedar gets 73.9 on Meadow."
    ],
    "with its gain": [CITED + "Cedar reaches 73.9 on Meadow, 11.4 points higher than Alder."],
}
EXPLAINED = {
    "longer name": ["It helps little, as the newer Deep Alder gets 62.9 on Meadow."],
    "further experiment": ["We also tried more data. Cedar reaches 75.1 on Meadow."],
}


def document(paragraphs, tables=(MAIN, OTHER)):
    def row(line):
        return PrintedRow([PrintedCell(it.strip()) for it in line.split("|")], ":9")

    printed = [
        PrintedTable(list(map(row, it.splitlines())), f"Table {at}", caption="Test accuracy.")
        for at, it in enumerate(tables, 1)
    ]
    return Document(printed, passages=[Passage("paragraph", it, ":1") for it in paragraphs])


def source(name, paper):
    return ReadSource(name, paper, extract_statements(paper))


@pytest.fixture(scope="module")
def alarms():
    papers = {it: [CITED + it] for it in [*FAULTS, *SOUND]} | PAPERS | EXPLAINED
    papers = {name: document(it) for name, it in papers.items()}
    papers |= {it: document([it], [ABLATION]) for it in ABLATED}
    files = {f"paper{at}.md": name for at, name in enumerate(papers)}
    audit = audit_sources(
        {file: partial(source, file, papers[name]) for file, name in files.items()}
    )
    assert not audit.failures
    found = {name: [] for name in papers}
    for it in audit.findings:
        if it.check_name == "prose_mismatch" and it.is_alarm:
            found[files[it.file]].append(it)
    return found


@pytest.mark.parametrize("sentence", FAULTS)
def test_a_figure_that_its_cells_contradict_is_flagged(alarms, sentence):
    (found,) = alarms[sentence]
    assert (found.printed, found.expected) == FAULTS[sentence]
    assert (found.table, found.sentence) == ("Table 1", sentence)


@pytest.mark.parametrize("sentence", SOUND)
def test_a_figure_with_an_innocent_explanation_is_not(alarms, sentence):
    assert alarms[sentence] == []


@pytest.mark.parametrize("sentence", ABLATED)
def test_an_ablation_is_tied_by_the_parts_of_its_headings(alarms, sentence):
    assert [it.expected for it in alarms[sentence]] == ABLATED[sentence]


@pytest.mark.parametrize("name", PAPERS)
def test_one_slip_is_one_finding(alarms, name):
    (found,) = alarms[name]
    assert found.expected == "73.4"


@pytest.mark.parametrize("name", EXPLAINED)
def test_a_paragraph_may_explain_a_figure(alarms, name):
    assert alarms[name] == []


def test_the_reasons_name_the_sentence_once(alarms):
    (found,) = alarms["The large Birch model has a Meadow score of 66.9."]
    assert found.message.partition("These were compared because")[2].count("the sentence") == 1


def test_a_number_from_another_row_is_traced_to_it(alarms):
    (found,) = alarms["Alder scores 57.6 on Harbour."]
    assert '57.6 stands in row "Birch (small)", column "Harbour"' in found.message


@pytest.mark.parametrize(
    ("sentence", "claim", "pairs"),
    [
        ("Cedar reaches 73.4 on Meadow.", ("value", "73.4", None), [("73.4", None)]),
        (
            "Cedar gains 10.9 points over Alder on Meadow.",
            ("difference", "10.9", None),
            [("73.4", "62.5")],
        ),
        (
            "Cedar gains 3.3 points over the best earlier model on Meadow.",
            ("difference", "3.3", None),
            [("73.4", "70.1")],
        ),
        (
            "Cedar gains 10.9–13.4 points over Alder.",
            ("range", None, "13.4"),
            [("73.4", "62.5"), ("64.7", "51.3")],
        ),
    ],
)
def test_a_true_figure_is_a_claim_about_its_cells(tmp_path, sentence, claim, pairs):
    project = Project(tmp_path)
    with in_memory(project.warehouse) as writer:
        vocabulary, _ = load_vocabulary(project, writer)
    rows = source_rows("paper", source("paper.md", document([CITED + sentence])), vocabulary)
    digits = {it.cell_id: it.digits for it in rows.of(CellRow)}
    assert [(it.kind, it.stated, it.stated_high) for it in rows.of(ClaimRow)] == [claim]
    tied = rows.of(ClaimCellRow)
    assert [(digits[it.treatment_cell], digits.get(it.baseline_cell)) for it in tied] == pairs


@pytest.mark.parametrize(
    ("sentence", "is_vetoed"),
    [
        ("Tuning lifts Alder to 23.4 on Meadow.", True),
        ("Cedar has 51.3, compared to 51.2 before.", True),
        ("Tuning lifts Cedar to 23.4 on Meadow.", False),
    ],
)
def test_another_name_or_a_close_figure_rules_a_cell_out(sentence, is_vetoed):
    context = context_of(source("paper.md", document([sentence])))
    (number,) = context.numbers.equal("73.4")
    assert is_of_something_else(context, 0, number) == is_vetoed
