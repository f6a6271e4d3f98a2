"""Edits to a note: a field, a comment, a sentence, and the version that records them."""

import re
import textwrap
from datetime import date
from typing import Any

from markdown_it import MarkdownIt

from tasks.ingest.notes import Note, parse_note
from tasks.project.problems import InputError, Problem
from tasks.project.yaml_files import Unquoted
from tasks.tickets.documents import find_all, find_line
from tasks.tickets.repairs.drafts import Draft
from tasks.tickets.repairs.yaml_edits import with_value
from tasks.tickets.repairs.yaml_spans import WIDTH, spans_of

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_CONTAINER_MARKS = re.compile(r"(?:[ \t>]|(?:[-+*]|\d+[.)])(?=[ \t]))*")
# A line that started with one of these would start a list, a quotation or a heading.
_BEFORE_A_BLOCK_MARK = re.compile(r" (?=(?:[-+=#~]+|\d+[.)])(?: |$))")
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def read(draft: Draft) -> Note:
    return parse_note(draft.text, draft.name)


def visible(draft: Draft) -> str:
    """What the note says today, as the checks read it."""
    return read(draft).without_history()


def as_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def with_field(draft: Draft, name: str, value: Any, after: str | None = None) -> Draft:
    return with_value(draft, (name,), value, _front_matter_length(draft), after)


def with_comment(draft: Draft, name: str, comment: str) -> Draft:
    """On the lines above a field."""
    key, _ = spans_of(draft.text[: _front_matter_length(draft)]).pairs[name]
    start = draft.text.rfind("\n", 0, key.start) + 1
    lines = "".join(f"# {line}\n" for line in wrapped(comment, margin=2))
    return draft.edited(start, start, lines)


def with_history(draft: Draft, explanation: str, today: date) -> Draft:
    """One version on. A note with no front matter gains none: the changelog tells its history."""
    fields = read(draft).fields
    if not fields:
        return draft
    history = fields.get("history") or []
    if not isinstance(history, list):
        raise InputError(Problem("Make it a list, to add to.", draft.name, field=("history",)))
    listed = [entry.get("version") for entry in history if isinstance(entry, dict)]
    version = _next_version(fields.get("version"), listed, draft.name)
    entry = {"version": version, "date": today.isoformat(), "note": " ".join(explanation.split())}
    draft = with_field(draft, "version", version, after="title")
    return with_field(draft, "history", [*history, entry], after="version")


def with_sentence(draft: Draft, quote: str, sentence: str) -> Draft:
    """At the end of the paragraph that holds the quote, or else as a paragraph of its own."""
    note = read(draft)
    blocks = [token for token in _MARKDOWN.parse(note.body) if token.map]
    line = next((lines[-1] for lines in find_all(note.body, quote)), 0)
    around = [it for it in blocks if it.map and it.map[0] < line <= it.map[1]]
    lines = draft.text.split("\n")
    places = [(len(draft.text.rstrip("\n").split("\n")), None)]
    if around and around[0].map:
        places.insert(0, (around[0].map[1], None))
    candidates: list[tuple[int, str | None]] = [
        (it.map[1], _continuation(lines[it.map[0]]))
        for it in around
        if it.map and it.type == "paragraph_open"
    ]
    for last_line, margin in [*candidates, *places]:
        while last_line > 1 and not lines[last_line - 1].strip():
            last_line -= 1
        _, end = draft.line_span(last_line)
        added = "".join(
            f"\n{margin or ''}{each}" for each in wrapped(as_markdown(sentence), len(margin or ""))
        )
        if margin is None:
            followed = "".join(lines[last_line : last_line + 1]).strip()
            added = f"\n{added}" + "\n" * bool(followed)
        edited = draft.edited(end, end, added)
        # It must not have landed in a comment or in code that was never closed.
        if find_line(read(edited).body, sentence):
            return edited
    raise InputError(Problem("A comment or a code block is never closed. Close it.", draft.name))


def _continuation(first_line: str) -> str:
    """What keeps a further line in the list item or quotation that this line is in."""
    marks = _CONTAINER_MARKS.match(first_line)
    return re.sub(r"[^\t>]", " ", marks[0]) if marks else ""


def wrapped(text: str, margin: int) -> list[str]:
    glued = _BEFORE_A_BLOCK_MARK.sub("\0", " ".join(text.split()))
    lines = textwrap.wrap(
        glued, max(WIDTH - margin, 40), break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def _front_matter_length(draft: Draft) -> int:
    closing_line = max(lines.stop for lines in read(draft).field_lines.values())
    return draft.line_span(closing_line)[0]


def _next_version(current: Any, listed: list[Any], name: str) -> Unquoted:
    """Some corrections skip the bump, so the history may be ahead of `version`."""
    versions = [it for it in (current or "1", *listed) if isinstance(it, str)]
    if versions and all(re.fullmatch(r"[0-9]{1,9}", it) for it in versions):
        return Unquoted(max(map(int, versions)) + 1)
    if not (parts := re.fullmatch(r"(v?(?:\d+\.)*)(\d{1,9})", str(current or "1"))):
        raise InputError(Problem("Make it a number, to count on from.", name, field=("version",)))
    return Unquoted(f"{parts[1]}{int(parts[2]) + 1}")
