"""A paper whose cells are loaded, beside its source and what that states."""

from dataclasses import dataclass, field
from functools import cached_property

from tasks.extract.sentences import Sentence
from tasks.extract.statements import Statements
from tasks.load.file_rows import FileRows
from tasks.load.papers.sentence_entries import SentenceEntries
from tasks.load.papers.tied_claims import TiedClaim, protocol_rows
from tasks.project.fingerprints import digest
from tasks.read.document import Document
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import MentionIndex
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import ClaimRow


@dataclass(frozen=True)
class LoadedPaper:
    """What is needed to tie a paper's statements to its cells."""

    id: str
    source: str
    """The document's name, which a `place` follows to make a location."""
    document: Document
    statements: Statements
    tables: dict[str, LoadedTable]
    """By their names in the document, in its order."""
    vocabulary: Vocabulary
    file_rows: FileRows
    sentence_entries: SentenceEntries = field(default_factory=SentenceEntries)
    _claims: dict[str, ClaimRow] = field(default_factory=dict)
    _claimed_cells: set[str] = field(default_factory=set)

    @cached_property
    def mentions(self) -> MentionIndex:
        return MentionIndex(self.tables.values(), self.statements.sentences, self.document.title)

    def add_claim(self, sentence: Sentence, claim: TiedClaim) -> ClaimRow:
        """Store a claim that a sentence makes, unless it is stored already, and return its row.

        The id depends on the sentence and the cells' labels alone, so studies and tickets that
        name it outlive a change elsewhere.
        """
        labels = [(it.row_label, it.column_label) for it in claim.cells]
        claim_id = f"{claim.kind}-{digest(sentence.text, labels)[:8]}"
        if row := self._claims.get(claim_id):
            claim.fill_in(row)
            return row
        new = {it.cell_id: it for it in claim.cells if it.cell_id not in self._claimed_cells}
        self._claimed_cells.update(new)
        self.file_rows.extend(protocol_rows(new.values(), self.vocabulary))
        self._claims[claim_id] = claim.add_to(
            self.file_rows, self.id, claim_id, sentence.text, self.source + sentence.place
        )
        return self._claims[claim_id]
