"""A sentence credits one change, and the two rows that it compares differ in more."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from quality.causes import Cause
from quality.checks.base import Discrepancy, Flagged, Passed, Result, Skipped, Subject, read_sql
from quality.verdicts.separations import Separation, separations
from quality.wording import SECOND_HAND, joined
from warehouse.reader import Reader, Row

_CHANGES = """
    from internal.credit_changes
    where subject in (
        select subject from internal.claims
        where $1::varchar[] is null or list_contains($1, paper_id)
    )
    order by subject, position
"""
_MOST_LISTED = 4
_LEVELS = {"true": "on", "false": "off", "": "unnamed"}
_RULED_OUT = (
    "the other change is named in the sentence, beside it or in the caption",
    "what is credited is a name for both changes",
    "the other change is an outcome, such as parameters or time",
    "the sentence also fits a comparison with only one change",
)
_READER_NUMBERING = re.compile(r"#\d+")
_ALREADY_FOUND = Cause(
    "Another finding already reports the same changes in this table.",
    remedy=None,
)


@dataclass(frozen=True)
class Credit:
    """A row of credits.sql, with the changes between its two systems."""

    row: Row
    changes: Sequence[Row]

    def having(self, *statuses: str) -> list[Row]:
        return [it for it in self.changes if it["status"] in statuses]

    @property
    def is_alarm(self) -> bool:
        return bool(self.row["sure"] and any(it["sure"] for it in self.having("uncredited")))

    @property
    def uncredited(self) -> list[Row]:
        """An alarm lists only what the table plainly shows, and the paper does not mention."""
        if self.is_alarm:
            return [it for it in self.having("uncredited") if it["sure"]]
        return self.having("uncredited", "admitted")

    @property
    def key(self) -> str:
        """Equal for the sentences that credit the same change between the same two systems."""
        credited = sorted(it["factor"] for it in self.having("credited"))
        facts = joined("|", self.row["table_name"], *self.row["systems"], *credited)
        return f"{self.row['paper_id']}/credit-{hashlib.sha256(facts.encode()).hexdigest()[:8]}"

    @property
    def comparison(self) -> tuple[str, ...]:
        return self.row["paper_id"], self.row["table_id"], *self.row["systems"]

    @property
    def subject(self) -> Subject:
        return Subject(self.key, self.row["paper_id"], self.row["location"], self.row["subject"])


def run(reader: Reader, papers: Sequence[str] | None) -> Iterator[Result]:
    if not (rows := reader.rows(read_sql(__file__, "credits"), papers)):
        return
    changes = reader.grouped("subject", _CHANGES, papers)
    ablations = reader.grouped("subject", read_sql(__file__, "ablations"))
    effects = separations(reader)

    def finding(credit: Credit, is_alarm: bool) -> Flagged:
        claim = credit.row["subject"]
        return _finding(credit, is_alarm, ablations.get(claim, ()), effects.get(claim, ()))

    credits = [Credit(it, changes[it["subject"]]) for it in rows]
    of_notes = _one_for_each_note([it for it in credits if it.row["document"]])
    # What can be repaired is the record, so a note's finding takes the place of its paper's.
    taken_over = {it.comparison for it in of_notes if it.is_alarm}
    of_papers = [it for it in credits if not (it.row["document"] or it.comparison in taken_over)]
    yield from _judge_papers(of_papers, finding)
    judged = {it.comparison for it in of_papers}
    for credit in (it for it in of_notes if it.comparison not in judged):
        yield finding(credit, credit.is_alarm) if credit.uncredited else Passed(credit.subject)


def _one_for_each_note(credits: Sequence[Credit]) -> list[Credit]:
    """Of a note's sentences on the same two systems, the one that is most at fault."""
    alike: dict[tuple[str, ...], list[Credit]] = {}
    for it in credits:
        alike.setdefault((it.row["document"], *it.comparison), []).append(it)
    return [
        max(each, key=lambda it: (it.is_alarm, not it.row["answered"], bool(it.uncredited)))
        for each in alike.values()
    ]


def _judge_papers(
    sentences: Sequence[Credit], finding: Callable[[Credit, bool], Flagged]
) -> Iterator[Result]:
    by_key: dict[str, list[Credit]] = {}
    for it in sentences:
        by_key.setdefault(it.key, []).append(it)
    listed: set[tuple[str, ...]] = set()
    for credits in by_key.values():
        credit = max(credits, key=lambda it: (it.is_alarm, bool(it.uncredited)))
        if not credit.uncredited:
            yield Passed(credit.subject)
            continue
        # A paper that admits the other change where it makes the same comparison has not hidden it.
        is_alarm = credit.is_alarm and not any(
            it.having("admitted", "shared") and not it.having("uncredited") for it in credits
        )
        cause = (credit.row["paper_id"], credit.row["table_name"], *_factors(credit.uncredited))
        if not is_alarm and cause in listed:
            yield Skipped(credit.subject, _ALREADY_FOUND)
            continue
        listed.add(cause)
        yield finding(credit, is_alarm)


def _factors(changes: Sequence[Row]) -> list[str]:
    return sorted(it["factor"] for it in changes)


def _finding(
    credit: Credit, is_alarm: bool, ablations: Sequence[Row], effects: Sequence[Separation]
) -> Flagged:
    row = credit.row
    treatment, baseline = row["treatment"], row["baseline"]
    others = _listed(credit.uncredited)
    lines = "columns" if row["turned"] else "rows"
    levels = sorted(f"{it['factor']}:{it['before']}:{it['after']}" for it in credit.uncredited)
    result = f"{baseline['digits']} → {treatment['digits']}"
    if row["columns"] > 1:
        result = f"A mean gain of {row['gain']}" if row["gain"] else "A mean gain"
    return Flagged(
        credit.subject,
        title=f'{result} is credited to "{row["words"]}", but the {lines} also differ in {others}',
        message=_message(credit, is_alarm, ablations, effects),
        repair=f"Say that the comparison also changes {others}, or compare two {lines} that differ "
        "only in what is credited.",
        evidence=joined("|", baseline["digits"], treatment["digits"], *levels),
        severity=None if is_alarm else "info",
        cells=[baseline["cell_id"], treatment["cell_id"]],
        rests_on=row["rests_on"],
        facts={
            "credited": [_worded(it) for it in credit.having("credited")],
            "uncredited": [_worded(it) for it in credit.uncredited],
            "conclusive": [sentence for it in effects for sentence in it.conclusive()],
        },
        discrepancy=Discrepancy(
            kind="credit",
            printed_cells=[treatment["cell_id"]],
            expected_cells=[baseline["cell_id"]],
            words=[
                it for it in (row["words"], row["gain"], _score(baseline), _score(treatment)) if it
            ],
            printed=joined("; ", _score(treatment), row["gain"]),
            expected=_score(baseline),
            table=treatment["table_id"],
            row_label=treatment["row_label"],
            column_label=treatment["column_label"],
            sentence=row["sentence"],
            ruled_out=_RULED_OUT if is_alarm else (),
        ),
    )


def _score(cell: Row) -> str:
    """As printed, without a spread or a remark."""
    number = re.search(r"[-−]?[\d.,]*\d", cell["text"])
    return number[0] if number else str(cell["digits"])


def _worded(change: Row) -> str:
    before, after = (_LEVELS.get(change[it], change[it]) for it in ("before", "after"))
    where = f", by {change['other_table']}" if change["other_table"] else ""
    return f"{change['words']} ({before} → {after}{where})"


def _listed(changes: Sequence[Row]) -> str:
    more = len(changes) - _MOST_LISTED
    *first, last = [*map(_worded, changes[:_MOST_LISTED]), *[f"{more} more"] * (more > 0)]
    return f"{', '.join(first)} and {last}" if first else last


def _message(
    credit: Credit, is_alarm: bool, ablations: Sequence[Row], effects: Sequence[Separation]
) -> str:
    row = credit.row
    treatment, baseline = row["treatment"], row["baseline"]
    system, column = ("column_label", "row_label")[:: 1 if row["turned"] else -1]
    line = "column" if row["turned"] else "row"
    before, after = (
        f"the {line} with {_score(it)}"
        if _READER_NUMBERING.search(it[system])
        else f'"{it[system]}" ({_score(it)})'
        for it in (baseline, treatment)
    )
    found_by = {
        "scores": "It quotes",
        "gain": f"Its {row['gain']} is the gap between",
        "score": "It seems to compare",
        "names": "It seems to compare",
    }[row["basis"]]
    compared = (
        f'{found_by} {before} and {after} in {row["table_name"]}, under "{treatment[column]}"'
    )
    if row["columns"] > 1:
        compared = (
            f'Its {row["gain"] or "gain"} is the mean gap from "{baseline[system]}" to '
            f'"{treatment[system]}" in {row["table_name"]}, over {row["columns"]} scores'
        )
    paragraphs = [
        f'The sentence credits "{row["words"]}". {compared}. These {line}s also differ in '
        f"{_listed(credit.uncredited)}, which it does not credit. The comparison alone cannot say "
        f"what each change contributes.{SECOND_HAND * treatment['second_hand']}"
    ]
    for it in ablations:
        gap = Decimal(it["value_after"]) - Decimal(it["value_before"])
        paragraphs.append(
            f"The table has two {line}s that differ only in what is credited. They give "
            f"{it['value_before']} → {it['value_after']}, a change of {gap:+f} ({it['location']})."
        )
    if not credit.having("uncredited"):
        paragraphs.append(
            f"This is only a hint: the {'note' if row['document'] else 'paper'} mentions the other "
            "change in or beside the sentence."
        )
    elif not is_alarm:
        paragraphs.append(
            f"This is only a hint: the sentence may mean other {line}s or the whole system, and "
            "the paper may separate the changes elsewhere."
        )
    return "\n\n".join(paragraphs + [it.paragraph() for it in effects])
