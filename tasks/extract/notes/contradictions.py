"""Finds figures that a note gives twice: in its summary and body, or beside what they sum up."""

import re
from collections.abc import Iterator
from decimal import Decimal

from tasks.extract.notes.assertions import Assertion
from tasks.extract.notes.field_statements import COUNTS
from tasks.extract.notes.passages import Paragraph, plain
from warehouse.rows.record_statements import RestatementRow

_DECIMAL = r"(?<![\w.§])\d{1,6}\.\d{1,4}(?!\.?\d)"
_DECIMALS = re.compile(_DECIMAL)
_TOKEN = re.compile(rf"{_DECIMAL}|\w+")
_CHANGE = re.compile(
    rf"(?<![-−±] )(?<![-−])(?P<start>{_DECIMAL})%? (?:→|->|to) (?P<end>{_DECIMAL})%?"
    rf" \([-+−](?P<change>{_DECIMAL})(?: ?(?:%|pp|points?|[A-Z]{{2,}}))?\)"
)
_SIGNED = re.compile(r"\(\**[-+−]\d")
_COUNTED = re.compile(
    rf"(?<![\w-])(?<!of )(?<!of the )(?P<count>{'|'.join(it for it in COUNTS if COUNTS[it] > 1)})"
    r" (?:[a-z]+ )?(?:things|reasons|causes|parts|steps|conditions|ways|points|findings|results"
    r"|takeaways|claims|caveats|limits|limitations|contributions|changes|observations|questions)\b"
    r"[^,;:—(]{0,60}:$",
    re.IGNORECASE,
)
_ANY_COUNT = re.compile(rf"\b(?:{'|'.join(COUNTS)}|\d+|and|or|plus|each|more|other)\b", re.I)
_ITEM = re.compile(r"([ \t]*)(?:[-*+]|\d+[.)])[ \t]")


def restatements_in(
    document: str, paragraphs: list[Paragraph], assertions: list[Assertion]
) -> Iterator[RestatementRow]:
    """Both those that agree and those that do not."""
    positions = {it.start: at for at, it in enumerate(paragraphs)}
    found = list(_in_summary(assertions))
    for assertion in assertions:
        found += _changes(assertion)
        is_lead_in = assertion.sentence.own.rstrip("*_ \n").endswith(":")
        if is_lead_in and (counted := _COUNTED.search(assertion.own)):
            at = positions[assertion.paragraph.start] + 1
            items = _count_items(paragraphs[at : at + 200])
            if items > 1 and len(_ANY_COUNT.findall(assertion.own)) == 1:
                agrees = COUNTS[counted["count"].lower()] == items
                found.append((assertion, "count", counted["count"], str(items), agrees))
    for assertion, kind, stated, expected, agrees in found:
        sentence = assertion.sentence
        yield RestatementRow(
            document=document,
            line=sentence.line_of(stated),
            kind=kind,
            stated=stated,
            expected=expected,
            agrees=agrees,
            sentence=plain(sentence.typed),
        )


_Found = tuple[Assertion, str, str, str, bool]


def _in_summary(assertions: list[Assertion]) -> Iterator[_Found]:
    """A number of the summary, where the body has the same words around one number."""
    with_numbers = [it for it in assertions if _DECIMALS.search(it.sentence.own)]
    summary = [it for it in with_numbers if it.paragraph.text.startswith("summary:")]
    if not summary:
        return
    in_body: dict[tuple[str, ...], set[str]] = {}
    body = [it for it in with_numbers if not it.paragraph.text.startswith("summary:")]
    for assertion in body:
        for number, context in _with_contexts(assertion.own):
            in_body.setdefault(context, set()).add(number)
    of_body, of_summary = (
        {Decimal(it) for each in part for it in _DECIMALS.findall(each.text)}
        for part in (body, summary)
    )
    for assertion in summary:
        for number, context in _with_contexts(assertion.own):
            if len(others := in_body.get(context, set())) != 1:
                continue
            (other,) = others
            if abs(Decimal(number) - Decimal(other)) <= max(map(_tolerance, (number, other))):
                yield assertion, "summary", number, other, True
            elif Decimal(number) not in of_body and Decimal(other) not in of_summary:
                has_both_sides = context[0] and context[-1]
                if has_both_sides or _is_a_slip(number, other):
                    yield assertion, "summary", number, other, False


def _with_contexts(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each number with the words before it, with those after it, and with both."""
    tokens = _TOKEN.findall(text.lower())
    for at, token in enumerate(tokens):
        if _DECIMALS.fullmatch(token):
            before, after = tokens[max(0, at - 3) : at], tokens[at + 1 : at + 4]
            if sum(len(it) > 3 for it in (*before, *after)) >= 2:
                yield token, (*before, "", *after)
            for side in ((*before[-2:], ""), ("", *after[:2])):
                if any(len(it) > 2 for it in side):
                    yield token, side


def _is_a_slip(one: str, other: str) -> bool:
    """Whether one digit differs, or two have changed places."""
    if len(one) != len(other):
        return False
    differing = sum(a != b for a, b in zip(one, other, strict=True))
    return differing == 1 or (differing == 2 and sorted(one) == sorted(other))


def _changes(assertion: Assertion) -> Iterator[_Found]:
    """As in "81.35 → 82.87 (+1.52)". The change may be absolute or relative."""
    for found in _CHANGE.finditer(assertion.own) if _SIGNED.search(assertion.sentence.own) else ():
        start, end, change = map(Decimal, found.groups())
        difference, slack = abs(end - start), _tolerance(found["start"]) + _tolerance(found["end"])
        scales = [Decimal(1), Decimal(100), *(100 / it for it in (start, end, 100 - start) if it)]
        agrees = any(
            abs(difference * it - change) <= slack * abs(it) + _tolerance(found["change"])
            for it in scales
        )
        yield assertion, "change", found["change"], str(difference), agrees


def _tolerance(number: str) -> Decimal:
    return Decimal("0.5").scaleb(-len(number.partition(".")[2]))


def _count_items(paragraphs: list[Paragraph]) -> int:
    """Of the list that these start with. Zero if it may go on after another paragraph."""
    if not (paragraphs and (first := _ITEM.match(paragraphs[0].text))):
        return 0
    count, margin = 0, len(first[1])
    for at, paragraph in enumerate(paragraphs):
        item = _ITEM.match(paragraph.text)
        indent = len(paragraph.text) - len(paragraph.text.lstrip(" \t"))
        if item and indent == margin:
            count += 1
        elif indent <= margin:
            resumed = (re.match(rf"\s*{count + 1}[.)]", it.text) for it in paragraphs[at:][:6])
            return 0 if any(resumed) else count
    return count
