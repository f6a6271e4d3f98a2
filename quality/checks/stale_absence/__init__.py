"""A document says, in the present tense, that the record lacks a paper that it holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from quality.causes import Cause
from quality.checks.base import (
    Check,
    Flagged,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    precedence,
    read_sql,
)
from warehouse.reader import Reader, Row

# Too frequent in titles to show that a sentence is about one paper and not another.
_COMMON_WORDS = {
    *("record", "paper", "still", "which", "model", "models", "learning", "training"),
    *("language", "neural", "networks", "large", "their", "about", "without"),
}
# Many papers of any one year have a first author of these names, or of a name of four letters.
_COMMON_SURNAMES = {
    *("zhang", "huang", "zheng", "jiang", "cheng", "chang", "liang", "zhong", "xiong"),
    *("nguyen", "singh", "kumar", "gupta", "sharma", "patel", "smith", "johnson", "brown"),
}
_SMALL_RECORD = 100
_NAMES_A_SUBJECT = re.compile(r"(al\.|[0-9]{4}\)?) on ")
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")
# Where the name of each kind of absence is looked for.
_KEY_COLUMNS = {
    "id": ("ids",),
    "link": ("ids",),
    "title": ("title_keys", "name_keys"),
    "topic": ("topics", "title_keys"),
    "note": ("topics", "title_keys", "name_keys"),
    "origin": ("origins",),
}

NoteKey = tuple[str, str | None, int | None]
"""A kind of absence, the key of a name, and a year."""
_UNCLEAR_PAPER = Cause(
    "A sentence says that the record lacks a paper, but it is not clear which paper it means.",
    "Give the paper's arXiv id in that sentence.",
)


class NoteIndex:
    """Finds the record's notes by id, first author, title, alias or technique."""

    def __init__(self, notes: Sequence[Row]) -> None:
        self.size = sum(it["is_on_a_paper"] for it in notes)
        self._notes: dict[NoteKey, list[Row]] = {}
        for note in notes:
            for key in set(_keys(note)):
                self._notes.setdefault(key, []).append(note)

    def find(self, kind: str, name_key: str | None, year: int | None = None) -> list[Row]:
        """Only an author is looked up with a year."""
        return self._notes.get((kind, name_key, year if kind == "author" else None), [])


def _keys(note: Row) -> Iterator[NoteKey]:
    if not note["is_on_a_paper"]:
        # A note on a concept is no paper, but it is a note.
        yield "link", note["document"].lower(), None
        yield from (("note", key, None) for key in note["name_keys"])
        return
    for kind, columns in _KEY_COLUMNS.items():
        yield from ((kind, key, None) for column in columns for key in note[column])
    if surname := note["surname_key"]:
        yield "author", surname, None
        yield "author", surname, note["year"]


def run(reader: Reader) -> Iterable[Result]:
    index = NoteIndex(reader.rows(read_sql(__file__, "notes")))
    absences = reader.rows(read_sql(__file__, "absences"))
    judged = [(it, judge(it, index)) for it in absences]
    # A document that says the same thing twice gets one result.
    by_subject: dict[str, Result] = {}
    places: dict[str, list[Row]] = {}
    for absence, result in sorted(judged, key=lambda it: precedence(it[1])):
        by_subject.setdefault(result.subject.id, result)
        if isinstance(result, Flagged):
            places.setdefault(absence["source_id"], []).append(dict(result.facts or {}))
    for absence, result in judged:
        if isinstance(result, Flagged) and by_subject[result.subject.id] is result:
            facts = _for_the_patch(dict(result.facts or {}), places[absence["source_id"]])
            by_subject[result.subject.id] = replace(result, facts=facts)
    return by_subject.values()


def _for_the_patch(own: Row, in_document: list[Row]) -> Row:
    """A patch mends each sentence that lacks this note, and names all that the sentence lacks."""
    sentences = {it["typed"] for it in in_document if it["held"] == own["held"]}
    places = [it for it in in_document if it["typed"] in sentences]
    return {"line": own["line"], "held": own["held"], "places": places}


def judge(absence: Row, index: NoteIndex) -> Result:
    document, kind, name = absence["document"], absence["kind"], absence["name"]
    notes = index.find(kind, absence["name_key"], absence["year"])
    is_a_guess = kind == "title" and not notes
    if is_a_guess:
        notes = [it for it in index.find("topic", absence["name_key"]) if _in_title(name, it)]
    held = notes[0]["document"] if notes else None
    subject = Subject(
        f"{document}/{held or name.replace('/', ' ')}",
        location=f"{absence['source_id']}:{absence['line']}",
        document=document,
    )
    if not notes:
        if kind in ("id", "link", "author"):
            return Passed(subject)
        return Skipped(
            subject,
            _UNCLEAR_PAPER,
            f'No note has "{name}" as its title or keyword, but one may be on it.',
        )
    # A paragraph that names the note knows of it: it was updated, or it means another paper.
    if held == document or held in absence["linked"]:
        return Passed(subject)
    if kind in ("author", "title") and len(notes) > 1:
        return Skipped(subject, _UNCLEAR_PAPER, f'{len(notes)} notes fit "{name}".')
    if kind == "author" and _may_be_another_paper(absence, notes[0], index):
        return Skipped(subject, _UNCLEAR_PAPER, f"{held} may be another paper by {name}.")
    finding = _finding(subject, absence, notes[0])
    return replace(finding, severity="info") if is_a_guess or absence["is_ambiguous"] else finding


def _in_title(name: str, note: Row) -> bool:
    """As "classifier-free guidance" is in "Classifier-Free Diffusion Guidance"."""
    words, title = (set(re.findall(r"\w+", it.lower())) for it in (name, note["title"] or ""))
    return len(words) > 1 and words <= title


def _may_be_another_paper(absence: Row, note: Row, index: NoteIndex) -> bool:
    name, sentence = absence["name"], absence["sentence"]
    about = _LONG_WORD.findall(" ".join([note["title"] or "", *note["keywords"]]).lower())
    if (set(about) - _COMMON_WORDS).intersection(_LONG_WORD.findall(sentence.lower())):
        return False
    is_common = len(name) <= 4 or name.lower() in _COMMON_SURNAMES
    # A small record is unlikely to hold a namesake by chance, unless the name recurs in it.
    recurs = len(index.find("author", absence["name_key"])) > 1
    if is_common and (index.size > _SMALL_RECORD or recurs):
        return True
    return bool(_NAMES_A_SUBJECT.search(sentence)) or (absence["year"] is None and len(name) < 7)


def _finding(subject: Subject, absence: Row, note: Row) -> Flagged:
    kind, name, held = absence["kind"], absence["name"], note["document"]
    lacking = {
        "author": f"the paper by {name}" + (f" ({absence['year']})" if absence["year"] else ""),
        "topic": f"a paper on {name}",
        "note": f"a note on {name}",
        "origin": f"a source for {name}",
        "title": f'"{name}"',
    }.get(kind, name)
    title = "" if note["title"] is None else f', "{note["title"]}"'
    is_in_doubt = kind not in ("id", "link") or absence["is_inferred"]
    place = {it: absence[it] for it in ("line", "sentence_line", "typed", "words", "kind", "name")}
    return Flagged(
        subject,
        title=f"{absence['document']} says that the record lacks {lacking}, but it holds "
        f"{'it' if name == held else held}",
        message=f'{subject.location} says: "{absence["sentence"]}"\n\nThe record holds '
        f"{held}{title}, in {note['source_id']}. That note may have been filed after the sentence "
        "was written." + " Or the sentence may mean another paper." * is_in_doubt,
        repair=f"Name {held} in that paragraph, put the sentence in the past tense, or take it "
        "out.",
        evidence=next(it for it in (note["arxiv_id"], note["title"], held) if it is not None),
        rests_on=[note["source_id"]],
        facts=place | {"held": held, "file": note["source_id"]},
    )


CHECK = Check(
    name="stale_absence",
    idle=Idle(
        unless="from internal.absences",
        reason="No sentence was found that says that the record lacks a paper, so there is "
        "nothing to check.",
    ),
    run=run,
)
