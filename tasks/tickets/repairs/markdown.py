"""Finds a sentence in a note, and adds prose on new lines, so that its words stay as they were."""

import posixpath
import re
import textwrap
import urllib.parse

from markdown_it import MarkdownIt

from tasks.extract.notes.passages import DOCUMENT_ID
from tasks.project.problems import InputError, Problem
from tasks.tickets.documents import find_all, find_line
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.notes import read
from tasks.tickets.repairs.yaml_spans import WIDTH

_NARROWEST = 40
_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_CONTAINER_MARKS = re.compile(r"(?:[ \t>]|(?:[-+*]|\d+[.)])(?=[ \t]))*")
# A line that started with one of these would start a list or a heading.
_BEFORE_A_BLOCK_MARK = re.compile(r" (?=(?:[-+=#]+|\d+[.)])(?: |$))")
# Obsidian's block id and kramdown's attributes apply to a block only while they end it.
_BLOCK_SUFFIX = re.compile(r"(?:\n[ \t>]*|[ \t]+)\^[A-Za-z0-9-]+[ \t]*\Z|\n[ \t>]*\{:.*\}[ \t]*\Z")
_COMMENT = re.compile(r"<!--.*?-->|%%.*?%%", re.DOTALL)
_FILE_LINK = re.compile(r"\]\([^():\s]+\.md[#)]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def wrapped(text: str, margin: str) -> str:
    """Each line after a line feed and the margin."""
    glued = _BEFORE_A_BLOCK_MARK.sub("\0", " ".join(text.split()))
    width = max(WIDTH - len(margin), _NARROWEST)
    lines = textwrap.wrap(glued, width, break_long_words=False, break_on_hyphens=False)
    return "".join(f"\n{margin}{line}" for line in lines).replace("\0", " ")


def with_sentence(file: EditedFile, quote: str, sentence: str) -> EditedFile:
    """At the end of the paragraph that holds the quote, else under its table, else last."""
    body, lines = read(file).body, file.text.split("\n")
    line = next((found[-1] for found in find_all(body, quote)), 0)
    around = [(kind, at) for kind, at in _blocks(body) if line in at]
    attempts = [
        *(
            _ending_paragraph(file, at[-1], wrapped(sentence, _continuation(lines[at[0] - 1])))
            for kind, at in around
            if kind == "paragraph_open"
        ),
        *(_as_paragraph(file, at[-1], sentence) for _, at in around[:1]),
        _as_paragraph(file, len(lines), sentence),
    ]
    # It must not land in a comment, or in code that is never closed.
    for edited in attempts:
        if find_line(read(edited).body, sentence):
            return edited
    raise InputError(Problem("A comment or a code block is never closed. Close it.", file.name))


def with_paragraph_under(file: EditedFile, heading: str, paragraph: str) -> EditedFile:
    """After the first block of that section. A note with no such section stays as it is."""
    body = read(file).body
    if not (found := re.search(rf"^#+ +{heading} *$", body, re.MULTILINE | re.IGNORECASE)):
        return file
    line = body.count("\n", 0, found.start()) + 1
    kind, at = next(((kind, at) for kind, at in _blocks(body) if at[0] > line), ("", range(0)))
    edited = _as_paragraph(file, line if kind in ("", "heading_open") else at[-1], paragraph)
    return edited if find_line(read(edited).body, paragraph) else file


def _blocks(body: str) -> list[tuple[str, range]]:
    """Each block's kind and lines, outer ones first."""
    return [(it.type, range(it.map[0] + 1, it.map[1] + 1)) for it in _BLOCKS.parse(body) if it.map]


def _as_paragraph(file: EditedFile, line: int, text: str) -> EditedFile:
    lines = file.text.split("\n")
    while line > 1 and not lines[line - 1].strip():
        line -= 1
    # A table's or a list's block id is a paragraph of its own below it.
    below = next((at for at in range(line, len(lines)) if lines[at].strip()), None)
    if below is not None and _BLOCK_SUFFIX.fullmatch(f"\n{lines[below]}"):
        line = below + 1
    followed = any(map(str.strip, lines[line : line + 1]))
    return _after(file, line, "\n" + wrapped(text, "") + "\n" * followed)


def _ending_paragraph(file: EditedFile, last_line: int, added: str) -> EditedFile:
    start, end = file.line_span(last_line)
    if suffix := _BLOCK_SUFFIX.search(file.text, max(start - 1, 0), end):
        end = suffix.start()
    return file.edited(end, end, added)


def _after(file: EditedFile, line: int, added: str) -> EditedFile:
    _, end = file.line_span(line)
    return file.edited(end, end, added)


def _continuation(first_line: str) -> str:
    """What keeps a further line in the list item or quotation that this line is in."""
    marks = _CONTAINER_MARKS.match(first_line)
    return re.sub(r"[^\t>]", " ", marks[0]) if marks else ""


def span_of(file: EditedFile, line: int, typed: str) -> tuple[int, int] | None:
    """Where a sentence that starts on this line stands, whatever comments it has in it."""
    start, _ = file.line_span(line)
    text = _COMMENT.sub(lambda it: " " * len(it[0]), file.text)
    last = file.line_span(line + typed.rstrip().count("\n"))[1]
    offsets = [at for at in range(start, last) if not text[at].isspace()]
    wanted = "".join(_COMMENT.sub("", typed).split())
    at = "".join(text[it] for it in offsets).find(wanted)
    return (offsets[at], offsets[at + len(wanted) - 1] + 1) if wanted and at >= 0 else None


def link_to(file: EditedFile, document: str, its_file: str | None) -> str:
    """In the style that the note already uses."""
    is_an_id = re.fullmatch(DOCUMENT_ID, document)
    if its_file and "[[" not in file.text and _FILE_LINK.search(file.text):
        path = posixpath.relpath(its_file, posixpath.dirname(file.name))
        return f"[{as_markdown(document)}]({urllib.parse.quote(path)})"
    return document if is_an_id and "[[" not in file.text else f"[[{document}]]"
