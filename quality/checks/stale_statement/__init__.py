"""A document says something of the record that the record's own fields contradict."""

from collections.abc import Iterable

from quality.causes import Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, precedence
from quality.checks.stale_statement.record_fields import RecordFields
from quality.checks.stale_statement.rules import RULES, Contradiction, Statement
from warehouse.reader import Reader, Row

# The last part of a subject. Two wordings of one fault share it, and so share a ticket.
_TOPICS = {
    **dict.fromkeys(("unsourced", "no_practice", "not_a_practice"), "practices"),
    **dict.fromkeys(("practice_count", "only_practice"), "practices"),
    **dict.fromkeys(("source_count", "source_of"), "source"),
    **dict.fromkeys(("no_reading", "unread"), "reading"),
    "uncontested": "contested_by",
    "uncompared": "compared_against",
    "tag": "tags",
}
_RESTATED = {
    "summary": "gives {stated} in its summary, and {expected} in the same words in its body",
    "change": "gives a change of {stated} between two numbers that are {expected} apart",
    "count": "announces {stated} items, and lists {expected}",
}
_SHARED_NAME = Cause(
    "Two files of the record have one name, so it is not clear whose fields a sentence means.",
    "Rename one of them.",
)
_DOCUMENT_MISSING = Cause(
    "A sentence is about a document that the record lacks.",
    "Correct the id in that sentence, or add the document.",
)
_NOT_SETTLED = Cause(
    "A sentence says something about the record that its fields neither confirm nor contradict.",
    "If a field or a source is missing from the document that it is about, add that.",
    priority="low",
)


def run(reader: Reader) -> Iterable[Result]:
    rows = reader.rows("from internal.field_statements order by source_id, line, rowid")
    record = RecordFields(reader)
    results = [judge(it, record) for it in rows]
    results += map(_restated, reader.rows("from internal.restatements order by source_id, line"))
    by_subject: dict[str, Result] = {}
    for result in sorted(results, key=precedence):
        by_subject.setdefault(result.subject.id, result)
    return by_subject.values()


def judge(row: Row, record: RecordFields) -> Result:
    author = record.in_file(row["source_id"])
    about = record.named(row["target"]) if row["target"] else author
    other = record.current_id(row["target"] or row["document"])
    topic = _TOPICS.get(row["kind"]) or row["kind"]
    subject = _subject(row, topic) if about is author else _subject(row, other, topic)
    if not author:
        return Skipped(subject, _SHARED_NAME, f"Another file is also called {row['document']}.")
    if not about:
        return Skipped(subject, _DOCUMENT_MISSING, f"{other} is not in the record.")
    known = set(map(record.current_id, row["beside"]))
    statement = Statement(row["kind"], row["value"], author, about, known)
    verdict = RULES[row["kind"]](statement, record)
    if isinstance(verdict, Contradiction):
        return _finding(subject, row, about, verdict, record)
    return Skipped(subject, _NOT_SETTLED, verdict) if isinstance(verdict, str) else Passed(subject)


def _subject(row: Row, *parts: str) -> Subject:
    name = "/".join((row["document"], *parts))
    return Subject(name, location=f"{row['source_id']}:{row['line']}", document=row["document"])


def _finding(
    subject: Subject, row: Row, about: Row, contradiction: Contradiction, record: RecordFields
) -> Flagged:
    said, fact, witnesses, actual, is_doubtful = contradiction
    files = {it: found["source_id"] for it in witnesses if (found := record.named(it))}
    return Flagged(
        subject,
        title=f"{row['document']} says that {said}, but {fact}",
        message=f'{subject.location} says: "{row["sentence"]}"\n\nBut {fact}. The sentence may '
        "have been true when it was written. Or it may be the field that is wrong.",
        repair="Bring the sentence up to date, put it in the past tense, or correct the field.",
        # Not the witnesses: a dismissal should outlast one more practice, or a change of its id.
        evidence=" ".join(filter(None, (row["value"], actual))) or subject.id.rpartition("/")[2],
        severity="info" if is_doubtful else None,
        rests_on=sorted({about["source_id"], *files.values()} - {row["source_id"]}),
        facts={
            **{it: row[it] for it in ("kind", "value", "sentence_line", "typed", "words")},
            "about": about["document"],
            "witnesses": [{"document": it, "file": files.get(it)} for it in witnesses],
            "actual": actual,
        },
    )


def _restated(row: Row) -> Result:
    subject = _subject(row, f"{row['kind']} {row['stated']}")
    if row["agrees"]:
        return Passed(subject)
    told = f"{row['document']} {_RESTATED[row['kind']].format_map(row)}"
    return Flagged(
        subject,
        title=told,
        message=f'{subject.location} says: "{row["sentence"]}"\n\nSo {told}.',
        repair="Correct whichever of the two is wrong.",
        evidence=f"{row['stated']} {row['expected']}",
        # Too few of these have been met in real notes to show a precision.
        severity="info",
    )


CHECK = Check(
    name="stale_statement",
    idle=Idle(
        unless="select line from internal.field_statements"
        " union all select line from internal.restatements",
        reason="No sentence was found that says what another document's fields hold, so there "
        "is nothing to check.",
    ),
    run=run,
)
