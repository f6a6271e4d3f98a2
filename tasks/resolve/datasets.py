"""Resolves the names of datasets: listed spellings by look-up, years and language pairs by rule."""

import re
from collections.abc import Mapping, Sequence

from tasks.project.vocabulary import DatasetEntry
from tasks.resolve.names import (
    SET_SUFFIX,
    Beginnings,
    Name,
    join_tokens,
    spelling_key,
    tokens_of,
    unresolved,
    without_citation,
)

# Each language's two-letter code, then its other names.
_LANGUAGE_NAMES = """
    ar ara arabic, az aze azerbaijani, be bel belarusian, bg bul bulgarian, bn ben bengali,
    cs ces czech, da dan danish, de deu ger german, el ell greek, en eng english, es spa spanish,
    et est estonian, fa fas persian, fi fin finnish, fr fra fre french, gl glg galician,
    gu guj gujarati, ha hau hausa, he heb hebrew, hi hin hindi, hr hrv croatian, hu hun hungarian,
    id ind indonesian, is isl icelandic, it ita italian, ja jpn japanese, kk kaz kazakh,
    km khm khmer, ko kor korean, lt lit lithuanian, lv lav latvian, ne nep nepali, nl nld dutch,
    pl pol polish, ps pus pashto, pt por portuguese, ro ron romanian, ru rus russian,
    si sin sinhala, sk slk slovak, sl slv slovenian, sv swe swedish, sw swa swahili, ta tam tamil,
    th tha thai, tr tur turkish, uk ukr ukrainian, ur urd urdu, vi vie vietnamese, zh zho chinese
"""
_LANGUAGES = {name: it.split()[0] for it in _LANGUAGE_NAMES.split(",") for name in it.split()}
_ARROWS = ("to", "2", "→", "⇒", ">")
_YEAR = re.compile(r"(?:20)?([0-3]\d)")
_GENERIC_SUFFIX = re.compile(r"[ _-]+(?:dataset|data|set|benchmark|corpus)$", re.IGNORECASE)
_MARKUP = "*_`†‡∗↑↓ "


class Datasets:
    """The known datasets. Where two entries share a spelling, the later one has it."""

    def __init__(self, entries: Mapping[str, DatasetEntry]) -> None:
        self.entries = entries
        self._names = {
            spelling_key(spelling): name
            for name, entry in entries.items()
            for spelling in (name, *entry.spellings)
        }
        corpora = [key for key, name in self._names.items() if entries[name].language_pairs]
        self.beginnings = Beginnings(self._names, corpora)
        self._first_letters = {key[:3] for key in self._names}

    def resolve(self, spelling: str) -> Name:
        typed = without_citation(spelling)
        tokens, key = tokens_of(typed), spelling_key(typed)
        # Most labels name no dataset, and their first letters show it.
        if self._first_letters.isdisjoint((key[:1], key[:2], key[:3])) and not (
            tokens and tokens[0] in _LANGUAGES
        ):
            return _unlisted(spelling)
        shortened, had_suffix = _GENERIC_SUFFIX.subn("", typed)
        return (
            self._listed(typed)
            or (self._listed(shortened) if had_suffix else None)
            or self._translation(tokens)
            or _unlisted(spelling)
        )

    def _listed(self, spelling: str) -> Name | None:
        key = spelling_key(spelling)
        if not (name := self._names.get(key)):
            return None
        entry, own_key = self.entries[name], spelling_key(name)
        miscased = key == own_key and spelling.strip(_MARKUP) not in (name, *entry.spellings)
        if entry.case_sensitive and miscased:
            return None
        return Name(own_key, not (entry.ambiguous or entry.language_pairs or entry.yearly), name)

    def _translation(self, tokens: Sequence[str]) -> Name | None:
        """A corpus with a year, a language pair or both, or a language pair alone."""
        languages, corpus = _split_off_languages(tokens)
        if languages and not corpus:
            return Name(f"?{languages}", languages=languages)
        name, year = self._names.get(join_tokens(corpus)), None
        if not name and corpus and (year := _YEAR.fullmatch(corpus[-1])):
            name = self._names.get(join_tokens(corpus[:-1]))
        if not name or not (year or languages):
            return None
        entry = self.entries[name]
        if (year and not entry.yearly) or (languages and not entry.language_pairs):
            return None
        edition = f"{name}{year[1]}" if year else name
        complete = bool(year) == entry.yearly and bool(languages) == entry.language_pairs
        return Name(
            ":".join(filter(None, (spelling_key(edition), languages))),
            complete and not entry.ambiguous,
            " ".join(filter(None, (edition, languages))),
            languages,
        )


def language_named(spelling: str) -> str | None:
    """The two-letter code of `German`, `deu` or `DE`."""
    return _LANGUAGES.get(spelling.casefold())


def _unlisted(spelling: str) -> Name:
    """Equal for "Wards" and "Wards dataset"."""
    return unresolved(SET_SUFFIX.sub("", spelling))


def _split_off_languages(tokens: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The language pair at either end, if there is one, and the other tokens."""
    for length in (3, 2):
        if pair := _language_pair(tokens[-length:]):
            return pair, tokens[:-length]
        if pair := _language_pair(tokens[:length]):
            return pair, tokens[length:]
    # As in wmt14_ende. Alone, such a word could be anything.
    last = tokens[-1] if len(tokens) > 1 and len(tokens[-1]) == 4 else ""
    pair = _language_pair((last[:2], last[2:]))
    return pair, tokens[:-1] if pair else tokens


def _language_pair(tokens: Sequence[str]) -> str | None:
    if not (len(tokens) == 2 or (len(tokens) == 3 and tokens[1] in _ARROWS)):
        return None
    source, target = _LANGUAGES.get(tokens[0]), _LANGUAGES.get(tokens[-1])
    return f"{source}-{target}" if source and target and source != target else None
