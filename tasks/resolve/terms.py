"""Finds the known terms in a note's words, and looks for a term in a paper."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

from tasks.extract.notes.term_phrases import Phrase
from tasks.project.validation import validate
from tasks.project.vocabulary import TermEntry, VocabularyFile
from tasks.project.yaml_files import parse_yaml
from tasks.read.document import Document
from tasks.resolve.paper_words import Words, words_of
from tasks.resolve.vocabulary import Vocabulary

_BUILT_IN = Path(__file__).with_name("terms.yaml")
_TOKEN = re.compile(r"[^\W_]+")
_WITHIN_A_NAME = re.compile(r"[-\s‐-―]*")
# "Dropout-free" and "GAN-like" do not say that it is used.
_NOT_ITSELF = re.compile(r"[-‐-―](?:free|less|like|style|era|type|inspired|shaped)\b| free\b")
_NEGATING_PREFIX = re.compile(r"\b(?:non|anti|no)[-‐-―]$", re.IGNORECASE)
_PARTS_OF_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A name this short must match in case, so that "rope" is not taken for RoPE.
_LONGEST_CASED = 6
_ALSO_A_WORD = frozenset(("REINFORCE", "Shampoo"))

_FEWEST_WORDS = 1000
# The reader's other gaps are files or pages that it could not read.
_GAP_IN_A_TABLE = re.compile(r"Table |The table |Line \d")
_CLOSING_HEADING = re.compile(r"conclu|discussion|acknowledg|future work|summary", re.IGNORECASE)
_CITES_APPENDIX = re.compile(r"\b(?:[Aa]ppendix|[Ss]upplementa(?:ry|l) [Mm]aterial)")
_APPENDIX_HEADING = re.compile(r"appendi|supplement|^[A-H](?:\.\d+)*\.? ", re.IGNORECASE)
# Fewer words after the bibliography are a stray footnote or a last entry.
_SHORTEST_APPENDIX = 150

Kind = Literal["technique", "content", "name", "phrase"]
Evidence = Literal["named", "described", "partial", "bibliography", "absent"]


@dataclass(frozen=True)
class Term:
    """Something that a paper may be credited with. Only a `technique` or `content` is listed."""

    name: str
    kind: Kind
    spellings: tuple[str, ...]
    signs: tuple[str, ...] = ()
    own_words: tuple[str, ...] = ()
    """The words that set an unlisted one apart: `spectral` in `simple spectral method`."""
    telling_words: tuple[str, ...] = ()
    """Those of them that a note would not use for something that the paper words otherwise."""

    @property
    def key(self) -> str:
        return _key(self.name)

    @property
    def pattern(self) -> str:
        """A regular expression for its spellings, which Python and DuckDB read alike."""
        names = (
            f"(?-i:{it})" if _is_cased(it) else r"[-\s]*".join(words_of(it)).replace("z", "[sz]")
            for it in self.spellings
        )
        return rf"(?i)\b(?:{'|'.join(names)})s?\b"


class Terms:
    """The built-in terms, and those of a project's vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._terms: dict[str, Term] = {}
        self._spellings: dict[str, tuple[str, str]] = {}
        for name, entry in (*_built_in().items(), *vocabulary.terms.items()):
            self._add(name, entry)
        self._beginnings = {key[:end] for key in self._spellings for end in range(len(key) + 1)}
        # A factor's level may be an everyday word, so it supports a term and is never one itself.
        self._levels = {
            _key(it): tuple(filter(words_of, spellings))
            for spellings in vocabulary.level_spellings.values()
            for it in spellings
        }

    @property
    def listed(self) -> list[Term]:
        return list(self._terms.values())

    def _add(self, name: str, entry: TermEntry) -> None:
        """An entry under a known spelling extends that term."""
        name = self._spellings.get(_key(name), (name, name))[0]
        known = self._terms.get(name, Term(name, "content" if entry.content else "technique", ()))
        spellings = tuple(dict.fromkeys((name, *known.spellings, *entry.spellings)))
        self._terms[name] = replace(known, spellings=spellings, signs=(*known.signs, *entry.signs))
        self._spellings |= {_key(it): (name, it) for it in spellings}

    def listed_in(self, text: str) -> list[tuple[Term, range]]:
        """Each with its span. The longest name wins: Pre-LN does not name LN."""
        tokens, found, at = list(_TOKEN.finditer(text)), [], 0
        while at < len(tokens):
            term, length = self._longest(text, tokens, at)
            span = range(tokens[at].start(), tokens[at + length - 1].end())
            negated = term and _NEGATING_PREFIX.search(text, max(span.start - 5, 0), span.start)
            if term and not negated and not _NOT_ITSELF.match(text, span.stop):
                found.append((self._with_levels(term), span))
            at += length
        return found

    def name(self, name: str) -> Term:
        """A proper name that is not listed."""
        parts = _parts(name)
        return self._with_levels(Term(name, "name", (name,), (), parts, parts))

    def phrase(self, phrase: Phrase, listed: str = "") -> Term:
        """`listed` is a part of it that is a listed term, and is judged on its own."""
        if phrase.is_name and not listed:
            return self.name(phrase.text)
        own, telling = (
            tuple(it for it in words_of(" ".join(words)) if it not in words_of(listed))
            for words in (phrase.own_words, phrase.telling_words)
        )
        return self._with_levels(Term(phrase.text, "phrase", (phrase.text,), (), own, telling))

    def _with_levels(self, term: Term) -> Term:
        others = (it for name in term.spellings for it in self._levels.get(_key(name), ()))
        return replace(term, spellings=tuple(dict.fromkeys((*term.spellings, *others))))

    def _longest(
        self, text: str, tokens: list[re.Match[str]], first: int
    ) -> tuple[Term | None, int]:
        letters = ""
        best: tuple[Term | None, int] = None, 1
        for at in range(first, len(tokens)):
            if letters not in self._beginnings or (
                letters
                and not _WITHIN_A_NAME.fullmatch(text, tokens[at - 1].end(), tokens[at].start())
            ):
                break
            letters += "".join(words_of(tokens[at][0]))
            for key in (letters.removesuffix("es"), letters.removesuffix("s"), letters):
                name, spelling = self._spellings.get(key, ("", ""))
                if name and _matches_case(spelling, text[tokens[first].start() : tokens[at].end()]):
                    best = self._terms[name], at - first + 1
        return best


@lru_cache(maxsize=1)
def terms_of(vocabulary: Vocabulary) -> Terms:
    return Terms(vocabulary)


@cache
def _built_in() -> dict[str, TermEntry]:
    text = _BUILT_IN.read_text(encoding="utf-8")
    return validate(VocabularyFile, parse_yaml(text, "the built-in terms")).terms


@lru_cache(maxsize=2**12)
def _key(name: str) -> str:
    return "".join(words_of(name))


def _is_cased(spelling: str) -> bool:
    is_short = len(spelling) <= _LONGEST_CASED and spelling.isalnum()
    return (is_short and not spelling.islower()) or spelling in _ALSO_A_WORD


def _matches_case(spelling: str, typed: str) -> bool:
    return not _is_cased(spelling) or re.sub("[µμ]", "mu", typed) in (spelling, f"{spelling}s")


class PaperText:
    """A paper's words, with its bibliography apart."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._evidence: dict[Term, Evidence] = {}

    def evidence_for(self, term: Term) -> Evidence:
        """`partial`: it has every telling word of a name or a phrase, but not the whole."""
        if term not in self._evidence:
            self._evidence[term] = self._look_for(term)
        return self._evidence[term]

    def missing_words(self, term: Term) -> list[str]:
        """Those of a name or a phrase that it has in no form."""
        return [it for it in term.own_words if not any(text.has_word(it) for text in self._texts)]

    def cited_work(self, term: Term) -> str | None:
        """The first entry of its bibliography that names the term."""
        if not any(map(self._bibliography.names, term.spellings)):
            return None
        return next((it for it in self._entries if any(map(Words(it).names, term.spellings))), None)

    @cached_property
    def unread(self) -> str | None:
        """Why it may not be the whole paper, as the end of a sentence. None if it is."""
        document = self.document
        if lost := [it for it in document.gaps if not _GAP_IN_A_TABLE.match(it)]:
            return f"was not read whole. {lost[0]}"
        prose = [it for it in document.passages if it.kind != "reference"]
        headings = [it.text for it in prose if it.kind == "heading"]
        has_start = any(it.kind == "abstract" for it in prose) or any(
            word in it.text[:100].lower() for it in prose[:30] for word in ("abstract", "introduc")
        )
        has_end = self._entries or any(_CLOSING_HEADING.search(it) for it in headings)
        if not (has_start and has_end and _length(it.text for it in prose) >= _FEWEST_WORDS):
            return "seems to be an excerpt: it lacks an abstract, or an end, or is very short."
        if self._lacks_appendix(headings):
            return "refers to an appendix or a supplement that it does not hold."
        return None

    def _lacks_appendix(self, headings: list[str]) -> bool:
        passages = self.document.passages
        entries = [at for at, it in enumerate(passages) if it.kind == "reference"]
        if not entries or any(map(_APPENDIX_HEADING.search, headings)):
            return False
        after = (it.text for it in passages[entries[0] :] if it.kind != "reference")
        if _length(after) >= _SHORTEST_APPENDIX:
            return False
        # One mention may be of another paper's appendix.
        return sum(len(_CITES_APPENDIX.findall(it.text)) for it in passages[: entries[0]]) > 1

    def _look_for(self, term: Term) -> Evidence:
        # A LaTeX preamble, which is among the loose words, declares theorems that it never uses.
        texts = self._texts[:1] if term.kind == "content" else self._texts
        if any(text.names(it) for text in texts for it in term.spellings):
            return "named"
        if self._describes(term, texts):
            return "described"
        if self.cited_work(term):
            return "bibliography"
        listed = term.kind in ("technique", "content")
        is_absent = listed or not set(term.telling_words).isdisjoint(self.missing_words(term))
        return "absent" if is_absent else "partial"

    def _describes(self, term: Term, texts: Sequence[Words]) -> bool:
        body = texts[0]
        if term.kind in ("technique", "content"):
            return any(_has_sign(it, texts) for it in term.signs)
        if body.abbreviates(words_of(term.name)):
            return True
        if term.name.removesuffix("s").isupper() and body.spells_out(term.name):
            return True
        return not term.own_words or body.has_together(term.own_words)

    @cached_property
    def _entries(self) -> list[str]:
        printed = [it.text for it in self.document.passages if it.kind == "reference"]
        return printed or [it.text for it in self.document.references]

    @cached_property
    def _bibliography(self) -> Words:
        return Words(" . ".join(self._entries))

    @cached_property
    def _texts(self) -> tuple[Words, Words]:
        """Its prose and tables, and the loose words of its figures and formulas."""
        document = self.document
        parts = [it.text for it in document.passages if it.kind != "reference"]
        for table in document.tables:
            parts += [table.caption or "", *table.footnotes]
            parts += [" , ".join(cell.text for cell in row.cells) for row in table.rows]
        # No full stop is put between passages, since a sentence runs on across a page or a figure.
        return Words(" ".join(parts)), Words(document.other_text)


def _has_sign(sign: str, texts: Sequence[Words]) -> bool:
    if " " in sign:
        # The loose words are in no order, so they cannot stand together.
        return texts[0].has_together(words_of(sign))
    return any(it.names(sign) if _is_cased(sign) else it.has_inflected(sign) for it in texts)


def _parts(name: str) -> tuple[str, ...]:
    """The words of a name, without its version: `Echo` and `Net` of `EchoNet-2`."""
    return words_of(" ".join(it for it in _PARTS_OF_A_NAME.findall(name) if len(it) > 2))


def _length(texts: Iterable[str]) -> int:
    return sum(it.count(" ") + 1 for it in texts)
