"""Finds the words of a sentence that a table does not account for.

"Cedar reaches 71.2 on Meadow" has only names from the table and words that any result is stated
with, so it must be about that cell. "After pruning, Cedar reaches 71.2" may be about another run.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from tasks.extract.figures.clauses import Span
from tasks.resolve.figures.context import Context
from tasks.resolve.figures.label_words import stem_of, stems_of
from tasks.resolve.figures.numbers import PrintedNumber
from tasks.resolve.label_spellings import Word, words_of
from tasks.resolve.mentions import AXES
from tasks.resolve.metrics import metrics_in

DESCRIPTION = re.compile(
    r"\b(?:best|top|worst|strongest|baselines?|previous|prior|other|latter|former)\b", re.IGNORECASE
)
"""With these a sentence speaks of a row that it does not name, whichever others it names."""
_ORDINARY = re.compile(
    # Words that hold a sentence together.
    r"an?d?|the|of|to|in|on|at|by|for|from|as|is|are|was|were|be|been|it|its|s|we|us|our|this|that"
    r"|which|with|ha(?:s|d|ve|ving)|can|also|both|while|whereas|but|than|vs|v|versus|per|i|e|g"
    r"|respectively|here|there|then|thus|however|moreover|furthermore|meanwhile|finally|overall"
    r"|notably|specifically|particular(?:ly)?|similarly|interestingly|importantly|indeed|example"
    r"|instance|contrast|comparison|addition|summary|hand|terms|still|even|already|alone|itself"
    # Verbs of reporting and of scoring.
    r"|(?:show|see|find|observ|not|report|list|present|indicat|demonstrat|confirm|reveal|summari[sz]"
    r"|propos|introduc|achiev|reach|obtain|attain|scor|yield|gett?|giv|deliver|record|exhibit|produc"
    r"|post|perform|runn?|stand|amount|result|measur|lead|come|tak|need|requir|receiv|manag|hitt?"
    r"|display|offer|provid|accord|evaluat|experiment)(?:e|e?s|e?d|e?n|ing)?"
    r"|using|found|got|gave|led|came|took|ran|stood"
    # Words of comparison.
    r"|(?:improv|increas|decreas|reduc|rais|ris|fall|dropp?|gain|boost|lift|lower|cutt?|go|grow"
    r"|climb|declin|cost|hurt|degrad|los|out-?perform|under-?perform|surpass|exceed|beat|trail|lagg?|compar|rang|var)"
    r"(?:e|e?s|e?d|ing|ements?|ments?|tions?|ies)?|rose|fell|went|grew|higher|better|worse|greater"
    r"|larger|smaller|more|less|ahead|behind|over|upon|above|below|against|between|up|down|margin"
    r"|gap|difference|relative(?:ly)?|absolute|points?|pp|percent(?:age)?|times"
    # Words that size up a result.
    r"|only|just|mere(?:ly)?|about|around|approximately|roughly|nearly|almost|new|state|art|final"
    r"|highest|lowest|impressive|remarkable|strong|competitive|excellent|modest|clear(?:ly)?"
    r"|(?:significant|substantial|considerabl|slight|consistent|marked)(?:e|l?y)?"
    r"|extensive|comprehensive|empirical(?:ly)?|experimental|expected|poor(?:ly)?|well|weak|solid"
    r"|wide|large|small|notable|sizeable|further|harder|challenging|popular|standard|much|far"
    r"|performance|rates?|level|group|arm|condition|test|data|paper|work|study"
)
WHOLE_TABLE = re.compile(
    r"\b(?i:across|on|in|over|for) (?:(?:all|both|the) )*(?:all|both|two|three|four|five|six"
    r"|seven|eight)(?: [a-z]+)? [a-z]+s\b|\b(?i:across|depending on the) [a-z]+"
)
"""As in "across the three language pairs"."""
_NOT_WORDS = re.compile(
    r"\b(?i:tables?|tab\.?) ?[A-Z]?\.?[\dIVX]+[a-z]?\b|(?:±|\+/-) ?[\d.]+|\[[\d,; –-]+\]"
    r"|\([^()]*\b(?:19|20)\d\d[a-z]?\)"
    r"|\b[Oo]n the other hand\b|\b[Oo]n average\b|\btop-1\b"
    r"|\b(?:achiev|obtain|reach|attain|giv|yield|ha)\w+ the best\b"
    r"|\b[Aa]mong (?:the |all )*(?:baselines|methods|models|systems)\b"
    r"|\b(?:is|performs) (?:the )?(?:strongest|best|weakest|worst)(?=,| with\b)"
    r"|\b[Tt]he (?:strongest|best) baseline(?=(?:, | \()[A-Z])"
    rf"|{WHOLE_TABLE.pattern}"
    # What a system is, as in "Cedar, a small tagger, reaches".
    r"|, an? [^,;\d]{1,80}?(?=,| that\b| which\b)"
)
_END_OF_STATEMENT = re.compile(
    r";|, (?:which|while|whereas|but|so|thus|despite|(?!using|us|includ|assum)\w+ing)\b"
    r"| (?:which|because|since|while|whereas)\b"
)
_CONDITION = re.compile(
    r"\b(?:on|in|at|for|with|without|among|after|before|during|under|when|using|if)\b"
    r"(?=((?: [\d.]+%? of)?"
    r"(?: (?!(?:on|in|at|for|with|and|is|was|has|had|we|to|than|by|of)\b)[\w@+-]+){1,4}))",
    re.IGNORECASE,
)
_FORMULA = re.compile(r"\d%?\)? ?[−×*÷=] ?\(?\d")
_MOST_FIGURES = 6
_QUALIFIED = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Ii]ts) (\w+ed) $")
_NAMES_ITS_DATA = re.compile(r"\bon (?:the )?[A-Z]")


def statement_of(context: Context, at: int) -> Span:
    """A figure's sentence, up to the remarks that follow the figure."""
    figure = context.figures[at]
    text = context.sentences[figure.sentence].text
    found = _END_OF_STATEMENT.search(text, figure.end)
    return 0, found.start() if found else len(text)


def is_plain(context: Context, at: int, table: str, also: Collection[str] = ()) -> bool:
    """Whether the table accounts for every word of the figure's statement, except for `also`."""
    span = statement_of(context, at)
    figures = [context.figures[it] for it in context.beside(at)]
    # With two lists, or a formula, it is not plain which name goes with which figure.
    lists = sum(it.link == "list" and it.position == 1 for it in figures)
    text = context.sentences[figures[0].sentence].text
    if lists > 1 or len(figures) > _MOST_FIGURES or _FORMULA.search(text):
        return False
    return all(it.text in also for it in _foreign_words(context, at, table, span))


def foreign_condition(context: Context, at: int, number: PrintedNumber) -> str | None:
    """A phrase such as "after pruning" that neither the table nor the paper at large has."""
    figure = context.figures[at]
    text = context.sentences[figure.sentence].text
    span = 0, min(statement_of(context, at)[1], figure.clause[1])
    foreign = [
        it
        for it in _foreign_words(context, at, number.table, span)
        if stem_of(it) not in context.common_stems
    ]
    own = stems_of(" ".join(number.label(axis) for axis in AXES))
    for phrase in _CONDITION.finditer(text, *span) if foreign else ():
        if own.isdisjoint(stems_of(phrase[1])) and _any_within(foreign, phrase.span(1)):
            return phrase[0].lower() + phrase[1]
    for mention in context.named(figure.sentence, number.table):
        found = _QUALIFIED.search(text, max(0, mention.start - 30), mention.start)
        if found and _any_within(foreign, found.span(1)):
            return text[found.start(1) : mention.end]
    return None


def _any_within(words: Iterable[Word], span: Span) -> bool:
    return any(span[0] <= it.start < span[1] for it in words)


def _foreign_words(context: Context, at: int, table: str, span: Span) -> Iterator[Word]:
    position = context.figures[at].sentence
    text = context.sentences[position].text
    named = context.named_in_parts(position, table)
    covered = [
        *((it.start, it.end) for it in named),
        *((context.figures[it].start, context.figures[it].end) for it in context.beside(at)),
        *(it.span() for it in _NOT_WORDS.finditer(text)),
    ]
    # The noun after a measure's name only says what it is: "on noisy speech".
    nouns = {it.end + 1 for it in named if it.axis != context.system_axes[table]}
    described, metrics = context.describing(table, position), context.metrics[table]
    for word in words_of(text[: span[1]]):
        if not word.meaning or any(start <= word.start < end for start, end in covered):
            continue
        written = text[word.start : word.end]
        known = stem_of(word) in described and not DESCRIPTION.fullmatch(word.text)
        if known or _ORDINARY.fullmatch(word.text):
            continue
        if stated := {it.name for it in metrics_in(written)}:
            if stated <= metrics or not metrics:
                continue
        elif word.start in nouns and written.isalpha() and written.islower():
            continue
        if not _is_the_data(context, table, text, word):
            yield word


def _is_the_data(context: Context, table: str, text: str, word: Word) -> bool:
    """A table that does not say what data it is on may be on any that a sentence names."""
    start = text.rfind(" ", 0, word.start) + 1
    return (
        text[start].isupper()
        and text[:start][-8:].lower().endswith(("on ", "on the "))
        and len(context.tables) == 1
        and not _NAMES_ITS_DATA.search(context.tables[table].printed.caption or "")
        and not context.datasets[table]
    )
