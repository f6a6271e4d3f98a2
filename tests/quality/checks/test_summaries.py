"""Averages and totals that nobody has annotated. The tables here are invented."""

from statistics import fmean, geometric_mean, harmonic_mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quality.checks.base import Skipped
from tests.quality.checks.invented_tables import (
    TASKS,
    alarms,
    outcomes,
    results,
    scores,
    spoiled,
    turned,
    weighted,
)

FORMULAS = {
    "mean": (fmean, "Avg."),
    "sum": (sum, "Total"),
    "a total that is a mean": (fmean, "Total"),
    "geometric": (geometric_mean, "Overall"),
    "harmonic": (harmonic_mean, "Mean"),
    "all but the first": (lambda values: fmean(values[1:]), "Average"),
}


@pytest.mark.parametrize("turn", [list, turned])
@pytest.mark.parametrize("name", FORMULAS)
def test_the_one_line_that_misses_the_formula_of_the_others_is_flagged(name, turn):
    lines = scores(*FORMULAS[name], rows=8)
    assert outcomes(turn(lines)) == ["passed"]
    wrong = spoiled(lines, 2, +2)
    (alarm,) = alarms(turn(wrong))
    assert alarm.facts["printed"] == [wrong[3][-1]]
    assert float(alarm.facts["expected"][0]) == pytest.approx(float(lines[3][-1]), abs=0.25)
    assert all(it in alarm.title for it in (wrong[3][-1], alarm.facts["expected"][0]))
    assert "S2" in alarm.subject.id
    assert (alarm.discrepancy.table, alarm.discrepancy.printed) == ("t0", wrong[3][-1])


@given(
    st.integers(0, 10**6),
    st.integers(1, 14),
    st.sampled_from([*FORMULAS.values(), (weighted, "Avg."), (max, "Overall")]),
)
def test_a_sound_table_is_never_accused(seed, rows, formula):
    assert alarms(scores(*formula, rows=rows, seed=seed)) == []


def test_where_no_formula_fits_most_rows_nobody_is_accused_and_nothing_passes():
    (result,) = results(scores(weighted, rows=12))
    assert isinstance(result, Skipped)
    assert "weighted" in result.reason


def test_a_row_of_counts_gives_the_weights():
    head, *rows = scores(weighted, "All")
    lines = [head, ["# of problems", 500, 100, 100, 200, 100, "1,000"], *rows]
    assert outcomes(lines) == ["passed"]
    (alarm,) = alarms(spoiled(lines, 3, -3))
    assert "weighted mean" in alarm.message


def test_sizes_beside_the_scores_are_left_out():
    lines = [
        [it[0], size, *it[1:]] for it, size in zip(scores(), ["Params", *range(7, 13)], strict=True)
    ]
    assert outcomes(lines) == ["passed"]
    assert len(alarms(spoiled(lines, 0, 4))) == 1


def test_an_average_of_one_metric_takes_that_metrics_columns():
    tasks = [f"{task} / {metric}" for task in "ABC" for metric in ("Acc", "F1")]
    lines = scores(lambda values: fmean(values[1::2]), "Average F1", tasks=tasks)
    (alarm,) = alarms(spoiled(lines, 1, 1))
    assert 'from "A / F1" to "C / F1"' in alarm.message


def test_each_group_of_rows_has_its_own_average():
    first, second = turned(scores(seed=1)), turned(spoiled(scores(seed=2), 4, 2))
    grouped = [
        [f"{group} / {it[0]}", *it[1:]]
        for group, part in (("X", first), ("Y", second))
        for it in part[1:]
    ]
    (alarm,) = alarms([first[0], *grouped])
    assert alarm.subject.id == "p/t0/Y / Avg./S4"


def test_a_table_printed_in_two_halves_is_joined():
    head, *rows = spoiled(scores(), 0, 2)
    upper = [[it[0], *it[1:4], "", "", ""] for it in rows]
    lower = [[f"{it[0]} #2", "", "", "", *it[4:]] for it in rows]
    (alarm,) = alarms([head, *upper, *lower])
    assert "5 cells" in alarm.message


@pytest.mark.parametrize(
    ("lines", "caption", "why"),
    [
        (spoiled(scores(rows=3), 0, 0.2), "", "slip in rounding"),
        (spoiled(scores(), 0, 2), "Weighted averages.", "speaks of weights"),
        (spoiled(scores(), 0, 71.7), "", "may be misread"),
        (turned(spoiled(scores(sum, "Total"), 0, -20)), "", "may overlap"),
    ],
)
def test_a_miss_that_may_be_innocent_is_listed_without_a_ticket(lines, caption, why):
    (result,) = results(lines, caption=caption)
    assert (result.severity, why in result.message) == ("info", True)


def test_a_row_with_a_gap_or_of_differences_is_not_held_to_the_formula():
    lines = spoiled(spoiled(scores(rows=8), 0, 3), 1, 3)
    lines[1][2], lines[2][0] = "–", "Δ over S0"
    assert outcomes(lines) == ["passed"]


@pytest.mark.parametrize("turn", [list, turned])
@pytest.mark.parametrize(
    "rule",
    [
        max,
        lambda column: 100 * column[2] / column[0],
        lambda column: 100 * (column[2] / column[0] - 1),
        lambda column: harmonic_mean(column[:2]),
    ],
)
def test_a_line_that_is_computed_from_other_lines_is_not_held_to_the_formula(rule, turn):
    lines = scores()
    computed = [rule([float(it) for it in column[1:]]) for column in turned(lines)[1:]]
    lines.append(["X", *(f"{it:.1f}" for it in computed)])
    assert outcomes(turn(lines)) == ["passed"]
    assert len(alarms(turn(spoiled(lines, 6, 4)))) == 1


def test_lines_of_zeros_and_of_full_marks_explain_no_wrong_average():
    lines = [*spoiled(scores(), 3, 2), ["None", *["0.0"] * 6], ["Oracle", *["100.0"] * 6]]
    assert len(alarms(lines)) == 1


@pytest.mark.parametrize(
    "label", ["MiniCPM", "DiffuLM", "ReLU", "Qwen-Max", "LoRA (rank 8)", "Human-labelled data"]
)
def test_a_system_whose_name_resembles_a_statistic_is_checked(label):
    lines = spoiled(scores(), 0, 3)
    lines[1][0] = label
    assert len(alarms(lines)) == 1


@pytest.mark.parametrize(
    ("heading", "line", "why"),
    [
        ("Avg.", "X 51.2 92.1† 48.3 60.4 40.1 50.0", "carry a mark"),
        ("Avg.", "X 51.2 0.0 48.3 60.4 40.1 50.0", "are zero"),
        ("Avg.", "X 51.2 92.1/60.1 48.3 60.4 40.1 58.4", "two numbers"),
        ("Avg.", "X 51.2 60.1(92.1) 48.3 60.4 40.1 58.4", "two numbers"),
        ("Avg.", "PPL 11.2 92.1 48.3 60.4 20.1 36.0", "geometric"),
        ("Avg.", "SOTA 51.2 92.1 48.3 60.4 40.1 55.0", "quoted separately"),
        ("Avg.", "Human 51.2 92.1 48.3 60.4 40.1 55.0", "from elsewhere"),
        ("Avg.", "X[12] 51.2 92.1 48.3 60.4 40.1 55.0", "from elsewhere"),
        ("Overall", "BLEU 51.2 92.1 48.3 60.4 40.1 55.0", "all examples at once"),
        ("Total", "Vocabulary 512 921 483 604 401 2500", "overlap"),
    ],
)
def test_a_line_with_a_reason_of_its_own_is_listed_without_a_ticket(heading, line, why):
    (result,) = results([*scores(sum if heading == "Total" else fmean, heading), line.split()])
    assert (result.severity, why in result.message) == ("info", True)


def test_a_caption_may_leave_a_cell_out_of_one_average():
    lines = [*scores(), ["X", 51.2, 92.1, 48.3, 60.4, 40.1, "50.0"]]
    assert outcomes(lines) == ["ticket"]
    assert outcomes(lines, "The average of X excludes B, on which it was trained.") == ["info"]


def test_one_line_may_be_weighted_by_the_tables_counts():
    counts, lengths = ["N", 900, 150, 310, 220, 420, 2000], ["Length", 716, 202, 503, 615, 315, 549]
    assert outcomes(turned([*scores(), counts, lengths])) == ["info"]


def test_test_sets_of_nearly_equal_size_accuse_nobody():
    def pooled(values):
        return fmean(values, (1000, 1040, 970))

    for seed in range(20):
        assert alarms(scores(pooled, rows=14, seed=seed, tasks=TASKS[:3])) == []


def test_rows_that_follow_a_formula_of_their_own_are_not_accused():
    quoted = scores(lambda values: fmean(values[:4]), rows=3, seed=5)[1:]
    assert alarms(scores(rows=8) + [[f"Q{it[0]}", *it[1:]] for it in quoted]) == []


def test_one_row_alone_cannot_show_the_formula():
    assert outcomes(spoiled(scores(rows=1), 0, 3)) == ["skipped"]
    assert alarms(spoiled(scores(heading="Overall", rows=2), 0, 3)) == []


def test_a_short_table_is_held_to_the_plain_formula_that_its_label_names():
    (alarm,) = alarms(spoiled(scores(rows=2), 0, 3))
    assert alarm.subject.id == "p/t0/S0/Avg."
    counts = [["", "Train", "Test"], ["A", 12034, 1319], ["B", 7512, 511], ["C", 6301, 872]]
    (alarm,) = alarms([*counts, ["Total", 25947, 2702]])
    assert alarm.facts == {"printed": ["25947"], "expected": ["25,847"]}
    assert outcomes([*counts, ["Total", 29001, 2702]]) == ["skipped"]


@pytest.mark.parametrize("turn", [list, turned])
def test_each_number_of_a_pair_has_its_own_average(turn):
    def paired(second):
        rows = zip(scores()[1:], second[1:], strict=True)
        return [second[0], *([a[0], *map("{}/{}".format, a[1:], b[1:])] for a, b in rows)]

    assert outcomes(turn(paired(scores(seed=1)))) == ["passed"]
    wrong = spoiled(scores(seed=1), 2, 1)
    (alarm,) = alarms(turn(paired(wrong)))
    assert (alarm.subject.id.count("S2"), alarm.facts["printed"]) == (1, [wrong[3][-1]])


def test_a_short_table_has_the_formula_of_another_with_the_same_headings():
    wrong = spoiled(scores(rows=1, seed=3), 0, 3)
    (alarm,) = alarms(wrong, scores())
    assert alarm.subject.id == "p/t0/S0/Avg."
    assert alarms(wrong, scores(tasks=list("VWXYZ"))) == []


def test_averages_side_by_side_show_each_others_formula():
    def of_metric(metric, lines):
        return [[f"{it} / {metric}" for it in lines[0][1:]], *(it[1:] for it in lines[1:])]

    halves = of_metric("EM", scores(rows=2, seed=1)), of_metric("F1", spoiled(scores(rows=2), 0, 3))
    lines = [[label, *em, *f1] for label, em, f1 in zip(["", "S0", "S1"], *halves, strict=True)]
    (alarm,) = alarms(lines)
    assert alarm.subject.id == "p/t0/S0/Avg. / F1"


@pytest.mark.parametrize("printed", ["58.6", "85.4", "98.4"])
def test_a_small_gap_among_many_exact_rows_and_a_typing_slip_get_a_ticket(printed):
    assert outcomes([*scores(), ["X", 51.2, 72.1, 58.3, 60.4, 50.1, printed]]) == ["ticket"]


def test_a_slipped_decimal_point_is_named():
    lines = scores()
    right = lines[2][3]
    lines[2][3] = f"{float(right) / 10:.2f}"
    (alarm,) = alarms(lines)
    assert f"only if {lines[2][3]} is {float(right):g}" in alarm.title
    assert (alarm.discrepancy.printed, alarm.discrepancy.column_label) == (lines[2][3], "C")


def test_one_cause_is_one_finding():
    lines = spoiled(scores(rows=12), 0, 2)
    assert len(alarms(lines, lines)) == 1
    several = spoiled(spoiled(lines, 1, -3), 2, 4)
    (alarm,) = alarms(several)
    assert (alarm.subject.id, len(alarm.facts["printed"])) == ("p/t0/Avg.", 3)

    counts = scores(sum, "Total")
    totals = [f"{sum(map(float, column[1:])):.1f}" for column in turned(counts)[1:]]
    assert len(alarms(spoiled([*counts, ["Total", *totals]], 1, -9, column=2))) == 1


@pytest.mark.parametrize(
    ("extra", "joins"),
    [
        (["Slight", 51.2, 72.1, 58.3, 60.4, 50.1, 58.6], False),
        (["Far", 51.2, 72.1, 58.3, 60.4, 50.1, 98.4], False),
        (["Human", 51.2, 72.1, 58.3, 60.4, 50.1, 61.7], True),
    ],
)
def test_a_group_of_wrong_averages_keeps_the_evidence_that_journals_hold(extra, joins):
    lines = spoiled(spoiled(spoiled(scores(rows=20), 0, 2), 1, -3), 2, 4)
    (group,) = (it for it in alarms([*lines, extra]) if it.subject.id == "p/t0/Avg.")
    rows = lines[1:4] + [extra] * joins
    assert group.evidence == ";".join(f"{it[-1]}|{','.join(map(str, it[1:-1]))}" for it in rows)


def test_a_mean_beside_a_maximum_and_a_minimum_need_not_lie_midway():
    lines = spoiled(scores(tasks=["Max", "Min"], heading="Mean"), 1, 2)
    assert outcomes(lines) == ["info"]


@pytest.mark.parametrize(("label", "outcome"), [("std. (long run)", "ticket"), ("Std.", "passed")])
def test_std_before_another_word_means_standard(label, outcome):
    lines = spoiled(scores(), 1, 2)
    lines[2][0] = label
    assert outcomes(lines) == [outcome]
