"""Says what would settle an inconclusive effect: how many more seeds, and how long they take."""

from collections.abc import Mapping
from statistics import median

from quality import wording
from quality.statistics.effects import Estimate, chance_to_find, seeds_to_find
from quality.statistics.samples import LOOKS
from quality.verdicts.measured_studies import MeasuredStudy

_LAST_LOOK = max(LOOKS)
# Below this chance of an answer, more seeds are not advised.
_WORTH_RUNNING = 0.15


def outlook(
    study: MeasuredStudy, seeds: Mapping[str, int], estimate: Estimate, claimed: float | None
) -> str:
    """`seeds` counts those that each arm has. `claimed` is the effect to look for."""
    looks = [look for look in LOOKS if look > min(seeds.values())]
    if claimed and abs(claimed - estimate.effect) > estimate.reach:
        # The seeds that would find the claimed effect are beside the point once it is ruled out.
        rest = outlook(study, seeds, estimate, claimed=None)
        return f"At this study's scale, the effect is not as large as claimed. {rest}"
    needed = seeds_to_find(estimate, claimed) if claimed else 0
    too_many = (
        f"An effect of the claimed size needs about {needed:,} seeds an arm, and verdicts stop at "
        f"{_LAST_LOOK}."
    )
    if not looks:
        why = too_many if needed > _LAST_LOOK else f"Verdicts stop at {_LAST_LOOK} seeds."
        return f"{why} More runs of this study cannot settle it."

    target = next((look for look in looks if look >= needed), _LAST_LOOK)
    more = _more_seeds(study, seeds, target)
    if not claimed:
        advice = f"It is judged again after {more}."
    elif needed <= _LAST_LOOK:
        advice = f"If the effect is as large as claimed, {more} would probably settle it."
    elif (chance := chance_to_find(estimate, claimed, target)) >= _WORTH_RUNNING:
        advice = (
            f"{too_many} With {more}, the chance of finding it is about {round(chance, 1):.0%}."
        )
    else:
        return f"{too_many} So {more} would settle it only if the effect is larger."
    if study.most_seeds and study.most_seeds < target:
        advice += f" Set `seeds: {target}` in the study."
    return advice


def _more_seeds(study: MeasuredStudy, seeds: Mapping[str, int], target: int) -> str:
    runs = sum(max(0, target - count) for count in seeds.values())
    cost = wording.counted(runs, "run")
    times = [
        run["seconds"]
        for arm in seeds
        for run in study.runs[arm]
        if run["seconds"] and run["status"] == "completed"
    ]
    if times:
        cost += f", {_duration(runs * median(times))} of training"
    return f"{wording.counted(target - min(seeds.values()), 'more seed')} an arm ({cost})"


def _duration(seconds: float) -> str:
    for unit, length, fewest in (("day", 86_400, 3), ("hour", 3600, 2), ("minute", 60, 1)):
        if seconds >= fewest * length:
            return f"about {wording.counted(round(seconds / length), unit)}"
    return "under a minute"
