"""A claim's two arms differ in dataset, split or scoring.

What either arm leaves unknown is not counted as a difference, nor is what the claim credits.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quality.causes import Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.checks.extracted_claims import judged_claims
from quality.wording import SECOND_HAND, list_text
from warehouse.reader import Reader, Row

ASPECTS = ("dataset", "split", "scoring")
_MOST_SENTENCES = 5
_HOW_TO_SETTLE = {
    "dataset": "The vocabulary does not know both names, so they may mean one thing. If they do, "
    "spell them alike. If not, list both under `datasets` in vocabulary.yaml.",
    "split": "The two names may mean one thing. Call each of them train, dev or test, or give "
    "each its own name.",
}
_UNKNOWN_NAMES = Cause(
    "A claim's two arms name their dataset or split differently, and the names may mean one thing.",
    "Spell them alike if they do. If not, list both datasets in vocabulary.yaml, or call each "
    "split train, dev or test.",
)
_PARTLY_GIVEN = Cause(
    "The paper file does not say for both arms of a claim how they were measured.",
    "Give both rows, or their whole table, the `dataset`, `split` or `scoring` that is missing.",
)
_NOT_GIVEN = Cause(
    "The paper file gives a claim's table no `dataset`, `split` or `scoring`, so it is not known "
    "whether its arms were measured alike.",
    "Give the table its `dataset` and `split`. Where a row was measured in another way, give "
    "that row its own.",
)


class Comparison(NamedTuple):
    """One aspect of how a treatment cell and its baseline were measured."""

    aspect: str
    treatment: Row
    baseline: Row
    same_dataset: bool | None

    @property
    def keys(self) -> tuple[str | None, str | None]:
        """The keys of the spellings, which the evidence holds."""
        return self.baseline[f"{self.aspect}_key"], self.treatment[f"{self.aspect}_key"]

    @property
    def is_same(self) -> bool | None:
        """None if either is not given, or if the two names may or may not mean one thing."""
        if self.aspect == "dataset":
            return self.same_dataset
        if None in self.keys:
            return None
        # What one arm calls test, the other may call by its name, such as newstest2014.
        if self.aspect == "split" and (
            self.treatment["split_resolved"] != self.baseline["split_resolved"]
        ):
            return None
        return self.keys[0] == self.keys[1]

    @property
    def is_not_given(self) -> bool:
        """Two cells of one table that both leave an aspect out are taken to share it."""
        if self.keys != (None, None):
            return None in self.keys
        return len({self.treatment["table_id"], self.baseline["table_id"]} - {None}) > 1

    def sentence(self) -> str:
        aspect, treatment, baseline, _ = self
        return (
            f'The {aspect} of "{treatment["row_label"]}" is {treatment[aspect]} '
            f'({treatment["location"]}), and that of "{baseline["row_label"]}" is '
            f"{baseline[aspect]} ({baseline['location']})."
        )


def run(reader: Reader, papers: Sequence[str] | None = None) -> Iterator[Result]:
    with judged_claims(reader, papers):
        by_claim = reader.grouped("subject", read_sql(__file__, "pairs"))
    for pairs in by_claim.values():
        comparisons = [
            Comparison(aspect, pair["treatment"], pair["baseline"], pair["same_dataset"])
            for pair in pairs
            for aspect in ASPECTS
            if aspect not in (pair["credit_keys"] or ())
        ]
        if comparisons:
            yield judge(Subject.of_claim(pairs[0]), comparisons)


def judge(subject: Subject, comparisons: Sequence[Comparison]) -> Result:
    known = [it for it in comparisons if it.is_same is not None]
    if differing := [it for it in known if not it.is_same]:
        second_hand = any(
            it.treatment["second_hand"] or it.baseline["second_hand"] for it in comparisons
        )
        return _finding(subject, differing, second_hand)
    # Before what is not given, since only a blocked result keeps an earlier ticket open.
    if unresolved := [it for it in comparisons if it.is_same is None and None not in it.keys]:
        first = min(unresolved, key=Comparison.sentence)
        return Skipped(
            subject,
            _UNKNOWN_NAMES,
            f"{first.sentence()} {_HOW_TO_SETTLE[first.aspect]}",
            blocked=True,
        )
    if missing := " and ".join(sorted({it.aspect for it in comparisons if it.is_not_given})):
        return Skipped(
            subject, _PARTLY_GIVEN, f"The {missing} of one arm, or of both, is not given."
        )
    if not known:
        return Skipped(subject, _NOT_GIVEN)
    return Passed(subject)


def _finding(subject: Subject, differing: Sequence[Comparison], second_hand: bool) -> Flagged:
    aspects = " and ".join(sorted({it.aspect for it in differing}))
    sentences = sorted({it.sentence() for it in differing})[:_MOST_SENTENCES]
    pairs = sorted({(it.treatment["cell_id"], it.baseline["cell_id"]) for it in differing})
    return Flagged(
        subject,
        title=f"The two arms differ in {aspects}",
        message=f"{' '.join(sentences)} So the gap between them may come from how they were "
        "measured.\n\nThe two names may mean one thing, the paper may show that the difference "
        f"does not matter, or the paper file may describe an arm wrongly."
        f"{SECOND_HAND * second_hand}",
        repair=f"Compare arms that were measured alike, or say that these differ in {aspects}.",
        evidence=list_text(sorted({(it.aspect, *it.keys) for it in differing})),
        cells=[cell for pair in pairs for cell in pair],
    )


CHECK = Check(
    name="incomparable_protocol",
    idle=Idle(
        unless="from internal.claim_cells where baseline_cell is not null",
        reason="No claim compares two arms. To have one checked, type it under `claims` in a "
        "paper file.",
    ),
    run=run,
    reads_record=False,
    for_papers=run,
    unaided=True,
)
