"""Whether a number in prose can be a printed value, or the gap between two."""

import pytest

from quality.statistics.quotations import quotes, reading_of


@pytest.mark.parametrize(
    ("stated", "agrees"),
    [
        *((it, True) for it in ("68.8", "69", "68", "0.688", "68.83", "-68.8")),
        *((it, False) for it in ("68.7", "70", "67", "68.91", "6880", "6.88")),
    ],
)
def test_a_value_may_be_rounded_cut_short_or_a_fraction(stated, agrees):
    assert quotes(stated, "68.8") == agrees


@pytest.mark.parametrize(
    ("stated", "unit", "hedge", "reading"),
    [
        ("20.0", "points", None, "absolute"),
        ("33.3", "%", None, "relative"),
        ("33.3", "points", None, None),
        ("50.0", "%", None, "error reduction"),
        ("1.33", "×", None, "ratio"),
        ("18", "points", None, None),
        ("18", "points", "about", "absolute"),
        ("15", "points", "above", "absolute"),
        ("25", "points", "above", None),
    ],
)
def test_a_gain_is_read_in_each_usual_way(stated, unit, hedge, reading):
    assert reading_of(stated, unit, hedge, [("80.0", "60.0")]) == reading
