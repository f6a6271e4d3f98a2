"""Finds the passages of a paper that bear on a statement, by BM25."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tasks.extract.sentences import split_sentences
from tasks.load.second_readings.paper_text import PaperText, Passage, folded
from tasks.resolve.paper_words import stemmed

_EXCERPT_CHARACTERS = 500
_LONGEST_EXCERPT = 1200
_RANKS_TRIED = 4
# Below this rank an excerpt seldom shares more with a query than common words.
_RELATED = 15
# BM25's usual constants.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_TERM = re.compile(r"\d+\.\d+|[^\W_]+")
_CAVEAT = re.compile(
    r"\b(?:however|only|except|unless|although|limitations?|caveats?|instead|unlike|fail\w*"
    r"|(?:do|does|did) not|note that|largely)\b",
    re.IGNORECASE,
)


def _terms(text: str) -> list[str]:
    return [stemmed(it) for it in _TERM.findall(folded(text)) if len(it) < 40]


class Index:
    """Ranks texts by the words that they share with a query."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts = [Counter(_terms(it)) for it in texts]
        mean_length = sum(it.total() for it in counts) / max(len(counts), 1) or 1
        self._size = len(counts)
        self._weights: dict[str, dict[int, float]] = {}
        for at, count in enumerate(counts):
            damping = _SATURATION * (1 + _LENGTH_WEIGHT * (count.total() / mean_length - 1))
            for term, times in count.items():
                self._weights.setdefault(term, {})[at] = times / (times + damping)

    def ranked(self, query: str) -> list[int]:
        """The positions of the texts that share a word with it, the best first."""
        scores: dict[int, float] = {}
        for term in sorted(set(_terms(query))):
            holders = self._weights.get(term, {})
            rarity = math.log(1 + (self._size - len(holders) + 0.5) / (len(holders) + 0.5))
            for at, weight in holders.items():
                scores[at] = scores.get(at, 0) + rarity * weight
        return sorted(scores, key=lambda at: (-scores[at], at))


class Retriever:
    """A paper cut into excerpts of a few sentences, with their index."""

    def __init__(self, paper: PaperText) -> None:
        self.excerpts = [it for passage in paper.passages for it in _excerpts(passage)]
        self._index = Index(it.text for it in self.excerpts)

    def about(self, queries: Sequence[str], characters: int, caveats: bool) -> list[Passage]:
        """As many excerpts as fit, in the paper's order. Each query's best comes before any second.

        With `caveats`, each also gets its best of the appendix and its best that states a
        condition, since the passage that matches best is seldom the one that qualifies a claim.
        """
        rankings = [self._index.ranked(it) for it in queries]
        wanted = [at for it in rankings for at in it[:1]]
        if caveats:
            excerpts = self.excerpts
            appendix = {at for at, it in enumerate(excerpts) if it.in_appendix}
            hedged = {at for at, it in enumerate(excerpts) if _CAVEAT.search(it.text)}
            for among in (hedged, appendix):
                wanted += [
                    at for it in rankings for at in [n for n in it[:_RELATED] if n in among][:1]
                ]
            wanted += [at for at, it in enumerate(excerpts) if it.kind == "abstract"]
        for rank in range(1, _RANKS_TRIED + characters // 4000):
            wanted += [it[rank] for it in rankings if rank < len(it)]
        chosen = []
        for at in dict.fromkeys(wanted):
            if (size := len(self.excerpts[at].text)) <= characters:
                chosen.append(at)
                characters -= size
        return [self.excerpts[at] for at in sorted(chosen)]


def _excerpts(passage: Passage) -> Iterator[Passage]:
    text = ""
    is_short = passage.kind == "row" or len(passage.text) <= _EXCERPT_CHARACTERS
    for sentence in [passage.text] if is_short else split_sentences(passage.text):
        if text and len(text) + len(sentence) > _EXCERPT_CHARACTERS:
            yield passage._replace(text=text[:_LONGEST_EXCERPT])
            text = ""
        text = f"{text} {sentence}".lstrip()
    if text:
        yield passage._replace(text=text[:_LONGEST_EXCERPT])
