"""What the record's fields say of each kind of statement.

A record may be partial, so only a field that is present contradicts a statement. Each rule returns
the contradiction, or True if a field bears the statement out, or else why it cannot tell.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from quality.checks.stale_statement.record_fields import RecordFields
from quality.wording import in_words
from warehouse.reader import Row

_NOT_ABOUT_A_PAPER = "It is not clear which paper it is about."


class Statement(NamedTuple):
    """A sentence, with the documents that it concerns."""

    kind: str
    value: str | None
    author: Row
    """The document that has the sentence."""
    about: Row
    known: set[str]
    """The documents that its paragraph names."""


class Contradiction(NamedTuple):
    """What was said, what the fields have instead, and the documents that show it."""

    said: str
    fact: str
    witnesses: Sequence[str] = ()
    actual: str | None = None
    """The value that the field has."""
    is_doubtful: bool = False


Verdict = Contradiction | bool | str


def _sourcing(statement: Statement, record: RecordFields) -> Verdict:
    if not (paper := record.paper_of(statement.about)):
        return _NOT_ABOUT_A_PAPER
    name, kind = paper["document"], statement.kind
    roles = ("practice", "theory") if kind == "unsourced" else ("practice",)
    sourced = [it for it in record.linking_to(paper, "source") if it["role"] in roles]
    names = [it["document"] for it in sourced]
    known = statement.known
    if kind == "not_a_practice":
        # A note that names its practice elsewhere means another of its findings here.
        known = known | set(record.targets(statement.author, "mentions"))
    if not sourced or not known.isdisjoint(names):
        return True
    rests_on_it = any(
        name in (*record.targets(it, "source")[:1], *record.targets(it, "introduced_by"))
        for it in sourced
    )
    return Contradiction(
        f"{'nothing' if kind == 'unsourced' else 'no practice'} is sourced to {name}",
        f"{in_words(names)} {'has' if len(names) == 1 else 'have'} it under `source`",
        names,
        is_doubtful=kind == "not_a_practice" and not rests_on_it,
    )


def _practice_count(statement: Statement, record: RecordFields) -> Verdict:
    if not (paper := record.paper_of(statement.about)):
        return _NOT_ABOUT_A_PAPER
    stated = int(statement.value or 1)
    names = [
        it["document"] for it in record.linking_to(paper, "source") if it["role"] == "practice"
    ]
    if len(names) < stated:
        return "Fewer practices have it as a source, but others may be retired or missing."
    if len(names) == stated or statement.known | {statement.author["document"]} >= set(names):
        return True
    return Contradiction(
        f"{_counted(stated, 'practice is', 'practices are')} sourced to {paper['document']}",
        f"{in_words(names)} have it under `source`",
        names,
    )


def _source_count(statement: Statement, record: RecordFields) -> Verdict:
    about, stated = statement.about, int(statement.value or 1)
    sources = record.targets(about, "source")
    if not sources or about["role"] not in ("practice", "theory"):
        return f"{about['document']} lists no notes under `source`."
    if len(sources) < stated:
        return "Its `source` lists fewer, but the others may be papers that have no note."
    if len(sources) == stated or statement.known >= set(sources):
        return True
    return Contradiction(
        f"{about['document']} has {_counted(stated, 'source', 'sources')}",
        f"its `source` lists {in_words(sources)}",
        sources,
    )


def _source_of(statement: Statement, record: RecordFields) -> Verdict:
    paper, about = record.paper_of(statement.author), statement.about
    sources = record.targets(about, "source")
    if not paper:
        return _NOT_ABOUT_A_PAPER
    if paper["document"] in record.targets(about, "source", "introduced_by"):
        return True
    if not sources or not all(map(record.named, sources)):
        return f"Not all of the sources of {about['document']} are in the record."
    return Contradiction(
        f"{paper['document']} is a source of {about['document']}",
        f"the `source` of {about['document']} lists {in_words(sources)}",
        sources,
    )


def _reading(statement: Statement, record: RecordFields) -> Verdict:
    paper = statement.about
    if paper["role"] not in ("paper", "other"):
        return _NOT_ABOUT_A_PAPER
    readings = record.linking_to(paper, "paper")
    is_unread = statement.kind == "unread"
    names = [it["document"] for it in readings if it["is_read"] or not is_unread]
    if not names or not statement.known.isdisjoint(names):
        return True
    said = "is unread" if is_unread else "has no reading"
    return Contradiction(f"{paper['document']} {said}", f"{names[0]} is a reading of it", names[:1])


def _uncontested(statement: Statement, record: RecordFields) -> Verdict:
    about = statement.about
    said, opponents = f"nobody disputes {about['document']}", record.targets(about, "contested_by")
    if opponents and statement.known.isdisjoint(opponents):
        return Contradiction(said, f"its `contested_by` lists {in_words(opponents)}", opponents)
    if not opponents and (about["consensus"] or "").lower() == "contested":
        return Contradiction(said, "its `consensus` is contested")
    return True


def _uncompared(statement: Statement, record: RecordFields) -> Verdict:
    author = statement.author
    named = filter(None, map(record.named, statement.known - {author["document"]}))
    others = [it["document"] for it in named if it["role"] == author["role"]]
    if len(others) != 1:
        return "It is not clear which two things it is about."
    if others[0] not in record.targets(author, "compared_against"):
        return True
    # The relation is also used, loosely, for alternatives that nobody has run side by side.
    return Contradiction(
        f"nobody has compared {author['document']} with {others[0]}",
        f"its `compared_against` lists {others[0]}",
        others,
        is_doubtful=True,
    )


def _level(statement: Statement, record: RecordFields) -> Verdict:
    about, field, stated = statement.about, statement.kind, statement.value or ""
    actual = about[field]
    if about is statement.author and _may_mean_another(statement, record):
        return "It may be about another document."
    if not actual or (field == "status" and not about["has_known_status"]):
        return f"{about['document']} has no `{field}` that is listed under [conventions]."
    if actual.casefold() == stated.casefold():
        return True
    said = f"{about['document']} is {stated}"
    return Contradiction(said, f"its `{field}` is {actual}", actual=actual)


def _may_mean_another(statement: Statement, record: RecordFields) -> bool:
    """Whether "Proposed because …" may be about a practice that the note has just named."""
    author = statement.author
    if author["role"] in ("paper", "reading"):
        return True
    prefix = author["document"].partition("-")[0] + "-"
    for name in statement.known - {author["document"]}:
        other = record.named(name)
        if not other and name.startswith(prefix):
            return True
        if other and other["role"] != "paper" and other[statement.kind] == statement.value:
            return True
    return False


def _tag(statement: Statement, record: RecordFields) -> Verdict:
    about, stated = statement.about, statement.value or ""
    tags = about["tags"]
    if stated.lower() in map(str.lower, tags):
        return True
    if not (tags and record.tags[stated.lower()]):
        return f"No document has the tag {stated}, or this one has no tags."
    return Contradiction(
        f"{about['document']} is filed under {stated}",
        f"its `tags` are {in_words(tags)}",
        actual=tags[0] if len(tags) == 1 else None,
    )


def _counted(count: int, one: str, several: str) -> str:
    return f"only one {one}" if count == 1 else f"{count} {several}"


RULES: dict[str, Callable[[Statement, RecordFields], Verdict]] = {
    "unsourced": _sourcing,
    "no_practice": _sourcing,
    "not_a_practice": _sourcing,
    "practice_count": _practice_count,
    "only_practice": _practice_count,
    "source_count": _source_count,
    "source_of": _source_of,
    "no_reading": _reading,
    "unread": _reading,
    "uncontested": _uncontested,
    "uncompared": _uncompared,
    "status": _level,
    "consensus": _level,
    "tag": _tag,
}
