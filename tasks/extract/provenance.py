"""Finds what a paper says of where its numbers come from: copied from elsewhere, or run again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tasks.extract.sentences import LONGEST_SENTENCE, Sentence, split_sentences
from tasks.read.named_grids import NamedGrid

Origin = Literal["own", "quoted", "rerun"]

_SYMBOL = "[*†‡§¶♠♣♦♥◇♢♡⋄♯♮♭]"
MARK = re.compile(rf"({_SYMBOL})\1*")
_STARS = str.maketrans("∗⋆★", "***")
_MARK_NAME = re.compile(r"\b(?:(asterisks?|starred)|(double[ -])?daggers?)\b", re.IGNORECASE)

_RESULTS = r"(?:results?|numbers?|scores?|values?|figures|metrics|accurac(?:y|ies)|performances?)"
_REDONE = r"(?:re-?(?:implement|evaluat|train|run|ran|comput|test|measur)|reproduc|replicat)"
_DONE = r"(?:run|ran|implement|evaluat|train|test|measur|comput|obtain|generat|done)"
_RERUN = re.compile(
    rf"\bwe (?:\w+ ){{0,2}}?{_REDONE}(?:e|ed|s)?\b|\b{_REDONE}ed\b|\bre-?runs?\b"
    r"|\bre-?(?:implementation|evaluation)s?\b"
    r"|(?<!\bin )(?<!\bto )(?<!\bfor )(?<!\bon )\bour (?:own )?"
    r"(?:implementation|reproduction|replication|runs?)\b|\bour own evaluation"
    rf"|\b{_DONE}\w* (?:\w+ ){{0,3}}?(?:by us|ourselves)\b"
    rf"|\b(?:{_DONE}|produc)\w* (?:\w+ ){{0,5}}?(?:with|using|in|under) (?:the|our) "
    r"(?:exact )?(?:same|own|internal) (?:\w+ )?(?:pipeline|harness|code ?base|framework)",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:we|ours?|us|ourselves)\b", re.IGNORECASE)
_COPIED = re.compile(r"\bcop(?:y|ying|ied) (?:\S+ ){0,4}?from\b", re.IGNORECASE)
_REDONE_BY_OTHERS = re.compile(rf"\b{_REDONE}\w* (?:by|in|from) (?:[(\[]|[A-Z]\w+ (?:et al|and))")
_WORK = (
    r"(?:[(\[]|[.,]?$|(?-i:[A-Z][\w-]+(?: et al| and [A-Z]| ?[(\[]))|(?:\S+ ){0,3}?"
    r"(?:papers?|works?|publications?|literature|leaderboards?|reports?|authors)\b)"
)
_QUOTED = re.compile(
    rf"\b(?:taken|copied|cited|quoted|borrowed|sourced|retrieved|obtained|collected|adopted|are|is"
    rf"|comes?|{_RESULTS}) (?:directly )?from ?{_SYMBOL}?{_WORK}"
    rf"|\b(?:reported|published) (?:in|by|from) ?{_WORK}"
    rf"|\bwe (?:\w+ )?(?:quote|copy|cite|take|borrow) (?:\w+ ){{0,3}}{_RESULTS}"
    rf"|\b(?:published|(?:previously|originally|officially|self)[ -]reported) {_RESULTS}"
    rf"|\b{_RESULTS} (?:\S+ ){{1,8}}?(?:taken|copied|quoted|borrowed|cited) (?:directly )?from\b",
    re.IGNORECASE,
)
_HINT = re.compile(
    r"from|report|publish|quot|cop[yi]|cite|take|borrow|re-?(?:imp|ev|tr|run|ran|com|te|me)"
    r"|reprod|replic|our|by us|same",
    re.IGNORECASE,
)
_ABOUT_RESULTS = re.compile(rf"\b(?:{_RESULTS}|baselines?)\b", re.IGNORECASE)
_ABOUT_OTHER = re.compile(
    r"\b(?:data(?:sets?)?|prompts?|examples?|hyper-?parameters?|splits?|weights|checkpoints?"
    r"|embeddings?|code|settings?) (?:\w+ ){0,2}$",
    re.IGNORECASE,
)
_NEGATED = re.compile(
    r"\b(?:not|cannot|unable|no|never|fail\w*|than|(?:differ\w*|compar\w+) (?:from|to|with))\b"
    r"|n[’']t\b",
    re.IGNORECASE,
)
_ALL = re.compile(
    r"\b(?:all|every|each|other|remaining)(?: of)?(?: the)?(?: (?!these|of)[\w-]+){0,2} "
    rf"(?:baseline|model|method|system|approache?|{_RESULTS})s?\b"
    rf"|\bthe baselines\b|\bbaselines?[’']? {_RESULTS}|^baselines\b"
    rf"|\b{_RESULTS} (?:of|for) (?:the )?(?:baseline|previous|prior|existing|compared)",
    re.IGNORECASE,
)
_UNQUALIFIED = re.compile(rf"(?:the )?(?:reported )?{_RESULTS} (?:are|were|taken|from)\b", re.I)
_EXCEPTION = re.compile(r"\b(?:except(?: for)?|apart from|other than)\b[^,;]*", re.IGNORECASE)
_CLAUSE_END = re.compile(r";(?![^()]{0,200}\))|, (?:while|whereas|but|and (?=the |all |we ))")

_LABEL_RERUN = re.compile(
    r"\bre-?(?:impl|run|eval|trained)\w*|\brepro(?:d\w*)?\b|\breplicat(?:ed|ion)\b"
    r"|\b(?:our|own) (?:impl\w*|runs?|eval\w*)\b|\bby us\b",
    re.IGNORECASE,
)
_LABEL_QUOTED = re.compile(
    r"\b(?:reported|published|quoted)\b|\((?:original )?paper\)|\boriginal paper\b", re.IGNORECASE
)
_LABEL_OWN = re.compile(r"\b(?:ours?|this (?:work|paper|study)|proposed)\b", re.IGNORECASE)
_CAPTION_SETTINGS = {
    "shots": r"\b(\d+|zero|one|few)[- ]shot",
    "split": r"\b(dev|val|test|train)\w* (?:set|split|data)",
    "runs": r"\b(\d+|single|one|two|three|four|five|ten) (?:\S+ ){0,2}?"
    r"(?:run|seed|trial|split)s?\b",
    "selection": r"\b(best|median|mean|average)\w* (?:\w+ )?(?:of|over|across) \w+ (?:\w+ )?"
    r"(?:run|seed|trial)s",
}


@dataclass(frozen=True)
class Provenance:
    """A clause that says that some results were quoted, or were run again."""

    origin: Origin
    words: str
    """The clause, which may name systems and cite works."""
    tables: tuple[str, ...]
    """The tables that it is about. Empty if it is about the whole paper."""
    mark: str | None = None
    """If given, it is only about the labels and cells that have this mark."""
    general: bool = False
    """Whether it is about all the systems of others, rather than those that it names."""
    excepted: str = ""
    passage: int | None = None


def find_provenance(tables: Sequence[NamedGrid], sentences: Sequence[Sentence]) -> list[Provenance]:
    found: list[Provenance] = []
    captioned: set[str] = set()
    for it in sentences:
        if it.kind == "caption":
            captioned.update(it.tables)
        if it.tables or it.kind != "caption":
            about = it.tables or it.passage_tables
            found += _statements(it.text, about, it.kind == "caption", it.passage)
    for table in tables:
        caption = "" if table.name in captioned else table.printed.caption or ""
        for note in (caption, *table.printed.footnotes):
            for text in split_sentences(note) if _HINT.search(note) else ():
                found += _statements(text[:LONGEST_SENTENCE], (table.name,), True, None)
    return found


def marks_in(text: str) -> list[str]:
    """The footnote marks of a label or cell. Stars on both sides are Markdown's emphasis."""
    if text.startswith("*") and text.endswith("*"):
        text = text.strip("*")
    return [it[0] for it in MARK.finditer(text.translate(_STARS))]


def label_origin(label: str) -> Origin | None:
    """What a label says of itself, as `(ours)`, `(reproduced)` and `(reported)` do."""
    if _LABEL_RERUN.search(label):
        return "quoted" if _REDONE_BY_OTHERS.search(label) else "rerun"
    if _LABEL_QUOTED.search(label):
        return "quoted"
    return "own" if _LABEL_OWN.search(label) else None


def caption_settings(caption: str) -> dict[str, str]:
    """The shots, split, number of runs and choice among runs, where a caption gives just one."""
    found = {name: set(re.findall(it, caption.lower())) for name, it in _CAPTION_SETTINGS.items()}
    same = {"val": "dev", "zero": "0", "single": "1", "average": "mean", "ten": "10"}
    same |= {word: str(at) for at, word in enumerate(("one", "two", "three", "four", "five"), 1)}
    return {name: same.get(it, it) for name, all_ in found.items() if len(all_) == 1 for it in all_}


def _statements(
    text: str, tables: tuple[str, ...], is_note: bool, passage: int | None
) -> Iterator[Provenance]:
    if not _HINT.search(text):
        return
    text = _MARK_NAME.sub(lambda it: "*" if it[1] else "‡" if it[2] else "†", text)
    for clause in _CLAUSE_END.split(text.translate(_STARS)):
        marks = list(MARK.finditer(clause)) if tables else []
        origin = _origin(clause, is_note or bool(marks))
        ends = [*(it.start() for it in marks[1:]), len(clause)]
        for mark, end in zip(marks, ends, strict=False):
            words = clause[mark.start() : end] if len(marks) > 1 else clause
            if of_mark := _origin(words, True) or origin:
                yield Provenance(of_mark, words.strip(), tables, mark[0], passage=passage)
        if origin and not marks:
            words = _EXCEPTION.sub("", clause).strip()
            general = bool(_ALL.search(words) or (is_note and _UNQUALIFIED.match(words)))
            excepted = " ".join(_EXCEPTION.findall(clause))
            yield Provenance(origin, words, tables, None, general, excepted, passage)


def _origin(clause: str, is_note: bool) -> Origin | None:
    """In running text much else is "taken from" other work, so the clause must mention results."""
    rerun, quoted = _RERUN.search(clause), _QUOTED.search(clause)
    if rerun and not _NEGATED.search(clause[: rerun.end()][-50:]):
        if _REDONE_BY_OTHERS.search(clause) or _COPIED.search(clause):
            return "quoted"
        if is_note or _FIRST_PERSON.search(clause) or _ABOUT_RESULTS.search(clause):
            return "rerun"
    if not quoted or not (is_note or _ABOUT_RESULTS.search(clause[: quoted.end()])):
        return None
    before = clause[: quoted.start()][-50:]
    return None if _NEGATED.search(before) or _ABOUT_OTHER.search(before) else "quoted"
