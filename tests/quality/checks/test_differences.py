"""Differences, shares and means across tables that nobody has annotated. All are invented."""

import random

import pytest

from tasks.extract.deltas import deltas_in
from tasks.read.grids import read_grid
from tests.quality.checks.invented_tables import (
    add_table,
    alarms,
    markdown,
    outcomes,
    results,
    turned,
)

TASKS = ["A", "B", "C", "D"]


def numbers(rows=4, seed=0):
    chance = random.Random(seed)
    return [[chance.uniform(30, 80) for _ in TASKS] for _ in range(rows)]


def gain(score, base):
    return f"{score - base:+.1f}"


def percent(score, base):
    return f"{100 * (score / base - 1):+.1f}%"


def beside(baseline, change=gain, form="{} ({})", rows=4, seed=0):
    """`baseline` gives the index of a row's baseline, or None for a row that has none."""
    values, lines = numbers(rows, seed), [["", *TASKS]]
    for at, row in enumerate(values):
        cells = [f"{it:.1f}" for it in row]
        if (base := baseline(at)) is not None:
            changes = map(change, row, values[base])
            cells = [form.format(*it) for it in zip(cells, changes, strict=True)]
        lines.append([f"S{at}", *cells])
    return lines


def with_column(heading, compute, rows=6, seed=0):
    lines = [
        [f"S{at}", *(f"{x:.1f}" for x in it), compute(it)]
        for at, it in enumerate(numbers(rows, seed))
    ]
    return [["", *TASKS, heading], *lines]


def changed(lines, row, column, text):
    lines = [list(it) for it in lines]
    lines[row][column] = text
    return lines


def first_row(at):
    return 0 if at else None


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("69.0 (+3.5)", ("69.0", "+3.5", None)),
        ("69.0(−3.5%)", ("69.0", "-3.5", "%")),
        ("69.0 ↓3.5", ("69.0", "-3.5", None)),
        ("69.0 (3.5↑)", ("69.0", "+3.5", None)),
        ("69.0_+3.5", ("69.0", "+3.5", None)),
        ("69.0 / -3.5", ("69.0", "-3.5", None)),
        ("69.0±0.2 (▲3.5)", ("69.0", "+3.5", None)),
        ("120 ms (2.4x)", ("120", "2.4", "×")),
        ("69.0 (3.5)", None),
        ("10-20", None),
        ("1e-5", None),
        ("84.2/83.4", None),
    ],
)
def test_a_difference_beside_a_score_is_read(text, read):
    found = deltas_in("t", read_grid(markdown([["", "A"], ["S", text]])), "")
    assert [(it.score, it.digits, it.unit) for it in found] == ([read] if read else [])


@pytest.mark.parametrize(
    "label", ["BiLSTM-rel", "#Rel.", "# Rel.", "DROP", "Δ = 300", "δ", "P_drop"]
)
def test_a_name_that_resembles_a_difference_is_none(label):
    assert deltas_in("t", read_grid(markdown([["", label], ["S", "1.5"], ["T", "2.5"]])), "") == []


LAYOUTS = {
    "the first row": beside(first_row),
    "the row above": beside(lambda at: at - 1 if at else None),
    "pairs of rows": beside(lambda at: at - 1 if at % 2 else None),
    "the last row": beside(lambda at: 4 if at < 4 else None, rows=5),
    "percentages": beside(first_row, percent),
    "the opposite sign": beside(first_row, lambda score, base: gain(base, score)),
    "subscripts": beside(first_row, form="{}_{}"),
}


@pytest.mark.parametrize("turn", [list, turned])
@pytest.mark.parametrize("name", LAYOUTS)
def test_the_one_cell_that_misses_the_baseline_of_the_others_is_flagged(name, turn):
    lines = LAYOUTS[name]
    assert outcomes(turn(lines)) == ["passed"]
    score, unit = lines[4][2][:4], "%" * (name == "percentages")
    (alarm,) = alarms(turn(changed(lines, 4, 2, f"{score} (+57.7{unit})")))
    assert alarm.discrepancy.printed == f"+57.7{unit}"
    right = float(lines[4][2][4:].strip(" (_)%"))
    assert float(alarm.discrepancy.expected.rstrip("%")) == pytest.approx(right, abs=0.3)


COLUMNS = {
    "Δ": lambda it: gain(it[3], it[1]),
    "Gap": lambda it: f"{abs(it[3] - it[2]):.1f}",
    "Improv.": lambda it: percent(it[3], max(it[:3])),
    "Rel. reduction": lambda it: percent(it[3], min(it[:3])),
    "Speed-up": lambda it: f"{it[0] / it[3]:.2f}×",
    "vs. A": lambda it: gain(it[3], it[0]),
}


@pytest.mark.parametrize("turn", [list, turned])
@pytest.mark.parametrize("heading", COLUMNS)
def test_a_column_or_row_of_differences_is_held_to_its_rule(heading, turn):
    lines = with_column(heading, COLUMNS[heading])
    assert outcomes(turn(lines)) == ["passed"]
    wrong = "7.77" + lines[2][5].lstrip("+-.0123456789")
    (alarm,) = alarms(turn(changed(lines, 2, 5, wrong)))
    assert alarm.discrepancy.printed == wrong


def test_differences_from_unrounded_numbers_accuse_nobody():
    for seed in range(8):
        assert alarms(beside(first_row, percent, seed=seed)) == []
        assert alarms(with_column("Improv.", COLUMNS["Improv."], seed=seed)) == []


def test_differences_that_no_rule_gives_are_skipped():
    chance = random.Random(1)
    assert outcomes(with_column("Δ", lambda _: f"{chance.uniform(-9, 9):+.1f}")) == ["skipped"]


def test_a_row_with_a_baseline_of_its_own_is_not_accused():
    other = [f"{it:.1f} ({gain(it, 20 + at)})" for at, it in enumerate(numbers(1, 9)[0])]
    assert outcomes([*beside(first_row), ["Larger", *other]]) == ["passed"]


def test_a_difference_that_another_cell_gives_is_only_listed():
    lines = [*beside(first_row), ["Other", "21.0", "22.0", "23.0", "24.0"]]
    score = float(lines[2][2][:4])
    assert outcomes(changed(lines, 2, 2, f"{score} ({gain(score, 22)})")) == ["info"]


def test_a_difference_for_another_variant_of_the_system_is_only_listed():
    lines = with_column("Δ", lambda it: gain(it[3], it[0]))
    assert outcomes(changed(lines, 2, 5, gain(float(lines[2][3]), float(lines[2][1])))) == ["info"]


def test_a_wrong_sign_is_flagged_but_not_a_column_where_lower_is_better():
    lines, flip = beside(first_row, rows=5), str.maketrans("+-", "-+")
    (alarm,) = alarms(changed(lines, 2, 2, lines[2][2].translate(flip)))
    assert float(alarm.discrepancy.printed) == pytest.approx(
        -float(alarm.discrepancy.expected), abs=0.11
    )
    assert outcomes([[*it[:4], it[4].translate(flip)] for it in lines]) == ["passed"]


def test_a_short_table_is_held_to_a_plain_difference():
    lines = [["", "A", "B", "C"], ["Base", 41.6, 10.2, 55.7]]
    lines.append(["Ours", "47.1 (+5.5)", "13.5 (+4.3)", "58.9 (+3.2)"])
    assert outcomes(lines) == ["ticket"]
    two = [it[:3] for it in lines]
    assert (outcomes(two), outcomes(two, "Gains over Base.")) == (["info"], ["ticket"])


def test_a_caption_may_name_a_baseline_that_another_table_prints():
    head, base, *rows = beside(first_row, rows=3)
    wrong = changed([head, *rows], 1, 2, f"{rows[0][2][:4]} (+57.7)")
    assert alarms(wrong, [head, base]) == []
    (alarm,) = alarms(wrong, [head, base], caption="Gains over S0.")
    assert f'{base[2]} ("S0" in "B", in another table)' in alarm.message


def test_a_gain_may_be_over_the_best_other_system_in_the_same_metric():
    lines = [["", *(f"{name} / {it}" for name in "XYZ" for it in ("P", "F1")), "Gain"]]
    for group in (numbers(7), numbers(4, seed=1)):
        rows = [[95, x + 12, 96, y, 97, z] for x, y, z, _ in group]
        rows = [[*it, it[5] - max(it[1], it[3])] for it in rows]
        rows.append([sum(it) / len(it) for it in zip(*rows, strict=True)])
        for it in rows:
            label = f"Avg. of {len(group)}" if it is rows[-1] else f"S{len(lines)}"
            lines.append([label, *(f"{x:.1f}" for x in it[:-1]), f"{it[-1]:+.1f}"])
    assert set(outcomes(lines)) == {"passed"}


def without_baselines():
    def cells(row, base):
        return [
            text
            for at, it in enumerate(row[:2])
            for text in (f"{it:.1f}", gain(round(it, 1), base + at))
        ]

    rows = [
        [f"{name} / S{at}", *cells(row, base)]
        for name, base in (("Small", 41.5), ("Large", 62.5))
        for at, row in enumerate(numbers(5, int(base)))
    ]
    return [["", "A", "Δ A", "B", "Δ B"], *rows]


def test_a_baseline_may_be_implied_by_the_differences_of_its_group():
    lines = without_baselines()
    assert outcomes(lines) == ["passed"]
    (alarm,) = alarms(changed(lines, 7, 2, "+33.3"))
    assert (alarm.discrepancy.expected, "62.5" in alarm.message) == (lines[7][2], True)


def test_a_baseline_that_another_table_prints_outweighs_an_implied_one():
    lines = without_baselines()
    for row in (6, 7, 8):
        lines[row][2] = gain(float(lines[row][1]), 60.5)
    (alarm,) = alarms(lines, [["", "A", "B"], ["Small", 41.5, 42.5], ["Large", 62.5, 63.5]])
    assert alarm.discrepancy.printed == "; ".join(it[2] for it in lines[6:9])


def test_a_wrong_average_is_not_reported_again_for_its_difference():
    values = numbers(7)
    means = [sum(it) / 4 for it in values]
    lines = [["", *TASKS, "Avg.", "Δ"]] + [
        [
            f"S{at}",
            *(f"{x:.1f}" for x in (*it, means[at])),
            gain(means[at], means[0]) if at else "-",
        ]
        for at, it in enumerate(values)
    ]
    assert outcomes(lines) == ["passed", "passed"]
    (alarm,) = alarms(changed(lines, 3, 5, f"{means[2] + 1.5:.1f}"))
    assert "average" in alarm.title


def test_a_drafted_paper_gets_a_ticket_and_a_persons_word_takes_it_back(lab):
    add_table(lab, changed(with_column("Δ", COLUMNS["Δ"]), 2, 5, "+7.7"))
    query = "select subject || ' ' || status from tickets"
    assert lab.column(query) == ["t/table-1/S1/Δ/difference open"]
    lab.edit("papers/t.yaml", "from: Table 1", "from: Table 1\n    columns: {Δ: {derived: true}}")
    assert (lab.check(), lab.column(query)) == ("", ["t/table-1/S1/Δ/difference resolved"])


def test_shares_are_held_to_100_where_the_other_rows_add_up_to_it():
    rows = [[f"S{at}", 40.5 + at, 20.2 + at, f"{39.3 - 2 * at:.1f}"] for at in range(5)]
    lines = [["", "Win", "Tie", "Loss"], *rows]
    assert outcomes(lines) == outcomes(turned(lines)) == ["passed"]
    (alarm,) = alarms(changed(lines, 1, 1, "45.0"))
    assert "104.5" in alarm.title
    assert outcomes(changed(lines, 1, 1, "35.0")) == ["info"]


def test_a_caption_may_say_that_cells_are_means_of_another_table():
    values = numbers(3)
    parts = [["", "Acc"]] + [
        [f"{kind} {size}", f"{it:.2f}"]
        for kind, row in zip("XYZ", values, strict=True)
        for size, it in zip(TASKS, row, strict=True)
    ]
    means = [["", "Acc"]] + [
        [size, f"{sum(it) / 3:.2f}"] for size, *it in zip(TASKS, *values, strict=True)
    ]
    wrong, caption = (
        changed(means, 2, 1, f"{float(means[2][1]) + 0.4:.2f}"),
        "Averaged over X, Y, Z.",
    )
    assert [it.subject.id for it in results(means, parts, caption=caption)] == [
        "p/t0/from another table"
    ]
    (alarm,) = alarms(wrong, parts, caption=caption)
    assert alarm.discrepancy.printed == wrong[2][1]
    assert float(alarm.discrepancy.expected) == pytest.approx(float(means[2][1]), abs=0.011)
    assert results(wrong, parts) == []
