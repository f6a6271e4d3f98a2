"""A typed claim's two arms differ in a factor that it does not credit.

A factor that either arm leaves unknown is not counted as a difference.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from quality.causes import UNKNOWN_FACTORS
from quality.checks.base import Flagged, Passed, Result, Skipped, Subject, read_sql
from quality.verdicts.separations import Separation, separations
from quality.wording import SECOND_HAND, joined, list_text
from warehouse.reader import Reader, Row

Spellings = Mapping[tuple[str, str], str]
"""How papers spell each factor and level that the vocabulary knows."""

_CLAIMS = """
    select subject, paper_id, location, kind, metric, credits, measure, stated, stated_low,
        stated_high
    from internal.claims
    where method = 'person' and ($1::varchar[] is null or list_contains($1, paper_id))
"""


class Change(NamedTuple):
    """A factor whose level differs between a claim's arms."""

    factor: str
    before: str
    after: str

    def worded(self, spellings: Spellings) -> str:
        levels = [(self.factor, self.before), (self.factor, self.after)]
        known = all(level in spellings for level in levels)
        before, after = (spellings[it] if known else it[1] for it in levels)
        return f"{self.factor} ({before} → {after})"


def run(reader: Reader, papers: Sequence[str] | None) -> Iterator[Result]:
    if not (claims := reader.rows(_CLAIMS, papers)):
        return
    pairs, ablations = (
        reader.grouped("subject", read_sql(__file__, name)) for name in ("pairs", "ablations")
    )
    sources = reader.grouped("cell_id", read_sql(__file__, "source_rows"))
    effects = separations(reader)
    spellings = {
        (it["factor"], it["level"]): it["spelling"] for it in reader.rows("from internal.levels")
    }
    for claim in claims:
        if (key := claim["subject"]) not in pairs:
            continue
        evidence = ablations.get(key, ()), effects.get(key, ())
        result = judge(claim, pairs[key], spellings, *evidence)
        quoted = [it for cell in _cells(pairs[key]) for it in sources.get(cell["cell_id"], ())]
        if isinstance(result, Skipped) and quoted:
            filled = [_with_source_factors(it, sources) for it in pairs[key]]
            if isinstance(found := judge(claim, filled, spellings, *evidence), Flagged):
                result = replace(found, rests_on=sorted({it["source_id"] for it in quoted}))
        yield result


def _with_source_factors(pair: Row, sources: Mapping[str, Sequence[Row]]) -> Row:
    """A quoted row with no factors of its own takes its source row's."""
    filled = {}
    for arm, other in (("baseline", "treatment"), ("treatment", "baseline")):
        factors, keys = pair[other]["factors"], pair[other]["factor_keys"] or {}
        # Two papers may spell one level in two ways.
        spelled = dict(zip(keys.items(), factors.values(), strict=False))
        taken = {
            it["factor"]: spelled.get((it["factor_key"], it["level_key"]), it["level"])
            for it in sources.get(pair[arm]["cell_id"], ())
        }
        filled[arm] = pair[arm] | {"factors": taken | pair[arm]["factors"]}
    return filled


def judge(
    claim: Row,
    pairs: Sequence[Row],
    spellings: Spellings,
    ablations: Sequence[Row] = (),
    effects: Sequence[Separation] = (),
) -> Result:
    subject, credits = Subject.of_claim(claim), set(claim["credits"])
    changes: set[Change] = set()
    given: set[str] = set()
    one_sided: set[str] = set()
    for pair in pairs:
        before, after = pair["baseline"]["factors"], pair["treatment"]["factors"]
        given |= before.keys() | after.keys()
        one_sided |= before.keys() ^ after.keys()
        changes |= {
            Change(it, before[it], after[it])
            for it in before
            if after.get(it) not in (None, before[it])
        }
    uncredited = sorted(it.worded(spellings) for it in changes if it.factor not in credits)
    # A credited factor that neither arm has may be an uncredited one under another name.
    absent = sorted(it for it in claim["credits"] if it not in given)

    if len({it.factor for it in changes} - credits) > len(absent):
        credited = sorted(it.worded(spellings) for it in changes if it.factor in credits)
        return Flagged(
            subject,
            title=_title(claim, credited, uncredited),
            message=_message(claim, pairs, credited, uncredited, ablations, effects),
            repair=f"Say that the comparison also changes {' and '.join(uncredited)}.",
            evidence=_evidence(claim, pairs, changes),
            cells=[pair[arm]["cell_id"] for pair in pairs for arm in ("baseline", "treatment")],
            facts={
                "credited": credited,
                "uncredited": uncredited,
                "conclusive": [sentence for it in effects for sentence in it.conclusive()],
            },
        )
    if uncredited:
        differences = " and ".join(uncredited)
        reason = f"Neither arm gives {', '.join(absent)}, and they differ in {differences}."
    elif unknown := sorted(one_sided - credits):
        reason = f"Only one of its arms gives {', '.join(unknown)}."
    elif not all(cell["described"] for cell in _cells(pairs)):
        reason = "The vocabulary does not resolve the label of one of its arms."
    else:
        return Passed(subject)
    return Skipped(subject, UNKNOWN_FACTORS, reason)


def _cells(pairs: Sequence[Row]) -> list[Row]:
    return [pair[arm] for pair in pairs for arm in ("baseline", "treatment")]


def _evidence(claim: Row, pairs: Sequence[Row], changes: set[Change]) -> str:
    """With the levels as stored, so that a new spelling in the vocabulary reopens no ticket."""
    marked = sorted((it.worded({}), it.factor in claim["credits"]) for it in changes)
    numbers = [[pair["baseline"]["digits"], pair["treatment"]["digits"]] for pair in pairs]
    numbers.sort(key=lambda pair: [(digits is None, digits or "") for digits in pair])
    return joined(
        "|",
        "; ".join(change + str(credited).lower() for change, credited in marked),
        list_text(numbers),
        *_stated(claim),
    )


def _stated(claim: Row) -> list[str]:
    return [claim[it] for it in ("stated", "stated_low", "stated_high") if claim[it] is not None]


def _credit(claim: Row) -> str:
    return " and ".join(claim["credits"]) or "no factor"


def _claimed_result(claim: Row) -> str:
    if claim["kind"] == "failure":
        return "a failure to train"
    if not _stated(claim):
        return joined(" in ", "a difference", claim["metric"])
    figure = " to ".join(_stated(claim)) + "%" * (claim["measure"] == "relative_percent")
    return joined(" ", figure, claim["metric"])


def _title(claim: Row, credited: Sequence[str], uncredited: Sequence[str]) -> str:
    result = _claimed_result(claim)
    return (
        f"{result[0].upper()}{result[1:]} is credited to {' and '.join(credited) or _credit(claim)}"
        f", but the arms {'also ' if credited else ''}differ in {' and '.join(uncredited)}"
    )


def _message(
    claim: Row,
    pairs: Sequence[Row],
    credited: Sequence[str],
    uncredited: Sequence[str],
    ablations: Sequence[Row],
    effects: Sequence[Separation],
) -> str:
    treatment, baseline = (
        '", "'.join(sorted({pair[arm]["row_label"] for pair in pairs}))
        for arm in ("treatment", "baseline")
    )
    also = f", as well as in {' and '.join(credited)}" if credited else ""
    paragraphs = [
        f'The claim credits {_credit(claim)} with {_claimed_result(claim)}, comparing "{treatment}"'
        f' with "{baseline}". These arms differ in {" and ".join(uncredited)}, which it does not '
        f"credit{also}. The comparison alone cannot say what each change contributes."
    ]
    if ablations:
        lines = "\n".join(sorted({_ablation_line(it) for it in ablations}))
        paragraphs.append(f"The paper's own rows already isolate {_credit(claim)}:\n{lines}")
    paragraphs.append(
        f"The paper {'' if ablations else 'may separate the changes in another experiment, '}"
        "may mean the credit for all of them together, or may be described wrongly in its paper "
        f"file.{SECOND_HAND * any(cell['second_hand'] for cell in _cells(pairs))}"
    )
    paragraphs += [it.paragraph() for it in effects]
    if not (effects or ablations):
        paragraphs.append("No study has separated the changes yet.")
    return "\n\n".join(paragraphs)


def _ablation_line(row: Row) -> str:
    rows = joined(", ", f'"{row["row_before"]}" → "{row["row_after"]}"', row["measured_on"])
    return f"- {rows}: {row['value_before']} → {row['value_after']} ({row['location']})"
