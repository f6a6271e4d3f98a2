"""The rankings of prose_mismatch on invented papers, all audited in one database."""

from functools import partial

import pytest

from tasks.extract.statements import extract_statements
from tasks.load.document_cache import ReadSource
from tasks.load.papers import source_rows
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project
from tasks.read.document import Document, Passage, PrintedCell, PrintedRow, PrintedTable
from tasks.standalone_audit import audit_sources
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow
from warehouse.writer import in_memory

# * makes a cell bold.
MAIN = """Model | North | South | East | West
    Alder | 51.0 | 62.5 | 45.1 | 37.9
    Birch | 60.2 | 70.1 | 54.0 | *48.4
    Birch-large | 61.2 | 70.9 | 55.0 | 46.0
    Elm (ours) | *66.4 | *75.0 | *59.2 | 47.3
    Human | 90.0 | 91.0 | 92.0 | 93.0"""
METRICS = """Model | North / Accuracy | North / Perplexity | South / Accuracy | South / Perplexity
    Alder | 51.0 | 22.5 | 45.1 | 17.9
    Birch | 60.2 | 20.1 | 54.0 | 18.4"""
ABLATION = """Model | North | South
    Elm | 66.4 | 75.0
    w/o gate | 68.1 | 77.3
    w/o memory | 61.0 | 70.2
    + dropout | 63.0 | 72.9"""
TURNED = """Task | Alder | Birch | Baseline
    North | 51.0 | 60.2 | 40.3
    South | 62.5 | 70.1 | 50.4"""
GROUPS = """Size | Model | North | South
    Small | Alder | 51.0 | 62.5
    Small | Birch | 53.2 | 64.1
    Big | Alder | 71.0 | 82.5
    Big | Birch | 70.2 | 80.1"""
REVERSED = """Model | Coast | Hills
    Alder | 71.0 | 82.5
    Birch | 60.2 | 70.1"""
LAYERS = """Layers | North | South
    2 | 51.0 | 62.5
    4 | *60.2 | *70.1"""
COUNTS = """Model | BLEU | # Words
    Alder | 21.0 | 122
    Birch | 24.2 | 101"""
COSTS = """Model | Accuracy | Params | Latency (ms)
    Alder | 51.0 | 110M | 12.5
    Birch | 60.2 | 340M | 30.1"""
VOTING = """Model | North | + voting
    Alder | 51.0 | 70.3
    Birch | 52.2 | 68.1"""
BACKBONES = """Task | Backbone | Alder | Birch
    MMLU | Oak | 51.0 | 60.2
    MMLU | Fir | 55.3 | 54.1
    PIQA | Oak | 71.0 | 72.6
    PIQA | Fir | 73.3 | 74.8"""
SIZES = """Part | Layers | Width
    Encoder | 6 | 512
    Decoder | 2 | 256"""
HEADS = """Heads | North | South
    1 | 61.0 | 72.5
    2 | 58.2 | 70.1
    8 | 55.4 | 66.0"""
ERRORS = """Model | WER | Time (s)
    Alder | 5.1 | 12.5
    Birch | 6.2 | 30.1"""
TICKS = """Model | Extra data | North | South
    Alder | | 51.0 | 62.5
    Birch | | 53.2 | 64.1
    Alder | ✓ | 71.0 | 82.5
    Birch | ✓ | 73.2 | 84.1"""
BRACKETS = """Model | North | South
    Alder | 51.0 (80.2) | 62.5 (91.0)
    Birch | 60.2 (80.2) | 70.1 (91.0)"""
HEADED = """Model | North | South
    Birch | 60.2 | 70.1
    Our models | Our models | Our models
    Elm | 55.3 | 72.0"""
SPREAD = """Model | North | South
    Elm, mean | 83.2 | 71.4
    Elm, standard deviation | 0.24 | 0.36
    No pre-training | 66.2 | 53.0"""
COAST = """Model | MMLU
    Alder | 51.0
    Birch | 60.2"""
HILLS = """Model | PIQA
    Alder | 71.0
    Birch | 70.2"""
LONG = "Trees grow slowly. " * 100
CITED = "As Table 1 shows, "

# Each has a sentence, its table, and the two numbers that the finding gives first.
FAULTS = [
    ("Alder outperforms Birch.", MAIN, "37.9", "48.4"),
    ("Birch is worse than Alder on South.", MAIN, "70.1", "62.5"),
    ("Birch is outperformed by Alder on South.", MAIN, "70.1", "62.5"),
    ("compared with Birch, Alder obtains better results on East.", MAIN, "45.1", "54.0"),
    ("our model outperforms Birch on all datasets.", MAIN, "47.3", "48.4"),
    ("Elm consistently beats Alder and Birch.", MAIN, "47.3", "48.4"),
    ("Elm is the best on every dataset except North.", MAIN, "47.3", "48.4"),
    ("Elm beats Birch on North and West.", MAIN, "47.3", "48.4"),
    ("Birch-large beats Elm on 3 of 4 datasets.", MAIN, "61.2", "66.4"),
    ("the best score on North is achieved by Alder.", MAIN, "51.0", "66.4"),
    ("Elm is large, but Alder has the highest accuracy on East.", MAIN, "45.1", "59.2"),
    ("Elm does not outperform Alder.", MAIN, "59.2", "45.1"),
    ("Elm fails to improve over Alder on East.", MAIN, "59.2", "45.1"),
    ("Alder is better than Birch on North.", METRICS, "51.0", "60.2"),
    ("Birch has a higher perplexity than Alder on North.", METRICS, "20.1", "22.5"),
    ("removing the gate hurts performance.", ABLATION, "77.3", "75.0"),
    ("the gate helps.", ABLATION, "77.3", "75.0"),
    ("accuracy improves without the memory.", ABLATION, "61.0", "66.4"),
    ("accuracy is degraded by removing the gate.", ABLATION, "77.3", "75.0"),
    ("the model with 2 layers is the best on North.", LAYERS, "51.0", "60.2"),
    ("Birch is faster than Alder.", COSTS, "30.1", "12.5"),
    ("Birch has fewer parameters than Alder.", COSTS, "340M", "110M"),
    ("Birch consistently beats Alder.", BACKBONES, "54.1", "55.3"),
    ("the baseline surpasses Birch on South.", TURNED, "50.4", "70.1"),
    ("Alder-Big is worse than Birch-Big on South.", GROUPS, "82.5", "80.1"),
    ("Birch beats Alder in all settings.", GROUPS, "80.1", "82.5"),
    (
        "on the challenging West benchmark, Elm beats Birch by a healthy margin.",
        MAIN,
        "47.3",
        "48.4",
    ),
    ("despite its simplicity, our detector beats Birch on West.", MAIN, "47.3", "48.4"),
    ("Elm beats Birch on all four coastal survey tasks.", MAIN, "47.3", "48.4"),
    ("Alder beats older systems such as Birch on South.", MAIN, "62.5", "70.1"),
    ("Alder, on the other hand, comes out ahead of Birch on South.", MAIN, "62.5", "70.1"),
    ("Birch-large, Alder, and Elm beat Birch on South.", MAIN, "62.5", "70.1"),
    ("Alder is the strongest baseline on North.", MAIN, "51.0", "61.2"),
    ("our model beats Birch on North.", HEADED, "55.3", "60.2"),
    ("Alder ranks first on North.", MAIN, "51.0", "66.4"),
    ("on North, accuracy is highest for Alder.", MAIN, "51.0", "66.4"),
    ("Alder performs on par with Elm on North.", MAIN, "51.0", "66.4"),
    ("Birch has a lower word error rate than Alder.", ERRORS, "6.2", "5.1"),
    ("Birch trains faster than Alder.", ERRORS, "30.1", "12.5"),
    ("increasing the number of heads improves accuracy on North.", HEADS, "58.2", "61.0"),
    ("accuracy does not drop with more heads.", HEADS, "55.4", "61.0"),
    ("on North, Alder is better than Birch.", TICKS, "51.0", "53.2"),
]
SOUND = [
    ("Alder further improves the results of Birch.", MAIN),
    ("pre-training provides gains across almost all benchmarks.", SPREAD),
    ("Elm outperforms Birch.", MAIN),
    ("Elm outperforms Birch on all datasets except West.", MAIN),
    ("Elm outperforms Birch on almost all datasets.", MAIN),
    ("Elm beats Birch on all datasets, although West is close.", MAIN),
    ("Elm is the best on 3 of 4 datasets.", MAIN),
    ("our model achieves the best results.", MAIN),
    ("Birch is the best baseline on North.", MAIN),
    ("Birch-large is better than Birch, and Alder is the worst.", MAIN),
    ("Alder-large outperforms Birch.", MAIN),
    ("Alder with more data outperforms Birch.", MAIN),
    ("Alder outperforms Birch on long documents.", MAIN),
    ("Alder has a higher speed than Birch.", MAIN),
    ("the gain of Alder is higher than that of Birch.", MAIN),
    ("Alder may outperform Birch.", MAIN),
    ("Alder matches or outperforms Birch.", MAIN),
    ("Alder (90.5) outperforms Birch.", MAIN),
    ("Birch-large does not significantly outperform Birch on North.", MAIN),
    ("Elm not only beats Alder but is small.", MAIN),
    ("Alder is not as good as Birch.", MAIN),
    ("Birch beats Alder on both datasets.", METRICS),
    ("Birch has a higher accuracy and a lower perplexity than Alder on North.", METRICS),
    ("removing the memory hurts.", ABLATION),
    ("Birch beats Alder on all metrics.", COUNTS),
    ("Birch beats Alder on all metrics, but is slower.", COSTS),
    ("Alder is faster than Birch.", MAIN),
    ("Alder beats Birch on North.", VOTING),
    ("the memory helps.", ABLATION),
    ("Birch beats Alder in the small setting.", GROUPS),
    ("Elm beats Birch on all three coastal survey tasks.", MAIN),
    ("Alder outperforms Birch early on.", MAIN),
    ("Birch performs comparably to Birch-large.", MAIN),
    ("Elm performs on par with Alder.", MAIN),
    ("Alder is similar to Elm in design.", MAIN),
    ("using fewer heads improves accuracy.", HEADS),
    ("more layers help.", HEADS),
    ("Elm, on average, beats Birch across all tasks.", MAIN),
    ("Birch is the best on North.", MAIN.replace("Elm (ours)", "All parts").replace("61.2", "59")),
    ("Birch-large beats all other baselines on North.", MAIN),
    ("Elm does not beat Birch so much on North.", MAIN),
    ("Birch does not improve pass@8 over Alder.", BRACKETS),
    ("Elm beats Birch on both metrics.", MAIN),
    ("Birch-large is worse than Elm but beats all baselines on North.", MAIN),
]
# Each has a paper's paragraphs, its tables, and the severities of its findings.
PAPERS = {
    "another table bears it out": (["Alder outperforms Birch."], [MAIN, REVERSED], []),
    "a short paper": (["Alder outperforms Birch."], [MAIN, SIZES], ["warning"]),
    "nothing points to the table": (["Alder outperforms Birch.", LONG], [MAIN, SIZES], ["info"]),
    "an excerpt": (["The recurrent Alder outperforms Birch."], [MAIN], ["warning"]),
    "an excerpt on something else": (["Alder outperforms Birch on rare words."], [MAIN], []),
    "a table for each dataset": (["Birch beats Alder on both sets."], [COAST, HILLS], ["warning"]),
    "one table has the dataset": (["Alder beats Birch on MMLU."], [COAST, HILLS], ["warning"]),
    "the paper's name": (
        ["We propose Rowan. Rowan beats Birch on West."],
        [MAIN.replace("Elm (ours)", "Ours"), SIZES],
        ["warning"],
    ),
    "our model is the last": (
        ["Our model beats Alder on MMLU."],
        [COAST.replace("51", "71")],
        ["warning"],
    ),
    "far from the only table": (
        ["See Table 1.", "A remark.", "Alder outperforms Birch on rare words."],
        [MAIN],
        [],
    ),
    "a figure": (["See Table 1 and Figure 2. Alder outperforms Birch."], [MAIN, SIZES], []),
    "a pronoun": (["Table 1 lists Alder. It outperforms Birch."], [MAIN, REVERSED], ["warning"]),
    "two faults": ([CITED + "Alder beats Birch and is better than Elm."], [MAIN], ["warning"]),
    "no bold": ([CITED + "Alder is the best.", LONG], [TURNED, SIZES], ["info"]),
    "a long paper": ([CITED + "Alder beats Birch.", LONG], [MAIN, SIZES], ["warning"]),
    "a denial in a long paper": ([CITED + "Elm does not beat Alder.", LONG], [MAIN], ["info"]),
    "no bold in a short paper": (["Alder is the best."], [TURNED, SIZES], ["warning"]),
    "unnamed subject": (["All other methods outperform Elm."], [MAIN], ["warning"]),
}


def document(paragraphs, tables):
    def row(line):
        cells = [it.strip() for it in line.split("|")]
        return PrintedRow([PrintedCell(it.lstrip("*"), bold=it[:1] == "*") for it in cells], ":9")

    printed = [
        PrintedTable(list(map(row, it.splitlines())), f"Table {at}", caption="Test accuracy.")
        for at, it in enumerate(tables, 1)
    ]
    return Document(printed, passages=[Passage("paragraph", it, ":1") for it in paragraphs])


def source(name, paper):
    return ReadSource(name, paper, extract_statements(paper))


@pytest.fixture(scope="module")
def findings():
    papers = {it[0]: document([CITED + it[0]], [it[1], SIZES]) for it in FAULTS + SOUND}
    papers |= {name: document(*it[:2]) for name, it in PAPERS.items()}
    files = {f"paper{at}.md": name for at, name in enumerate(papers)}
    audit = audit_sources({it: partial(source, it, papers[name]) for it, name in files.items()})
    assert not audit.failures
    found = {name: [] for name in papers}
    for it in audit.findings:
        if it.check_name == "prose_mismatch":
            found[files[it.file]].append(it)
    return found


@pytest.mark.parametrize(("sentence", "printed", "expected"), [(it[0], *it[2:]) for it in FAULTS])
def test_a_false_ranking_is_flagged(findings, sentence, printed, expected):
    (found,) = findings[sentence]
    assert (found.severity, found.table, found.sentence) == ("warning", "Table 1", CITED + sentence)
    assert (found.printed.split("; ")[0], found.expected.split("; ")[0]) == (printed, expected)


@pytest.mark.parametrize("sentence", [it[0] for it in SOUND])
def test_a_ranking_that_can_be_true_is_not(findings, sentence):
    assert findings[sentence] == []


@pytest.mark.parametrize("name", PAPERS)
def test_which_table_is_meant(findings, name):
    assert [it.severity for it in findings[name]] == PAPERS[name][2]


def test_a_true_ranking_is_a_claim_whose_treatment_is_the_better_arm(tmp_path):
    paper = document(["Alder is worse than Birch on North. Elm beats Alder. Fir may win."], [MAIN])
    project = Project(tmp_path)
    with in_memory(project.warehouse) as writer:
        vocabulary, _ = load_vocabulary(project, writer)
    rows = source_rows("elm", source("elm.md", paper), vocabulary)
    labels = {it.cell_id: it.row_label for it in rows.of(CellRow)}
    assert [it.kind for it in rows.of(ClaimRow)] == ["difference", "tally"]
    pairs = [(labels[it.treatment_cell], labels[it.baseline_cell]) for it in rows.of(ClaimCellRow)]
    assert pairs == [("Birch", "Alder"), *[("Elm (ours)", "Alder")] * 4]
