"""Finds the subject of a ranking word, and the phrases that stand before that subject."""

import re
from typing import NamedTuple

from tasks.extract.rankings.predicates import LINKING_VERB, Predicate, any_of

Span = tuple[int, int]

VERB = any_of(LINKING_VERB)
SEPARATOR = re.compile(r",? (?:and|or) |, ")
PREPOSITION = any_of(
    r"on(?<!based on)(?<!trained on)(?<!tuned on)|in|for|across|at|under|when|among|amongst"
    r"|by(?! \0|(?<=ed by) (?-i:[A-Z]))"
    r"|according to|regarding|with respect to|w\.r\.t\.?|within|after|as(?! well as)(?<!such as)"
    r"(?<!well as)|with(?= an? (?:\w+ )?(?:margin|gain|gap|score|improvement)| \d+[.%])|out of"
)
THAN = any_of(
    r"than(?<!more than)(?<!less than)|over(?<!by over)(?<!of over)|against|versus|vs\.?"
    r"|(?:when |as )?compar(?:ed|ing) (?:to|with|against)"
    r"|relative to|in comparison (?:to|with)"
)
CONJUNCTION = (
    r"while|whilst|whereas|although|though|but|yet|however|because|since|where|which|whose|thus"
    r"|hence|therefore|so|despite|unless|until|(?:suggest|indicat|show|demonstrat|confirm)ing"
)
_REPORT = (
    r"(?:we|one|(?:table|tab\.) \S+|results?|experiments?)(?: \w+ly| can| also| further)* "
    r"(?:see|finds?|found|observed?|note|notice|shows?|indicates?|demonstrates?)(?! that)"
)
_THAT = (
    r"(?:\w*(?:show|see|find|found|observ|not|indicat|demonstrat|suggest|confirm|reveal|conclud"
    r"|clear|eviden|verif|prov|impl|illustrat|fact)\w*|is|\d+|[IVX]+),? that"
)
_CLAUSE_START = re.compile(
    r"[;:](?= )|(?<=(?-i:[a-z\d]{2}))(?<!\bal)(?<!\bvs)(?<!tab)(?<!fig)\. (?=(?-i:[A-Z]))"
    r"|\bin table \d+ (?=the |our )"
    rf"|[—–] | [-—–]|(?<![\w-])(?:{CONJUNCTION}|{_REPORT}|{_THAT})(?![\w-])",
    re.IGNORECASE,
)
# What leaves the subject to an earlier phrase, as the "a 2%" of "..., a 2% gain over B" does.
_PRONOUN = re.compile(
    r"\s*(?:it|they|its \w+|their \w+|no|(?:only |just )?an? (?:full )?[\d.]+%?)?\s*",
    re.IGNORECASE,
)
# An opening phrase that gives a reason or a contrast, and does not say where a ranking holds.
_REMARK = any_of(
    r"thanks to|owing to|due to|unlike|in spite of|contrary to|in line with|at the same time"
    r"|on the (?:one|other) (?:hand|side)"
)
# An opening phrase that no comma parts from the subject: "On long texts our model ...".
_NO_COMMA = re.compile(
    r"\s*(?i:on|in|for|across|under) (?:[^,]{1,120}?(?<! of) (?=(?:our|we|the proposed) )"
    r"|(?:all|every|each|both) \w+ (?=the ))"
)
_ADVERB = re.compile(
    r"|\w+ly|also|still|even|always|further|again|often|never|then|now|alone|not|only|almost|both"
    r"|already|indeed|to|with|the",
    re.IGNORECASE,
)


class Opening(NamedTuple):
    """The part of a clause before its ranking word."""

    start: int
    subject: Span
    link: Span
    """The verbs and adverbs after the subject."""
    fronted: tuple[Span, ...]
    """The phrases before the subject, such as "On WMT,"."""
    is_confined: bool
    """Whether a "where" confines it to what another clause names."""


def opening_of(text: str, predicate: Predicate, floor: int, earlier: Opening | None) -> Opening:
    """`floor` is where the ranking word before it ends, whose clause `earlier` opened."""
    starts = list(_CLAUSE_START.finditer(text, floor, predicate.start))
    marker = starts[-1][0].lower() if starts else ""
    clause = starts[-1].end() if starts else floor
    continues = bool(earlier and not starts)
    *fronted, last = _pieces(text, clause, predicate.start, after_verb=continues)
    opens = starts[-1].start() if starts and not fronted else last[0]
    before: list[Span] = []
    if starts:
        outer = starts[-2].end() if len(starts) > 1 else floor
        before = _pieces(text, outer, starts[-1].start(), after_verb=False)
    fronted = fronted[continues:]
    fronted = fronted[marker == "despite" :]
    fronted = [it for it in fronted if not _REMARK.match(text[slice(*it)].strip())]
    if re.search(r"(?:that|see|find|observe)$", marker):
        fronted = before[:-1] + fronted
        before = before if not fronted else []
    # In "A, B, and C beat D", the commas part the subject's names.
    if not continues and text.endswith(", and ", 0, last[0]) and _has_subject(text, last):
        while fronted and _has_subject(text, fronted[-1]) and not VERB.search(text, *fronted[-1]):
            last = (fronted.pop()[0], last[1])
    if unmarked := _NO_COMMA.match(text, *last):
        fronted.append((last[0], unmarked.end()))
        last = (unmarked.end(), last[1])
    subject, link = _subject_and_link(text, last)
    if text[slice(*subject)].strip() == "no":
        link = (subject[0], link[1])
    if _PRONOUN.fullmatch(text[slice(*subject)].replace("\0", "")):
        named = [it for it in before + fronted if _has_subject(text, it)]
        verbal = [it for it in named if VERB.search(text, *it)]
        if marker == "which":
            subject = _last_phrase(text, before) if not fronted else subject
        elif earlier and not any(it in verbal for it in fronted):
            subject, fronted = earlier.subject, [*earlier.fronted, *fronted]
        elif named:
            piece = (verbal or named)[0]
            subject, rest = _subject_and_link(text, piece)
            # "X, on average, beats Y" says where it holds after its subject.
            after = [it for it in fronted if it[0] > piece[0] and PREPOSITION.match(text, it[0])]
            fronted = [it for it in before + fronted if it[1] <= piece[0]] + after
            fronted.append(cut_at_preposition(text, rest)[1])
    # An earlier clause that is joined by a comma says nothing about where this one holds.
    fronted = [it for it in fronted if not (_has_subject(text, it) and VERB.search(text, *it))]
    return Opening(opens, subject, link, tuple(fronted), is_confined=marker == "where")


def _last_phrase(text: str, pieces: list[Span]) -> Span:
    """What a "which" refers to."""
    start, end = next((it for it in reversed(pieces) if text[slice(*it)].strip()), (0, 0))
    words = (it for kind in (PREPOSITION, VERB, THAN) for it in kind.finditer(text, start, end))
    return max((it.end() for it in words), default=start), end


def _has_subject(text: str, piece: Span) -> bool:
    words = text[slice(*piece)].strip(" \0")
    opens = PREPOSITION.match(words) or THAN.match(words) or VERB.match(words)
    is_aside = re.fullmatch(r"\w+ly|\w+over|\w+more|Overall|Of .*", words)
    return bool(words) and not opens and not is_aside


def _pieces(text: str, start: int, end: int, after_verb: bool) -> list[Span]:
    """Cut at commas, and at an "and" that follows a verb and so does not join two subjects."""
    pieces = []
    for found in SEPARATOR.finditer(text, start, end):
        if "," in found[0] or after_verb or VERB.search(text, start, found.start()):
            pieces.append((start, found.start()))
            start = found.end()
    return [*pieces, (start, end)]


def _subject_and_link(text: str, piece: Span) -> tuple[Span, Span]:
    start, end = piece
    verb = VERB.search(text, start, end)
    cut = verb.start() if verb else end
    words = text[start:cut].split(" ")
    while words and _ADVERB.fullmatch(words[-1]):
        words.pop()
    cut = start + len(" ".join(words))
    # In ", with X achieving the best", the subject follows the "with".
    if lead := re.match(r"\s*with (?=.)", text[start:cut]):
        start += lead.end()
    return (start, cut), (cut, end)


def cut_at_preposition(text: str, span: Span) -> tuple[Span, Span]:
    found = PREPOSITION.search(text, *span)
    cut = found.start() if found else max(span)
    return (span[0], cut), (cut, max(span))
