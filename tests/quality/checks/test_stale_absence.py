"""Wordings by which a note says that the record lacks a paper, and their look-alikes."""

import pytest

from tests.quality.checks.invented_records import checked, note, paper, raised

NOTES = {
    "LIT-114": paper("Xiong", "2020-02-01", keywords=["pre-ln"]),
    "LIT-651": paper(
        "Nguyen", "2019-10-14", keywords=["pre-norm", "weight-averaging"], formerly=["LIT-tmp1"]
    ),
    "LIT-640": paper(
        "Henry", "2020-10-01", "Query-Key Normalization for Transformers", arxiv="2010.04245v1"
    ),
    "LIT-088": paper("Dehghani", "2023-02-10", arxiv="2302.05442"),
    "LIT-110": paper("Smith", "2017-05-04", "Lookahead Sampling for Data"),
    "LIT-111": paper("Zhang", "2016-05-04"),
    "LIT-023": paper("Zhang", "2019-10-16", "RMSNorm: Simple"),
    "LIT-200": paper("Lialin", "2023-07-11", "ReLoRA: High-Rank Training"),
    "LIT-201": paper("Grattafiori", "2024-07-31", "Llama 3: A Herd"),
    "LIT-471": paper("Schaeffer", "2023-04-28", arxiv="2304.15004"),
    "LIT-674": paper("Wortsman", "2021-09-04", keywords=["weight-space-ensembling"]),
    "LIT-675": paper(
        "Wortsman", "2022-03-10", "Model soups: averaging weights", arxiv="2203.05482"
    ),
    "LIT-693": paper(
        "Ho",
        "2022-07-26",
        "Classifier-Free Diffusion Guidance",
        arxiv="2207.12598",
        keywords=["classifier-free-guidance"],
    ),
    "LIT-699": paper("Dhariwal", "2021-05-11", arxiv="2105.05233"),
    "LIT-730": paper("Nie", "2018-05-18", arxiv="1805.07039"),
    "LIT-732": paper("Selvaraju", "2016-10-07", "Grad-CAM: Visual Explanations"),
    "Grokking": note("It comes late.", aliases=["delayed generalization"]),
    "Empty": "",
}
STALE = {
    "The record does not hold Henry et al. (2020).": "LIT-640",
    "The record still lacks `2010.04245`.": "LIT-640",
    "**Henry et al. (2020)**, ARXIV-2010.04245, is not in\nthe record.": "LIT-640",
    "Henry et al. (2020) and Nobody et al. (2021) are unheld.": "LIT-640",
    "Read it against Henry & Chen (2010.04245), which is not held.": "LIT-640",
    "Dehghani et al. is still unfiled.": "LIT-088",
    "The record holds neither Nobody et al. nor Dehghani et al. It should.": "LIT-088",
    "Two papers are unheld: Li (2018), who cites Xiong et al., and 2302.05442.": "LIT-088",
    'The record lacks "Query-Key Normalization for Transformers".': "LIT-640",
    "RMSNorm, the simplest one, is not held either.": "LIT-023",
    "The record has nothing on weight averaging.": "LIT-651",
    "Nothing in the record reads a source establishing QK-norm.": "LIT-640",
    "There is no note on Henry et al. (2020) in the record.": "LIT-640",
    "- Henry et al. (2020) (not yet filed)": "LIT-640",
    "The record does not hold the QK-norm paper (Henry et al., 2020).": "LIT-640",
    "The record has no entry for arXiv 2010.04245 (Henry et al.).": "LIT-640",
    "LIT-tmp1 is not in the record.": "LIT-651",
    "The record does not yet hold Smith et al. (2017).": "LIT-110",
    "The record lacks Smith et al. (2017) on sampling.": "LIT-110",
    "We do not yet have a note on Henry et al. (2020).": "LIT-640",
    "Henry et al. (2020) has not been added to the record.": "LIT-640",
    "Henry et al. (2020) is not yet part of the record.": "LIT-640",
    "The record lacks Henry et al. (2020) because it is new.": "LIT-640",
    # The wordings from here on are those of a public record.
    "One group uses it — model soups, which this record does not yet hold.": "LIT-675",
    "| Guided Backprop | not held — `1805.07039` |": "LIT-730",
    "| Guided Backprop, Deconv | a third mechanism | **not held** — `1805.07039` |": "LIT-730",
    "Schaeffer et al. (`ARXIV-2304.15004`) argues this directly and the record does not hold it.": (
        "LIT-471"
    ),
    "The four methods the paper gives verdicts on (gradient, GradCAM, Guided\n"
    "Backprop, Guided GradCAM) are not held as notes.": "LIT-732",
    "The record has nothing on weight-space ensembling.": "LIT-674",
    "**The antecedent is still unheld.** Dhariwal & Nichol (`2105.05233`) is the paper this one is "
    "named against, and `LIT-114` uses their U-Net.": "LIT-699",
    "The record does not hold classifier-free guidance (`2207.12598`).": "LIT-693",
    "`2105.05233` — Dhariwal & Nichol, the paper before it — remains unheld.": "LIT-699",
    "Henry et al. (2020), `2010.04245`, is the paper that tests it. The record does not hold it, "
    "and until it does, this is a default.": "LIT-640",
    "**The metric's own paper is not held here.** It has Ho et al.'s (2022) definitions, and "
    "`2207.12598` was declined.": "LIT-693",
    "The metric's defining paper (`2207.12598`) is **not** held here.": "LIT-693",
    "Both attribute the design to Henry et al. (2020), which this record does not hold.": "LIT-640",
    "Snapshot ensembles and model soups are still absent.": "LIT-675",
    "ReLoRA is unfiled.": "LIT-200",
    "---\nstatus_note: >-\n  ReLoRA is unfiled.\n---\n": "LIT-200",
    "They defer to *Lookahead Sampling for Data*, which the record does not hold.": "LIT-110",
    "**The antecedent is unheld and that is deliberate, not an oversight.** Henry et al. (2020), "
    "`2010.04245`, is what this replaces, and all that we know comes from here.": "LIT-640",
    "ReLoRA and Other-Net are unfiled.": "LIT-200",
    "Model soups is unfiled. Its id is 2203.05482.": "LIT-675",
    "It follows Henry et al. (2020), which is not in the corpus.": "LIT-640",
    # And these are as other records have them.
    "The library has nothing on weight-space ensembling.": "LIT-674",
    "The vault does not hold Henry et al. (2020).": "LIT-640",
    "Henry et al. (2020) is not yet in our library.": "LIT-640",
    "We have no note on model soups.": "LIT-675",
    "I have no note on Henry et al. (2020) yet.": "LIT-640",
    "We have not filed ReLoRA yet.": "LIT-200",
    "No note on ReLoRA yet.": "LIT-200",
    "- **ReLoRA** (not yet ingested) — the main baseline.": "LIT-200",
    "- **ReLoRA** (Lialin et al., ICLR 2024 — not yet ingested)": "LIT-200",
    "- **ReLoRA** (Lialin et al. 2023) — restarts an adapter. Not yet in wiki.": "LIT-200",
    "**Cited but not yet ingested:**\n\n- **Other-Net**\n- Henry et al. (2020), a norm.": "LIT-640",
    "- ReLoRA (not in vault)": "LIT-200",
    "- [[Grokking|delayed learning]] (no note yet)": "Grokking",
    "[[Grokking]] explains this. We have no note on it.": "Grokking",
    "We have no note on delayed generalization.": "Grokking",
    "Neither Nobody et al. (2021) nor Henry et al. (2020) is held.": "LIT-640",
    "The record lacks Nothing-Net, ReLoRA and Other-Net.": "LIT-200",
    "| Henry et al. | 2010.04245 | not held |": "LIT-640",
    "| ReLoRA | restarts | unfiled |": "LIT-200",
    "Henry et al. (2020) is cited four times. It is still unheld.": "LIT-640",
}
DOUBTFUL = {
    "ReLoRA is not in the library.": "LIT-200",
    "The record does not hold classifier-free guidance.": "LIT-693",
}
NOT_STALE = [
    "The record does not hold Henry et al. (2021).",
    "The record does not hold Henry et al. (2020), 2011.00001.",
    "The record did not hold Henry et al. (2020).",
    "Henry et al. (2020) was not in the record.",
    "This note said that the record lacks Henry et al. (2020).",
    'It says *"the record lacks Henry et al. (2020)"*.',
    "It has ‘Henry et al. (2020) is unheld’ in it.",
    "> The record lacks Henry et al. (2020).",
    "```\nThe record lacks Henry et al. (2020).\n```",
    "The first version of this note had this:\n\nThe record lacks Henry et al. (2020).",
    "The record lacks Henry et al. (2020). It is now filed as LIT-640.",
    "If the record lacks Henry et al. (2020), file it.",
    "The record lacks Henry et al. (2020)'s code.",
    "The follow-up to Henry et al. (2020) is not held.",
    "It extends Henry et al. (2020), and Nobody et al. (2021) is not held.",
    "The record lacks Nobody et al. (2021), and Henry et al. (2020) cite it.",
    "Henry et al. (2020) is not filed as a practice.",
    "In Henry et al. (2020), RMSNorm is not held fixed.",
    "The record has no note on LIT-640.",
    "The record has no source for pre-norm.",
    "The record lacks Henry et al. (2020) on river gauges.",
    "The record does not hold Zhang et al. (2019).",
    "Is it true that the record lacks Henry et al. (2020)?",
    "The record lacks Henry et al. (2020).\n\nIt has since been filed as LIT-640.",
    "The record lacks Henry et al. (2020). See [[LIT-640|its note]].",
    "Henry et al. (2020) cite a replication and the record does not hold it.",
    "Henry et al. (2020) release code. The record does not hold it.",
    "A rebuttal answers Henry et al. (2020), and the record does not hold it.",
    "Henry et al. (2020) differ from Nobody et al. (2021), and the record does not hold it.",
    "Henry et al. (2020) argue this. The record does not hold it against them.",
    "The antecedent is still unheld. We know it only through Henry et al. (2010.04245).",
    "The antecedent is still unheld. Henry et al. (2010.04245) cites it.",
    "The successor is not held. LIT-114 names 2010.04245 as well.",
    "The learning rate is not held. Henry et al. (2010.04245) let it decay.",
    "It comes from Nichol and Dhariwal's improved ReLoRA, which the record does not hold.",
    "There is a kernel for ReLoRA, which the record does not hold.",
    "The record does not hold Llama 3.1.",
    "It extends ReLoRA, and Other-Net is not held.",
    "The follow-ups to both (ReLoRA, Grad-CAM) are not held.",
    "The Grokking paper is not in the vault.",
    "We have no note on [[Empty]].",
    "[[Grokking]] (not yet ingested) is a stub.",
    "- **ReLoRA** — follows Nobody et al. (2021). Not yet ingested.",
    "- Not yet filed:\n  - **Other-Net**\n- **ReLoRA** is what we use.",
    "| LIT-640 | its sequel | not held |",
    "| ReLoRA | not held fixed |",
    "- A second rule from LIT-640; not filed.",
    "| ReLoRA | not held — `2011.00001` |",
    "The record has no practice for ReLoRA.",
    "Warmup matters, and in Henry et al. (2020) it is absent.",
]
CASES = {text: f"CASE-{at:03}" for at, text in enumerate([*STALE, *DOUBTFUL, *NOT_STALE])}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    documents = NOTES | {name: text for text, name in CASES.items()}
    return checked(tmp_path_factory.mktemp("absences"), documents)["stale_absence"]


@pytest.mark.parametrize("text", STALE)
def test_an_absence_that_the_record_has_filled_is_flagged(results, text):
    assert raised(results, CASES[text]) == {STALE[text]: "warning"}


@pytest.mark.parametrize("text", DOUBTFUL)
def test_a_name_that_may_mean_something_else_opens_no_ticket(results, text):
    assert raised(results, CASES[text]) == {DOUBTFUL[text]: "info"}


@pytest.mark.parametrize("text", NOT_STALE)
def test_any_other_talk_of_absence_raises_nothing(results, text):
    assert raised(results, CASES[text]) == {}


def test_a_common_name_that_recurs_asks_for_an_id(results):
    name = CASES["The record does not hold Zhang et al. (2019)."]
    assert "may be another paper by Zhang" in results[f"{name}/LIT-023"].message


def test_a_record_names_itself_its_journals_and_its_retired_documents(tmp_path):
    lacks = "The slip box lacks ReLoRA."
    documents = {
        "LIT-200": NOTES["LIT-200"],
        "own": lacks,
        "software": "ReLoRA is not in the library.",
        "another record": "The anthology lacks ReLoRA.",
        "Daily/monday": lacks,
        "old": note(lacks, status="archived"),
    }
    results = checked(
        tmp_path,
        documents,
        record_names=["the slip box", "library"],
        journal_folders="daily",
        retired_statuses="Archived",
    )
    assert raised(results["stale_absence"]) == {
        "own/LIT-200": "warning",
        "software/LIT-200": "warning",
    }
