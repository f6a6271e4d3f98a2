"""Keys that are equal for two spellings of one name.

The loader stores them. Checks compare them with `=`, or with the macro `internal.same_dataset`
where it matters whether two names are known to differ.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tasks.project.validation import typed_level

_EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "B": "e9"}
_DECORATION = re.compile(r"[\s_*`†‡∗‐-―−-]+")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-") | {"×": "x"})
# A number, a word, a minus sign, or a symbol that can change a name, as + does in HumanEval+.
_TOKEN = re.compile(
    r"""\d+(?:\.\d+)*|[^\W\d_]+|^-|(?<=[=(])-(?=\d)|[^\w\s\-.,:;/()\[\]{}'’"“”*`†‡∗⋆§¶^↑↓\\$]"""
)
_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d) (?=\d)")
_CITATION = re.compile(r"\s*(?:\([^()]*\bet al\b[^()]*\)|\[[\d, ]+\])$")
SET_SUFFIX = re.compile(r"(?<=\w)[ _-]+(set|split|data|dataset)$", re.IGNORECASE)
_DEV_SPLITS = ("val", "valid", "validation", "development")
_KNOWN_SPLITS = ("train", "dev", "test")
_PLAIN_LETTERS = str.maketrans("łøđı", "lodi", "'’")
_EAST_ASIAN_FAMILY_NAMES = """
    wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang
    xie song tang han feng deng cao peng zeng xiao tian dong pan yuan cai jiang yu du ye cheng wei
    su lu ding ren yao shen kim lee park choi nguyen tran pham"""
_OFTEN_WRITTEN_FIRST = frozenset(_EAST_ASIAN_FAMILY_NAMES.split())


class Name(NamedTuple):
    """What a spelling was resolved to."""

    key: str
    """Equal for two spellings of one thing."""
    resolved: bool = False
    """Whether it names exactly one known thing, so that another resolved key is another thing."""
    canonical: str | None = None
    """The vocabulary's spelling. A name that is known but vague, like ARC, has one too."""
    languages: str | None = None
    """A translation dataset's direction, such as `en-de`."""


class Beginnings:
    """Tells quickly whether some words of a sentence may be the first of a known name."""

    def __init__(self, keys: Iterable[str], open_ended: Iterable[str]) -> None:
        """A name that is `open_ended` may go on with a size, a year or a pair of languages."""
        letters = (_NO_LETTER_OR_DIGIT.sub("", it) for it in keys)
        self._prefixes = {it[:end] for it in letters for end in range(1, len(it) + 1)}
        self._open_ended = tuple(_NO_LETTER_OR_DIGIT.sub("", it) for it in open_ended)

    def match(self, words: str) -> bool:
        letters = _NO_LETTER_OR_DIGIT.sub("", words.lower())
        return letters in self._prefixes or letters.startswith(self._open_ended)


def unresolved(spelling: str) -> Name:
    """The prefix keeps an unknown "Math" from having the key of the benchmark MATH."""
    return Name(f"?{spelling_key(spelling) or spelling}")


@lru_cache(maxsize=2**10)
def tokens_of(spelling: str) -> tuple[str, ...]:
    """Its numbers, lower-case words and symbols, without markup and punctuation."""
    if not spelling.isascii():
        spelling = unicodedata.normalize("NFKC", spelling).translate(_DASHES)
    return tuple(_TOKEN.findall(spelling.casefold().lstrip("*_ ")))


def join_tokens(tokens: Sequence[str]) -> str:
    """Two numbers stay apart, since Gemma 2 7B is not Gemma 27B."""
    return _BETWEEN_NUMBERS.sub("-", " ".join(tokens)).replace(" ", "")


@lru_cache(maxsize=2**10)
def spelling_key(spelling: str) -> str:
    """Ignores case, spaces and hyphens, but keeps decimal points, signs and symbols."""
    return join_tokens(tokens_of(spelling))


def without_citation(spelling: str) -> str:
    return _CITATION.sub("", spelling)


def phrase(text: str) -> str:
    """Its tokens with a space around each, so that one phrase can be searched for in another."""
    return f" {' '.join(it for it in tokens_of(text) if it[0].isalnum())} "


def _words_and_pluses(text: str) -> list[str]:
    return [it for it in tokens_of(text) if it[0].isalnum() or it == "+"]


def prose_key(name: str) -> str:
    """For a title or a technique, which prose may quote without its "?" or "&"."""
    return join_tokens(_words_and_pluses(name))


def title_keys(title: str) -> list[str]:
    """A paper goes by its whole title, or by the part before a colon."""
    return sorted({prose_key(title), prose_key(title.partition(":")[0])} - {""})


def keys_within_title(title: str) -> list[str]:
    """What may name a technique: the part before a colon, or any two to four words in a row."""
    words = _words_and_pluses(title)
    runs = (words[at : at + length] for at in range(len(words) - 1) for length in (2, 3, 4))
    return sorted({prose_key(title.partition(":")[0]), *map(join_tokens, runs)} - {""})


def author_keys(name: str) -> list[str]:
    """The parts of a person's name. Müller, Mueller and Muller have one key."""
    letters = unicodedata.normalize("NFD", name.lower())
    plain = "".join(it for it in letters if not unicodedata.combining(it))
    return re.findall(r"[^\W\d_]{2,}", re.sub("([aou])e", r"\1", plain.translate(_PLAIN_LETTERS)))


def family_name_keys(full_name: str) -> list[str]:
    """The parts that may be the family name: Ortiz in Pedro Ortiz Suarez, Zhang in Zhang Wei."""
    given, _, rest = full_name.partition(" ")
    return author_keys(full_name if given.lower() in _OFTEN_WRITTEN_FIRST or not rest else rest)


def surname_key(name: str) -> str | None:
    """Of "Ada Lovelace" or "Lovelace, Ada"."""
    return next(reversed(author_keys(name.partition(",")[0])), None)


def name_key(spelling: str) -> str:
    """For factors, techniques and metrics: equal for `Pre-Norm`, `pre norm` and `**PreNorm**`."""
    return _DECORATION.sub("", unicodedata.normalize("NFKC", spelling).casefold()) or spelling


def level_key(level: str) -> str:
    """Equal for `yes` and `true`, `none` and `false`, `8k` and `8e3`, and spellings of one name.

    The ids of imported runs are made from it, so it must not change.
    """
    if level[-1:] in _EXPONENTS and re.fullmatch(r"[-+]?\d*\.?\d+", level[:-1]):
        level = level[:-1] + _EXPONENTS[level[-1]]
    meaning = False if level.lower() == "none" else typed_level(level)
    if isinstance(meaning, bool):
        return str(meaning).lower()
    return name_key(level) if isinstance(meaning, str) else str(Decimal(level).normalize())


@lru_cache(maxsize=2**12)
def protocol_key(name: str | None) -> str:
    """The letters and digits of a dataset, split or scoring.

    The ids of imported runs and the evidence of tickets are made from it, so it must not change.
    To tell whether two datasets are the same, use `Vocabulary.dataset` instead.
    """
    key = "".join(filter(str.isalnum, (name or "").casefold())).replace("ised", "ized")
    return "dev" if key in _DEV_SPLITS else key


@lru_cache(maxsize=2**12)
def protocol_name_key(name: str | None) -> str | None:
    """Like `protocol_key`, and `test set` is `test`."""
    return name and protocol_key(SET_SUFFIX.sub("", name))


def resolve_split(spelling: str) -> Name:
    """Only train, dev and test resolve: newstest2014 may well be what another calls test."""
    key = protocol_name_key(spelling) or ""
    return Name(key, True, key) if key in _KNOWN_SPLITS else Name(key)
