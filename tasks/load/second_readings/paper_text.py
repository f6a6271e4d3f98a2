"""A loaded paper's passages and tables: what the second reader is shown, and may quote."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from tasks.extract.sentences import split_sentences
from warehouse.reader import Reader, Row

_TYPOGRAPHY = str.maketrans("−–—‐‑‘’“”", "-----''\"\"", "\xad\u200b\u200c\u200d\u2060\ufeff")
_APPENDIX = re.compile(r"(?i:appendi|supplement)|A[.:]? +[A-Z]")
_PAPER = """
    select source_id, title, coalesce(whole, false) as whole
    from internal.papers left join internal.source_texts using (source_id)
    where paper_id = ?
"""
_CELLS = """
    select cell_id, table_id, caption, row_label, column_label, text, location, role, status,
        digits, value, power, unit, system, shots, inferred_dataset, inferred_split,
        coalesce(dataset_name, inferred_dataset) as dataset,
        coalesce(metric, inferred_metric) as metric, coalesce(split, inferred_split) as split
    from internal.cells
    where source_id = ? and table_id is not null and column_label is not null
    order by position
"""
_CLAIMS = """
    select sentence, treatment_cell, baseline_cell
    from internal.claims left join internal.claim_cells using (subject, source_id)
    where source_id = ?
"""


def folded(text: str) -> str:
    """The form in which quotations are compared: only case, spacing and typography are lost."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def find_quote(quote: str, folded_text: str) -> range | None:
    """Where it stands as whole words: "able to" is not in "unable to", nor 0.7 in 10.75."""
    words = folded(quote).strip("\"' ").rstrip(".,;")
    if not words or words not in folded_text:
        return None
    found = re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", folded_text)
    return range(*found.span()) if found else None


class Passage(NamedTuple):
    """A paragraph, a caption, or a table's row written as a line."""

    text: str
    location: str
    kind: str
    section: str | None = None
    in_appendix: bool = False


@dataclass
class Table:
    """A table's cells, by row and then column."""

    id: str
    caption: str | None
    rows: dict[str, dict[str, Row]] = field(default_factory=dict)

    @property
    def cells(self) -> list[Row]:
        return [cell for row in self.rows.values() for cell in row.values()]

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(cell["column_label"] for cell in self.cells))


@dataclass
class PaperText:
    """All that the warehouse holds of what one paper prints."""

    id: str
    file: str
    title: str | None
    whole: bool
    """Whether its source is the whole paper rather than an excerpt."""
    prose: list[Passage]
    tables: dict[str, Table]
    claims: list[Row]
    """The sentences and cells of the claims that were typed or extracted."""

    @classmethod
    def read(cls, reader: Reader, paper_id: str) -> Self:
        (paper,) = reader.rows(_PAPER, paper_id)
        file, prose, in_appendix, concluded = paper["source_id"], [], False, False
        for row in reader.rows(
            "from internal.passages where source_id = ? order by position", file
        ):
            kind, text = row["kind"], row["text"]
            # "A Simple Baseline" is an appendix only after the conclusion.
            if kind == "heading":
                in_appendix |= concluded and bool(_APPENDIX.match(text))
                concluded |= bool(re.search(r"(?i)conclu|discussion|acknowledg|references", text))
            elif kind == "reference":
                concluded = True
            else:
                prose.append(Passage(text, row["location"], kind, row["section"], in_appendix))
        tables: dict[str, Table] = {}
        for cell in reader.rows(_CELLS, file):
            table = tables.setdefault(cell["table_id"], Table(cell["table_id"], cell["caption"]))
            table.rows.setdefault(cell["row_label"], {})[cell["column_label"]] = cell
        claims = reader.rows(_CLAIMS, file)
        title = paper["title"] or next((it.text for it in prose if it.kind == "title"), None)
        return cls(paper_id, file, title, paper["whole"], prose, tables, claims)

    @cached_property
    def passages(self) -> list[Passage]:
        """The prose, and then the tables' rows."""
        return self.prose + [
            Passage(
                f"{label}: " + "; ".join(f"{column} = {it['text']}" for column, it in row.items()),
                next(iter(row.values()))["location"],
                "row",
                table.id,
            )
            for table in self.tables.values()
            for label, row in table.rows.items()
            if row
        ]

    @cached_property
    def _folded(self) -> list[str]:
        return [folded(it.text) for it in self.passages]

    def find(self, quote: str) -> Passage | None:
        """The whole sentences that hold the quotation, since a part of one can mislead."""
        for passage, text in zip(self.passages, self._folded, strict=True):
            if span := find_quote(quote, text):
                if passage.kind == "row":
                    return passage._replace(text=f"{passage.section}, {passage.text}")
                kept, at = [], 0
                for sentence in split_sentences(passage.text):
                    start = text.find(folded(sentence), at)
                    at = start + len(folded(sentence))
                    if start < span.stop and at > span.start:
                        kept.append(sentence)
                return passage._replace(text=" ".join(kept) or passage.text)
        return None
