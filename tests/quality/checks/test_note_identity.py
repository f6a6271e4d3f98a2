"""Links, metadata, authors and duplicates, on one record with a note and a paper for each rule."""

import json

import pytest

from quality.checks.base import Flagged, Passed, Subject
from quality.checks.metadata_mismatch import _allowing_for_habits
from tasks.tickets.repairs import choices
from warehouse.snapshots import reading

BERT = "BERT: Pre-training of Deep Bidirectional Transformers for Language Understanding"
LATEX = r"\documentclass{article}\title{%s}\author{%s}\begin{document}Words.\end{document}"

# The note's title, arXiv's, and the outcome.
TITLES = {
    "spelling": (
        "Visualising Large Scale Pretraining",
        "Visualizing Large-Scale Pre-training",
        "passed",
    ),
    "markup": ("μP & 1×1 Convolutions", r"$\mu$P and $1\times1$ \emph{Convolutions}", "passed"),
    "nickname": ("AdamW: Decoupled Weight Decay", "Decoupled Weight Decay", "passed"),
    "bracket": ("Root Mean Square Norms (RMSNorm)", "Root Mean Square Norms", "passed"),
    "no subtitle": (
        "Lottery Ticket Hypothesis",
        "The Lottery Ticket Hypothesis: Finding Nets",
        "passed",
    ),
    "ellipsis": (
        "Pay Less Attention with…",
        "Pay Less Attention with Light Convolutions",
        "passed",
    ),
    "short name": ("ALiBi", "Train Short, Test Long", "not_checkable"),
    "cut short": (BERT.partition(" for")[0], BERT, "warning"),
    "reworded": (
        "MiDaS: Robust Monocular Depth",
        "MiDaS -- A Zoo for Robust Relative Depth",
        "warning",
    ),
}
# The note's date, what else is in it or in the paper file, and the outcome. v1 is of 03-14.
DATES = {
    "placeholder": ({"published": "2018-03-01"}, {}, "passed"),
    "announced": ({"published": "2018-03-16"}, {}, "passed"),
    "year alone": ({"published": "2018-01-01"}, {}, "passed"),
    "year": ({"year": "2018"}, {}, "passed"),
    "second version": (
        {"published": "2019-02-25"},
        {"other_versions": [{"version": "v2", "date": "2019-02-25"}], "latest_version": "v2"},
        "passed",
    ),
    "conference year": ({"year": "2019"}, {}, "not_checkable"),
    "conference start": ({"published": "2018-04-30"}, {}, "warning"),
    "earlier": ({"published": "2017-03-14"}, {}, "warning"),
    "workshop first": ({"published": "2017-12-08"}, {"venue": "A workshop, 2017"}, "info"),
    "in print": ({"published": "2019-12-20", "doi": "10.1000/j"}, {}, "info"),
}
# The note's first author, arXiv's authors, and the outcome.
AUTHORS = {
    "another": ("Dao", ["Noam Shazeer"], "warning"),
    "given name": ("Noam", ["Noam Shazeer"], "warning"),
    "software": ("Nerfstudio", ["Sara Fridovich-Keil", "Giacomo Meanti"], "warning"),
    "co-author": ("Askell", ["Yuntao Bai", "Amanda Askell"], "warning"),
    "accent": ("Mueller", ["Thomas Müller"], "passed"),
    "two surnames": ("Ortiz", ["Pedro Ortiz Suarez"], "passed"),
    "family first": ("Zhang", ["Zhang Hao"], "passed"),
    "team": ("Liu", ["DeepSeek-AI", "Aixin Liu"], "not_checkable"),
    "company": ("Lee", ["Cohere", "Ada Lee"], "not_checkable"),
}
# The note's fields, the title and byline of an unstamped paper, and whether they are linked.
LINKS = {
    "capitals": (
        {"title": "Fast Decoding: One Head", "first_author": "Dao"},
        "FAST DECODING: ONE HEAD",
        "Noam Shazeer",
        True,
    ),
    "cut, by name": (
        {"title": "GQA: Grouping Many Queries", "first_author": "Yang"},
        "GQA: Grouping Many Queries from Old Checkpoints",
        "Jo Ainslie",
        True,
    ),
    "cut, by author": (
        {"title": "Scaling Sparse Experts", "first_author": "Lee"},
        "Scaling Sparse Experts to Many Cards",
        "Ada Lee",
        True,
    ),
    "a word more": (
        {"title": "Realistic Tests of Semi-Supervised Methods", "first_author": "Oliver"},
        "Realistic Tests of Deep Semi-Supervised Methods",
        "Avi Oliver",
        True,
    ),
    "alias": (
        {"aliases": ["Small Batches Generalize Better Everywhere"]},
        "Small Batches Generalize Better Everywhere",
        "Bo Kim",
        True,
    ),
    "longer title": (
        {"title": "Attention Is All You Need", "first_author": "Vaswani"},
        "Attention Is All You Need in Speech Separation",
        "Cem Subakan",
        False,
    ),
    "sequel": (
        {"title": "DPM-Solver: A Fast Solver", "first_author": "Lu"},
        "DPM-Solver++: A Fast Solver",
        "Cheng Lu",
        False,
    ),
    "survey": (
        {"title": "A Survey of Large Agents", "first_author": "Wang"},
        "A Survey of Large Agents",
        "Al Roy",
        False,
    ),
    "topic": ({"title": "Layer Normalization"}, "Layer Normalization", "Jimmy Ba", False),
    "practice": (
        {"title": "Use Long Warm Restarts", "source": "LIT-1"},
        "Use Long Warm Restarts",
        "Al Roy",
        False,
    ),
    "byline": (
        {"title": "Shared First Place in Bylines", "first_author": "Kim"},
        "Shared First Place in Bylines",
        r"Ada Lee \and Bo Kim",
        True,
    ),
    "template": (
        {"title": "Lifting Objects from Flat Views", "first_author": "Roy"},
        "Lifting Objects from Flat Views",
        "David S.~Hippocampus",
        True,
    ),
}
EDM = {"title": "Analyzing the Training Dynamics of Diffusion", "first_author": "Karras"}
PLACE = "Place {} after linear/conv layers but before activation functions"
OTHERS = {
    "LIT-714": EDM | {"arxiv": "2312.02696", "date": "2026-09-24", "status": "Active"},
    "LIT-720": EDM | {"url": "https://arxiv.org/abs/2312.02696v2", "status": "Active"},
    "LIT-721": EDM | {"doi": "10.1000/edm"},
    "LIT-722": EDM | {"arxiv": "2312.02696", "superseded_by": "LIT-714"},
    "NOTE-001": EDM | {"arxiv": "2312.02696", "paper": "LIT-714"},
    "LIT-730": {"title": "One Tool", "url": "https://example.org/code"},
    "LIT-731": {"title": "Another Tool", "url": "https://example.org/code"},
    "SOTA-004": {"title": PLACE.format("BatchNorm"), "source": "LIT-002"},
    "SOTA-022": {"title": PLACE.format("BN"), "source": "LIT-015"},
    "SOTA-023": {"title": PLACE.format("LayerNorm"), "source": "LIT-015"},
    "SOTA-024": {"title": PLACE.format("LogitNorm"), "source": "LIT-015"},
    "physics": {
        "title": "TensorRT: A Compiler and Runtime",
        "first_author": "Li",
        "arxiv": "2310.16386",
    },
    "swapped": {
        "title": "Inductive Biases in Contrastive Nets",
        "first_author": "Wen",
        "arxiv": "2302.14043",
    },
    "lost zero": {"arxiv": "2010.0424"},
    "alone": {"title": "Alone", "first_author": "Yang", "arxiv": "2305.13245"},
    "@vault": {"title": "Vault Nets", "authors": ["Al Roy", "Bo Kim"], "eprint": "2001.00001"},
}


def front(fields):
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())


@pytest.fixture(scope="module")
def record(new_lab):
    lab, ids = new_lab(), (f"1803.{at:05}" for at in range(100))

    def note(name, fields, body=""):
        lab.write(f"record/{name}.md", f"---\n{front(fields)}---\n{body}")

    def listed(name, arxiv, title, authors=("Ada Lee",), **more):
        fields = {"id": name, "title": title, "first_author": authors[0].split()[-1]}
        fields |= {"authors": authors, "arxiv": arxiv, "published": "2018-03-14"}
        fields |= {"arxiv_version": "v1", "latest_version": "v1", "metadata_from": "arxiv"}
        lab.write(f"papers/{name}.yaml", front(fields | more))

    for name, (ours, theirs, _) in TITLES.items():
        note(name, {"title": ours, "arxiv": (arxiv := next(ids))}, f"# {name}: {ours}\n")
        listed(name, arxiv, theirs)
    for name, (ours, theirs, _) in DATES.items():
        note(name, ours | {"arxiv": (arxiv := next(ids))})
        listed(name, arxiv, name, **theirs)
    for name, (ours, theirs, _) in AUTHORS.items():
        fields = {"first_author": ours, "arxiv": (arxiv := next(ids))}
        note(name, fields, f"{ours} et al. (2018), ARXIV-{arxiv}\n")
        listed(name, arxiv, f"On {name}", theirs)
    for name, (fields, title, byline, _) in LINKS.items():
        note(name, fields)
        lab.write(f"{name}/main.tex", LATEX % (title, byline))
        lab.write(f"papers/{name}.yaml", front({"id": name, "source": f"../{name}"}))
    for name, fields in OTHERS.items():
        note(name, fields, f"See https://arxiv.org/abs/{fields.get('arxiv')}.\n")
    listed("nonlocal", "2310.16386", "Quantum Nonlocality as a Resource", ["Eli Wolfe"])
    listed("right", "2202.14037", OTHERS["swapped"]["title"], ["Kai Wen"])
    listed("vault", "2001.00001", "Vault Nets", ["Ada Lee", "Bo Kim"])
    note("accented", {"first_author": "von Müller", "arxiv": "2305.00001"})
    lab.write("record/copy.md", "Yang et al. (2023), 2305.13245. Mueller et al. (2305.00001).")
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def outcomes(record):
    rows = record.rows("from internal.check_results")
    return {
        (it["check_name"], it["subject"]): it[
            "severity" if it["outcome"] == "flagged" else "outcome"
        ]
        for it in rows
    }


def patches(lab, check, subject):
    """Each choice's added lines."""
    with reading(lab.project.warehouse) as reader:
        query = "select ticket_id from tickets where check_name = ? and subject = ?"
        (ticket,) = reader.values(query, check, subject)
        diffs = [it.diff.splitlines() for it in choices(lab.project, reader, ticket)]
    return [{line[1:] for line in diff if line.startswith("+")} for diff in diffs]


def test_titles(outcomes):
    found = {name: outcomes["metadata_mismatch", f"{name}/title"] for name in TITLES}
    assert found == {name: case[-1] for name, case in TITLES.items()}


def test_dates(outcomes):
    for name, (fields, _, expected) in DATES.items():
        assert outcomes["metadata_mismatch", f"{name}/{next(iter(fields))}"] == expected, name


def test_authors(outcomes):
    found = {name: outcomes["author_mismatch", name] for name in AUTHORS}
    assert found == {name: case[-1] for name, case in AUTHORS.items()}


def test_a_printed_byline_opens_a_ticket_only_for_a_name_that_it_lacks(outcomes):
    found = [outcomes["author_mismatch", it] for it in ("capitals", "byline", "template")]
    assert found == ["warning", "info", "not_checkable"]


def test_a_note_that_agrees_only_with_its_copies_has_not_passed(outcomes):
    assert outcomes["author_mismatch", "alone"] == "not_checkable"
    assert outcomes["author_mismatch", "accented"] == "not_checkable"
    assert outcomes["metadata_mismatch", "alone"] == "not_checkable"


def test_links(record):
    links = {it["paper_id"]: it["document"] for it in record.rows("from internal.paper_notes")}
    assert {it: links.get(it) for it in LINKS} == {
        name: name if case[-1] else None for name, case in LINKS.items()
    }
    assert (links.get("nonlocal"), links["right"]) == (None, "swapped")


def test_a_wrong_id_is_one_finding(outcomes):
    flagged = {it for it, outcome in outcomes.items() if outcome in ("warning", "info")}
    names = ("physics", "swapped", "lost zero")
    assert {it for it in flagged if it[1].partition("/")[0] in names} == {
        ("metadata_mismatch", f"{it}/arxiv") for it in names
    }


def test_duplicates(outcomes):
    found = {it for (check, it), outcome in outcomes.items() if "/" in it and "dupl" in check}
    assert found == {"LIT-720/LIT-714", "LIT-721/LIT-714", "SOTA-022/SOTA-004"}
    assert {outcomes["duplicate_document", it] for it in found} == {"warning"}


@pytest.mark.parametrize(
    ("check", "subject", "lines"),
    [
        ("metadata_mismatch", "cut short/title", [f'title: "{BERT}"', f"# cut short: {BERT}"]),
        ("metadata_mismatch", "conference start/published", ['published: "2018-03-14"']),
        ("metadata_mismatch", "physics/arxiv", ["arxiv: null"]),
        (
            "metadata_mismatch",
            "swapped/arxiv",
            ['arxiv: "2202.14037"', "See https://arxiv.org/abs/2202.14037."],
        ),
        (
            "author_mismatch",
            "another",
            ['first_author: "Shazeer"', "Shazeer (2018), ARXIV-1803.00019"],
        ),
        ("author_mismatch", "@vault", ['authors: ["Ada Lee", "Bo Kim"]']),
        ("duplicate_document", "LIT-720/LIT-714", ['status: "Superseded"', "- 'LIT-714'"]),
    ],
)
def test_the_first_patch_has_the_papers_values(record, check, subject, lines):
    assert set(lines) <= patches(record, check, subject)[0]


@pytest.mark.parametrize(("agreeing", "severity"), [(3, None), (2, "info")])
def test_what_most_notes_do_is_a_habit_and_no_slip(agreeing, severity):
    words = dict.fromkeys(("title", "message", "repair", "evidence"), "")
    results = [Flagged(Subject("a/published"), **words, facts={"kind": "date"})] * 3
    results += [Passed(Subject("b/published"))] * agreeing
    assert next(_allowing_for_habits(results)).severity == severity


def test_a_paper_file_that_fails_to_load_under_a_new_name_resolves_no_ticket(lab):
    lab.write(
        "record/a.md", f"---\narxiv: '1810.04805'\ntitle: '{BERT.partition(' for')[0]}'\n---\n"
    )
    paper = json.dumps({"id": "bert", "arxiv": "1810.04805", "title": BERT})
    old = lab.write("papers/old.yaml", paper)
    lab.check()
    assert lab.column("select status from tickets") == ["open"]
    old.unlink()
    new = lab.write("papers/new.yaml", paper[:-1])
    assert "not valid YAML" in lab.check()
    assert lab.column("select status from tickets") == ["open"]
    new.unlink()
    lab.check()
    assert lab.column("select status from tickets") == ["resolved"]
