"""Finds where a note says something that a field of the record's front matter can settle."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tasks.extract.notes.absent_papers import CLAUSE_END
from tasks.extract.notes.assertions import Assertion, documents_named, is_hypothetical
from tasks.extract.notes.passages import DOCUMENT_ID, plain, word_set
from tasks.project.conventions import Conventions
from warehouse.rows.record_statements import FieldStatementRow

COUNTS = {
    word: number
    for number, words in enumerate(
        ("one,a single,only,sole", "two,both", "three", "four", "five", "six", "seven", "eight"), 1
    )
    for word in words.split(",")
}

_COUNT = rf"(?P<value>{'|'.join(COUNTS)})"
_ID = rf"(?P<target>{DOCUMENT_ID})"
_IDS = rf"{DOCUMENT_ID}(?: \([^()]{{1,200}}\))?"
_START = r"(?:^|(?<=[:;—(] )|(?<=\()|(?<=, and )|(?<=, but )|(?<=, so ))"
_END = rf"(?={CLAUSE_END}| \()"
_STILL = r"(?:(?:still|currently|now|yet|also|therefore|deliberately) )?"
_IN_RECORD = r"(?: (?:here|in (?:the|this|our) \w+))?"
_PAPER = r"[Tt]his (?:paper|note|work|report)"
_TO_IT = rf"(?:here|(?:to|from) (?:{_PAPER}|{_ID}))"
_NO_PRACTICE_IS = rf"[Nn]o practices?{_IN_RECORD} (?P<words>(?:is|are|has been) {_STILL})"
_PRACTICE = r"[Tt]his (?:practice|recommendation|theory|account)"
_NOBODY = rf"(?:[Nn]obody|[Nn]o[ -]one|[Nn]othing|[Nn]o (?:paper|group|study)){_IN_RECORD}"

# Each kind with a pattern. In it, `words` is what a patch rewrites, `target` is another document,
# and `value` is what is stated.
_WORDINGS = (
    (
        "unsourced",
        rf"\b[Nn]othing{_IN_RECORD} (?P<words>is {_STILL}sourced) {_TO_IT}{_END}",
    ),
    (
        "no_practice",
        rf"\b{_NO_PRACTICE_IS}sourced {_TO_IT}{_END}",
    ),
    ("not_a_practice", rf"^{_NO_PRACTICE_IS}(?:filed|drawn) {_TO_IT}{_END}"),
    (
        "no_practice",
        rf"\b[Nn]o practice{_IN_RECORD} {_STILL}(?P<words>cites|rests on|draws on)"
        rf" (?:{_PAPER}|{_ID}){_END}",
    ),
    (
        "no_practice",
        rf"{_START}(?:{_PAPER}|It|{_ID}) {_STILL}(?P<words>sources) no practice{_END}",
    ),
    (
        "not_a_practice",
        rf"^(?P<words>No practice(?: (?:is )?(?:filed|sourced)| cites)?) (?:from |to )?"
        rf"(?:it|(?<=practice from ){_PAPER}){_END}",
    ),
    (
        "not_a_practice",
        rf"^(?:(?:{_PAPER}|It|This|{_ID}) )?(?P<words>(?:is {_STILL}not|has not|[Nn]ot)"
        rf" (?:yet )?(?:been )?filed) as a practice{_END}",
    ),
    (
        "practice_count",
        rf"\b(?:[Tt]he |(?=[Bb]oth))(?i:{_COUNT}) practices?{_IN_RECORD} (?:that |which )?"
        rf"(?:(?:is |are )?sourced {_TO_IT}|(?:cites?|citing|to cite) {_PAPER})"
        rf"(?:{_END}| (?:is|are)\b)",
    ),
    (
        "practice_count",
        rf"^(?:Only )?(?i:{_COUNT}) practices?{_IN_RECORD} (?:is|are) sourced {_TO_IT}{_END}",
    ),
    (
        "practice_count",
        rf"{_START}(?:{_PAPER}|It|{_ID}) sources (?:only |just |exactly )?{_COUNT} practices?"
        + _END,
    ),
    (
        "only_practice",
        rf"{_START}(?:{_PRACTICE}|This|It) is the only practice{_IN_RECORD} (?:that |which )?"
        rf"(?:(?:is )?sourced (?:to|from)|cites|citing|to cite) {_ID}{_END}",
    ),
    (
        "source_count",
        rf"{_START}(?:{_PRACTICE}|{_ID}) {_STILL}(?:has|rests on) (?:only |just |exactly )?"
        rf"{_COUNT} sources?{_END}",
    ),
    (
        "source_count",
        rf"\b(?:{_PRACTICE}|{_ID})['’]s (?P<value>only|sole) source(?:{_END}| is\b)",
    ),
    ("source_count", rf"\bthe (?P<value>only|sole) source (?:of|for) {_ID}{_END}"),
    (
        "source_count",
        rf"(?:^Its|{_START}{DOCUMENT_ID} (?:is|remains) {_STILL}its) (?P<value>only|sole) source"
        rf"(?:{_END}| is\b)",
    ),
    (
        "source_of",
        rf"^(?:(?:{_PAPER}|It) {_STILL}sources|Sources|(?:(?:{_PAPER}|It) is t|T)he"
        rf" (?:primary )?source (?:of|for)) (?P<targets>{_IDS}(?:(?:,|,? and) {_IDS}){{0,20}})"
        + _END,
    ),
    (
        "no_reading",
        rf"^No (?:NOTE|reading|reading note) (?P<words>(?:is|has been) {_STILL}filed|exists){_END}",
    ),
    (
        "unread",
        rf"^(?:(?:{_PAPER}|{_ID}) (?=is|has|remains)|(?=[A-Z]))"
        rf"(?P<words>(?:(?:is|remains) {_STILL}(?:skimmed and )?unread|has not (?:yet )?been read"
        rf"|Not (?:yet )?read|Unread|Skimmed(?:,| and) (?:not read|unread)))(?: in full)?"
        r"(?=[.,;]|$| (?:yet|and|but|so)\b)",
    ),
    (
        "uncontested",
        rf"\b{_NOBODY} (?P<words>disputes|contests|contradicts|has (?:yet |ever )?"
        rf"(?:disputed|contested|contradicted|challenged))"
        rf" (?:(?P<value>it|this)|{_PRACTICE}|the (?:practice|recommendation)|{_ID}){_END}",
    ),
    (
        "uncontested",
        rf"{_START}(?:(?P<value>It|This)|{_PRACTICE}|The (?:practice|recommendation)|{_ID})"
        rf" (?P<words>(?:is|remains) {_STILL}un(?:contested|disputed|challenged)){_END}",
    ),
    (
        "uncompared",
        rf"\b{_NOBODY} has (?:yet |ever )?(?:compared (?:them|the two)"
        rf"|run (?:them|the two) against each other|run the comparison){_END}",
    ),
    (
        "tag",
        r"(?:^|\b(?:[Tt]his(?: \w+)?|It) is )[Ff]iled under (?P<words>(?P<value>[\w/-]+))",
    ),
)
# A sentence that matches any of them has one of these words.
_SIGNS = word_set(
    """practice practices source sources sourced note reading read unread disputes disputed contests
    contested contradicts contradicted challenged uncontested undisputed unchallenged compared
    comparison against filed"""
)
_DOCUMENT_ID = re.compile(DOCUMENT_ID)
_IN_BRACKETS = re.compile(r"\([^()]*\)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s|\s*\|")
_ADVICE_HEADING = re.compile(r"recommendation|candidate|takeaway", re.IGNORECASE)
_OTHER_SUBJECT = re.compile(
    r"(?:^|[.;:] )(?:The|That|Its|Their|What|A|An)\b(?! (?:practice|recommendation)\b)"
)
_DISPUTE = re.compile(r"contest|disput|disagree|contradict|objection|challeng", re.IGNORECASE)
_AT_FILING = re.compile(r"\b(?:[Ff]iled|[Ff]iles|[Aa]dd(?:s|ed)|was|were|became|then)\b")
_RELATED_DOCUMENT = re.compile(r"\b(?:of|to|from|in|behind|under|for|on|with) $")


def field_statements_in(
    document: str, assertions: list[Assertion], conventions: Conventions
) -> Iterator[FieldStatementRow]:
    wordings, signs = _wordings(conventions)
    for assertion in assertions:
        sentence = assertion.sentence
        if signs.isdisjoint(sentence.words):
            continue
        text = assertion.own
        for kind, pattern in wordings:
            for found in pattern.finditer(text):
                if is_hypothetical(text[: found.start()]) or not _means_it(kind, found, assertion):
                    continue
                parts = found.groupdict()
                targets = _DOCUMENT_ID.findall(_IN_BRACKETS.sub("", parts.get("targets") or ""))
                for target in targets or [parts.get("target")]:
                    yield FieldStatementRow(
                        document=document,
                        line=sentence.line_of(found[0].split()[0]),
                        kind=kind,
                        target=assertion.document(target) if target else None,
                        value=_value(kind, parts.get("value")),
                        sentence=plain(sentence.typed),
                        sentence_line=sentence.line,
                        typed=sentence.typed,
                        words=(parts.get("words") or "").strip(),
                        beside=_beside(kind, assertion),
                    )


@lru_cache(maxsize=2)
def _wordings(conventions: Conventions) -> tuple[list[tuple[str, re.Pattern[str]]], set[str]]:
    """The patterns and their signs, with this record's words for a status and a consensus."""
    wordings, signs = list(_WORDINGS), set(_SIGNS)
    for kind, levels in {
        "status": (*conventions.statuses, *conventions.retired_statuses),
        "consensus": conventions.consensus_levels,
    }.items():
        value = rf"(?P<value>{'|'.join(map(re.escape, levels))})"
        verb = rf"(?:is|remains|stays) {_STILL}(?:marked )?{value}"
        ends = rf"(?:{_END}|(?= (?:with|rather|until|on)\b))"
        patterns = (
            rf"{_START}(?:{_PRACTICE}|{_ID}(?: \([^()]{{1,60}}\))?) (?P<words>{verb}){ends}",
            rf"{_ID}\)?,? which (?P<words>{verb}){ends}",
            rf"{_ID}(?:, | \()(?:now |still )?(?P<words>{value})(?=[,;)])",
            rf"^(?:#+ )?Why (?:still )?{value}(?=:|$| and | rather )",
            rf"^{value}(?= (?:because|rather than) )",
        )
        wordings += [(kind, it) for it in patterns if levels]
        signs.update(re.findall("[a-z]+", " ".join(levels).lower()))
    return [(kind, re.compile(pattern)) for kind, pattern in wordings], signs


def _means_it(kind: str, found: re.Match[str], assertion: Assertion) -> bool:
    """False where the words may be about something else than the whole document or paper."""
    paragraph, parts = assertion.paragraph, found.groupdict()
    before, value = found.string[: found.start()], parts.get("value") or ""
    if kind in ("status", "consensus", "tag"):
        # "Is proposed" and "is contested" are everyday words, unless they are set off as a value.
        is_set_off = re.search(rf"[`*_#]{re.escape(value)}\b", assertion.sentence.own)
        is_plain = value[:1].isupper() and found.start("value") > 0 and kind == "status"
        return bool(is_set_off or is_plain) and not _is_of_another(kind, found, assertion)
    if found[0].startswith("The ") and parts.get("targets"):
        # "The source of SOTA-100 (LIT-114) shows" names the source that it means.
        words = found.string[: found.end() + 30]
        prefixes = {it.partition("-")[0] for it in _DOCUMENT_ID.findall(words)}
        return len(prefixes) == 1 and "et al" not in words
    if parts.get("target"):
        return True
    if kind in ("not_a_practice", "unread", "no_reading"):
        # In a list of recommendations or of papers, each item speaks of itself.
        if _LIST_ITEM.match(paragraph.text) or _ADVICE_HEADING.search(assertion.heading):
            return False
        return assertion.position == 0 or not _follows_another_paper(assertion)
    if kind == "uncontested":
        if len(_DISPUTE.findall(assertion.around())) > 1:
            return False
        said = before if len(before.split()) > 2 else assertion.near(-1)
        return not (value and (_OTHER_SUBJECT.search(said) or _DOCUMENT_ID.search(said)))
    return not found[0].startswith(("It ", "Its ")) or not _follows_another_paper(assertion)


def _is_of_another(kind: str, found: re.Match[str], assertion: Assertion) -> bool:
    """Whether a status, consensus or tag is that of another document, or of another time."""
    before, words = found.string[: found.start()], found.groupdict().get("words")
    if kind == "tag":
        return _follows_another_paper(assertion)
    if not words:
        return is_hypothetical(found.string.partition(" because ")[0])
    if words == found["value"]:
        return bool(_AT_FILING.search(before))
    return " which " in found[0] and bool(_RELATED_DOCUMENT.search(before))


def _follows_another_paper(assertion: Assertion) -> bool:
    """Whether the sentence before is about another document, which "it" may then mean."""
    opening = " ".join(assertion.near(-1).split()[:6])
    if opening.startswith(("It ", "This ")):
        return False
    return bool(_DOCUMENT_ID.search(opening)) or "et al" in opening


def _value(kind: str, typed: str | None) -> str | None:
    if typed and kind.endswith("_count"):
        return str(COUNTS[typed.lower()])
    return None if kind == "uncontested" else typed


def _beside(kind: str, assertion: Assertion) -> list[str]:
    above = assertion.neighbours[0]
    if kind == "uncompared" and above and not assertion.paragraph.ids:
        return documents_named(above)
    return assertion.known
