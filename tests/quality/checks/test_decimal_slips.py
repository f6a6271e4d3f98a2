"""Slipped decimal points in tables that nobody has annotated. The tables here are invented."""

import pytest

from quality.checks.impossible_value.decimal_slips import find_slips
from quality.statistics.arithmetic import rounding_tolerance
from tasks.read.grids import read_grid
from tests.quality.checks.invented_tables import markdown, turned


def table(odd, decimals=2):
    lines = [["", "A", "B", "C"]]
    lines += [
        [f"S{row}", *(f"{41.37 + 1.13 * row + 17.2 * at:.{decimals}f}" for at in range(3))]
        for row in range(5)
    ]
    lines[2][1] = odd
    return lines


def slips(lines, caption="Accuracy."):
    cells = [
        {
            **vars(cell),
            "cell_id": (row.label, column),
            "row_label": row.label,
            "column_label": column,
            "caption": caption,
            "digits": cell.digits,
            "value": float(cell.value),
            "rounding_tolerance": float(rounding_tolerance(cell.value)),
            "role": None,
            "maximum": None,
            "typed_metric": None,
        }
        for row in read_grid(markdown(lines)).rows
        for column, cell in row.cells.items()
    ]
    return [(f"{it.mended:f}", "info" if it.doubt else "alarm") for it in find_slips(cells)]


@pytest.mark.parametrize("turn", [list, turned])
@pytest.mark.parametrize(
    ("odd", "decimals", "found"),
    [
        ("4.394", 2, [("43.94", "alarm")]),
        ("439.4", 2, [("43.94", "alarm")]),
        ("0.4394", 2, [("43.94", "alarm")]),
        ("439", 1, [("43.9", "alarm")]),
        ("0.44", 1, [("44", "alarm")]),
        ("4.39", 1, [("43.9", "info")]),
        ("4.39", 2, []),
        ("0.44", 2, []),
        ("0.912", 2, []),
    ],
)
def test_a_score_with_its_digits_intact_has_slipped(odd, decimals, found, turn):
    assert slips(turn(table(odd, decimals))) == found


def test_a_system_that_collapses_everywhere_has_not_slipped():
    lines = table("4.394")
    lines[2][2:] = "11.20", "12.35"
    assert slips(lines) == []


@pytest.mark.parametrize("heading", ["PPL", "Time", "Params", "Loss"])
def test_a_perplexity_a_time_or_a_size_has_not_slipped(heading):
    lines = table("439.4")
    lines[0][1] = heading
    assert slips(lines) == []
    assert slips(table("439.4"), caption=f"{heading} of each system.") == [("43.94", "info")]


def test_a_slip_gets_one_ticket_and_none_if_an_average_confirms_it(lab):
    def with_average(lines, of):
        means = [f"{sum(map(float, it[1:])) / 3:.2f}" for it in of[1:]]
        return [[*line, mean] for line, mean in zip(lines, ["Avg.", *means], strict=True)]

    wrong = table("4.394")
    papers = {"a": wrong, "b": with_average(wrong, table("43.94")), "c": with_average(wrong, wrong)}
    for name, (head, *rows) in papers.items():
        lab.write(
            f"{name}.md", "Table 1: Accuracy.\n\n" + markdown([head, ["-"] * len(head), *rows])
        )
    assert (lab.command("add", "a.md", "b.md", "c.md").status, lab.check()) == (0, "")
    assert lab.column("select check_name || ' ' || subject from findings order by subject") == [
        "impossible_value a/table-1/S1/A",
        "arithmetic_mismatch b/table-1/S1/Avg.",
    ]
