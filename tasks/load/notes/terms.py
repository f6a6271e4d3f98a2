"""The terms that a document credits its papers with, each looked for in those papers."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, get_args

from tasks.extract.notes.attributions import (
    Attribution,
    OwnPaper,
    advice_in,
    attributions_in,
    disclaimers_in,
)
from tasks.extract.notes.passages import Paragraph, plain
from tasks.extract.notes.term_phrases import phrases_at
from tasks.load.notes.linked_papers import LinkedNote, PaperLink
from tasks.load.papers import PaperCells
from tasks.read.document import Document
from tasks.read.notes import Note
from tasks.resolve.paper_words import Words
from tasks.resolve.terms import Evidence, PaperText, Term, Terms, terms_of
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.techniques import CreditedTermRow, SearchedPaperRow

_BEST_FIRST = get_args(Evidence)
_FOUND = ("named", "described")
_SUREST_FIRST = ("advice", "introduction", "statement", "takeaway", "mention")
_SHORT_TITLE = re.compile(r"([\w.+-]+(?: \d[\w.]*)?)(?: ?:| Technical Report|$)")
_PROPOSED_NAME = re.compile(
    r"\b[Ww]e (?:\w+ )?(?:introduce|propose|present)\b[^.]{0,120}?(?:\(|called |named )"
    r"([A-Z]\w*[A-Z][\w-]*)"
)
_PLACE = re.compile(r"(?:Section|Table|Figure|Appendix|Algorithm|Equation)\b")
_LONGEST_SHOWN = 300


class Credit(NamedTuple):
    """A term, with the words that credit it to the paper."""

    term: Term
    typed: str
    attribution: Attribution
    parts: Sequence[Term] = ()
    """The listed terms within it, as `pruning` is within `entropic pruning`."""


def add_terms(linked: LinkedNote) -> None:
    def text_of(link: PaperLink) -> PaperText | None:
        return _text_of(linked.paper(link))

    if linked.paragraphs:
        linked.file_rows.extend(
            term_rows(linked.note, linked.paragraphs, linked.links, text_of, linked.vocabulary)
        )


def term_rows(
    note: Note,
    paragraphs: list[Paragraph],
    links: Sequence[PaperLink],
    text_of: Callable[[PaperLink], PaperText | None],
    vocabulary: Vocabulary,
) -> Iterator[SearchedPaperRow | CreditedTermRow]:
    """`text_of` gives None for a paper file that has no source."""
    relations = list(dict.fromkeys(it.relation for it in links))
    # A paper's note may have a `source` too, which says where the note came from.
    about = next((it for it in ("own", "paper") if it in relations), None)
    links = [it for it in links if about in (None, it.relation)]
    papers, terms = _Papers(links, text_of), terms_of(vocabulary)
    if not (first := next(papers.texts(), None)):
        return
    ids = [*(it.note for it in links), *note.listed("formerly" if about else "source")]
    own = _own_paper(note, [*ids, *note.listed("paper")], first.document)
    for credit in _credits(note, paragraphs, own, terms, is_practice=not about):
        # One cause is one finding.
        if any(_evidence(it, papers.texts()) not in _FOUND for it in credit.parts):
            continue
        if credit.attribution.form == "advice":
            yield from (_row(credit, it, partial(papers.texts, it), terms) for it in relations)
        else:
            # A sentence of a practice may be about any paper that it rests on.
            yield _row(credit, about or "source", papers.texts, terms)
    yield from papers.rows()


class _Papers:
    """A document's papers. Opening one is slow, so it waits until those before it lack a term."""

    def __init__(
        self, links: Sequence[PaperLink], text_of: Callable[[PaperLink], PaperText | None]
    ) -> None:
        self._links, self._text_of = links, text_of
        self._opened: dict[str, PaperText | None] = {}

    def texts(self, relation: str | None = None) -> Iterator[PaperText]:
        for link in (it for it in self._links if relation in (None, it.relation)):
            if link.file not in self._opened:
                self._opened[link.file] = self._text_of(link)
            if text := self._opened[link.file]:
                yield text

    def rows(self) -> Iterator[SearchedPaperRow]:
        for link in (it for it in self._links if it.file in self._opened):
            text = self._opened[link.file]
            yield SearchedPaperRow(
                relation=link.relation,
                position=link.position,
                note=link.note,
                paper_id=link.paper_id,
                paper_file=link.file,
                unread=text.unread if text else "has no `source` to be read.",
            )


# As many as `linked_papers` keeps open.
@lru_cache(maxsize=8)
def _text_of(paper: PaperCells) -> PaperText | None:
    return PaperText(paper.read.document) if paper.read else None


def _own_paper(note: Note, note_ids: Sequence[str], document: Document) -> OwnPaper:
    """`note_ids` are those of the papers' own notes."""
    titles = [document.title or ""]
    abstracts = [it.text for it in document.passages if it.kind == "abstract"]
    authors = [note.field("first_author"), document.first_author]
    ids = [*note_ids, note.field("arxiv"), document.arxiv]
    if note.field("arxiv") or note.field("paper"):
        titles.append(re.sub(r"^[A-Z]+-\w+: ", "", note.title or ""))
    short_titles = [*map(_SHORT_TITLE.match, titles), _PROPOSED_NAME.search(" ".join(abstracts))]
    return OwnPaper(
        ids=frozenset(re.sub(r"(?<=\d)v\d+$", "", it) for it in ids if it),
        authors=frozenset(word for it in authors if it for word in it.split()),
        names=frozenset(re.findall(r"\w+", " ".join([*titles, *abstracts]).lower())),
        short_titles=tuple({it[1] for it in short_titles if it}),
    )


def _credits(
    note: Note, paragraphs: list[Paragraph], own: OwnPaper, terms: Terms, is_practice: bool
) -> list[Credit]:
    """Each term once, where it is credited most plainly. Not those that the note disclaims."""
    attributions = list(attributions_in(paragraphs, own, sums_up=not is_practice))
    if is_practice:
        line = note.field_lines["title"].start if "title" in note.field_lines else 1
        attributions += advice_in(note.title or "", line)
    attributions.sort(key=lambda it: _SUREST_FIRST.index(it.form))
    credits: dict[str, Credit] = {}
    for credit in (it for each in attributions for it in _credits_in(each, terms)):
        credits.setdefault(credit.term.key, credit)
    disclaimed = Words(" . ".join(disclaimers_in(paragraphs)))
    return [
        it
        for it in credits.values()
        # An acronym that the note spells out is its own, and the long name is judged instead.
        if not (it.term.kind == "name" and it.typed.isupper() and f"({it.typed})" in note.body)
        and not disclaimed.names(it.typed)
    ]


def _credits_in(attribution: Attribution, terms: Terms) -> Iterator[Credit]:
    text = attribution.text
    listed = terms.listed_in(text)
    for term, span in listed:
        yield Credit(term, text[span.start : span.stop], attribution)
    for start in attribution.objects:
        opens_sentence = not start and plain(attribution.sentence.own).startswith(
            text.split(" ")[0]
        )
        is_introduced = attribution.form == "introduction" and not start
        for phrase in phrases_at(text, start, opens_sentence, is_introduced):
            start, stop = phrase.span.start, phrase.span.stop
            parts = [(term, it) for term, it in listed if it.start < stop and start < it.stop]
            unlisted = terms.phrase(phrase, " ".join(text[it.start : it.stop] for _, it in parts))
            if not parts or unlisted.telling_words:
                yield Credit(unlisted, phrase.text, attribution, [term for term, _ in parts])


def _row(
    credit: Credit, relation: str, texts: Callable[[], Iterator[PaperText]], terms: Terms
) -> CreditedTermRow:
    term, sentence = credit.term, credit.attribution.sentence
    evidence, aliases = _evidence(term, texts()), _aliases(credit, terms)
    if evidence not in _FOUND and any(_evidence(it, texts()) == "named" for it in aliases):
        evidence = "described"
    row = CreditedTermRow(
        relation=relation,
        term=credit.typed,
        term_key=term.key,
        kind=term.kind,
        form=credit.attribution.form,
        line=sentence.line_of(credit.typed.split()[0]),
        evidence=evidence,
    )
    if evidence not in _FOUND:
        row.sentence, row.pattern = _shown(sentence.typed), term.pattern
        row.searched = list(term.spellings)
        row.missing_words = [
            word for word in term.own_words if all(word in it.missing_words(term) for it in texts())
        ]
        cited = next(filter(None, (it.cited_work(term) for it in texts())), None)
        row.cited_work = cited and _shown(cited)
    return row


def _evidence(term: Term, texts: Iterable[PaperText]) -> Evidence:
    """The first paper's that has it, or else the most that any has."""
    best: Evidence = "absent"
    for text in texts:
        best = min(best, text.evidence_for(term), key=_BEST_FIRST.index)
        if best in _FOUND:
            break
    return best


def _aliases(credit: Credit, terms: Terms) -> Iterator[Term]:
    """The name in parentheses right after the term, as in "gated routing (GR)"."""
    for alias in credit.attribution.aliases:
        follows = f"{credit.typed} ({alias})" in plain(credit.attribution.sentence.own)
        if follows and alias[0].isalpha() and not _PLACE.match(alias):
            yield terms.name(alias)


def _shown(typed: str) -> str:
    text = re.sub(r"^(?:summary: (?:[>|][-+]? )?|[-+] |\d+[.)] )", "", plain(typed))
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
