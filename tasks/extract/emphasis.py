"""Finds what a paper says that bold and underline mean, and which rows it prints for reference."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tasks.extract.sentences import LONGEST_SENTENCE, Sentence, split_sentences
from tasks.read.named_grids import NamedGrid

Style = Literal["bold", "underline"]
Marks = Literal["best", "second", "several", "other"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_STYLE = _words(
    r"(?P<bold>(?:em)?bold(?:ed|ened|ing|[- ]?faced?)?)|(?P<underline>under[- ]?(?:lin|scor)\w+)"
    r"|italic\w*|red|blue|green|gr[ae]y|orange|brown|yellow|shad(?:ed|ing)|dagger|asterisk|[†‡]"
)
_UNNAMED_STYLE = _words(r"highlight(?:ed|s)?|emphasi[sz]ed")
_TOP = r"best|highest|lowest|largest|smallest|strongest|top|greatest"
_RANK = _words(
    rf"(?P<second>(?:second|2nd|next)(?:[- ]{{1,3}}(?:{_TOP}))?|runners?[- ]ups?|sub-?optimal)"
    rf"|(?P<third>(?:third|3rd)(?:[- ](?:{_TOP}))?)"
    rf"|(?:top|first)[- ](?:best|1)|{_TOP}|better|higher|lower|superior|optimal|winn(?:er|ing)s?"
    r"|max(?:im(?:um|al))?|min(?:im(?:um|al))?|first|1st|state[- ]of[- ]the[- ]art|sota"
)
_DIRECTION = re.compile(
    r"\(?(?:the )?(?:higher|lower|larger|smaller)(?: \w+){0,2},? (?:is|are|the|means?|indicates?) "
    r"better\)?",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(,? (?:and|while|whereas|but) |, )", re.IGNORECASE)
_SEVERAL = _words(
    r"within (?:\S+ )?(?:[\d.]+|one|two|the margin|error|standard|noise)|significan\w+|statistic\w+"
    r"|overlap\w*|indistinguishable|comparable to|close to|(?:top|best)[- ](?:[2-9]|two|three|five)"
    r"|(?:two|three) (?:best|highest|lowest)"
)
_OTHER = _words(
    r"(?<!other )than|outperform\w*|surpass\w*|exceed\w*|beats?|improve\w*|gains?|drops?"
    r"|increases?|decreases?"
    r"|degrad\w+|differences?|gaps?|worst|worse|closest|nearest|trade-?offs?|default|chosen"
    r"|selected|absolute|or (?:higher|lower|better)|validation|hyper-?parameters?"
)
_EVERYONE = _words(r"(?:among|across|of|over) all(?: the)?(?: \w+ed)? (?:models|methods|systems)")
_RESTRICTED = _words(
    r"among\w*(?! \w+ (?:with|of) (?:the )?(?:same|similar))|between|except\w*|exclu\w+|other than"
    r"|(?:aside|apart) from|besides|without|open[- ]?\w*|non-\w+|baselines?|previous|prior"
    r"|existing|only|ours?"
    r"|\w*supervised|\w+-based|(?:zero|few)-shot|single|\d+[BM]"
)
_GROUPED = _words(
    r"within|same|similar|comparable"
    r"|(?:each|per|every) (?!column|row|metric|data|task|bench|lang|test|eval|measure)\w+"
)
_SETS_ROWS_APART = _words(
    r"(?:for|as(?: an?| the)?) references?|not (?:\w+ ){0,2}(?:compar\w+|considered|ranked)"
    r"|incomparable"
    r"|upper[- ]?bounds?|gr[ae]y(?:ed)?|de-?emphasi[sz]ed|exclud\w+|unfair"
)
_OF_SYSTEM = _words(
    rf"(?:{_TOP})(?:[- ]perform\w+)? (?:model|method|system|setting|config\w*|variant)s?"
    r"(?! (?:results?|performances?|scores?|for each|on each|in each|per))|rows?(?<!each row)"
)
_ABOUT_NUMBERS = _words(r"results?|scores?|numbers?|values?|performances?|entries|tables?")
_ALL_TABLES = _words(r"(?:all|every|each|the|following|our)(?: \w+)? tables|throughout")
_AS_IN_TABLE = re.compile(
    r"\b(?:same|as in|follow\w*|see)\b.{0,60}?\b(?:table|tab\.) ?([A-Z]?\d+|[IVX]+\b)",
    re.IGNORECASE,
)
_CONVENTIONS = _words(r"notations?|conventions?|formatting|legend|markings?|caption")
_REFERENCE = _words(
    r"humans?|oracles?|upper|ceiling|topline|skyline|gold|ground[- ]?truth|references?|ideal|real"
    r"|experts?|annotators?|crowd|teachers?|supervised|full(?:y|[- ]?ft)?|joint(?: training|$)"
    r"|dense|original"
    r"|uncompressed|unpruned|[bf][fp](?:16|32)|w16a16|proprietary|closed|commercial|apis?|sota"
    r"|state[- ]of[- ]the[- ]art|ensembles?|chance|random|majority"
)
_CLOSED_MODEL = _words(
    r"chatgpt|gpt[- ]?[345][\w.]*|(?:text-)?davinci|claude|gemini|palm|o[13]|openai"
)


@dataclass(frozen=True)
class EmphasisRule:
    """What a sentence says that one style marks in one table."""

    table: str
    style: Style
    marks: Marks
    """`several` is the best and those near it. `other` is no rank: a default, say."""
    words: str
    """The sentence."""
    better: Literal["higher", "lower"] | None = None
    """Only where it says "highest" or "lowest"."""
    scope: Literal["all", "groups", "some"] = "all"
    """What it compares. "In each group" is `groups`, and "the best open model" is `some`."""
    loose: bool = False
    """Whether it may not be about each number: it names the best system, or is for all tables."""


def find_emphasis_rules(
    tables: Sequence[NamedGrid], sentences: Sequence[Sentence]
) -> list[EmphasisRule]:
    """At most one rule for each table and style. A caption's wins over the text's."""
    cited: dict[str, list[EmphasisRule]] = {}
    general: dict[Style, EmphasisRule] = {}
    for sentence in sentences:
        if sentence.kind == "caption" or not _ABOUT_NUMBERS.search(sentence.text):
            continue
        for rule in _read_rules(sentence.text) if _names_style(sentence.text) else ():
            names = sentence.tables or sentence.passage_tables
            for name in names:
                cited.setdefault(name, []).append(rule)
            if _ALL_TABLES.search(sentence.text) or (not names and rule.marks != "other"):
                general.setdefault(rule.style, replace(rule, loose=True))

    found: dict[str, dict[Style, EmphasisRule]] = {}
    for table in tables:
        notes = [table.printed.caption or "", *table.printed.footnotes]
        own = [it for note in notes for it in split_sentences(note) if len(it) <= LONGEST_SENTENCE]
        rules = found[table.name] = {}
        for text in own:
            borrowed = _AS_IN_TABLE.search(text)
            if borrowed and (_names_style(text) or _CONVENTIONS.search(text)):
                for style, rule in found.get(f"Table {borrowed[1]}", {}).items():
                    rules.setdefault(style, rule)
            for rule in _read_rules(text):
                first = rules.setdefault(rule.style, rule)
                if first.marks != rule.marks and not borrowed:
                    rules[rule.style] = replace(first, marks="other")
        for rule in (*cited.get(table.name, ()), *general.values()):
            rules.setdefault(rule.style, rule)
        if any(map(_SETS_ROWS_APART.search, own)):
            rules.update({style: replace(it, scope="some") for style, it in rules.items()})
    return [replace(it, table=name) for name, rules in found.items() for it in rules.values()]


def reference_labels(labels: Sequence[str], emphasized: Iterable[str]) -> list[str]:
    """The rows or columns that are often printed without competing for bold.

    Closed models are among them, unless one of those has emphasis.
    """
    closed_compete = any(map(_CLOSED_MODEL.search, emphasized))
    return [
        it
        for it in labels
        if _REFERENCE.search(it) or (_CLOSED_MODEL.search(it) and not closed_compete)
    ]


def _styles(text: str) -> list[Style | None]:
    """The styles that it names, in order. None is one that is not read, such as a colour."""
    # BOLD is a benchmark and an imaging signal, except in a caption that is all capitals.
    return [
        "bold" if it["bold"] else "underline" if it["underline"] else None
        for it in _STYLE.finditer(text)
        if it[0] != "BOLD" or _is_shouted(text)
    ]


def _is_shouted(text: str) -> bool:
    return sum(map(str.isupper, text)) > sum(map(str.islower, text))


def _names_style(text: str) -> bool:
    return any(_styles(text))


def _read_rules(sentence: str) -> Iterator[EmphasisRule]:
    for part in _DIRECTION.sub("", sentence).split(";"):
        styles, ranks = _styles(part), list(_RANK.finditer(part))
        if not styles and ranks and _UNNAMED_STYLE.search(part):
            if (rule := _rule("bold", part, ranks, sentence)).marks != "other":
                yield replace(rule, loose=True)
        elif 1 < len(styles) == len(ranks) == len({it.lastgroup for it in ranks}):
            # As in "The best and second best are bold and underlined".
            for style, rank in zip(styles, ranks, strict=True):
                if style:
                    yield _rule(style, part, [rank], sentence)
        elif len(styles) > len(ranks) > 0 and "respectively" in part:
            continue  # One rank is missing, so no style can be paired with its own.
        else:
            seen: set[Style] = set()
            for clause in _clauses(part):
                for style in _styles(clause):
                    if style and style not in seen:
                        seen.add(style)
                        yield _rule(style, clause, list(_RANK.finditer(clause)), sentence)


def _clauses(text: str) -> list[str]:
    """Cut between styles. Words that name none go with the style before, or else the first."""
    clauses = [""]
    for piece in _CLAUSE_END.split(text):
        if _styles(piece) and _styles(clauses[-1]):
            clauses.append("")
        clauses[-1] += piece
    return clauses


def _rule(style: Style, clause: str, ranks: list[re.Match[str]], sentence: str) -> EmphasisRule:
    places = {it.lastgroup for it in ranks}
    marks: Marks = "second" if places == {"second"} else "best"
    if not ranks or places == {"third"} or _OTHER.search(clause):
        marks = "other"
    elif len(places) > 1 or (marks == "best" and _SEVERAL.search(clause)):
        marks = "several"
    said = " ".join(it[0] for it in ranks).lower()
    higher, lower = re.search("high|larg|max", said), re.search("low|small|min", said)
    who = _EVERYONE.sub("", clause)
    return EmphasisRule(
        table="",
        style=style,
        marks=marks,
        words=sentence,
        better=None if bool(higher) == bool(lower) else "higher" if higher else "lower",
        scope="some" if _RESTRICTED.search(who) else "groups" if _GROUPED.search(who) else "all",
        loose=bool(_OF_SYSTEM.search(clause)),
    )
