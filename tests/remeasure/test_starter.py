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
    assert {tuple(ticket.values()) for ticket in tickets} == {
        ("confounded_comparison", "henry2020/qknorm-average", "LIT-640"),
        ("source_mismatch", "henry2020/main/Nguyen and Salazar", None),
        ("arithmetic_mismatch", "zhang2019/time-saved", "SOTA-182"),
    }
    assert starter.rows("from coverage where outcome not in ('passed', 'flagged', 'idle')") == []


def test_the_tickets_name_what_disagrees(starter):
    messages = {row["check_name"]: row["message"] for row in starter.rows("from tickets")}
    for words in ("+0.928", "ScaleNorm → LayerNorm", "scaled dot product → QKNorm", "second-hand"):
        assert words in messages["confounded_comparison"]
    assert "gl-en: 22.01 here, 20.91 there" in messages["source_mismatch"]
    assert "en-vi" not in messages["source_mismatch"]


def test_the_clean_comparison_was_checked_and_passed(starter):
    outcomes = starter.column(
        "select outcome from coverage where subject ^@ 'nguyen2019/post-norm-w'"
    )
    assert outcomes == ["passed", "passed"]


def test_second_hand_figures_are_marked(starter):
    assert starter.column(
        "select distinct paper_id from reported where second_hand and annotated"
    ) == ["henry2020"]


def test_both_studies_are_planned_with_three_seeds_an_arm(starter):
    planned = starter.plan()
    assert (len({(run.study_id, run.arm) for run in planned}), len(planned)) == (6, 18)


def test_the_repairs_in_the_records_readme_resolve_their_tickets(new_lab):
    lab = new_lab(empty=False)
    lab.check()
    lab.edit("record/literature.d/LIT-640.md", "pairs,", "pairs, changing two things at once,")
    lab.edit("record/practices.d/SOTA-182.md", "64%.", "64%. The top figure is pRMSNorm's.")
    lab.check()
    assert lab.column("select status from tickets where document is not null") == ["resolved"] * 2


def test_init_keeps_what_is_in_the_folder(tmp_path):
    (tmp_path / "vocabulary.yaml").write_text("# mine")
    (tmp_path / ".gitignore").write_text("*.pt")
    _, kept = create_project(tmp_path, empty=False)
    assert [path.read_text() for path in kept] == ["# mine"]
    assert (tmp_path / ".gitignore").read_text().startswith("*.pt\n/.remeasure/\n")
    with pytest.raises(InputError, match="already a project"):
        create_project(tmp_path, empty=True)
