import json

import pytest

from tasks import steps
from warehouse.writer import writing

PAPER = """\
id: NAME
record: NAME
arxiv: "ARXIV"
arxiv_version: v1
tables:
  - id: main
    caption: "Table 2, in part: English-German"
    metric: bleu
    split: test
    grid: |
      |          | WMT          | IWSLT |
      | -------- | ------------ | ----- |
      | PostNorm | 27.58 ± 0.11 | 31.94 |
      | PreNorm  | 26.83        | 33.39 |
      | Fixup    | 21.20        | 30.06 |
    columns:
      WMT: {dataset: wmt14-en-de}
      IWSLT: {dataset: iwslt15}
claims:
  - id: lead
    column: WMT
    treatment: PostNorm
    baseline: PreNorm
    credits: [placement]
    difference: "+0.75"
    stated_in: [{doc: NAME, quote: "0.75 BLEU"}]
"""
SOURCE = f"""\
\\documentclass{{article}}\\begin{{document}}\\begin{{abstract}}We study depth.\\end{{abstract}}
{"The deep model trains well, and is faster. " * 130}
It reaches a perplexity of $18.41$ on WikiText, where the baseline has \\textbf{{19.62}}.
\\bibliography{{all}}\\end{{document}}
"""
COPY = "| | WMT | IWSLT |\n|-|-|-|\n| Post-Norm | {} | 31.94 |\n| PreNorm | **26.83** | 33.39 |"

# What the note says: the number that is accused, and the paper's.
UNSUPPORTED = {
    "**Post-norm beats pre-norm by 9.75 BLEU**, they say.": ("9.75", "0.75"),
    "On IWSLT, PreNorm beats Fixup by 5.33 BLEU.": ("5.33", "3.33"),
    "The lead is 0.57 BLEU.": ("0.57", "0.75"),
    "On WMT'14 English-German, Post-LN leads by 2.40 BLEU.": ("2.40", "0.75"),
    "Pre-LN reaches 33.93 BLEU.": ("33.93", "33.39"),
    "Fixup reaches 24.7 BLEU on WMT.": ("24.7", "21.20"),
    "On WMT 27.58→26.83, and on IWSLT 31.94→33.59.": ("33.59", "33.39"),
    COPY.format("28.58"): ("28.58", "27.58"),
    COPY.format("21.20"): ("21.20", "27.58"),
    "| | PostNorm | PreNorm |\n|-|-|-|\n| WMT | 27.58 | 29.10 |\n| IWSLT | 31.94 | 33.39 |": (
        "29.10",
        "26.83",
    ),
    "| | BLEU |\n|-|-|\n| PostNorm | 27.58 |\n| PreNorm | 26.83 |\n| Fixup | 12.20 |": (
        "12.20",
        "21.20",
    ),
}
SUPPORTED = {
    "a cell": "PostNorm reaches 27.58 ± 0.11 BLEU on WMT, and PreNorm has 26.8.",
    "a difference": "On IWSLT, PreNorm leads PostNorm by 1.45 BLEU.",
    "a percentage": "PreNorm beats Fixup on WMT by 26.6% BLEU, or 1.27×.",
    "a mean": "PreNorm has 30.11 BLEU across WMT and IWSLT.",
    "a copy": COPY.format("27.6"),
}
NOT_ACCUSED = {
    "another dataset": "On TED, post-norm leads by 2.40 BLEU.",
    "a dataset named before": "On TED it differs. PreNorm reaches 33.93 BLEU.",
    "another split": "PreNorm reaches 25.12 dev BLEU on WMT.",
    "another setting": "With longer warmup, PreNorm reaches 25.12 BLEU on WMT.",
    "a gap between cells that it does not name": "The spread is 2.63 BLEU.",
    "another row": "ReZero reaches 26.84 BLEU on WMT.",
    "another technique": "PreNorm with RMSNorm reaches 25.12 BLEU on WMT.",
    "another metric": "PreNorm has a loss of 26.84 on WMT.",
    "a row set beside it": "PreNorm has 26.83 BLEU on WMT, and its rival 25.12.",
    "the paper's prose": "PreNorm gains 1.9 BLEU, and trains 12.5% faster.",
    "another paper": "LIT-114 goes on. PreNorm reaches 25.12 BLEU on WMT.",
    "other authors": "For Xiong et al., PreNorm reaches 25.12 BLEU on WMT.",
    "another paper's section": "## Beside LIT-114\n\nPreNorm reaches 25.12 BLEU on WMT.",
    "another paper's table": "In LIT-114:\n\n" + COPY.format("28.58"),
    "a setting": "PreNorm's BLEU on WMT needs a clipping threshold of 25.0.",
    "years and counts": "In 2019, PreNorm has 30 BLEU runs on WMT, at 21.5M parameters.",
    "a guess": "PreNorm reaches about 25.1 BLEU on WMT.",
    "our own rerun": "In our rerun PreNorm reaches 25.12 BLEU on WMT.",
    "a quotation": 'A blog has "post-norm beats pre-norm by 9.75 BLEU".',
    "the past tense": "Post-norm's lead was 9.75 BLEU.",
    "a corrected error": "Post-norm leads by 9.75 BLEU. (Corrected: it is less.)",
    "a comment": "<!-- Post-norm leads by 9.75 BLEU -->",
    "history": "## Revision history\n\n" + COPY.format("28.58"),
    "a table that is not typed": COPY.format("1.1").replace("3", "4"),
    "a quoted table": "> " + COPY.format("28.58").replace("\n", "\n> "),
    "more rows": COPY.format("27.58") + "\n| ReZero | 26.84 | 31.94 |",
}
# A paper file with one column, and notes and practices that speak of it loosely.
LOOSE = {
    "Ours scores 88.4.": "78.4",
    "Ours gains 9.3 points.": "2.3",
    "The paper reports an accuracy of 91.7.": "78.4",
    "Accuracy rises from 76.1 to 79.4.": "78.4",
    "| | accuracy |\n|-|-|\n| Baseline | 76.1 |\n| Ours | 79.9 |": "78.4",
    "Ours has 78.4. The paper reports an accuracy of 91.7.": None,
    "The paper reports an accuracy of 91.7 on SVHN.": None,
    "Ensembling goes from 76.1 to 80.2 accuracy.": None,
    'It helps. Caveat on "helps": Ours reaches 87.4 accuracy.': None,
}
PRACTICES = {
    ("[LIT-900]", "Ours reaches 87.4 accuracy."): True,
    ("[LIT-900, LIT-114]", "Lee et al. (LIT-900) find that Ours reaches 87.4 accuracy."): True,
    ("[LIT-900, LIT-114]", "Ours reaches 87.4 accuracy."): False,
    ("[LIT-900]", "In LIT-114, Ours reaches 87.4 accuracy."): False,
    ("[whole]", "Its perplexity is 17.44."): False,
}
CASES = [*UNSUPPORTED, *SUPPORTED.values(), *NOT_ACCUSED.values()]

WRONG = "Post-norm leads by 9.75 BLEU.\n\n" + COPY.format("28.58")
PINS = {
    "in the id": ("arxiv: ARXIVv1", ""),
    "in a field": ("arxiv: 'ARXIV'\narxiv_version: 1", ""),
    "in the address": ("url: https://arxiv.org/abs/ARXIVv1", ""),
    "in prose": ("arxiv: 'ARXIV'", "[The paper](https://arxiv.org/abs/ARXIVv1)."),
}
NO_PINS = {
    "unknown": ("arxiv: 'ARXIV'", ""),
    "two in prose": ("arxiv: 'ARXIV'", "See ARXIVv1 and ARXIVv2."),
}


def name_of(text):
    return f"LIT-{200 + CASES.index(text)}"


@pytest.fixture(scope="module")
def project(new_lab):
    lab = new_lab()
    notes = {name_of(text): ("arxiv: ARXIVv1", text) for text in CASES}
    notes |= {name: (front, f"{WRONG}\n\n{it}") for name, (front, it) in (PINS | NO_PINS).items()}
    notes["another"] = ("arxiv: ARXIVv2", WRONG)
    for at, (name, (front, body)) in enumerate(notes.items()):
        name, arxiv = name.replace(" ", "-"), f"1910.{at:05}"
        lab.write(f"papers/{name}.yaml", PAPER.replace("NAME", name).replace("ARXIV", arxiv))
        lab.write(f"record/{name}.md", f"---\n{front}\n---\n{body}\n".replace("ARXIV", arxiv))

    depth = "Its perplexity on WikiText is 18.41, a gain of 1.21 on 19.62.\n\n"
    depth += "The deep model has a perplexity of 17.33.\n\nGPT has a perplexity of 35.7."
    for name, source in {"whole": SOURCE, "excerpt": SOURCE.replace("abstract", "quote")}.items():
        lab.write(f"sources/{name}/main.tex", source)
        paper = f"id: {name}\nrecord: {name}\nsource: ../sources/{name}/main.tex\n"
        lab.write(f"papers/{name}.yaml", paper)
        lab.write(f"record/{name}.md", depth)
    lab.write("record/NOTE-001.md", "---\npaper: whole\n---\nIts perplexity is 17.44.")
    lab.write("record/LIT-114.md", "---\nfirst_author: Xiong\n---\nIt reaches 1.5 BLEU.")
    for at, text in enumerate(LOOSE, 900):
        paper = lab.vision_paper.replace("vision", f"loose{at}")
        lab.write(f"papers/loose{at}.yaml", f"{paper}record: LIT-{at}\narxiv_version: v1\n")
        lab.write(f"record/LIT-{at}.md", f"---\narxiv_version: v1\n---\n{text}")
    for at, (sources, text) in enumerate(PRACTICES):
        lab.write(f"record/SOTA-{at}.md", f"---\nsource: {sources}\n---\n{text}")
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def results(project):
    rows = project.rows("from internal.check_results where check_name = 'unsupported_number'")
    return [row | {"facts": json.loads(row["facts"] or "null")} for row in rows]


def about(results, document, outcome="flagged"):
    name = document.replace(" ", "-")
    return [it for it in results if (it["document"], it["outcome"]) == (name, outcome)]


@pytest.mark.parametrize("text", UNSUPPORTED)
def test_a_number_that_differs_from_its_cell_or_claim_is_flagged(results, text):
    (result,) = about(results, name_of(text))
    given, printed = UNSUPPORTED[text]
    assert result["subject"] == f"{name_of(text)}/{given}"
    assert result["facts"]["text"] == given
    assert given in f"\n\n\n{text}".split("\n")[result["facts"]["line"] - 1]
    assert [it["text"] for it in result["facts"]["candidates"]] == [printed]
    assert result["rests_on"] == [f"papers/{name_of(text)}.yaml"]


@pytest.mark.parametrize("text", LOOSE)
def test_a_paper_with_one_column_needs_fewer_words_to_tie_a_number(results, text):
    found = about(results, f"LIT-{900 + list(LOOSE).index(text)}")
    printed = [it["text"] for each in found for it in each["facts"]["candidates"]]
    assert printed == list(filter(None, [LOOSE[text]]))


@pytest.mark.parametrize("case", PRACTICES)
def test_a_practice_is_held_to_its_first_source_where_it_can_mean_no_other(results, case):
    found = about(results, f"SOTA-{list(PRACTICES).index(case)}")
    assert [it["facts"]["text"] for it in found] == ["87.4"] * PRACTICES[case]


@pytest.mark.parametrize("case", SUPPORTED)
def test_what_the_paper_prints_or_implies_passes(results, case):
    assert len(about(results, name_of(SUPPORTED[case]), "passed")) == 1


@pytest.mark.parametrize("case", NOT_ACCUSED)
def test_what_the_paper_file_cannot_speak_to_is_not_accused(results, case):
    assert about(results, name_of(NOT_ACCUSED[case])) == []


@pytest.mark.parametrize("case", PINS)
def test_a_note_that_pins_the_version_has_a_finding_for_each_number(results, case):
    assert sorted(it["facts"]["text"] for it in about(results, case)) == ["28.58", "9.75"]


@pytest.mark.parametrize("case", NO_PINS)
def test_a_few_slips_have_their_own_findings_with_no_version_pinned(results, case):
    found = about(results, case)
    assert sorted(it["facts"]["text"] for it in found) == ["28.58", "9.75"]
    assert all("since none is pinned" in it["message"] for it in found)


def test_a_note_on_another_version_has_one_finding_with_nothing_to_patch(results):
    (result,) = about(results, "another")
    assert (result["subject"], result["facts"]) == (result["document"], None)
    assert result["title"].endswith("pin the version")
    assert "9.75" in result["message"]
    assert "28.58" in result["message"]


def test_a_whole_source_shows_that_a_number_is_nowhere_and_an_excerpt_does_not(results):
    assert [it["subject"] for it in about(results, "whole")] == ["whole/17.33"]
    assert [it["subject"] for it in about(results, "NOTE-001")] == ["NOTE-001/17.44"]
    assert about(results, "excerpt") == []


def test_coverage_says_what_was_not_checked_and_why(project):
    query = "select subject, detail from coverage where check_name = 'unsupported_number'"
    unchecked = project.rows(f"{query} and outcome = 'not_checkable'")
    details = {it["subject"]: it["detail"] for it in unchecked}
    assert details["LIT-114"].startswith("No paper file is linked to a note")
    assert "17.33 (line 3), 35.7 (line 5)" in details["excerpt"]
    assert "35.7 (line 5)" in details["whole"]


def test_a_starters_note_with_a_changed_number_is_checked_while_it_has_a_paper_file(new_lab):
    lab = new_lab(empty=False)
    lab.edit("record/literature.d/LIT-651.md", "0.75 BLEU", "9.75 BLEU")
    paper = lab.root / "papers/nguyen2019.yaml"
    results = "select text from internal.note_results where 'LIT-651' in source_id"
    for is_there in (True, False):
        steps.ingest_files(lab.project)
        with writing(lab.project.warehouse) as writer:
            assert writer.values(results) == ["9.75"] * is_there
        paper = paper.rename(paper.with_suffix(".off" if is_there else ".yaml"))
    lab.check()
    found = lab.rows(
        "select check_name, document, message from findings where check_name in"
        " ('anachronistic_origin', 'author_mismatch', 'stale_absence', 'unsupported_number')"
        " order by 1"
    )
    assert [(it["check_name"], it["document"]) for it in found] == [
        ("anachronistic_origin", "SOTA-032"),
        ("unsupported_number", "LIT-651"),
    ]
    assert "has 0.75 for the claim nguyen2019/post-norm-wmt14" in found[1]["message"]


@pytest.mark.parametrize(("system", "findings"), [("OPT-13B", 2), ("OPT-1.3B", 0)])
def test_a_system_is_not_taken_for_one_whose_name_differs_by_a_point(lab, system, findings):
    lab.write(
        "papers/opt.yaml",
        """\
        id: opt
        record: LIT-1
        tables:
          - id: main
            metric: accuracy
            grid: |
              | | PIQA | ARC |
              | - | - | - |
              | OPT-13B | 75.84 | 61.93 |
              | GPT-J | 73.11 | 58.27 |
        """,
    )
    lab.write(
        "record/LIT-1.md",
        f"""\
        ---
        first_author: Zhang
        ---
        {system} reaches an accuracy of 75.24 on PIQA.

        | | PIQA | ARC |
        | - | - | - |
        | {system} | 71.42 | 61.93 |
        | GPT-J | 73.11 | 58.27 |
        """,
    )
    assert lab.check() == ""
    assert len(lab.rows("from findings where check_name = 'unsupported_number'")) == findings
