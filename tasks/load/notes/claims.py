"""The claims that a note makes about its paper's cells.

`claim_papers` opens the paper, and `claim_ties` ties the sentences. Here the sentences that make
one claim are joined, and the claim is stored with the caveats that the note has put on it.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from tasks.extract.notes.caveats import Caveats, denies_isolating
from tasks.extract.notes.claim_sentences import sentences_by_paper
from tasks.load.document_cache import rule_errors_as_input_error
from tasks.load.file_rows import FileRows
from tasks.load.notes.claim_papers import paper_systems
from tasks.load.notes.claim_ties import NoteClaim, NoteTies
from tasks.load.notes.linked_papers import LinkedNote, PaperLink
from tasks.load.papers import PaperCells
from tasks.load.papers.inferred.credits import credit_rows
from tasks.load.papers.tied_claims import TiedClaim, protocol_rows
from tasks.project.fingerprints import digest
from tasks.resolve.factors import scope_keys
from warehouse.rows.note_claims import NoteClaimRow
from warehouse.rows.notes import DocumentRow
from warehouse.rows.papers import ClaimCellRow, ClaimRow, StatementRow

_CONFOUND = "confounded_comparison"


def add_claims(linked: LinkedNote) -> None:
    note = linked.note
    links = [it for it in linked.links if it.relation == "own"] or linked.links
    by_paper = {it.paper_id: it for it in links[::-1] if it.relation != "introduced_by"}
    if not (by_paper and linked.paragraphs):
        return
    names = {paper: _names(linked, it) for paper, it in reversed(by_paper.items())}
    kinds = {it.note.partition("-")[0] for it in links}
    subject = "; ".join([note.title or "", *note.listed("keywords")])
    for paper_id, said in sentences_by_paper(linked.paragraphs, names, kinds).items():
        paper = linked.paper(by_paper[paper_id])
        if paper.tables:
            with rule_errors_as_input_error(note.front_matter.name):
                ties = NoteTies(paper_systems(linked, paper), said, subject)
                _NoteClaims(linked, paper, ties).add()


def _names(linked: LinkedNote, link: PaperLink) -> list[str]:
    """What the note may call the paper."""
    note, (document,) = linked.note, linked.file_rows.of(DocumentRow)
    if link.relation != "own":
        return [link.note, link.paper_id, *note.listed(link.relation)[link.position - 1 :][:1]]
    author = document.first_author or ""
    own = [document.document, *document.formerly, document.arxiv_id, author, *author.split()]
    return list(filter(None, [link.paper_id, *own]))


class _NoteClaims:
    """Adds the claims that one note makes of one paper."""

    def __init__(self, linked: LinkedNote, paper: PaperCells, ties: NoteTies) -> None:
        self._linked = linked
        self._paper = paper
        self._ties = ties
        self._file = linked.note.front_matter.name
        (document,) = linked.file_rows.of(DocumentRow)
        ids = [document.document, *document.formerly]
        self._found = [
            it for it in ties.claims() if not paper.sentence_entries.of(it.sentence.text, note=ids)
        ]

    @cached_property
    def _caveats(self) -> Caveats:
        return Caveats(self._linked.paragraphs)

    def add(self) -> None:
        by_claim: dict[tuple[str | None, str], list[NoteClaim]] = {}
        for it in self._found:
            typed = self._typed_claim(it.claim)
            by_claim.setdefault((typed, "" if typed else it.claim.cells_key), []).append(it)
        placed = {it.subject for it in self._paper.file_rows.of(StatementRow)}
        for (typed, _), alike in by_claim.items():
            # Where a person has said which notes state a claim, that is all of them.
            if typed not in placed:
                self._add(alike, typed)

    def _typed_claim(self, claim: TiedClaim) -> str | None:
        """The typed claim that has the most of its comparisons, and the fewest others."""
        own = {frozenset((one.cell_id, other and other.cell_id)) for one, other in claim.pairs}
        theirs: dict[str, set[frozenset[str | None]]] = {}
        for it in self._paper.file_rows.of(ClaimCellRow):
            theirs.setdefault(it.subject, set()).add(
                frozenset((it.treatment_cell, it.baseline_cell))
            )
        alike = [it for it in theirs if theirs[it] & own]
        return min(alike, key=lambda it: len(theirs[it] ^ own), default=None)

    def _add(self, alike: Sequence[NoteClaim], typed: str | None) -> None:
        """The sentence that is most at fault stands for the others. A caveat goes in the body."""
        made = min(alike, key=lambda it: (not _is_alarm(it), not it.credit, it.sentence.in_summary))
        answers, rows = self._answers(made, alike, bool(typed)), FileRows(self._paper.id)
        subject = typed or self._add_own(made, rows).subject
        location = f"{self._file}:{made.sentence.typed.line_of(made.quote.split()[0])}"
        note_claim = NoteClaimRow(
            subject=subject,
            paper_id=self._paper.id,
            document=self._linked.file_rows.identity,
            location=location,
            sentence=made.sentence.text,
            quote=made.quote,
            sure=made.sure,
            answers=answers,
            digest=digest(rows.digest(), self._file, answers),
        )
        for claim in rows.of(ClaimRow):
            claim.location = location
        for each in (*rows.by_class.values(), [note_claim]):
            self._linked.file_rows.extend(each)

    def _add_own(self, made: NoteClaim, rows: FileRows) -> ClaimRow:
        """Its id outlives a rewording of the sentence, and a new name for the note."""
        linked, claim, paper_id = self._linked, made.claim, self._paper.id
        first_name = next(iter(linked.note.listed("formerly")), linked.file_rows.identity)
        claim_id = f"{claim.kind}-{digest(first_name, [it.cell_id for it in claim.cells])[:8]}"
        row = claim.add_to(rows, paper_id, claim_id, made.sentence.text, self._file)
        rows.extend(protocol_rows(claim.cells, linked.vocabulary))
        datasets = list(dict.fromkeys(it.dataset for it in claim.cells if it.dataset))
        if made.names_data and datasets and claim.kind != "value":
            row.scope = {"dataset": datasets}
            row.scope_keys = scope_keys({"dataset": datasets}, paper_id, linked.vocabulary)
        if made.credit:
            rows.extend(credit_rows(row.subject, made.credit.tie))
        return row

    def _answers(self, made: NoteClaim, alike: Sequence[NoteClaim], is_typed: bool) -> list[str]:
        if made.claim.kind == "value":
            return []
        texts = list(self._texts_about(made, alike))
        answers = {check for text, _ in texts for check in self._caveats.checks_answered(text)}
        # A typed claim may be confounded where the note's own words are not.
        if is_typed and not _is_alarm(made):
            answers.add(_CONFOUND)
        elif made.credit and made.credit.tie.is_confounded:
            left = self._ties.credits.unadmitted(made.credit, texts)
            words = made.quote.split()[0], made.credit.tie.account.credit
            if not any(it.sure or not _is_alarm(made) for it in left) or any(
                denies_isolating(*it, words) for it in texts
            ):
                answers.add(_CONFOUND)
        return sorted(answers)

    def _texts_about(
        self, made: NoteClaim, alike: Sequence[NoteClaim]
    ) -> Iterator[tuple[str, bool]]:
        own = {it.sentence.paragraph for it in alike}
        # Another figure for the same two systems shares their confound.
        systems = _systems(made)
        others = [it for it in self._found if it.credit and _systems(it) != systems]
        of_others = {it.sentence.paragraph for it in others}
        return self._caveats.texts_about(own, of_others, made.quote)


def _is_alarm(made: NoteClaim) -> bool:
    tie = made.credit and made.credit.tie
    return bool(
        tie
        and tie.sure
        and tie.account.plain
        and any(it.sure for it in tie.account.having("uncredited"))
    )


def _systems(made: NoteClaim) -> set[str]:
    tie = made.credit and made.credit.tie
    return {tie.baseline.label, tie.treatment.label} if tie else set()
