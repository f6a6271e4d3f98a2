"""Looks up the record's documents, and words in them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tasks.tickets.visible_text import OPTIONAL_END, OPTIONAL_START, visible_text
from warehouse.reader import Reader, Row

# What may stand between two words of a quote, such as a line's end or a blockquote's mark.
_FILLERS = rf"\s*_`>\\\[\]~{OPTIONAL_END}"
_OPTIONAL = f"{OPTIONAL_START}[^{OPTIONAL_START}{OPTIONAL_END}]*+{OPTIONAL_END}"
_GAP = f"[{_FILLERS}]*+(?:{_OPTIONAL}[{_FILLERS}]*+)*(?:{OPTIONAL_START}[{_FILLERS}]*+)?"
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_LETTER = r"[^\W\d_]"
_PIECE = re.compile(rf"\d+(?:\.\d+)*|{_LETTER}+|[^{_FILLERS}{OPTIONAL_START}]")


def find_line(text: str, words: str) -> int | None:
    """The line on which a reader first sees these whole words, however cased or marked up."""
    return next((lines.start for lines in find_all(text, words)), None)


def find_all(text: str, words: str) -> Iterator[range]:
    """The lines that each occurrence runs over."""
    pieces = _PIECE.findall(_spaced(words))
    if not pieces:
        return
    plain, line, counted_to = _spaced(text), 1, 0
    for found in re.finditer(_GAP.join(map(_whole, pieces)), plain, re.IGNORECASE):
        line, counted_to = line + plain.count("\n", counted_to, found.start()), found.start()
        yield range(line, line + found[0].count("\n") + 1)


@lru_cache(maxsize=64)
def _spaced(markdown: str) -> str:
    """Chinese and Japanese put no spaces between words, so each character counts as one.

    Leaving them out of `_LETTER` instead would make every quote's pattern slow to compile.
    """
    return _UNSPACED.sub(r" \g<0> ", visible_text(markdown))


def _whole(piece: str) -> str:
    """0.75 does not occur in 10.75, nor `confounded` in `unconfounded`."""
    if piece[0].isdigit():
        return rf"(?<!\d)(?<!\d\.){re.escape(piece)}(?!\.?\d)"
    if re.match(_LETTER, piece):
        return f"(?<!{_LETTER}){piece}(?!{_LETTER})"
    return re.escape(piece)


class Record:
    """Looks up the loaded notes by their current or former ids."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        documents = reader.rows("select document, formerly from internal.documents order by 1")
        self._current: dict[str, str] = {
            old.casefold(): it["document"] for it in documents for old in it["formerly"]
        }
        self._current |= {it["document"].casefold(): it["document"] for it in documents}
        skipped = reader.rows("from internal.sources where kind = 'document' and state <> 'loaded'")
        self._skipped = {source["identity"] for source in skipped}
        self._any_unread = any(source["state"] == "failed" for source in skipped)

    def current_id(self, document: str) -> str:
        return self._current.get(document.casefold(), document)

    def current_subject(self, subject: str, document: str) -> str:
        """A subject that starts with its document is made of ids, which may be former ones."""
        parts = subject.split("/")
        return "/".join(map(self.current_id, parts)) if parts[0] == document else subject

    def files(self, document: str) -> list[Row]:
        """The files with this id: usually one, but two folders may each have one."""
        query = "select source_id, text from internal.documents where document = ? order by 1"
        return self._reader.rows(query, document)

    def is_unsure(self, document: str) -> bool:
        """Whether its file was skipped, or it is missing while some note could not be read."""
        if document.casefold() in self._current:
            return self.current_id(document) in self._skipped
        return self._any_unread
