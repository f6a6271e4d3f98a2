import re

import pytest

from remeasure.starter import create_project
from tasks.project.problems import InputError


@pytest.fixture(scope="module")
def starter(new_lab):
    lab = new_lab(empty=False)
    assert lab.check() == ""
    return lab


def test_the_known_faults_and_nothing_else_are_ticketed(starter):
    tickets = starter.rows("select check_name, subject, document from tickets")
    assert sorted(tuple(ticket.values()) for ticket in tickets) == [
        ("anachronistic_origin", "SOTA-032", "SOTA-032"),
        ("arithmetic_mismatch", "invented/Table 1/GateMix/Average", None),
        ("arithmetic_mismatch", "zhang2019/time-saved", "SOTA-182"),
        ("confounded_comparison", "henry2020/qknorm-average", "LIT-640"),
        ("fragile_effect", "narang2021/rmsnorm-superglue", "LIT-711"),
        ("fragile_effect", "nguyen2019/pre-norm-everywhere", "SOTA-032"),
        ("prose_mismatch", "invented/Table 1/GateMix/Questions/77.4", None),
        ("rerun_disagrees", "zhang2019/time-saved", "SOTA-182"),
        ("source_mismatch", "henry2020/main/Nguyen and Salazar", None),
    ]
    assert starter.rows("from coverage where outcome in ('blocked', 'error')") == []


@pytest.mark.parametrize(
    ("check", "document", "words"),
    [
        ("arithmetic_mismatch", "SOTA-182", ['64% is what "pRMSNorm" gives', "12.02 → 4.34"]),
        ("rerun_disagrees", "SOTA-182", ["3.50 → 3.68", "-5.16% to -4.63%", "-2.50% to -2.01%"]),
        ("fragile_effect", "LIT-711", ["+2.76", "positions: learned", "65.68", "67.24"]),
        ("fragile_effect", "SOTA-032", ["+0.27", "wmt14-en-de", "26.83", "27.58"]),
    ],
)
def test_a_ticket_shows_its_evidence(starter, check, document, words):
    query = "select message from tickets where check_name = ? and document = ?"
    (message,) = starter.column(query, check, document)
    assert [each for each in words if each not in message] == []


def test_every_typed_claim_is_held_to_cells_or_listed(starter):
    listed = starter.rows(
        "select subject, list(distinct outcome) as outcomes from internal.claims"
        " left join (from coverage where check_name in ('arithmetic_mismatch', 'impossible_value'))"
        " using (subject) where paper_id <> 'invented'"
        " group by subject having outcomes <> ['passed'] order by subject"
    )
    assert {row["subject"]: row["outcomes"] for row in listed} == {
        "narang2021/changes-tried": ["not_checkable"],
        "nguyen2019/g-rises-with-depth": ["not_checkable"],
        "nguyen2019/scalenorm-speed": ["not_checkable"],
        "zhang2019/time-saved": ["flagged"],
    }


def test_the_tickets_name_what_disagrees(starter):
    messages = {row["check_name"]: row["message"] for row in starter.rows("from tickets")}
    for words in ("+0.928", "ScaleNorm → LayerNorm", "scaled dot product → QKNorm", "second-hand"):
        assert words in messages["confounded_comparison"]
    assert "gl-en: 22.01 here, 20.91 there" in messages["source_mismatch"]
    assert "en-vi" not in messages["source_mismatch"]


@pytest.mark.parametrize("claim", ["pre-norm-low-resource", "post-norm-wmt14"])
def test_the_scoped_claims_were_checked_and_passed(starter, claim):
    query = "select check_name from coverage where subject = ? and outcome = 'passed'"
    assert {"arithmetic_mismatch", "confounded_comparison", "fragile_effect"} <= set(
        starter.column(query, f"nguyen2019/{claim}")
    )


def test_second_hand_figures_are_marked(starter):
    assert starter.column(
        "select distinct paper_id from reported where second_hand and annotated order by 1"
    ) == ["henry2020", "narang2021", "positions"]


def test_both_studies_are_planned_with_three_seeds_an_arm(starter):
    planned = starter.plan()
    assert (len({(run.study_id, run.arm) for run in planned}), len(planned)) == (6, 18)


def test_the_repairs_in_the_records_readme_resolve_their_tickets(new_lab):
    lab = new_lab(empty=False)
    lab.check()
    readme = (lab.root / "record/README.md").read_text(encoding="utf-8")
    repairs = re.findall(r"^\| (\S+) \| `(\w+)` \|.*\| `(.*)` \| `(.*)` \|$", readme, re.MULTILINE)
    for old, new in re.findall(r"`([\d.]+)` to `([\d.]+)`", readme):
        lab.edit("sources/invented-paper.md", old, new)
    still_open = "select [document, check_name] from tickets where status = 'open' order by 1"
    # In two rounds, so that a note's first repair is seen to leave its other ticket open.
    for made, left in ((repairs[::2], repairs[1::2]), (repairs[1::2], [])):
        for note, _, old, new in made:
            (path,) = lab.root.glob(f"record/*/{note}.md")
            lab.edit(path, old, new)
        lab.check()
        expected = [[note, check] for note, check, _, _ in left]
        assert lab.column(still_open) == [*expected, [None, "source_mismatch"]]


def test_init_keeps_what_is_in_the_folder(tmp_path):
    (tmp_path / "vocabulary.yaml").write_text("# mine")
    (tmp_path / ".gitignore").write_text("*.pt")
    _, kept = create_project(tmp_path, empty=False)
    assert [path.read_text() for path in kept] == ["# mine"]
    assert (tmp_path / ".gitignore").read_text().startswith("*.pt\n/.remeasure/\n")
    with pytest.raises(InputError, match="already a project"):
        create_project(tmp_path, empty=True)
