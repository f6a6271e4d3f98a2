"""Reads YAML with every scalar as it was typed, and with the line of every field.

An ordinary loader would turn `28.20` into 28.2 and `2010.04240` into another paper.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from tasks.project.problems import FieldPath, InputError, Problem, paste_error_hint

MAX_DEPTH = 40
MAX_VALUES = 2_000_000

_NULLS = {"", "~", "null", "Null", "NULL"}
_FIXES = {
    "mapping values are not allowed": 'Put text that holds ": " in quotes, or check the indent.',
    "cannot start any token": "Indent with spaces, not tabs. Quote text that starts with @ % `.",
    "tab character": "Indent with spaces, not tabs.",
    "end of stream": "A quote or a bracket is not closed.",
    "expected ','": "A bracket is not closed, or text with , [ ] { } in it needs quotes.",
    "control characters": "Save the file as plain UTF-8 text.",
}
_USUAL_FIX = "Check the indent, and put text that starts with a symbol in quotes."


class Unquoted(str):
    """A scalar typed without quotes, which may mean a number or a truth value."""


@dataclass
class YamlFile:
    """A parsed YAML file, which can give the line of any field in an error."""

    name: str
    content: Any = None
    lines: dict[FieldPath, int] = field(default_factory=dict)
    text_starts: dict[FieldPath, int] = field(default_factory=dict)
    """For each `|` block, the line of its first line of text."""

    def line(self, path: FieldPath) -> int:
        """The line of a field, or else of the nearest field around it."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)

    def location(self, path: FieldPath) -> str:
        return f"{self.name}:{self.line(path)}"

    def error(self, path: FieldPath, message: str, line: int | None = None) -> InputError:
        return InputError(Problem(message, self.name, line or self.line(path), path))


def parse_yaml(text: str, name: str) -> YamlFile:
    file = YamlFile(name)
    try:
        events = yaml.parse(text, Loader=yaml.CSafeLoader)
        builder = _Builder(file, events)
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                content = builder.build(event, ())
                if content is not None and file.content is not None:
                    message = "A second document starts here. Give it a file of its own."
                    raise file.error((), message, _line(event))
                file.content = file.content if content is None else content
    except yaml.YAMLError as error:
        raise InputError(_syntax_problem(error, text, name)) from None
    return file


def _syntax_problem(error: yaml.YAMLError, text: str, name: str) -> Problem:
    line, what = None, str(error).partition("\n")[0]
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line, what = error.problem_mark.line + 1, str(error.problem)
        if error.context_mark and error.context_mark.line + 1 != line:
            what += f", {error.context} that starts on line {error.context_mark.line + 1}"
    fix = next((fix for symptom, fix in _FIXES.items() if symptom in what), _USUAL_FIX)
    return Problem(f"This is not valid YAML ({what}). {paste_error_hint(text) or fix}", name, line)


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _Builder:
    def __init__(self, file: YamlFile, events: Iterator[yaml.Event]) -> None:
        self._file = file
        self._events = events
        self._anchors: dict[str | None, tuple[Any, int]] = {}
        self._values = 0

    def build(self, event: yaml.Event, path: FieldPath) -> Any:
        values_before = self._values
        self._values += 1
        content: Any
        if len(path) > MAX_DEPTH:
            raise self._file.error(path[:1], f"It nests deeper than {MAX_DEPTH} levels.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"No anchor is named {event.anchor}. Quote text that starts with *."
                raise self._file.error(path, message, _line(event))
            content, size = self._anchors[event.anchor]
            self._values += size
        elif isinstance(event, yaml.ScalarEvent):
            content = self._scalar(event, path)
        elif isinstance(event, yaml.SequenceStartEvent):
            content = self._sequence(path)
        else:
            content = self._mapping(path, braced=bool(getattr(event, "flow_style", False)))
        if self._values > MAX_VALUES:
            raise self._file.error(path[:1], f"It holds over {MAX_VALUES:,} values. Split it.")
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self._anchors[event.anchor] = content, self._values - values_before
        return content

    def _scalar(self, event: yaml.ScalarEvent, path: FieldPath) -> str | None:
        if event.style == "|":
            self._file.text_starts[path] = _line(event) + 1
        if event.style:
            return event.value
        return None if event.value in _NULLS else Unquoted(event.value)

    def _sequence(self, path: FieldPath) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            self._file.lines[(*path, len(items))] = _line(event)
            items.append(self.build(event, (*path, len(items))))
        return items

    def _mapping(self, path: FieldPath, braced: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merges = False
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                message = "A key must be text. Quote one that starts with [ { or *."
                raise self._file.error(path, message, _line(event))
            inner = (*path, event.value)
            merges |= event.value == "<<" and not event.style
            if event.value in own:
                message = f"It is already given on line {self._file.line(inner)}. Merge the two."
                raise self._file.error(inner, message, _line(event))
            self._file.lines[inner] = _line(event)
            value = next(self._events)
            # {norm:layernorm} and {rate: 0,5} are valid YAML, and mean what nobody meant.
            if braced and isinstance(value, yaml.ScalarEvent) and not (value.value or value.style):
                message = "It has no value. Put a space after a colon, and quote text with a comma."
                if path[:1] == ("trainer",):
                    message += f' For a placeholder, write "{{{event.value}}}" in quotes.'
                raise self._file.error(inner, message)
            if event.value.startswith("\xa0"):
                raise self._file.error(inner, "It is indented with no-break spaces. Retype them.")
            own[event.value] = self.build(value, inner)

        merged = own.pop("<<") if merges else []
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise self._file.error((*path, "<<"), "`<<` can merge only `key: value` lines.")
            own = other | own
        return own
