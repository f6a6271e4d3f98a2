"""Finds the words in which a note says what its own paper does or has.

Most of a note says other things: what other papers did, what came later, what the paper lacks, what
its writer thinks. So a clause counts only if its subject is the paper, or if it stands where a
note sums its paper up and nothing in its sentence points elsewhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from tasks.extract.notes.clause_patterns import (
    EXPLICIT,
    INTRODUCES,
    LABEL,
    LEADING_CONTRAST,
    LEADING_FILLER,
    MARKER,
    MAY_BE_SUBJECT,
    OPENER,
    OTHER_PAPER_ACTS,
    PASSIVE,
    PRONOUN,
)
from tasks.extract.notes.passages import ID, Paragraph, Sentence, plain
from tasks.extract.notes.term_phrases import is_common_word

Form = Literal["introduction", "statement", "takeaway", "mention", "advice"]
_Words = tuple[str, Form, list[int]]
_Section = Literal["own", "neutral", "foreign"]

_HEADING = re.compile(r"[ \t]*(#+) +(.*)")
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]")
_OTHER_FIELD = re.compile(r"(?:consensus_note|promote_when):")
_FOREIGN_HEADING = re.compile(
    r"\b(?:related|connections|later|since|after|before|follow\S*|limit\w*|questions?|future|known"
    r"|see also|my|our|thoughts?|comments?|opinions?|criti\w+|bearing|recommend\w*|compar\w+|versus"
    r"|vs|background|references?|prior|previous|lineage|alternatives?|not|to ?do|legacy|impact"
    r"|influence|^context|cited|citations?|motivation|problems?|caveats?|weakness\w*)\b",
    re.IGNORECASE,
)
# Elsewhere a short item is as likely a step of a method, or a label.
_TAKEAWAYS_HEADING = re.compile(
    r"take-?aways?|summary|tl;? ?dr|contributions?|highlights|(?:key|main) (?:ideas?|points?)", re.I
)
_OWN_HEADING = re.compile(
    r"\b(?:take-?aways?|summary|abstract|tl;? ?dr|contributions?|methods?|methodology|approach"
    r"|overview|architecture|results?|findings?|highlights|setup|training|experiments?|techniques?"
    r"|(?:key|main|core) (?:ideas?|points?)|what (?:it|the paper|they) \w+|how it works)\b",
    re.IGNORECASE,
)

_CLAUSE_BREAK = re.compile(
    r"; | ?— ?| – | --? |: |, (?=(?:which|while|but|so|because|although|though|whose|whereas)\b)"
    r"| (?=but )"
)
_PARENTHESIS = re.compile(r" ?\(([^()]*)\)")
_ALIAS = re.compile(r"[\w -]{2,60}")
_CODE = re.compile(r"`[^`]*[^\w`\s-][^`]*`|`\w*_\w*`|\$[^$]*\$|https?://[^\s)]+")
_AUTHORS = re.compile(r"\b([A-Z][\w'’-]+)(?: et al\b\.?|(?: (?:and|&) [A-Z][\w'’-]+)?(?= \(\d{4}))")
_WIKI_LINK = re.compile(r"\[\[(?![A-Z]+-\w+\]\])[^\]]*\]\]|\[@[^\]]*\]")
_QUOTED_NAME = re.compile(
    r"\b(?:called|calls? it|named|dubbed|termed|introduces|proposes)\s(?:an?\s|the\s)?"
    r"[\"“]([\w\s-]{3,50})[.,]?[\"”]"
)
# These have words by which a note recalls its own past errors, and recall nothing.
_ONLY_SEEMS_TO_RECALL = re.compile(
    r"\b(?:is|are) (?:used|attributed|credited) (?:to|with)\b|\bcorrects (?:the|for|bias)\b"
)

_NAME = re.compile(r"(?<![\w-])[A-Z][\w.]*[A-Z\d][\w.-]*|(?<=\w )[A-Z]\w+")
_LONE_WORD = re.compile(r"([A-Z][a-z]+)(?:[ -]\d\S*)*(?: also| is| was)? ?")
_FINITE = re.compile(r"\b(?:is|are|was|were|has|have|does|do)\b")
_DENIES_NAME = re.compile(
    r"\b(?:never|not|n['’]t) (?:\w+ ){0,2}(?:mention|nam|call|appear|occur|(?:term|word|phrase)\b)"
    r"|\bno mention|\bnowhere|\bzero times|\b(?:my|our|the record['’]s|later) (?:term|name|word)"
)
_REJECTED = re.compile(
    r",? (?:instead of|rather than|in place of|over|not|without|unless|but|where you would)\b"
    r"(?!-)[^():;]*",
    re.IGNORECASE,
)
_TITLE_SETTING = re.compile(
    r"(?:,| (?:for|when|while|during|if|that|which|because|so|before|after|at|in|on|under|as|to"
    r"|with|by|across|from|until|once|and)) ",
    re.IGNORECASE,
)
_ADVISES_AGAINST = re.compile(r"(?:do not|don['’]t|never|avoid|skip|drop|remove|stop|no)\b", re.I)
_ADOPTS = re.compile(
    r"(?:always )?(?:use|prefer|adopt|apply|employ|enable|implement|switch to|consider"
    r"(?: using| alternatives (?:like|such as))?|replace .{1,80}? (?:with|by)"
    r"|(?:train|regulari[sz]e|optimi[sz]e)(?: \S+){0,2} with) ",
    re.IGNORECASE,
)
_MEANS = re.compile(r" (?:with|using|via) ")
_LONGEST_TAKEAWAY = 12
# A name further on is more likely an object.
_LONGEST_SUBJECT = 3


@dataclass(frozen=True)
class OwnPaper:
    """How a note may refer to the papers that it is about."""

    ids: frozenset[str]
    """Their arXiv ids, and the ids of their notes."""
    authors: frozenset[str]
    """Their first authors' family names."""
    names: frozenset[str]
    """The words of their titles and abstracts, in lower case. What they propose is among them."""
    short_titles: tuple[str, ...] = ()
    """The names that they go by, such as `Mistral 7B` and `ALiBi`."""

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        return tuple({f"{it.partition('-')[0]}-" for it in self.ids if "-" in it})

    def marked(self, text: str) -> str:
        """With \\1 for a reference to one of them, and \\0 for a reference to another paper."""
        text = _AUTHORS.sub(lambda it: "\1" if it[1] in self.authors else "\0", text)
        return ID.sub(self._mark, text).replace("ARXIV-", "")

    def may_be_subject_in(self, text: str) -> bool:
        """A quick test, which passes over most of what a note says of other things."""
        names = (*self.ids, *self.authors, *self.short_titles)
        return bool(MAY_BE_SUBJECT.search(text)) or any(it in text for it in names)

    def _mark(self, found: re.Match[str]) -> str:
        if found[0] in self.ids:
            return "\1"
        # A practice or a decision of the record is not another paper.
        return "\0" if found[0][0].isdigit() or found[0].startswith(self._prefixes) else "\2"


class Attribution(NamedTuple):
    """Words that a document credits to its paper."""

    text: str
    form: Form
    """An `introduction` says that the paper proposes it, and a `statement` that it uses or has it.
    A `takeaway` is a short item of a summary, and a `mention` any other clause there. `advice` is a
    practice's title."""
    objects: list[int]
    """Where in the text a name may begin that no list has, as one does after "introduces"."""
    aliases: list[str]
    """What its sentence has in parentheses, which may be another name for a term."""
    sentence: Sentence


def attributions_in(
    paragraphs: list[Paragraph], own: OwnPaper, sums_up: bool
) -> Iterator[Attribution]:
    """`sums_up` is false for a practice, whose body is advice and not a summary of a paper."""
    untitled: _Section = "own" if sums_up else "neutral"
    headings: list[tuple[int, _Section]] = []
    has_title = has_takeaways = False
    for paragraph in _with_headings_apart(paragraphs):
        if heading := _HEADING.match(paragraph.text):
            depth = len(heading[1])
            if depth > 1 or has_title or headings:
                headings = [it for it in headings if it[0] < depth]
                parent = headings[-1][1] if headings else "neutral"
                headings.append((depth, _section_of(heading[2], parent, sums_up)))
            has_title, has_takeaways = True, bool(_TAKEAWAYS_HEADING.search(heading[2]))
        elif not (paragraph.text.lstrip().startswith("|") or _OTHER_FIELD.match(paragraph.text)):
            section = headings[-1][1] if headings else untitled
            yield from _in_paragraph(paragraph, section, own, sums_up, has_takeaways)


def advice_in(title: str, line: int) -> list[Attribution]:
    """The words of a practice's title that name what to do, without when to do it or avoid it."""
    sentence = Sentence(0, line, title, title)
    text = _REJECTED.sub(" ", re.sub(r"^[A-Z]+-\w+: ", "", plain(title))).strip(" .")
    if _ADVISES_AGAINST.match(text) or len(text) > 300:
        return []
    aliases = [it for it in _PARENTHESIS.findall(text) if _ALIAS.fullmatch(it)]
    text = _CLAUSE_BREAK.split(_PARENTHESIS.sub("", text))[0]
    verb = _ADOPTS.match(text)
    rest = text[verb.end() :] if verb else text
    advised = _TITLE_SETTING.split(rest)[0]
    parts = [(advised, [0] if verb else []), *((it, []) for it in aliases)]
    if not verb and (means := _MEANS.match(rest, len(advised))):
        parts.append((_TITLE_SETTING.split(rest[means.end() :])[0], []))
    return [
        Attribution(part, "advice", objects, aliases if objects else [], sentence)
        for part, objects in parts
        if not _marker_in(part)
    ]


def disclaimers_in(paragraphs: list[Paragraph]) -> list[str]:
    """The sentences that say that some name is not the paper's own."""
    return [
        plain(sentence.typed)
        for paragraph in paragraphs
        if _DENIES_NAME.search(" ".join(paragraph.text.split()))
        for sentence in paragraph.sentences
        if _DENIES_NAME.search(plain(sentence.typed))
    ]


def _with_headings_apart(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """Text may follow its heading with no blank line between."""
    for paragraph in paragraphs:
        yield paragraph
        heading, _, rest = paragraph.text.partition("\n")
        if rest.strip() and _HEADING.match(heading):
            yield Paragraph(paragraph.start + len(heading) + 1, paragraph.line + 1, rest, None)


def _section_of(heading: str, parent: _Section, sums_up: bool) -> _Section:
    is_own = bool(_OWN_HEADING.search(heading))
    if parent == "foreign" or _FOREIGN_HEADING.search(heading):
        # As in "Results and limitations".
        return "neutral" if is_own and " and " in heading else "foreign"
    return "own" if sums_up and (is_own or parent == "own") else "neutral"


@dataclass
class _Context:
    """What the sentences so far make of the next one's subject."""

    section: _Section
    pronoun_is_own: bool
    """Whether "it" means the paper."""
    after_other_paper: bool = False
    """Whether "the paper" may mean another one."""
    opens_item: bool = False
    """Whether the sentence is the first of an item of a list."""
    is_takeaway: bool = False
    """Whether it is a whole item of a summary, or a sentence of the `summary` field."""


def _in_paragraph(
    paragraph: Paragraph, section: _Section, own: OwnPaper, sums_up: bool, has_takeaways: bool
) -> Iterator[Attribution]:
    if (section != "own" and not own.may_be_subject_in(paragraph.own)) or paragraph.is_history:
        return
    is_item = bool(_BULLET.match(paragraph.text))
    # Under "Related work", an item's "it" is the work that the list is about.
    context = _Context(section, pronoun_is_own=sums_up and not (is_item and section == "foreign"))
    is_summary = paragraph.text.startswith("summary:")
    is_takeaway = is_summary or (has_takeaways and is_item and len(paragraph.sentences) == 1)
    for sentence in paragraph.lead_in.sentences[-1:] if paragraph.lead_in else ():
        if _marker_in(text := _prepared(sentence, own)):
            context = _Context("foreign", False, "\0" in text)
    for sentence in paragraph.sentences:
        context.opens_item = is_summary or (is_item and sentence is paragraph.sentences[0])
        context.is_takeaway = is_takeaway
        text = _prepared(sentence, own)
        bare = _PARENTHESIS.sub("", _PARENTHESIS.sub("", text)).strip(" .!")
        if not _is_no_assertion(sentence, text):
            aliases = [it for it in _PARENTHESIS.findall(text) if _ALIAS.fullmatch(it)]
            for words, form, objects in _in_sentence(bare, text, context, own):
                yield Attribution(words, form, objects, aliases, sentence)
        if sentence is not paragraph.sentences[-1]:
            context = _after(bare, text, context, section, own)


def _after(bare: str, text: str, context: _Context, section: _Section, own: OwnPaper) -> _Context:
    """The context of the sentence that follows this one."""
    names_other = "\0" in bare or "\2" in bare
    if _subject_is_the_paper(bare, context, own):
        return _Context(section, pronoun_is_own=not names_other)
    subject = _subject_of(bare)
    # As in "Sol-Attn (LIT-9) extends it", and in "The sweep was run by Lee et al.".
    other_leads = "\0" in subject or bool(OTHER_PAPER_ACTS.search(text))
    marker = _marker_in(subject)
    if other_leads or _names_another(subject, own) or (marker and marker["elsewhere"]):
        return _Context("foreign", False, context.after_other_paper or other_leads)
    stays = (context.section == "own" or bool(PRONOUN.match(bare))) and not names_other
    return _Context(context.section, context.pronoun_is_own and stays, context.after_other_paper)


def _prepared(sentence: Sentence, own: OwnPaper) -> str:
    text = sentence.own
    if quoted := _QUOTED_NAME.search(sentence.typed):
        text = text[: quoted.start(1)] + quoted[1] + text[quoted.end(1) :]
    text = plain(_CODE.sub(" … ", _WIKI_LINK.sub(_linked_text, text)) if text else text)
    return own.marked(text)


def _linked_text(link: re.Match[str]) -> str:
    """A vault links to its pages on techniques as well as to its papers."""
    shown = link[0].strip("[]").rpartition("|")[2]
    return "\0" if re.search(r"@|\d{4}|et al", shown) else shown


def _is_no_assertion(sentence: Sentence, text: str) -> bool:
    if "?" in text:
        return True
    if not sentence.recalls:
        return False
    return replace(sentence, own=_ONLY_SEEMS_TO_RECALL.sub("", sentence.own)).recalls


def _marker_in(text: str) -> re.Match[str] | None:
    """The first word that denies what follows it, or turns from the paper to something else."""
    return MARKER.search(text.lower())


def _subject_of(clause: str) -> str:
    ends = [it.start() for it in (OPENER.search(clause), _FINITE.search(clause)) if it]
    return clause[: min(ends)] if ends else " ".join(clause.split()[:3])


def _names_another(words: str, own: OwnPaper) -> bool:
    """Whether a clause's subject has a name that is not in the paper's title or abstract."""
    names = _NAME.findall(" ".join(words.split()[:_LONGEST_SUBJECT]))
    if (lone := _LONE_WORD.fullmatch(words)) and not is_common_word(lone[1]):
        names.append(lone[1])
    return any(re.split(r"\W", it)[0].lower() not in own.names for it in names)


def _subject_is_the_paper(clause: str, context: _Context, own: OwnPaper) -> bool:
    if subject := EXPLICIT.match(clause):
        return not (context.after_other_paper and subject[0].lower().startswith("the"))
    return clause.startswith(tuple(f"{it} " for it in own.short_titles))


def _in_sentence(bare: str, text: str, context: _Context, own: OwnPaper) -> Iterator[_Words]:
    section, pronoun_is_own, after_label = context.section, context.pronoun_is_own, False
    clauses = _CLAUSE_BREAK.split(bare)
    for at, typed in enumerate(clauses):
        clause = _without_lead(typed, context, own)
        is_explicit = _subject_is_the_paper(clause, context, own)
        has_pronoun = bool(PRONOUN.match(clause))
        # As in "Uses X", and in "does not tune it but uses X".
        may_lack_subject = not at or typed.startswith("but ")
        if not (is_explicit or has_pronoun or section == "own" or may_lack_subject):
            pronoun_is_own = False
            continue
        marker = _marker_in(clause)
        words = clause[: marker.start()] if marker else clause
        passive = PASSIVE.search(words)
        openers = list(OPENER.finditer(words))
        if passive and openers and openers[0].start() >= passive.start():
            openers = []
        subject = words[: openers[0].start()] if openers else words

        if is_explicit:
            is_own = pronoun_is_own = "\2" not in subject
        elif has_pronoun:
            is_own = pronoun_is_own
        elif openers and not subject.strip() and may_lack_subject:
            is_own = pronoun_is_own and context.section != "foreign"
        else:
            is_own = section == "own" and not (openers and _names_another(subject, own))

        if is_own and (openers or is_explicit):
            yield _stated(words, openers, is_explicit or has_pronoun or not subject.strip())
        if is_own and section == "own" and passive and not openers:
            yield words[: passive.start()], "statement", [0]
        elif is_own and section == "own" and _is_plain(marker, clauses[at + 1 :], bare, text):
            opens_item = context.opens_item and not at
            is_short = context.is_takeaway and len(bare.split()) <= _LONGEST_TAKEAWAY
            if after_label or (opens_item and is_short):
                yield subject, "statement" if after_label else "takeaway", [0]
            else:
                yield subject, "mention", [0] if opens_item else []
        after_label = bool(LABEL.fullmatch(clause))
        if not is_own or (marker and not marker["contrast"]):
            section = "foreign"
            pronoun_is_own = pronoun_is_own and is_own and bool(marker and marker["negation"])


def _stated(words: str, openers: list[re.Match[str]], paper_acts: bool) -> _Words:
    """What follows the clause's first verb."""
    start = openers[0].end() if openers else 0
    # In "noise introduces errors", nothing is proposed.
    form: Form = "introduction" if paper_acts and INTRODUCES.search(words[:start]) else "statement"
    return words[start:], form, [it.end() - start for it in openers if not it["weak"]]


def _is_plain(marker: re.Match[str] | None, following: list[str], bare: str, text: str) -> bool:
    """Whether nothing in the sentence takes back what a clause names before its marker."""
    # A parenthesis may cite the paper that a technique comes from, which changes nothing.
    if (marker and not marker["contrast"]) or "\0" in bare or "\2" in text:
        return False
    # As in "Dropout: none" and "RoPE (not used here)".
    asides = [" ".join(it.split()[:4]) for it in (*following[:1], *_PARENTHESIS.findall(text))]
    if any((found := _marker_in(it)) and found["negation"] for it in asides):
        return False
    return not any(it["elsewhere"] for it in MARKER.finditer(text.lower()))


def _without_lead(clause: str, context: _Context, own: OwnPaper) -> str:
    """Without "Unlike RoPE," or "In addition,", if a subject follows that may be the paper."""
    for pattern in (LEADING_CONTRAST, LEADING_FILLER):
        if lead := pattern.match(clause):
            rest = clause[lead.end() :]
            is_neutral = pattern is LEADING_CONTRAST or not _marker_in(lead[0])
            has_subject = _subject_is_the_paper(rest, context, own) or PRONOUN.match(rest)
            if is_neutral and (has_subject or OPENER.match(rest)):
                clause = rest
    return clause
