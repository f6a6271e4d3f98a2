"""Parses a Markdown note. Parts are blanked instead of cut, so that line numbers stay right."""

import re
from dataclasses import dataclass
from typing import Any

from tasks.project.problems import InputError
from tasks.project.validation import as_list
from tasks.project.yaml_files import YamlFile, parse_yaml

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
_FENCE_COMMENT_OR_CODE = re.compile(
    r"(?P<fenced>^[ >]*(?P<fence>```|~~~)[^`\n]*$.*?(?:^[ >]*(?P=fence)|\Z))"
    r"|``[^\n]+?``|`[^`\n]*`"
    # Obsidian's %% hides the rest of a note only if it starts a line.
    r"|(?P<comment><!--.*?(?:-->|\Z)|(?<!\\)(?!(?<=\d)%%%)%%.*?%%|^%%.*)",
    re.DOTALL | re.MULTILINE,
)
PLACEHOLDER = re.compile(r"\{\{.*?\}\}+|<%.*?%>|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
# Plugins paste values into their templates without quotes: a title with a colon, an @citekey.
_PASTED_VALUE = re.compile(
    r"""^(?: [\w-][\w -]*:[ ]+ (?P<text> [^\s"'\[{|>&!\#].*:[ ].* | @.* | \[\[.*\]\].*\S )
    | [ ]*-[ ]+ (?P<item> @.* ) )""",
    re.VERBOSE | re.MULTILINE,
)
_PASTED_ALIASES = re.compile(r"^alias(?:es)?: *\[([^\n\"']*)\] *$", re.MULTILINE)


@dataclass(frozen=True)
class Note:
    """A Markdown file split into front matter and body, each with its original line numbers."""

    front_matter: YamlFile
    field_lines: dict[str, range]
    lines: list[str]
    """With comments blanked."""
    body: str
    """With the front matter, comments and fenced code blanked."""

    @property
    def fields(self) -> dict[str, Any]:
        return self.front_matter.content or {}

    @property
    def title(self) -> str | None:
        return self.field("title") or self.heading

    @property
    def heading(self) -> str | None:
        heading = _HEADING.search(self.body)
        return heading[1] if heading else None

    def field(self, name: str) -> str | None:
        value = self.fields.get(name)
        return str(value) if isinstance(value, str) else None

    def listed(self, name: str) -> list[str]:
        """A list field. Old notes give a list of one as a scalar."""
        return [str(item) for item in as_list(self.fields.get(name)) if isinstance(item, str)]

    def without_history(self) -> str:
        """The note without its `history` field, which quotes errors that were already repaired."""
        history = self.field_lines.get("history", range(0))
        return "\n".join("" if at in history else line for at, line in enumerate(self.lines, 1))

    def prose(self, *fields: str) -> str:
        """The body, with these fields of the front matter left in."""
        lines = self.body.split("\n")
        for number in (number for name in fields for number in self.field_lines.get(name, ())):
            lines[number - 1] = self.lines[number - 1]
        return "\n".join(lines)


def parse_note(text: str, name: str) -> Note:
    front_matter, head, rest = YamlFile(name), [], text
    if front := _FRONT_MATTER.match(text):
        parsed = _parse_front_matter(text[: front.end(1)], name)
        # Anything else between two `---` lines is text between two rules.
        if isinstance(parsed.content, dict):
            front_matter, rest = parsed, text[front.end() :]
            head = [
                "" if it.startswith("#") else it for it in text[: front.end(1)].split("\n")[:-1]
            ]

    starts = {str(path[0]): line for path, line in front_matter.lines.items() if len(path) == 1}
    ends = [*list(starts.values())[1:], len(head) + 1]
    field_lines = {
        key: range(start, end) for (key, start), end in zip(starts.items(), ends, strict=False)
    }
    body = "\n" * len(head) + _blanked(rest, "comment", "fenced")
    return Note(front_matter, field_lines, head + _blanked(rest, "comment").split("\n"), body)


def quoting_edits(front_matter: str) -> list[tuple[int, int, str]]:
    """Spans that need quotes to be YAML, each with its replacement. The last comes first."""
    spans = [found.span(found.lastgroup or 0) for found in _PASTED_VALUE.finditer(front_matter)]
    for aliases in _PASTED_ALIASES.finditer(front_matter):
        keys = re.compile(r"(?<![^\[, ])@[^,]+").finditer(front_matter, *aliases.span(1))
        spans += [it.span() for it in keys]
    edits = []
    for start, end in sorted(spans, reverse=True):
        # What follows " #" is a comment, which may hold a colon of its own.
        value = front_matter[start:end].partition(" #")[0].rstrip()
        if (": " in value or value[0] in "@[") and not PLACEHOLDER.search(value):
            edits.append((start, start + len(value), "'" + value.replace("'", "''") + "'"))
    return edits


def _parse_front_matter(text: str, name: str) -> YamlFile:
    """Leave out the fields of a template that are still placeholders, such as `{{title}}`."""
    try:
        parsed = parse_yaml(text, name)
    except InputError:
        for start, end, quoted in quoting_edits(text):
            text = text[:start] + quoted + text[end:]
        parsed = (_parse_template if PLACEHOLDER.search(text) else parse_yaml)(text, name)
    if isinstance(parsed.content, dict):
        parsed.content = {
            key: value
            for key, value in parsed.content.items()
            if not (isinstance(value, str) and PLACEHOLDER.fullmatch(value))
        }
    return parsed


def _parse_template(text: str, name: str) -> YamlFile:
    marked = PLACEHOLDER.sub(lambda it: "\0" + "\n\0" * it[0].count("\n"), text)
    try:
        parsed = parse_yaml(re.sub(r".*\x00.*", "", marked), name)
    except InputError:
        # The lines inside a template's loops and conditions need not be valid together.
        if "{%" not in text and "<%" not in text:
            raise
        parsed = YamlFile(name)
    parsed.content = parsed.content or {}
    return parsed


def _blanked(text: str, *parts: str) -> str:
    if not any(opening in text for opening in ("<!--", "%%", "```", "~~~")):
        return text
    return _FENCE_COMMENT_OR_CODE.sub(
        lambda it: "\n" * it[0].count("\n") if any(it[part] for part in parts) else it[0], text
    )
