"""Origins and authors, on one record with a document for each rule."""

import json

import pytest

from tests.quality.checks.invented_records import note, paper


def practice(title, origin="LIT-114", body="", **fields):
    return note(body, title=title, introduced_by=origin, **fields)


PAPERS = {
    "LIT-114": paper("Xiong", "2020-02-01", keywords=["pre-ln", "layer-normalization"]),
    "LIT-651": paper(
        "Nguyen", "2019-10-14", keywords=["pre-norm", "weight-averaging"], formerly=["LIT-tmp1"]
    ),
    "LIT-640": paper(
        "Henry", "2020-10-01", "Query-Key Normalization for Transformers", arxiv="2010.04245v1"
    ),
    "LIT-088": paper(
        "Dehghani", "2023-02-10", body="On video.", formerly=["LIT-tmp2"], arxiv="2302.05442"
    ),
    "LIT-110": paper("Smith", "2017-05-04", "Lookahead Sampling for Data"),
    "LIT-111": paper("Zhang", "2016-05-04"),
    "LIT-029": paper(
        "Luo", "2018-01-05", arxiv="2302.05442", superseded_by="LIT-088", keywords=["alibi"]
    ),
    "LIT-023": paper("Zhang", "2019-10-16", "RMSNorm: Simple", "It mentions ALiBi and QKNorm."),
    "LIT-104": paper("Su", "2021-04-01", keywords=["RoPE"]),
    "LIT-105": paper("Lee", "2021-04-20", keywords=["alibi", "mixup"]),
    "LIT-106": paper("von Oswald", "2021-04-01"),
    "LIT-107": paper("Veličković", "2015-03-02", "Grasping a rope with rotary joints"),
    "LIT-108": paper("Kimi Team", None),
    "LIT-109": paper("Müller", None, arxiv="1906.02629", keywords=["label-smoothing"]),
}
PAPER_FILE = """\
id: {id}
arxiv: "{arxiv}"
published: 2019-01-05
{version}
tables:
  - id: main
    grid: |
      |       | loss |
      | ----- | ---- |
      | {row} | 1.5  |
"""

WRONG_ORIGINS = {
    "another spelling": (practice("Use Pre-LN"), "LIT-651"),
    "named in brackets": (practice("Normalize first (pre-norm)"), "LIT-651"),
    "named as a replacement": (practice("Replace post-norm with pre-norm"), "LIT-651"),
    "named as a preference": (practice("Prefer Pre-LayerNorm to post-norm"), "LIT-651"),
    "named in the summary": (
        practice("Put layer normalization first", summary="Pre-LN: normalize each input."),
        "LIT-651",
    ),
    "named in the first words": (practice("Placement", body="Use PreNorm. It helps."), "LIT-651"),
    "spelled out in the title": (
        practice(
            "Normalize queries and keys", "LIT-088", "QK-norm helps, as does RMSNorm. QKNorm!"
        ),
        "LIT-640",
    ),
    "origin by its former id": (practice("Use QK-norm", "LIT-tmp2"), "LIT-640"),
    "origin by a retired duplicate": (practice("Use QK-norm", "LIT-029"), "LIT-640"),
    "a keyword that the vocabulary lacks": (practice("Use weight averaging"), "LIT-651"),
    "a date from the arXiv id": (practice("Use label smoothing"), "LIT-109"),
    "rows of a first version": (practice("Use GroupNorm"), "first"),
    "rows of a dated version": (practice("Use WeightNorm", "LIT-088"), "dated"),
    "with a purpose": (practice("Use pre-norm to stabilize deep models"), "LIT-651"),
    "in a setting that its origin is not about": (practice("Use pre-norm for speech"), "LIT-651"),
    "praised in the title": (practice("Pre-norm Transformers train more stably"), "LIT-651"),
    "praised in the summary": (practice("Normalize early", summary="Pre-LN helps."), "LIT-651"),
    "its first keyword": (practice("Order the block", keywords=["pre-ln", "depth"]), "LIT-651"),
    "a tag that the title hints at": (practice("Normalize first", tags=["a", "pre-ln"]), "LIT-651"),
    "a title that the vocabulary lacks": (practice("Use lookahead sampling"), "LIT-110"),
}
SOUND_ORIGINS = {
    "the earliest paper": practice("Use pre-norm", "LIT-tmp1"),
    "one of several is the earliest": practice("Use pre-norm", ["LIT-114", "LIT-651"]),
    "an explicit empty origin": practice("Use pre-norm", []),
    "only prose and a retired duplicate are earlier": practice("Use ALiBi", "LIT-105"),
    "the earlier day is a placeholder": practice("Use RoPE", "LIT-105"),
    "the origin's day is a placeholder": practice("Use mixup", "LIT-106"),
    "rows count from their version's date": practice("Use WeightNorm"),
}
UNJUDGED_ORIGINS = {
    "tuning a technique": (
        practice("Raise the base of RoPE", "LIT-088", "RoPE."),
        "does not say which technique",
    ),
    "tuning, after a colon": (
        practice("RoPE: raise the base", "LIT-088"),
        "does not say which technique",
    ),
    "a narrower use": (practice("Use RoPE for video", "LIT-088"), "only in a setting"),
    "a place in the model": (practice("Apply RMSNorm to the logits"), "No paper's title"),
    "one word of a title": (practice("Use data augmentation"), "No paper's title"),
    "praise of a setting": (
        practice("RoPE works better with a big base", "LIT-088"),
        "does not say which technique",
    ),
    "a keyword of other advice": (
        practice("Skip warmup", keywords=["pre-norm"]),
        "does not say which technique",
    ),
    "a later tag": (
        practice("Clip gradients", tags=["a", "pre-norm"]),
        "does not say which technique",
    ),
    "advice against it": (practice("Use warmup instead of pre-norm"), "No paper's title"),
    "a mention": (
        practice("Clip the logits", "LIT-088", "QK-norm or QKNorm."),
        "does not say which technique",
    ),
    "rows with no date": (practice("Use BatchNorm"), "no `version_date`"),
    "an origin that is not held": (practice("Use pre-norm", "LIT-999"), "not in the record"),
    "an origin with no date": (practice("Use pre-norm", "LIT-108"), "no `published`"),
}

# Each case has a paper of its own, by Zhai, in place of ID.
OTHER_AUTHORS = [
    "Dehghani et al. (2023), [ID](../literature.d/ID.md) — ViT-22B.",
    "As **Dehghani et\nal.** (`ID`) show, it helps.",
    "[Dehghani et al.](ID.md) scale it.",
    "However, Dehghani and Zhai (2023), [[ID]], scale it.",
    "Dehghani, Djolonga and Zhai (2023) — ID",
    "It is ID (Dehghani et al., 2023).",
    "Dehghani et al. (FORMER) scale it.",
    "See ID by Dehghani et al.",
    "Dehghani et al. (2023) [[ID]] find it.",
    "Dehghani et al. (2023), arXiv:ARXIVv2.",
]
SAME_AUTHORS = [
    "Zhai et al. (2023), ID.",
    "On Transformers, Zhai and Dehghani (2023), ID.",
    'It has "Dehghani et al. (2023), ID".',
    "> Dehghani et al. (2023), ID.",
    "<!-- Dehghani et al. (2023), ID -->",
    "~~Dehghani et al. (2023), ID~~",
    "This note said Dehghani et al. (2023), ID.",
    "The source was Dehghani et al. (2023), ID.",
    "Dehghani et al. (2023), ID. Corrected: that is another paper.",
    "## History\n\n### v2\n\n- Dehghani et al. (2023), ID.",
    "Unlike Dehghani et al. (2023), ID, which is larger, diverges.",
    "After all of Dehghani et al. (2023), ID finds the same.",
    "Sources: LIT-088, Dehghani et al. (2023), ID, Zhai et al. (2023).",
    "It follows Dehghani et al. (2023); ID.",
    "Adam and Lion (ID) both work.",
    "The rerun of ID by Dehghani et al. differs.",
    "Dehghani et al. (2017), ID.",
]


def name_of(case, cases, prefix):
    return f"{prefix}-{list(cases).index(case):03}"


@pytest.fixture(scope="module")
def record(new_lab):
    lab = new_lab()
    documents = dict(PAPERS)
    for prefix, cases in {"WRONG": WRONG_ORIGINS, "UNJUDGED": UNJUDGED_ORIGINS}.items():
        documents |= {name_of(it, cases, prefix): cases[it][0] for it in cases}
    documents |= {name_of(it, SOUND_ORIGINS, "SOUND"): text for it, text in SOUND_ORIGINS.items()}
    for month, (prefix, cases) in enumerate({"OTHER": OTHER_AUTHORS, "SAME": SAME_AUTHORS}.items()):
        for at, text in enumerate(cases):
            name, arxiv = name_of(text, cases, prefix), f"230{month + 3}.{at:05}"
            former = f"{prefix}-tmp{at}"
            documents[name] = paper("Zhai", "2023-03-10", arxiv=arxiv, formerly=[former])
            cited = text.replace("ID", name).replace("FORMER", former).replace("ARXIV", arxiv)
            documents[f"cites-{name}"] = cited

    wrong = "Kim et al. (2020), LIT-114. The record lacks 2010.04245."
    documents |= {
        "RETIRED-001": practice("Use pre-norm", body=wrong, status="Superseded"),
        "HISTORY-001": note("", history=[{"version": 2, "note": wrong}]),
        "changelog.d/20260925-101500": wrong,
        "curation.d/2026/09/25/101500": note(wrong, title="An entry"),
        "STALE-000": "The record does not hold Henry et al. (2020).",
        "SUMMARY-001": note("", summary="The record lacks 2010.04245."),
        "SPELLINGS-001": "Oswald et al. (LIT-106), Velickovic et al. (LIT-107) and "
        "Mueller et al. (LIT-109) agree with Du et al. (LIT-108).",
        "UNHELD-001": "Chen et al. (2018), 1804.09849.",
        "UNHELD-002": "Bapna et al. (2018), 1804.09849.",
        "LIT-200": paper("Press", "2021-08-27", arxiv="2108.12409"),
    }
    for name, text in documents.items():
        lab.write(f"record/{name}.md", text)
    for at, (name, version, row) in enumerate(
        [
            ("first", "arxiv_version: v1", "GroupNorm"),
            ("dated", "arxiv_version: v3\nversion_date: 2021-06-07", "WeightNorm"),
            ("undated", "arxiv_version: v3", "BatchNorm"),
        ]
    ):
        text = PAPER_FILE.format(id=name, arxiv=f"1901.0000{at}", version=version, row=row)
        lab.write(f"papers/{name}.yaml", text)
    lab.write("papers/alibi.yaml", 'id: alibi\narxiv: "2108.12409"\nfirst_author: Smith\n')
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def results(record):
    found = {}
    for row in record.rows("from internal.check_results"):
        row["facts"] = json.loads(row["facts"] or "null")
        assert found.setdefault(row["check_name"], {}).setdefault(row["subject"], row) is row
    return found


def flagged(results, check):
    return {subject for subject, it in results[check].items() if it["outcome"] == "flagged"}


@pytest.mark.parametrize("case", WRONG_ORIGINS)
def test_an_origin_that_is_later_than_a_use_is_flagged(results, case):
    result = results["anachronistic_origin"][name_of(case, WRONG_ORIGINS, "WRONG")]
    assert result["title"].endswith(f"but {WRONG_ORIGINS[case][1]} uses it earlier")


@pytest.mark.parametrize("case", SOUND_ORIGINS)
def test_a_sound_origin_passes(results, case):
    result = results["anachronistic_origin"][name_of(case, SOUND_ORIGINS, "SOUND")]
    assert result["outcome"] == "passed"


@pytest.mark.parametrize("case", UNJUDGED_ORIGINS)
def test_an_origin_that_cannot_be_judged_says_why(results, case):
    result = results["anachronistic_origin"][name_of(case, UNJUDGED_ORIGINS, "UNJUDGED")]
    assert result["outcome"] in ("not_checkable", "blocked")
    assert UNJUDGED_ORIGINS[case][1] in result["message"]


def test_a_wrong_origin_names_its_line_its_files_and_a_paper_with_no_note(results):
    result = results["anachronistic_origin"]["WRONG-011"]
    assert (result["document"], result["location"]) == ("WRONG-011", "record/WRONG-011.md:3")
    assert result["rests_on"] == ["record/LIT-114.md", "papers/first.yaml"]
    assert result["facts"]["earlier"] == [{"document": None, "published": "2019-01-05"}]


@pytest.mark.parametrize("text", OTHER_AUTHORS)
def test_another_first_author_is_flagged_on_the_papers_note(results, text):
    name = name_of(text, OTHER_AUTHORS, "OTHER")
    assert results["author_mismatch"][name]["facts"] == {
        "recorded": "Zhai",
        "others": [{"name": "Dehghani", "document": f"cites-{name}", "line": 1}],
    }


@pytest.mark.parametrize("text", SAME_AUTHORS)
def test_what_names_no_other_first_author_is_not(results, text):
    assert name_of(text, SAME_AUTHORS, "SAME") not in flagged(results, "author_mismatch")


def test_names_agree_whatever_their_accents_and_a_team_is_not_compared(results):
    authors = results["author_mismatch"]
    # They agree, but only with citations that may have been copied from their notes.
    assert all("agree" in authors[it]["message"] for it in ("LIT-106", "LIT-107", "LIT-109"))
    assert "a team's" in authors["LIT-108"]["message"]


def test_paper_files_and_papers_with_no_note_are_compared_too(results):
    others = {it for it in flagged(results, "author_mismatch") if not it.startswith("OTHER")}
    assert others == {"LIT-200", "UNHELD-002/1804.09849"}
    assert (
        'papers/alibi.yaml has "first_author: Smith"'
        in (results["author_mismatch"]["LIT-200"]["message"])
    )


def test_history_journals_and_retired_documents_raise_nothing_but_a_summary_does(results):
    assert "RETIRED-001" not in results["anachronistic_origin"]
    assert "LIT-114" not in flagged(results, "author_mismatch")
    assert flagged(results, "stale_absence") == {"STALE-000/LIT-640", "SUMMARY-001/LIT-640"}


def test_tickets_stay_while_a_file_that_they_rest_on_is_unreadable(record, results):
    record.write("record/LIT-651.md", "---\ntitle: [\n---\n")
    record.write("record/STALE-000.md", "The record holds Henry et al. (2020), LIT-640.")
    record.write("record/cites-OTHER-000.md", "Zhai et al. (2023), OTHER-000.")
    assert "LIT-651.md" in record.check()
    resolved = record.column("select subject from tickets where status = 'resolved' order by 1")
    assert resolved == ["OTHER-000", "STALE-000/LIT-640"]
