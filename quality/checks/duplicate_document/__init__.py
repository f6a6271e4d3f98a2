"""Two live notes are about one paper, or two practices give one rule. The later one is flagged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from quality.causes import Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.wording import joined
from warehouse.reader import Reader, Row

Key = tuple[str, str]
"""What two documents may share, as a message calls it, and its value."""

_IDS = ("arXiv id", "DOI", "citation key")
_ONLY_THE_SAME_WORDS = Cause(
    "No other practice has the same title. One that gives the same advice in other words would "
    "not be found.",
    remedy=None,
)
_ONLY_THE_SAME_FIELDS = Cause(
    "A note has no id, so a duplicate is found only if it has the same title and first author.",
    "Give the note its `arxiv` id or its `doi`.",
)


def run(reader: Reader) -> Iterator[Result]:
    return judge(reader.rows(read_sql(__file__, "documents")))


def judge(documents: Sequence[Row]) -> Iterator[Result]:
    """The documents are in the order in which they were filed."""
    sharing: dict[Key, list[Row]] = defaultdict(list)
    for document in documents:
        for key in _keys(document):
            sharing[key].append(document)
    for document in documents:
        pairs = [
            (key, sharing[key][0])
            for key in _keys(document)
            if sharing[key][0] is not document and _may_be_one(key, sharing[key][0], document)
        ]
        subject = Subject(document["document"], document=document["document"])
        if pairs:
            key, first = pairs[0]
            yield _finding(key, first, document, len(sharing[key]))
        elif document["kind"] == "practice":
            yield Skipped(subject, _ONLY_THE_SAME_WORDS)
        elif document["arxiv_id"] or document["doi"] or document["citekey"]:
            yield Passed(subject)
        else:
            yield Skipped(subject, _ONLY_THE_SAME_FIELDS)


def _keys(document: Row) -> list[Key]:
    if document["kind"] == "practice":
        return [("title", it) for it in dict.fromkeys(document["advice_keys"])]
    # An id that is of another paper has its own finding.
    arxiv = None if document["has_wrong_id"] else document["arxiv_id"]
    keys = list(zip(_IDS, (arxiv, document["doi"], document["citekey"]), strict=True))
    for title in document["keys"] or []:
        # Two papers may share a repository's address, and two authors a title.
        for name, column in (("title and address", "url"), ("title and author", "surname_key")):
            keys.append((name, document[column] and f"{title} {document[column].rstrip('/')}"))
    return [(name, value) for name, value in keys if value]


def _may_be_one(key: Key, first: Row, later: Row) -> bool:
    if later["kind"] == "practice":
        # LayerNorm and LogitNorm both shorten to LN, so one title must have the short form.
        return key[1] in (first["advice_keys"][0], later["advice_keys"][0])
    if key[0] in _IDS[:2]:
        return True
    ids_differ = any(
        first[it] and later[it] and first[it] != later[it] for it in ("arxiv_id", "doi")
    )
    return not ids_differ and (key[0] != "title and author" or later["distinctive"])


def _doubt(key: Key, first: Row, later: Row, sharers: int) -> str | None:
    if key[0] not in _IDS:
        return None
    if not (first["keys"] and later["keys"]):
        return "They may be meant as several notes on it." if sharers > 2 else None
    if set(first["keys"]) & set(later["keys"]):
        return None
    names_the_other = first["document"] in later["links"] or later["document"] in first["links"]
    if sharers > 2 or names_the_other:
        return "Their titles differ, so they may be meant as several notes on it."
    if key[0] == "DOI" and _are_unrelated(first, later):
        return "Their titles differ, and a DOI may be that of a whole book."
    return None


def _are_unrelated(first: Row, later: Row) -> bool:
    authors = {first["surname_key"], later["surname_key"]}
    stems = first["stems"] and later["stems"] and set(first["stems"]).isdisjoint(later["stems"])
    return bool(stems) and len(authors - {None}) == 2


def _finding(key: Key, first: Row, later: Row, sharers: int) -> Flagged:
    kept, repeated = first["document"], later["document"]
    is_one_id = _are_unrelated(first, later)
    if later["kind"] == "practice":
        fault = "give one rule"
    else:
        fault = f"have one {key[0]}" if is_one_id else "are about one paper"
    shared = f"the {key[0]} {key[1]}" if key[0] in _IDS else f"their {key[0]}"
    doubt = _doubt(key, first, later, sharers)
    line = later["lines"].get("arxiv" if key[0] == _IDS[0] else "title")
    listed = (joined(": ", f"- {it['source_id']}", it["title"]) for it in (first, later))
    return Flagged(
        Subject(
            f"{repeated}/{kept}", location=joined(":", later["source_id"], line), document=repeated
        ),
        title=f"{repeated} and {kept} {fault}",
        message=joined(" ", f"Neither is retired, and they share {shared}.", doubt)
        + "\n\n"
        + "\n".join(listed),
        repair="Their titles and first authors differ, so correct the id that is wrong."
        if is_one_id
        else "Move what only one of them says into the other, and retire it with `superseded_by`.",
        evidence=" ".join(key),
        severity="info" if doubt else None,
        rests_on=[first["source_id"]],
        # A file cannot name another of its own name as its successor.
        facts={
            "files": []
            if is_one_id or kept == repeated
            else [first["source_id"], later["source_id"]]
        },
    )


CHECK = Check(
    name="duplicate_document",
    idle=Idle(
        "The record has no note on a paper, and no practice. Put your notes under "
        "record/ to have them checked."
    ),
    run=run,
)
