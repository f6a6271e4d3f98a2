"""The starter with no `factors` and no `claims`, so that the claims come from its notes."""

import json
import shutil

import pytest

from tasks.project.yaml_files import parse_yaml
from tasks.tickets import repairs
from warehouse.snapshots import reading

NOTE = "record/literature.d/LIT-640.md"
OPEN = "select [check_name, document] from tickets where status = 'open' and document is not null"
CONFOUND = "from tickets where check_name = 'confounded_comparison'"


def without(keys, content):
    if isinstance(content, dict):
        return {key: without(keys, it) for key, it in content.items() if key not in keys}
    return [without(keys, it) for it in content] if isinstance(content, list) else content


def starter_without(new_lab, *keys):
    lab = new_lab(empty=False)
    shutil.rmtree(lab.root / "studies")
    for path in lab.root.glob("papers/*.yaml"):
        content = without(keys, parse_yaml(path.read_text(encoding="utf-8"), path.name).content)
        path.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def untyped(new_lab):
    return starter_without(new_lab, "factors", "claims")


def test_the_qknorm_note_gets_its_ticket_and_the_clean_comparison_none(untyped):
    (ticket,) = untyped.rows(CONFOUND)
    assert (ticket["document"], ticket["location"]) == ("LIT-640", f"{NOTE}:19")
    assert ticket["title"] == (
        'A mean gain of +0.928 is credited to "QKNorm", but the rows also differ in '
        "norm (ScaleNorm → LayerNorm)"
    )
    assert sorted(untyped.column(OPEN)) == [
        ["anachronistic_origin", "SOTA-032"],
        ["confounded_comparison", "LIT-640"],
    ]
    claims = untyped.rows(
        "select claims.document, treatment, baseline, stated, method, outcome from claims"
        " join internal.check_results on claim = claims.paper_id || '/' || claim_id"
        " where check_name = 'confounded_comparison' and stated in ('0.928', '0.75') order by 1"
    )
    assert [tuple(it.values()) for it in claims] == [
        ("LIT-640", "QKNorm + LayerNorm", "Nguyen and Salazar", "0.928", "rule", "flagged"),
        ("LIT-651", "PostNorm + LayerNorm", "PreNorm + LayerNorm", "0.75", "rule", "passed"),
    ]


def test_a_rerun_whose_baseline_is_not_described_is_only_a_hint(untyped):
    (finding,) = untyped.rows("from findings where check_name = 'rerun_disagrees'")
    assert (finding["document"], finding["severity"]) == ("SOTA-182", "info")
    assert 'nothing says what norm "Vanilla Transformer" has' in finding["message"]


def test_the_patch_resolves_the_ticket_and_its_removal_reopens_it(untyped):
    (ticket,) = untyped.column(f"select ticket_id {CONFOUND}")
    original = (untyped.root / NOTE).read_text(encoding="utf-8")
    with reading(untyped.project.warehouse) as reader:
        (choice,) = repairs.choices(untyped.project, reader, ticket)
    assert 'Caveat on "+0.928 BLEU"' in choice.diff
    assert not any(
        "papers/" in it for it in repairs.apply(untyped.project, ticket, 1, choice.token)
    )
    untyped.check()
    assert untyped.rows(f"select status, reason {CONFOUND}") == [
        {"status": "resolved", "reason": "LIT-640 no longer states the claim without its caveat."}
    ]
    untyped.write(NOTE, original.replace("QKNorm is worth", "\nQKNorm gains"))
    untyped.check()
    assert untyped.rows(f"select ticket_id, status, location {CONFOUND}") == [
        {"ticket_id": ticket, "status": "open", "location": f"{NOTE}:20"}
    ]


def test_the_real_note_is_ticketed_until_its_curators_repair_it(untyped, shared):
    record, folder = shared / "record", untyped.root / "record/literature.d"
    (untyped.root / NOTE).unlink()
    shutil.copy(record / "before/literature.d/LIT-tmp5bev1.md", folder)
    untyped.check()
    assert untyped.column(f"select document {CONFOUND} and status = 'open'") == ["LIT-tmp5bev1"]
    (folder / "LIT-tmp5bev1.md").unlink()
    shutil.copytree(record / "current", folder.parent, dirs_exist_ok=True)
    untyped.check()
    of_claims = "from internal.findings where claim is not null and severity <> 'info'"
    assert untyped.column(f"select document {of_claims} and not acknowledged") == []
    assert untyped.column(f"select distinct status {CONFOUND}") == ["resolved"]


def test_a_rerun_is_found_by_the_records_comparison_where_both_arms_are_described(new_lab):
    lab = starter_without(new_lab, "claims")
    (ticket,) = lab.rows("from tickets where check_name = 'rerun_disagrees'")
    assert ticket["document"] == "SOTA-182"
    assert ticket["title"] == "A rerun in narang2021 falls outside the claimed 7 to 64%"
    assert "3.50 → 3.68, which comes to -5.16% to -4.63%" in ticket["message"]
    assert ["confounded_comparison", "LIT-640"] in lab.column(OPEN)

    (fragile,) = lab.rows(
        "from findings where check_name = 'fragile_effect' and document = 'LIT-711'"
    )
    assert (fragile["severity"], fragile["location"][-3:]) == ("info", ":17")
    assert "reverses in narang2021/learned_positions" in fragile["title"]

    lab.edit("record/practices.d/SOTA-182.md", "7–64%.", "7–64%. Narang's group saves less.")
    lab.check()
    assert ["rerun_disagrees", "SOTA-182"] not in lab.column(OPEN)
