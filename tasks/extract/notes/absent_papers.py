"""Works out which papers a statement of absence is about, from the words around it."""

import re
from typing import NamedTuple, Self

from tasks.extract.notes.assertions import Assertion
from tasks.extract.notes.citations import REFERENCE, first_authors
from tasks.extract.notes.passages import ARXIV_NUMBER, DOCUMENT_ID, ID

NOTE_ON = r"(?:(?:LIT |literature )?notes?|papers?|pages?|entry|documents?|LIT) (?:on|about|for|of)"
# "Not held fixed", "not filed as a practice" and "lacks Henry et al.'s code" say something else.
CLAUSE_END = (
    r" ?(?:$|[;:!)—–|]|[.,](?!\d))| (?:yet|either|here|at all|and|but|so|which|who|because|since"
    r"|(?:al)?though|as (?:a )?(?:literature )?notes?)\b"
)
_CLAUSE_END = re.compile(CLAUSE_END, re.IGNORECASE)
_CLAUSE_START = re.compile(
    r"(?:^|[:;—–(|]|,(?: (?:and|but|so|yet))?|\b(?:but|because|though|although|while|since|that))"
    r" ?(?:both )?$",
    re.IGNORECASE,
)
_DESCRIBED = re.compile(r" \(| on ")
_RELATED_WORK = re.compile(r"\b(?:of|(?:follow-up|sequel|successor|reply|response|precursor) to) $")
_JOINER = re.compile(r"\)?(?:,? (?:and|or|nor)|,|;) ")
_APPOSITIVE = re.compile(r"(?:, the [^,]{1,60},| \([^()]{1,60}\)| [—–] [^—–]{1,150} [—–])$")
_WHAT = re.compile(
    r"(?P<note>(?:(?:no|an?|any) (?:note|page) (?:on|about|for)"
    r"|(?:nothing|anything) (?:on|about)) )"
    rf"|(?P<topic>(?:(?:no|an?|any) {NOTE_ON}|covers) )"
    r"|(?P<origin>(?:no|an?|any) (?:source|origin|paper) (?:establishing|introducing|for) )"
    r"|the (?:original )?paper (?:by|of) |the [\w -]{0,40}paper(?: by |, | \()|either "
    r"|the paper that [\w -]{1,40}, ",
    re.IGNORECASE,
)
_TITLE = re.compile(r"[\"“]([^\"“”]{8,200}?)[.,]?[\"”]")
_IN_A_NAME = r"(?:[^.,;:!?()—–|\"“”]|\.(?=\d))"
_PHRASE = re.compile(rf"{_IN_A_NAME}{{2,120}}?(?={CLAUSE_END}| \(| (?:or|nor) )")
_LAST_CLAUSE = re.compile(r"(?:^|[:;—–(|]|\b(?:but|because|although|while|so)\b)[^:;—–(|]*$")
# "The comparison against Mamba, which is not held" lacks Mamba. "A kernel for Mamba" may not.
_BEFORE_A_NAME = re.compile(
    r".*(?:^|[,:;—–(|] ?|\b(?:from|against|than|is|are|and|names|cites|extends|notably) )"
)
_NO_NAME = re.compile(
    r"(?i:an?|no|nothing|any|it|they|this|that|these|those|one)(?![\w-])|[Tt]he [a-z]"
)
_MOST_WORDS_IN_A_NAME = 6
_ITS_ID = re.compile(rf"(?: \(|, | [—–] )(?i:arxiv[-: ] ?)?({ARXIV_NUMBER})")
_ARXIV_NUMBER = re.compile(ARXIV_NUMBER)
_DOCUMENT_ID = re.compile(rf"(?!LINKED-){DOCUMENT_ID}")

_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+")
_MOST_SENTENCES_IN_AN_ITEM = 6
_ITALICS = re.compile(r"(?<![*\w])[*_]([A-Z][^*_]{7,200})[*_](?=,? (?:which|\())")
_LABEL = re.compile(r"\*\*([^*]{1,100})\*\*")
_BRACKETS = re.compile(r" \([^()]*\)")

_WORK = (
    r"(?:papers?|antecedents?|origins?|sources?|predecessors?|successors?|follow-ups?|works?"
    r"|originals?|study|studies|reports?|ancestors?|precursors?)"
)
_PRONOUN = rf"(?:it|them|they|either(?: of them)?|both|(?:this|that|the|these|those) {_WORK})"
_OBJECT_PRONOUN = re.compile(rf"{_PRONOUN}(?={CLAUSE_END})", re.IGNORECASE)
_SUBJECT_PRONOUN = re.compile(rf"(?:^|[;:—–] ?|\b(?:and|but|though|yet) ){_PRONOUN}$", re.I)
_PLURAL = re.compile(r"\b(?:them|they|either|both|these|those)\b", re.IGNORECASE)
_UNNAMED_WORK = re.compile(rf"(?:The|Its|Their|One|This \w+['’]s) (?:[\w'’-]+ ){{0,4}}{_WORK}")
# After one of these, "it" may be something else than the paper that the sentence began with.
_ANOTHER_THING = re.compile(
    r"\b(?:cites?|mentions?|credits?|refers?|points?|defers?|builds?|extends?|follows?|borrows?"
    r"|releases?|uses?|relies|rely|compares?|responds?|replies|reply|code|dataset|appendix)\b"
    r"|\b(?:an?|another|earlier|later|whose) (?:[\w-]+ ){0,2}"
    rf"(?:{_WORK}|replication|rebuttal|survey|version)\b",
    re.IGNORECASE,
)
# The paper that is named after one of these is a witness to the lacking one.
_ANOTHER_PAPER = re.compile(
    r"\b(?:through|via|from|according|unlike|only|instead|nearest|closest|cit(?:es?|ed|ing)"
    r"|summar\w+|describ\w+|mention\w*|second-?hand|see|but|however)\b",
    re.IGNORECASE,
)


class Lacking(NamedTuple):
    """A paper or a topic that is said to be lacking."""

    kind: str
    name: str
    year: int | None = None
    ids: tuple[str, ...] = ()
    is_inferred: bool = False
    """Whether it is named away from the statement, as by "it"."""
    of_a_note: bool = False
    """Whether what is lacking is a note on it."""

    def with_no_note(self) -> Self:
        return self._replace(of_a_note=True, kind="note" if self.kind == "title" else self.kind)


def following(assertion: Assertion, before: str, text: str) -> list[Lacking]:
    """As in "the record lacks X", where `text` starts at X."""
    what = _WHAT.match(text)
    kind, text = (what.lastgroup, text[what.end() :]) if what else (None, text)
    if pronoun := _OBJECT_PRONOUN.match(text):
        found = _antecedents(assertion, before, pronoun[0], takes_links=kind == "note")
    elif REFERENCE.match(text):
        found = _references(text)
    elif title := _TITLE.match(text):
        return [Lacking("title", title[1])]
    elif kind and (phrase := _PHRASE.match(text)):
        return [_identified(text, phrase.end()) or Lacking(kind, _bare(phrase[0]))]
    else:
        return listed(text)
    return [it._replace(of_a_note=bool(kind)) for it in found]


def preceding(assertion: Assertion, text: str, after: str, only_last: bool) -> list[Lacking]:
    """As in "X is not held", where `text` ends at X."""
    pronoun = _SUBJECT_PRONOUN.search(text)
    if pronoun and (found := _antecedents(assertion, text[: pronoun.start()], pronoun[0])):
        return found
    if not only_last and (found := _in_brackets(text)):
        return found
    references = list(REFERENCE.finditer(text))
    if not (references and references[-1].end() >= len(text.rstrip("),"))):
        text = _APPOSITIVE.sub("", text)
        references = list(REFERENCE.finditer(text))
    if chain := _last_references(text, references, only_last):
        before = text[: chain[-1].start()]
        alone = not _RELATED_WORK.search(before) if only_last else _CLAUSE_START.search(before)
        return [it for each in chain for it in _paper_or_systems(each)] if alone else []
    titles = [it for it in _TITLE.finditer(text) if it.end() >= len(text.rstrip(","))]
    if titles and (only_last or _CLAUSE_START.search(text[: titles[0].start()])):
        return [Lacking("title", titles[0][1])]
    if only_last:
        in_italics = _ITALICS.findall(" ".join(assertion.sentence.typed.split()))
        if title := next(filter(text.endswith, in_italics), None):
            return [] if _RELATED_WORK.search(text[: -len(title)]) else [Lacking("title", title)]
        # In "TAP-Net (Doersch et al., NeurIPS 2022 — not yet ingested)", the name is outside.
        text = re.sub(r" \([^()]*\b(?:19|20)\d\d$", "", text)
        return _names(_BEFORE_A_NAME.sub("", text, count=1).split(" / "))
    if not references and (found := _announced(assertion, text, after)):
        return found
    clause = _LAST_CLAUSE.search(text)
    names = re.sub(r"^(?:\W|(?:but|because|although|while|so)\b)+", "", clause[0] if clause else "")
    # In "it extends LoRA, and DoRA is not held", the comma parts two clauses.
    if " and " not in names or re.fullmatch(r"[^,]*, and [^,]*", names):
        names = re.sub(r"^.*, (?:and )?", "", names)
    return _names(_JOINER.split(names))


def listed(text: str) -> list[Lacking]:
    """The papers or names that the text starts with."""
    if REFERENCE.match(text):
        return _references(text)
    found: list[Lacking] = []
    at = 0
    while phrase := _PHRASE.match(text, at):
        if identified := _identified(text, phrase.end()):
            return [*found, identified]
        if not (names := _names([phrase[0]], most_words=_MOST_WORDS_IN_A_NAME if at else 20)):
            break
        found += names
        if not (joiner := _JOINER.match(text, phrase.end())) or ";" in joiner[0]:
            break
        at = joiner.end()
    return found


def in_row(row: str, end: int) -> list[Lacking]:
    """As in "| Guided Backprop | not held — 1805.07039 |". The statement ends at `end`."""
    rest_of_cell = row[end:].partition("|")[0].lstrip(" —–-:,(")
    if REFERENCE.match(rest_of_cell):
        return [it for it in _references(rest_of_cell) if not _DOCUMENT_ID.fullmatch(it.name)]
    if rest_of_cell.strip(" .") not in ("", "yet", "here"):
        return []
    if len(ids := set(_ARXIV_NUMBER.findall(row))) == 1:
        return [Lacking("id", it, ids=(it,)) for it in ids]
    # A row that starts with a document's id says what is lacking beside that document.
    return [it for it in listed(row[2:]) if not _DOCUMENT_ID.fullmatch(it.name)]


def of_item(assertion: Assertion) -> list[Lacking]:
    """The paper that a list's item starts with, unless it goes on to name another."""
    item = _ITEM.match(assertion.paragraph.text)
    if not item or assertion.position >= _MOST_SENTENCES_IN_AN_ITEM:
        return []
    text = assertion.near(-assertion.position)
    label = _LABEL.match(assertion.paragraph.text, item.end())
    if reference := REFERENCE.match(text):
        found, end = [_paper(reference)], reference.end()
    elif label and not label[1].endswith(":"):
        name = assertion.with_ids(label[1]).partition(" (")[0].rstrip(".")
        brackets = _BRACKETS.match(text, len(name))
        end = brackets.end() if brackets else len(name)
        found = [it] if (it := _identified(text, len(name))) else _names(name.split(" / "))
    else:
        return []
    between = [text[end:], *(assertion.near(-it) for it in range(1, assertion.position))]
    if assertion.position and any(map(REFERENCE.search, between)):
        return []
    return [it._replace(is_inferred=True) for it in found if not _DOCUMENT_ID.fullmatch(it.name)]


def _references(text: str) -> list[Lacking]:
    papers, at = [], 0
    while reference := REFERENCE.match(text, at):
        joiner = _JOINER.match(text, reference.end())
        # One that starts a clause of its own is followed by a verb.
        ends = _CLAUSE_END.match(text, reference.end()) or _DESCRIBED.match(text, reference.end())
        if not (joiner or ends):
            break
        papers += _paper_or_systems(reference)
        if not joiner:
            break
        at = joiner.end()
    return papers


def _last_references(
    text: str, references: list[re.Match[str]], only_last: bool
) -> list[re.Match[str]]:
    """The list of references that ends the text, from its end."""
    chain: list[re.Match[str]] = []
    for reference in reversed(references):
        between = text[reference.end() : chain[-1].start() if chain else None]
        if not (_JOINER.fullmatch(between) if chain else not between.strip("),")):
            break
        chain.append(reference)
        # In "it extends Xiong et al., and Chen et al. is not held", the comma parts two clauses.
        if only_last or text[: reference.start()].endswith((", and ", "; ")):
            break
    return chain


def _in_brackets(text: str) -> list[Lacking]:
    """As in "The four methods (gradient, GradCAM, …) are not held"."""
    found = re.search(r"(?:^|[:;—] )(?:The|Its|Both|All) ([^():;]+) \(([^()]+)\)$", text, re.I)
    if not found or REFERENCE.search(found[0]) or not _JOINER.search(found[2]):
        return []
    # In "the follow-ups to both (LoRA, DoRA)", the names are not of what is lacking.
    if re.search(r"\b(?:of|to|for|between|behind)\b", found[1]):
        return []
    return _names(_JOINER.split(found[2]))


def _antecedents(
    assertion: Assertion, before: str, pronoun: str, takes_links: bool = False
) -> list[Lacking]:
    """What "it" means: the one paper that this sentence is about, or else the one before it."""
    text = before if len(before.split()) > 2 else assertion.near(-1)
    references = [it for it in REFERENCE.finditer(text) if not _DOCUMENT_ID.search(it[0])]
    if not references or _ANOTHER_THING.search(text, references[0].end()):
        return []
    if not takes_links and any("LINKED-" in it[0] for it in references):
        return []
    lead = text[: references[0].start()]
    if len(lead.split()) > _MOST_WORDS_IN_A_NAME or not _opens_sentence(lead, references[0]):
        return []
    if (len(references) > 1) != bool(_PLURAL.search(pronoun)):
        return []
    return [_paper(it)._replace(is_inferred=True) for it in references]


def _opens_sentence(lead: str, reference: re.Match[str]) -> bool:
    """Whether the reference is the subject, or gives the id of a name that is."""
    if not lead.strip("( ") or re.search(r"\b(?:is|are|see|read)(?: by)? $", lead, re.IGNORECASE):
        return True
    return lead.endswith(("(", ", ")) and bool(_ARXIV_NUMBER.search(reference[0]))


def _announced(assertion: Assertion, subject: str, after: str) -> list[Lacking]:
    """The antecedent is still unheld. Dhariwal & Nichol (2105.05233) is the paper that …"""
    if not re.search(rf"\b{_WORK}\b", subject):
        return []
    if ":" in after:
        items = after.partition(":")[2]
        return [
            _paper(it)
            for it in REFERENCE.finditer(items)
            if re.search(r"(?:^|[,;]|[,;)] and) $", items[: it.start()])
        ]
    if not _UNNAMED_WORK.fullmatch(subject) or REFERENCE.search(assertion.near(-1)):
        return []
    # Documents with an id are held, and are named for what they say of the lacking paper.
    text = _DOCUMENT_ID.split(f"{after} {assertion.near(1)}".lstrip(". "))[0]
    references = [it for it in REFERENCE.finditer(text) if "LINKED-" not in it[0]]
    identified = [it for it in references if _ARXIV_NUMBER.search(it[0])]
    if len(identified) != 1:
        identified = [it for it in references if _opens_sentence(text[: it.start()], it)]
    if len(identified) != 1 or _ANOTHER_PAPER.search(text, 0, identified[0].start()):
        return []
    if _ANOTHER_PAPER.search(" ".join(text[identified[0].end() :].split()[:3])):
        return []
    return [_paper(identified[0])._replace(is_inferred=True)]


def _identified(text: str, end: int) -> Lacking | None:
    """The arXiv id that follows a name."""
    found = _ITS_ID.match(text, end)
    return Lacking("id", found[1], ids=(found[1],)) if found else None


def _paper(reference: re.Match[str]) -> Lacking:
    """An id settles which paper is meant. Authors and a year only suggest it."""
    if ids := ID.findall(reference[0]):
        return Lacking("id", ids[0], ids=tuple(ids))
    year = reference["year"]
    return Lacking("author", first_authors(reference["authors"])[0], int(year) if year else None)


def _paper_or_systems(reference: re.Match[str]) -> list[Lacking]:
    """With no year, "Adam and Lion" may be two authors or two systems."""
    authors = reference["authors"]
    is_a_pair = authors == reference[0] and " and " in authors
    return [_paper(reference), *(_names(_JOINER.split(authors)) if is_a_pair else ())]


def _names(phrases: list[str], most_words: int = _MOST_WORDS_IN_A_NAME) -> list[Lacking]:
    names = [_bare(it) for it in phrases]
    return [
        Lacking("title", it)
        for it in names
        if 0 < len(it.split()) <= most_words and not _NO_NAME.match(it)
    ]


def _bare(name: str) -> str:
    return re.sub(r"^[Tt]he (?:original )?(.+) paper$", r"\1", name.strip(" ,"))
