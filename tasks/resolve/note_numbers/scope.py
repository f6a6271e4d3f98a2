"""Whether a sentence speaks only of things that the paper, or one of its tables, has."""

import re
from functools import lru_cache

from tasks.extract.notes.passages import word_set
from tasks.extract.notes.results import NoteSentence
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.note_numbers.paper import PaperNumbers

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_NARROWED = re.compile(
    r" (?:[Oo]n|[Aa]t|[Ww]ith(?:out)?|[Ff]or|[Ii]n|[Uu]nder|[Uu]sing|[Aa]fter|[Ww]hen"
    r"|than|over|against)(?= (?:an? |the )?([^\W\d_]+))"
)
# A capital that starts the sentence makes no name, unless another follows it.
_NAME = re.compile(r"[A-Z](?:(?<!^.)(?<![^\W\d_].)|(?=[a-z]*[A-Z]))[^\W\d_]*")
_SUBJECT = re.compile(r"^(?!It|Ours)([A-Z][a-z]+) (?:reach|scor|get|has|achiev|obtain)")
_WHOLE_NUMBER = re.compile(r"[0-9](?<![\d.].)\d*+(?!\.\d| ?[%×])")
_SIZE = re.compile(r"(?<![\d.])\d{1,4}(?:\.\d{1,3})?[bm]\b")
_POINTER = re.compile(r"[TS§LN](?:(?:able|ection|(?<=§)) ?[\d.]+|(?:IT|OTA|OTE)-\w+)")
_ON_DATASET = re.compile(r"\b[Oo]n\s+(?:the\s+)?([A-Z]\S*)")
_SHORTHAND = word_set("ppl arxiv avg acc")
_VARIANTS = word_set(
    """big large larger largest small smaller smallest tiny deep deeper shallow wide wider ensemble
    ensembled ensembling dev development validation test train best worst ablation average mean
    averaged other another remaining"""
)
_PLAIN_WORDS = word_set(
    """a an the this that these those its their it they same all every each both one and or but of
    to by as is are here there then so also still only however now yet baseline paper table fact
    short turn which what model method system set task p in on at for with"""
)


def has_its_names(paper: PaperNumbers, sentence: NoteSentence, clause: tuple[int, int]) -> bool:
    """Whether the paper's text has every name in the clause."""
    text = _POINTER.sub("", sentence.text[slice(*clause)])
    names = _TOKEN.findall(" ".join([*_NAME.findall(text), *_SUBJECT.findall(text)]).lower())
    words = paper.words
    # The paper may write RMSNorm as two words.
    return all(
        it in words
        or it in _SHORTHAND
        or any(it[:at] in words and it[at:] in words for at in range(3, len(it) - 2))
        for it in names
    )


def is_in_scope(
    paper: PaperNumbers, sentence: NoteSentence, table: str, own_names: frozenset[str]
) -> bool:
    """Whether it names no dataset, split, technique or size that the table lacks.

    A paper file may type only part of its paper, so anything else may be about another table.
    """
    text = sentence.text
    for name, span in paper.techniques.named_in(sentence.text):
        if not paper.rows_with(table, name):
            return False
        text = text[: span.start] + "it".ljust(len(span)) + text[span.stop :]
    text = _POINTER.sub("", text)
    # "On CIFAR-10 it differs. Ours reaches 91.3" is about CIFAR-10.
    found = [*_NAME.findall(text), *_WHOLE_NUMBER.findall(text), *_NARROWED.findall(f" {text}")]
    found += _ON_DATASET.findall(sentence.context)
    said = {*_TOKEN.findall(" ".join(found).lower())}
    said.update(_SIZE.findall(text.lower()))
    said |= _VARIANTS.intersection(_TOKEN.findall(text.lower()))
    return said - own_names - _PLAIN_WORDS <= _words_of(paper.tables[table])


@lru_cache(maxsize=64)
def _words_of(table: LoadedTable) -> frozenset[str]:
    described = {
        str(it)
        for row in table.cells.values()
        for cell in row.values()
        for it in (
            *(cell.caption, cell.row_label, cell.column_label, cell.dataset, cell.metric),
            *(cell.split, cell.scoring, *cell.factors, *cell.factors.values()),
        )
    }
    text = " ".join(described).lower()
    return frozenset([*_TOKEN.findall(text), *_SIZE.findall(text)])
