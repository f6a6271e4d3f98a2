"""Whether a number in prose can be a printed value, or the gap between two of them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal

from quality.statistics.arithmetic import Interval, mean, percent_change, printed

Reading = Literal["absolute", "relative", "error reduction", "ratio"]
Pair = tuple[str, str]
"""The digits of a treatment and of its baseline."""

_ABOUT = Decimal("0.15")


def quotes(stated: str, digits: str) -> bool:
    """Whether `stated` is `digits` rounded, cut short, or as a percentage. Signs are ignored."""
    said = abs(Decimal(stated))
    for shift in (0, 2, -2):
        cell = abs(Decimal(digits)).scaleb(shift)
        if shift and min(said, abs(Decimal(digits))) > 1:
            continue
        ours, theirs = printed(str(said)), printed(str(cell))
        step = ours.high - ours.low
        if step == theirs.high - theirs.low:
            fits = said == cell
        elif step > theirs.high - theirs.low:
            fits = ours.low <= cell < said + step
        else:
            fits = theirs.low <= said <= theirs.high
        if fits:
            return True
    return False


def allowed_by(stated: str, hedge: str | None) -> Interval:
    """The sizes that a stated gain is true of, if it was rounded or cut short."""
    size = abs(Decimal(stated))
    rounded = printed(str(size))
    low, high = rounded.low, size + (rounded.high - rounded.low) * Decimal("0.99")
    if hedge == "about":
        return Interval(min(low, size * (1 - _ABOUT)), max(high, size * (1 + _ABOUT)))
    if hedge == "above":
        return Interval(low, Decimal("Infinity"))
    return Interval(Decimal(0) if hedge == "below" else low, high)


def gaps(pairs: Sequence[Pair], unit: str | None) -> Iterator[tuple[Reading, Interval]]:
    """The size of the mean gap between the pairs, in each way that papers state one."""
    one, other = (mean([printed(it) for it in side]) for side in zip(*pairs, strict=True))
    fractions = max(abs(one.middle), abs(other.middle)) <= 1
    if unit != "×":
        yield "absolute", _size(one - other)
        if fractions:
            yield "absolute", _size(one - other).times(100)
    if unit not in ("%", "×"):
        return
    for change in _percent_changes(one, other):
        if unit == "%":
            yield "relative", _size(change)
        else:
            yield "ratio", Interval(1 + change.low / 100, 1 + change.high / 100)
            yield "ratio", _size(change).times(Decimal("0.01"))
    if unit == "%":
        whole = Decimal(1 if fractions else 100)
        errors = [Interval(whole, whole) - it for it in (one, other)]
        yield from (("error reduction", _size(it)) for it in _percent_changes(*errors))
    if len(pairs) > 1 and unit == "%":
        each = [next(_percent_changes(*map(printed, pair)), None) for pair in pairs]
        if changes := [it for it in each if it]:
            yield "relative", _size(mean(changes))


def reading_of(
    stated: str, unit: str | None, hedge: str | None, pairs: Sequence[Pair]
) -> Reading | None:
    """The first way in which the stated gain follows from the pairs, whatever its sign."""
    allowed = allowed_by(stated, hedge)
    return next((reading for reading, gap in gaps(pairs, unit) if gap.meets(allowed)), None)


def _percent_changes(one: Interval, other: Interval) -> Iterator[Interval]:
    """Some papers divide by the treatment. That is taken as their reading only if it is exact."""
    exact = [Interval(it.middle, it.middle) for it in (other, one)]
    for after, before in ((one, other), exact):
        if not before.low <= 0 <= before.high:
            yield percent_change(after, before)


def _size(change: Interval) -> Interval:
    ends = sorted((abs(change.low), abs(change.high)))
    return Interval(Decimal(0) if change.low <= 0 <= change.high else ends[0], ends[1])
