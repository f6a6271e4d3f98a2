"""Finds where a note says, in the present tense, that the record lacks something."""

import re
from collections.abc import Iterator

from tasks.ingest.citations import REFERENCE, first_authors
from tasks.ingest.passages import ID, Paragraph, Sentence, plain
from tasks.ingest.techniques import Techniques
from warehouse.reader import Row

_SIGNS = ("ecord", "nthology", "held", "filed", "o note")
_RECORD = r"(?:the|this|our) (?:record|anthology)"
_STILL = r"(?:(?:still|also|currently|itself|both|all) )?"
_NOTE_ON = r"(?:notes?|papers?|entry|documents?|LIT) (?:on|about|for|of)"

# What is lacking follows these words.
_LACKS = re.compile(
    rf"""\b(?:{_RECORD} {_STILL}(?:lacks|is {_STILL}missing|has yet to file|(?:has|holds) neither
|(?:does not|doesn['’]t) (?:yet )?(?:hold|have|contain|include|carry)|has not (?:yet )?filed
|(?:has|holds|contains) (?:(?=no )|(?=nothing )))
|nothing in {_RECORD} (?:reads|holds|(?=covers ))|there is {_STILL}(?=no {_NOTE_ON}.* in {_RECORD})
|(?:not (?:yet )?(?:held|filed|in {_RECORD})|unheld|unfiled|(?:missing|absent) from {_RECORD}):)
 ?""".replace("\n", ""),
    re.IGNORECASE,
)
# What is lacking precedes these.
_IS_LACKING = re.compile(
    rf"""(?:(?P<relative>,? (?:which|who))? (?:is|are|remains?) {_STILL}
(?:not (?:yet )?(?:held|filed|in {_RECORD})|unheld|unfiled|(?:missing|absent) from {_RECORD})
| (?:isn|aren)['’]t (?:yet )?(?:held|filed|in {_RECORD})
| (?:has|have) (?:not (?:yet )?been filed|no note (?:here|yet|in {_RECORD}))
|(?P<object>,? (?:which|whom|that)) {_RECORD} {_STILL}(?:lacks|does not (?:yet )?(?:hold|have))
|(?P<aside> \(| — |, )(?:still )?(?:not (?:yet )?(?:held|filed|in {_RECORD})|unheld|unfiled))""".replace(
        "\n", ""
    ),
    re.IGNORECASE,
)
# "Not held fixed", "not filed as a practice" and "lacks Henry et al.'s code" say something else.
_CLAUSE_END = re.compile(
    rf" ?(?:$|[.,;:!)—–|])| (?:yet|either|here|at all|and|but|so|which|who|(?:in|by) {_RECORD})\b",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(
    r"(?:^|[:;—–(|]|,(?: (?:and|but|so|yet))?|\b(?:but|because|though|although|while|since|that))"
    r" ?(?:both )?$",
    re.IGNORECASE,
)
_UNREAL = re.compile(
    r"\b(?:if|unless|until|whether|when|whenever|suppose|supposing|false|untrue|not true|says?"
    r"|claims?|claiming|saying)\b",
    re.IGNORECASE,
)
_KIN = re.compile(r"\b(?:of|(?:follow-up|sequel|successor|reply|response|precursor) to) $")
_JOINER = re.compile(r"\)?(?:,|;|,? (?:and|or|nor)) ")
_APPOSITIVE = re.compile(r"(?:, the [^,]{1,60},| \([^()]{1,60}\))$")
_WHAT = re.compile(
    rf"""(?:(?P<topic>(?:(?:no|an?|any) {_NOTE_ON}|(?:nothing|anything) (?:on|about)|covers) )
|(?P<origin>(?:no|an?|any) (?:source|origin|paper) (?:establishing|introducing|for) )
|the (?:original )?paper (?:by|of) |either )?""".replace("\n", "")
)
_TITLE = re.compile(r"[\"“]([^\"“”]{8,200}?)[.,]?[\"”]")
_PHRASE = re.compile(r"[^.,;:!?()—–|\"“”]{2,120}?(?=" + _CLAUSE_END.pattern + ")")
_LAST_PHRASE = re.compile(r"(?:^|(?<=[:;—,] ))(?:and |but )?([^.,;:()—\"“”]{2,120})$")


def absences_in(paragraphs: list[Paragraph], techniques: Techniques) -> Iterator[Row]:
    for paragraph in paragraphs:
        if not any(sign in paragraph.text for sign in _SIGNS):
            continue
        for sentence in paragraph.assertions():
            for lacking in _in_sentence(sentence):
                if lacking["kind"] in ("topic", "origin"):
                    lacking["name"] = techniques.first_spelling(lacking["name"])
                beside = set(ID.findall(paragraph.text)) - set(lacking.pop("ids", ()))
                yield lacking | {
                    "line": sentence.line_of(lacking.pop("typed").split()[0]),
                    "sentence": plain(sentence.typed),
                    "beside": sorted(beside),
                }


def _in_sentence(sentence: Sentence) -> Iterator[Row]:
    own = plain(sentence.own)
    if not any(sign in own for sign in _SIGNS) or own.endswith("?"):
        return
    # Quotation marks may hold a title, so only the statement itself has to stand outside them.
    text = re.sub(r"^(?:[-+]|\d+[.)]|\w+: ?[>|][-+]?) ", "", plain(sentence.typed))
    for found in _LACKS.finditer(text):
        if found[0].strip() in own and not _UNREAL.search(text, 0, found.start()):
            yield from _following(text[found.end() :])
    for found in _IS_LACKING.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        if found[0].strip(", ") not in own or _UNREAL.search(before):
            continue
        if _CLAUSE_END.match(after):
            only_last = bool(found["relative"] or found["object"] or found["aside"])
            yield from _preceding(before, only_last) or _listed(before, after)


def _following(text: str) -> list[Row]:
    what = _WHAT.match(text)
    assert what
    at, references = what.end(), []
    while reference := REFERENCE.match(text, at):
        rest = text[reference.end() :]
        # A later reference that starts a clause of its own is followed by a verb.
        if not (_CLAUSE_END.match(rest) or _JOINER.match(rest) or reference[0].endswith(".")):
            break
        if rest.startswith(("'", "’")) or (reference[0].endswith(".") and _goes_on(rest)):
            break
        references.append(reference)
        if not (joiner := _JOINER.match(rest)):
            break
        at = reference.end() + joiner.end()
    if references or reference:
        # "No note on LIT-640" is about a reading of a paper that is held.
        return [
            _paper(it) for it in references if it["authors"] or not what["topic"] or "." in it[0]
        ]
    if title := _TITLE.match(text, at):
        return [_named("title", title[1])]
    phrase = _PHRASE.match(text, at)
    return [_named(what.lastgroup or "title", phrase[0])] if phrase else []


def _goes_on(rest: str) -> bool:
    return not (_CLAUSE_END.match(rest) or _JOINER.match(rest) or rest[1:2].isupper())


def _preceding(text: str, only_last: bool) -> list[Row]:
    references = list(REFERENCE.finditer(text))
    if not (references and references[-1].end() >= len(text.rstrip(")"))):
        text = _APPOSITIVE.sub("", text)
        references = list(REFERENCE.finditer(text))
    chain: list[re.Match[str]] = []
    for reference in reversed(references):
        between = text[reference.end() : chain[-1].start() if chain else None]
        if not (_JOINER.fullmatch(between) if chain else between in ("", ")")):
            break
        chain.append(reference)
        # In "it extends Xiong et al., and Chen et al. is not held", the comma parts two clauses.
        if only_last or text[: reference.start()].endswith((", and ", "; ")):
            break
    if chain:
        before = text[: chain[-1].start()]
        stands_alone = not _KIN.search(before) if only_last else _CLAUSE_START.search(before)
        # In "a follow-up to Henry et al. (2010.04245)" and the like, the id is in brackets.
        return [_paper(it) for it in chain] if stands_alone else []
    if only_last:
        return []
    titles = [it for it in _TITLE.finditer(text) if it.end() == len(text)]
    if titles and _CLAUSE_START.search(text[: titles[0].start()]):
        return [_named("title", titles[0][1])]
    phrase = _LAST_PHRASE.search(text)
    return [_named("title", phrase[1])] if phrase and len(phrase[1].split()) == 1 else []


def _listed(before: str, after: str) -> list[Row]:
    """Two antecedents are unheld: Chen et al. (2018), who …, and Wang et al. (2019)."""
    if REFERENCE.search(before) or not re.search(
        r"\b(?:papers|works|antecedents|sources)\b", before
    ):
        return []
    _, _, items = after.partition(":")
    return [
        _paper(it)
        for it in REFERENCE.finditer(items)
        if re.search(r"(?:^|[,;]|[,;)] and) $", items[: it.start()])
    ]


def _paper(reference: re.Match[str]) -> Row:
    """An id settles which paper is meant. Authors and a year only suggest it."""
    if ids := ID.findall(reference[0]):
        return {"kind": "id", "name": ids[0], "ids": ids, "typed": reference[0]}
    name, year = first_authors(reference["authors"])[0], reference["year"]
    return {"kind": "author", "name": name, "year": year and int(year), "typed": name}


def _named(kind: str, name: str) -> Row:
    name = re.sub(r"^the (.+?)(?: paper)?$", r"\1", name.strip())
    return {"kind": kind, "name": name, "typed": name}
