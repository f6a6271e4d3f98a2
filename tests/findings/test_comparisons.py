import pytest
from scipy import stats

from findings.comparisons import Comparison, judge
from findings.seeds import Seeds, final, g_slope, minus, probe

HIGH, LOW = [20.0, 20.3, 19.9], [10.0, 10.1, 9.6]
FAILS = ["ignored_source"] * 3


def run(seed, outcome):
    value = {"metric": "bleu", "split": "test", "point": None, "value": outcome}
    status = outcome if isinstance(outcome, str) else "completed"
    return {"seed": seed, "status": status, "values": [value]}


def judged(first, second, sign, copies=1):
    arms = {"A": first, "B": second}
    seeds = Seeds({("s", arm): [run(*it) for it in enumerate(arms[arm])] for arm in arms})
    each = Comparison(arms=["A", "B"], reading=final("bleu", "test"), unit="bleu", sign=sign)
    return judge(seeds, "s", dict.fromkeys(range(copies), each))[0]


@pytest.mark.parametrize(
    ("first", "second", "sign", "verdict", "words"),
    [
        (HIGH, LOW, 1, "same_direction", "+10.17 bleu"),
        (HIGH, LOW, -1, "reversed", "+10.17 bleu"),
        (LOW, HIGH, 0, "decrease", "-10.17 bleu"),
        (HIGH, HIGH, 1, "inconclusive", "could detect"),
        (FAILS, HIGH, -1, "same_direction", "A fails: 3 of 3 seeds ignored the source"),
        (FAILS, HIGH, 1, "reversed", "B gives 20.07 bleu"),
        ([*FAILS[:2], 9.0], HIGH, 1, "inconclusive", "2 of 3 seeds"),
        (HIGH, FAILS, 0, "increase", "B fails"),
        (FAILS, FAILS, -1, "inconclusive", "B fails"),
        ([*LOW[:2], "diverged"], HIGH, -1, "inconclusive", "a verdict needs 3 that trained"),
        (FAILS[:2], HIGH, -1, "inconclusive", "Only 2 seeds"),
        ([], HIGH, 1, "not_run", "not yet measured"),
    ],
)
def test_a_comparison_is_judged_by_the_seeds_at_hand(first, second, sign, verdict, words):
    finding = judged(first, second, sign)
    assert finding.verdict == verdict
    assert words in finding.text


def test_the_interval_is_welchs_at_the_last_look_and_widens_with_its_family():
    low, high = stats.ttest_ind(HIGH, LOW, equal_var=False).confidence_interval(0.99)
    finding = judged([*HIGH, 50.0], [*LOW, 0.0], 1)
    assert (finding.seeds, finding.text) == (
        3,
        f"+10.17 bleu (99% interval {low:+.2f} to {high:+.2f}).",
    )
    assert "99.5% interval" in judged(HIGH, LOW, 1, copies=2).text


def test_a_slope_is_read_from_its_own_stack_and_sublayers():
    slopes = {("decoder", "a"): 2, ("decoder", "b"): 4, ("decoder", "c"): -9, ("encoder", "a"): 1}
    values = [
        {
            "metric": "scalenorm_g",
            "point": {"stack": stack, "sublayer": sublayer, "layer": str(layer)},
            "value": 8 + slope * layer,
        }
        for (stack, sublayer), slope in slopes.items()
        for layer in (1, 10, 2)
    ]
    assert minus(g_slope("decoder", "a", "b"), g_slope("encoder", "a"))(values) == pytest.approx(2)
    assert probe("scalenorm_g", stack="encoder", layer=10)(values) == 18


def test_a_slope_can_leave_out_the_first_layers():
    point = {"stack": "encoder", "sublayer": "a"}
    values = [
        {"metric": "scalenorm_g", "point": point | {"layer": str(layer)}, "value": g}
        for layer, g in {1: 12, 2: 7, 3: 8}.items()
    ]
    assert g_slope("encoder", "a")(values) == pytest.approx(-2)
    assert g_slope("encoder", "a", first_layer=2)(values) == pytest.approx(1)
