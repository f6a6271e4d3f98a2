"""A practice's `introduced_by` is later than another paper that already uses the technique."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from quality.causes import Cause
from quality.checks.anachronistic_origin.history import History, Period, Use
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.wording import joined
from warehouse.reader import Reader, Row

_TEXTS = "select text from internal.documents where source_id in ?"
_ORIGIN_MISSING = Cause(
    "A practice's `introduced_by` names a note that the record lacks.",
    "Correct the id, or add that note.",
)
_ORIGIN_UNDATED = Cause(
    "The note that a practice credits has no date, so earlier uses cannot be looked for.",
    "Give that note a `published` date.",
)
_UNCLEAR_TECHNIQUE = Cause(
    "A practice's title does not say which technique it recommends.",
    'Name the technique in the title, as in "Use PreNorm" or "Normalize first (PreNorm)".',
)
_NARROWER_SETTING = Cause(
    "An earlier paper uses a practice's technique, but perhaps not in the setting that the "
    "practice means.",
    "Read the earlier paper. If it has that setting too, correct `introduced_by`.",
    priority="low",
)
_UNDATED_VERSION = Cause(
    "An earlier paper's table names a practice's technique, but a later version may have added "
    "that row.",
    "Give that paper file its `version_date`.",
)
_TECHNIQUE_UNUSED = Cause(
    "No paper names a practice's technique, so its first use is not known.",
    "Add the technique to the `keywords` of the notes on papers that use it.",
    priority="low",
)


def run(reader: Reader) -> Iterator[Result]:
    practices = reader.rows(read_sql(__file__, "practices"))
    history = History(reader.rows(read_sql(__file__, "files")), practices)
    for practice in practices:
        yield judge(practice, history, partial(reader.values, _TEXTS))


def judge(practice: Row, history: History, read_notes: Callable[[list[str]], list[str]]) -> Result:
    """`read_notes` gives the text of those of some files that are documents of the record."""
    document, technique, origins = practice["document"], practice["technique"], practice["origins"]
    location = joined(":", practice["source_id"], practice["line"])
    subject = Subject(document, location=location, document=document)
    if practice["found_none"]:
        return Passed(subject)
    if unheld := ", ".join(it["target"] for it in origins if not it["document"]):
        return Skipped(
            subject, _ORIGIN_MISSING, f"Its origin {unheld} is not in the record.", blocked=True
        )
    if undated := ", ".join(it["target"] for it in origins if not history.files(it["document"])):
        return Skipped(
            subject, _ORIGIN_UNDATED, f"Its origin {undated} has no `published` date.", blocked=True
        )
    if technique is None:
        return Skipped(subject, _UNCLEAR_TECHNIQUE)

    credited = [it["document"] for it in origins]
    origin = min((_period_of(it, history) for it in credited), key=lambda it: it.earliest)
    uses = history.first_uses(practice["technique_key"])
    if earlier := [it for it in uses if it.latest < origin.earliest and it.paper not in credited]:
        files = [file for paper in credited for file in history.files(paper)]
        if practice["settings"] and (setting := _narrowed(practice["settings"], read_notes(files))):
            return Skipped(
                subject,
                _NARROWER_SETTING,
                f'It may mean {technique} only in a setting, "{setting}", that its origin is '
                "about.",
            )
        return _finding(subject, technique, credited, origin.shown, earlier, files)
    rows = history.first_undated_rows(practice["technique_key"])
    if rows and rows[0] < origin.earliest and rows[1] not in credited:
        return Skipped(
            subject,
            _UNDATED_VERSION,
            f"The table rows of {rows[1]} name {technique}, but its paper file has no "
            "`version_date`.",
        )
    if not uses:
        return Skipped(
            subject,
            _TECHNIQUE_UNUSED,
            f'No paper\'s title, keywords or table rows name "{technique}".',
        )
    return Passed(subject)


def _period_of(paper: str, history: History) -> Period:
    """Where a paper's files disagree, the earliest date is compared and the latest is shown."""
    dated = sorted(history.files(paper).items(), key=lambda it: (it[1].earliest, it[0]))
    return dated[-1][1]._replace(earliest=dated[0][1].earliest)


def _narrowed(settings: Sequence[str], origin_notes: Sequence[str]) -> str | None:
    """A practice such as "Use RoPE for video" may rightly credit the paper that took it there."""
    texts = [text.lower() for text in origin_notes]
    found = (it for it in settings if any(it.rstrip("s") in text for text in texts))
    return min(found, default=None)


def _finding(
    subject: Subject,
    technique: str,
    credited: Sequence[str],
    published: str,
    earlier: Sequence[Use],
    origin_files: Sequence[str],
) -> Flagged:
    document, origin, first = subject.document, ", ".join(credited), earlier[0]
    listed = "\n".join(
        f"- {it.paper} ({it.shown}) names it in its {it.role}: {it.source_id}" for it in earlier
    )
    return Flagged(
        subject,
        title=f"{document} gives {origin} as the origin of {technique}, but {first.paper} uses it "
        "earlier",
        message=f"{document} recommends {technique}, and its `introduced_by` names {origin}, "
        f"published {published}. These are earlier:\n\n{listed}\n\nThe practice may mean a "
        "narrower variant, or the paper that first recommended the technique. The papers may be "
        "concurrent, or a date or a keyword may be wrong.",
        repair=f"Check which work {first.paper} credits. If it introduced {technique}, make it the "
        "`introduced_by`. If it credits earlier work, name that, or write `introduced_by: []` and "
        "say what was searched.",
        # Dates, since a note's id may change while its paper does not.
        evidence=f"{technique} {published} {first.shown}",
        rests_on=[*origin_files, *(it.source_id for it in earlier)],
        facts={
            "technique": technique,
            "introduced_by": credited,
            "earlier": [{"document": it.document, "published": it.shown} for it in earlier],
        },
    )


CHECK = Check(
    name="anachronistic_origin",
    idle=Idle(
        unless=read_sql(__file__, "practices"),
        reason="No document of the record has an `introduced_by`. Give a practice one to have "
        "its origin checked.",
    ),
    run=run,
)
