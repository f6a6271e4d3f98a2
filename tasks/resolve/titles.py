"""Keys by which two spellings of a paper's title, or a title and a part of it, are compared."""

import html
import re
import unicodedata
from itertools import combinations

from tasks.resolve.names import join_tokens, spelling_key, tokens_of
from warehouse.rows.identities import TitleRow

_LONGEST_TITLE = 400
_MOST_PARTS = 6
_FEWEST_WORDS_IN_BEGINNING = 3
_FEWEST_WORDS_IF_DISTINCTIVE = 4
_FEWEST_WORDS_IF_NEAR = 6
# A shorter title may be how another paper's starts: "Scaling Laws for Neural Language Models".
_FEWEST_WORDS_IF_UNMISTAKABLE = 7

_LATEX_STYLE = re.compile(r"\\(?:text\w*|math\w*|emph|bf|it|em|rm|sc|tt|left|right)\b|\\\W|[{}$]")
_GREEK = re.compile(r"[α-ω]")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_BETWEEN_PARTS = re.compile(r"[:?!|—]|\s[–-]+\s|\.\s|,\s(?=(?:or|An?|The)\s)")
_BRITISH = re.compile(
    r"(?<=\w{3})(?:(?<=[iy])s(?=(?:e[drs]?|ers|ing|ations?)$)|(?<=o)u(?=rs?$)|(?<=l)l(?=ing$|ed$))"
)
_OFTEN_REUSED = re.compile(r"\b(?:survey|review|overview|introduction|tutorial)\b", re.IGNORECASE)
_ARTICLES = ("a", "an", "the")
# Nearly any two titles of the field share some of these.
_COMMON_WORDS = """a an the of for and or in on to with via by from at as is are do does how what
    towards toward using through all you your its can be not large language model models modeling
    learning neural network networks deep training efficient"""
_COMMON = frozenset(_COMMON_WORDS.split())
_STEM_LENGTH = 6
_COMPOUND = re.compile(r"\b(?:[A-Z][a-z]+){2,}\b")


def title_row(role: str, title: str) -> TitleRow:
    title = " ".join(title.split())[:_LONGEST_TITLE]
    bare = _BRACKETS.sub(" ", title)
    words = _words(bare) or _words(title)
    parts = [it for it in _BETWEEN_PARTS.split(bare) if it.strip()][:_MOST_PARTS]
    runs = (" ".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2))
    is_reused = bool(_OFTEN_REUSED.search(title))
    has_a_name = len(parts) > 1 and len(_words(parts[-1])) >= _FEWEST_WORDS_IN_BEGINNING
    whole = _words(title)
    near = [
        join_tokens(words[:at] + words[at + 1 :])
        for at in range(1, len(words) - 1)
        if len(words) >= _FEWEST_WORDS_IF_NEAR and not is_reused and len(words[at]) > 3
    ]
    return TitleRow(
        role=role,
        title=title,
        keys=sorted({join_tokens(whole), join_tokens(words)} - {""}),
        part_keys=sorted({join_tokens(_words(it)) for it in runs} - {""}),
        beginning_keys=[
            join_tokens(whole[:end]) for end in range(_FEWEST_WORDS_IN_BEGINNING, len(whole))
        ],
        near_keys=near,
        stems=sorted({it.removesuffix("s")[:_STEM_LENGTH] for it in whole if it not in _COMMON}),
        distinctive=len(words) >= _FEWEST_WORDS_IF_DISTINCTIVE and not is_reused,
        unmistakable=(has_a_name or len(words) >= _FEWEST_WORDS_IF_UNMISTAKABLE) and not is_reused,
    )


def title_key(title: str) -> str:
    """Ignores case, punctuation, accents, markup, a first article and British spelling."""
    return join_tokens(_words(title[:_LONGEST_TITLE]))


def advice_keys(title: str) -> list[str]:
    """Of a practice's title as it stands, and with a word such as BatchNorm shortened to BN."""
    title = title[:_LONGEST_TITLE]
    if len(title.split()) < _FEWEST_WORDS_IN_BEGINNING:
        return []
    shortened = _COMPOUND.sub(lambda it: "".join(filter(str.isupper, it[0])), title)
    return [spelling_key(title), spelling_key(shortened)]


def _words(title: str) -> list[str]:
    text = html.unescape(title).replace("&", " and ").replace("\\times", "x")
    text = unicodedata.normalize("NFKD", _LATEX_STYLE.sub("", text)).casefold()
    text = "".join(it for it in text if not unicodedata.combining(it))
    # Unicode spells λ without its b.
    text = _GREEK.sub(lambda it: unicodedata.name(it[0]).split()[-1].replace("MD", "MBD"), text)
    words = [
        _BRITISH.sub(lambda it: "z" * (it[0] == "s"), word)
        for word in tokens_of(text)
        if word[0].isalnum() or word == "+"
    ]
    return words[1:] if words[1:] and words[0] in _ARTICLES else words
