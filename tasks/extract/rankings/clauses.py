"""Reads the clause around a ranking word: what is ranked, above what, where and how widely."""

import re
from dataclasses import dataclass, replace

from tasks.extract.rankings.openings import (
    CONJUNCTION,
    PREPOSITION,
    SEPARATOR,
    THAN,
    VERB,
    Opening,
    Span,
    cut_at_preposition,
    opening_of,
)
from tasks.extract.rankings.predicates import (
    Form,
    Predicate,
    any_of,
    names_subject_after,
    predicates_in,
)
from tasks.extract.rankings.qualifiers import (
    ADDS_TO,
    BY_MUCH,
    NEGATION,
    NOT_ASSERTED,
    OR_EQUAL,
    Extent,
    extent_of,
)


@dataclass(frozen=True)
class StatedRanking:
    """A clause that puts its subject above or below a rival. Spans are of its sentence's text."""

    sentence: int
    words: Span
    """Those that rank: "outperforms", "lowest"."""
    form: Form
    sign: int
    """1 if the subject is said to be better or higher, and -1 if worse or lower."""
    literal: bool
    """Whether it speaks of the numbers' size, as "higher" does, and not of their merit."""
    subject: Span
    rival: Span | None
    measure: Span
    """The "recall" of "a higher recall". It may be empty."""
    scopes: tuple[Span, ...]
    """The phrases that say where it holds."""
    exception: Span | None
    negated: bool
    by_much: bool
    """Whether it says "significantly" or the like."""
    extent: Extent
    """Where it is said to hold. With `all_datasets`, one metric for each dataset is enough."""
    count: tuple[int, int] | None = None
    """The 4 and the 5 of "on 4 of 5 tasks"."""


_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# In "recall is improved by X", X is the subject.
_AGENT = re.compile(r"ed by (?!\d|about|around|up to|over|more|nearly|an? \w+ margin)")
_AMOUNT = re.compile(r"(?<!by )(?<![\d.])[\d.]+% (?:overall |relative |absolute )?$")
_TO = any_of("to")
_CLAUSE_END = re.compile(
    rf"[;:](?= )|—| [-–] |\.$|\. (?=(?-i:[A-Z]))(?<!al\. )(?<!vs\. )|(?<![\w-])(?:{CONJUNCTION})\b"
    r"|, (?!(?:and|or|the|on|in|for|across|under|than|compared|including|as measured)\b)"
    r"(?=(?-i:[a-z]+[ ,.]))"
    r"|\b(?:especially|particularly|due to|thanks to|as (?:shown|seen|can|expected|evidenced))\b"
    r"|\b(?:and|or) (?=(?:even|also|only|comparable|competitive|similar|match\w+|\w+ly)\b)",
    re.IGNORECASE,
)
_EXCEPT = any_of(
    r"except(?:ing)?|with (?:the|one) (?:\w+ )?exceptions?|apart from|aside from|other than"
    r"|save for|barring|(?<=all )but"
    r"|(?<!, )but(?= (?:the|one|two)\b(?! \w+ (?:is|are|has|was)\b))"
)


def rankings_in(sentence: str, position: int = 0) -> list[StatedRanking]:
    """`position` is that of the sentence among its document's."""
    if sentence.endswith("?"):
        return []
    # Brackets hold citations and numbers, whose commas and verbs are not the sentence's.
    text = _BRACKETS.sub(lambda it: "\0" * len(it[0]), sentence)
    predicates: list[Predicate] = []
    for it in predicates_in(text):
        # In "helps improve" and "gains a higher score", the last word is the one that ranks.
        if predicates and re.fullmatch(r" (?:to |an? |the )?", text[predicates[-1].end : it.start]):
            if predicates[-1].form != "change" or predicates[-1].sign < 0:
                continue
            predicates.pop()
        # In "improves with more data", the second ranking word only names a setting.
        if predicates and it.literal and text[predicates[-1].end : it.start] == " with ":
            continue
        # "Beats B with a gain of 2%" only measures the ranking before it.
        if predicates and it.form == "change" and re.search(r"\bwith ", text[: it.start][-24:]):
            continue
        # So does the "2% gain" of "beats B, a 2% gain".
        if predicates and it.form == "change" and _AMOUNT.search(text[: it.start][-24:]):
            continue
        predicates.append(it)
    openings: list[Opening] = []
    for at, predicate in enumerate(predicates):
        floor = predicates[at - 1].end if at else 0
        openings.append(opening_of(text, predicate, floor, openings[-1] if at else None))
    rankings: list[StatedRanking] = []
    limit = len(text)
    later: StatedRanking | None = None
    for predicate, opening in reversed(list(zip(predicates, openings, strict=True))):
        ranking = _ranking(text, position, predicate, opening, limit)
        if ranking:
            # "A higher recall and a lower loss than X" gives both their rival.
            is_pair = later and (later.subject, later.form) == (ranking.subject, ranking.form)
            if later and is_pair and not ranking.rival and ranking.form != "superlative":
                ranking = replace(
                    ranking, rival=later.rival, scopes=(*ranking.scopes, *later.scopes)
                )
            rankings.append(ranking)
        later, limit = ranking, opening.start
    return rankings[::-1]


def _ranking(
    text: str, position: int, predicate: Predicate, opening: Opening, limit: int
) -> StatedRanking | None:
    """`limit` is where the next ranking's clause starts."""
    after = names_subject_after(text, predicate)
    start = after.end() if after else predicate.end
    end, exception = _ending(text, start, max(start, limit))
    first = min([opening.start, *(it[0] for it in opening.fronted)])
    if NOT_ASSERTED.search(text, text.rfind("; ", 0, first) + 1, end):
        return None
    if ADDS_TO.search(text, first, end):
        return None
    if after:
        measure, link, rival = after.span("measure"), after.span("link"), None
        subject, *scopes = cut_at_preposition(text, (start + 1, end))
    else:
        link = opening.link
        measure, rival, scopes = _complement(text, predicate, end)
        subject, rest = cut_at_preposition(text, opening.subject)
        scopes += [rest, link]
        if predicate.form == "change" and (agent := _AGENT.match(text, start - 2, end)):
            measure, rival, scopes = subject, None, [rest, link]
            subject, rest = cut_at_preposition(text, (agent.end(), end))
            scopes.append(rest)
    for scope in opening.fronted:
        than = THAN.search(text, *scope)
        if than and not rival and than.start() <= scope[0] + 1:
            rival = (than.end(), scope[1])
        else:
            scopes.append(scope)
    scopes = [it for it in scopes if text[slice(*it)].strip()]
    negated = bool(NEGATION.search(text, *link))
    if negated and text.startswith("so much", end):
        return None
    if predicate.form == "parity":
        # "On par with" denies being much worse. Its denial may mean better as well as worse.
        if negated:
            return None
        negated = True
    words = text[predicate.start : predicate.end]
    if words.lower().startswith("as ") and not negated:
        return None
    around = " ".join(text[slice(*it)] for it in [*scopes, measure])
    extent, count = extent_of(around)
    if opening.is_confined or " or " in words or OR_EQUAL.search(text, first, predicate.start):
        extent, count = "some", None
    return StatedRanking(
        sentence=position,
        words=(predicate.start, predicate.end),
        form=predicate.form,
        sign=predicate.sign,
        literal=predicate.literal,
        subject=subject,
        rival=rival,
        measure=measure,
        scopes=tuple(scopes),
        exception=exception,
        negated=negated,
        by_much=bool(BY_MUCH.search(around)),
        extent=extent,
        count=count,
    )


def _complement(text: str, predicate: Predicate, end: int) -> tuple[Span, Span | None, list[Span]]:
    """The measure, the rival and the scopes that follow a ranking word."""
    start = predicate.end
    if predicate.form in ("verb", "parity") or text.endswith(" as", 0, start):
        rival, rest = cut_at_preposition(text, (start, end))
        return (start, start), rival, [rest]
    than = THAN.search(text, start, end)
    if not than and text.endswith(("superior", "inferior"), 0, start):
        than = _TO.search(text, start, end)
    measure, between = cut_at_preposition(text, (start, than.start() if than else end))
    if not than:
        return measure, None, [between]
    # In "better on A than on B", the rival is B.
    again = PREPOSITION.match(text, than.end() + 1, end)
    rival, rest = cut_at_preposition(text, ((again or than).end(), end))
    return measure, (than.end(), rival[1]), [between, rest]


def _ending(text: str, start: int, limit: int) -> tuple[int, Span | None]:
    """Where the clause ends, and the exception that it makes."""
    stop = _CLAUSE_END.search(text, start, limit)
    end = stop.start() if stop else limit
    exception = None
    if found := _EXCEPT.search(text, start):
        stop = _CLAUSE_END.search(text, found.end())
        exception = (found.end(), stop.start() if stop else len(text))
        end = min(end, found.start())
    elif found := _EXCEPT.search(text, 0, start):
        comma = text.find(", ", found.end(), start)
        exception = (found.end(), comma if comma > 0 else start)
    # In "A beats B, and C and D are the best", C belongs to the next clause.
    if end == limit < len(text) and (comma := text.rfind(", and ", start, end)) > 0:
        end = comma
    for verb in VERB.finditer(text, start, end):
        is_relative = verb[0].endswith("ing") or text.endswith(("that ", "who "), 0, verb.start())
        if not is_relative and (separators := list(SEPARATOR.finditer(text, start, verb.start()))):
            commas = [it for it in separators if it[0] == ", and "]
            return (commas or separators)[-1].start(), exception
    return end, exception
