"""An arm's seeds, and how many of them are judged."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

# The seed counts at which a verdict is drawn, and the error rate that each may spend.
LOOKS = {3: 0.01, 5: 0.02, 10: 0.02}
FEWEST_SEEDS = min(LOOKS)

# numpy's nan_to_num stores infinity as 1.8e308, and sums of such values overflow in their turn.
_OVERFLOW = 1e300

Outcome = float | str
"""A seed's value, or the status with which it failed to train."""


@dataclass(frozen=True)
class Sample:
    """The values of an arm's seeds that trained, and the statuses of those that did not."""

    values: tuple[float, ...]
    failures: tuple[str, ...] = ()

    @property
    def seeds(self) -> int:
        return len(self.values) + len(self.failures)

    @property
    def alpha(self) -> float:
        return LOOKS[self.seeds]

    @property
    def fails(self) -> bool:
        return len(self.failures) > len(self.values)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @cached_property
    def sd(self) -> float:
        return statistics.stdev(self.values)

    def describe_failures(self) -> str:
        ways = {"diverged": "diverged", "ignored_source": "ignored the source"}
        counts = Counter(self.failures)
        return ", ".join(
            f"{counts[way]} of {self.seeds} seeds {ways[way]}" for way in sorted(counts)
        )


def is_overflow(value: float) -> bool:
    """Whether a value is so near the largest float that it counts as infinite."""
    return not abs(value) < _OVERFLOW


def judged_samples(*arms: Sequence[Outcome]) -> list[Sample]:
    """The first 3, 5 or 10 seeds of each arm, whichever is the most that all of them have."""
    available = min(len(outcomes) for outcomes in arms)
    seeds = max((look for look in LOOKS if look <= available), default=available)
    return [
        Sample(
            tuple(outcome for outcome in outcomes[:seeds] if not isinstance(outcome, str)),
            tuple(outcome for outcome in outcomes[:seeds] if isinstance(outcome, str)),
        )
        for outcomes in arms
    ]
