"""Words what a factorial study found about each change in a claim, for tickets and summaries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from quality import wording
from warehouse.reader import Reader, Row

# One row is a factor's effect on a claim's metric, or on its study's secondary metric.
_EFFECTS = """
    select subject, studies.dataset, effects.*, effects.metric = claims.metric as is_claimed
    from (
        select unnest(subjects) as tested, rowid as stored, * from internal.factor_effects
    ) as effects
    join internal.claims on subject = tested
    join internal.studies using (study_id)
    where effects.metric in (claims.metric, studies.secondary)
    order by study_id, position, stored
"""


@dataclass(frozen=True)
class Separation:
    """One study's effects of the changes between a claim's two arms."""

    effects: Sequence[Row]
    """On the claim's metric."""
    secondary: Sequence[Row]

    @property
    def study_id(self) -> str:
        return str(self.effects[0]["study_id"])

    @property
    def has_several_changes(self) -> bool:
        return len({it["factor"] for it in self.effects}) > 1

    def answers(self, with_outlook: bool = True) -> list[str]:
        """A few plain sentences for the claim's metric, and then for the secondary one."""
        first = self.effects[0]
        outlook = first["outlook"] if with_outlook else None
        answers = [wording.joined(" ", f"On {_measure(first)}, {_findings(self.effects)}", outlook)]
        if self.secondary:
            answers.append(
                f"On the secondary metric, {_measure(self.secondary[0])}, "
                f"{_findings(self.secondary)} That is no verdict on {first['metric']}."
            )
        return answers

    def paragraph(self) -> str:
        first, seeds = self.effects[0], min(it["seeds"] for it in self.effects)
        lines = [
            f"Study {self.study_id} separates the changes, at {_scale(first)} with {seeds} seeds "
            "an arm:",
            *(f"- {it}" for it in self.answers()),
        ]
        if first["scale"] == "reduced":
            lines.append(
                "At reduced scale these speak only to directions, not to the paper's numbers."
            )
        details = (f"- {it['summary']}" for it in (*self.effects, *self.secondary))
        return "\n".join([*lines, "", "In detail:", *details])

    def conclusive(self) -> list[str]:
        """A sentence for each clear main effect on the claim's metric, for a repair to a note."""
        return [
            f"In a rerun at {_scale(it)}, with {it['seeds']} seeds an arm, the effect of "
            + re.sub(r"\): ([-+])", r") was \1", it["summary"], count=1)
            + "."
            for it in self.effects
            if it["verdict"] != "inconclusive" and it["change"] is not None
        ]


def separations(reader: Reader) -> dict[str, list[Separation]]:
    """By claim, one for each study whose factorial has both of its arms."""
    found: dict[str, list[Separation]] = {}
    for subject, rows in reader.grouped("subject", _EFFECTS).items():
        for _, group in groupby(rows, itemgetter("study_id")):
            effects = list(group)
            if claimed := [it for it in effects if it["is_claimed"]]:
                secondary = [it for it in effects if not it["is_claimed"]]
                found.setdefault(subject, []).append(Separation(claimed, secondary))
    return found


def _findings(effects: Sequence[Row]) -> str:
    """Sentences about one metric, the clear effects first. The first continues "On bleu, "."""
    clear = [_clear_effect(it) for it in effects if it["verdict"] != "inconclusive"]
    unclear = [it["factor"] for it in effects if it["verdict"] == "inconclusive" and it["change"]]
    if not clear:
        return "no change has a clear effect."
    rest = f" Changing {' or '.join(dict.fromkeys(unclear))} has no clear effect."
    return f"{', and '.join(clear)}.{rest if unclear else ''}"


def _clear_effect(effect: Row) -> str:
    if effect["change"] is None:
        return f"the effects of {effect['factor'].replace(' × ', ' and ')} depend on each other"
    size = wording.show(abs(effect["effect"]), effect["ci_high"] - effect["ci_low"] or None)
    verb = "raises" if effect["effect"] > 0 else "lowers"
    return f"changing {effect['factor']} ({effect['change']}) {verb} it by {size}"


def _measure(effect: Row) -> str:
    return wording.measure(effect["split"], effect["metric"])


def _scale(effect: Row) -> str:
    return wording.joined(" on ", f"{effect['scale']} scale", effect["dataset"])
