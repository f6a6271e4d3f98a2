"""Sets one value in a YAML file or a note's front matter, by editing only the spans that must."""

from typing import Any

from tasks.project.problems import FieldPath, InputError, Problem
from tasks.project.yaml_files import parse_yaml
from tasks.read.notes import quoting_edits
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.yaml_spans import Span, block, inline, item, spans_of

# One for the value, and one for each alias that shared it and has to keep the old one.
_MOST_EDITS = 200

Edit = tuple[int, int, str]


def with_value(
    file: EditedFile,
    path: FieldPath,
    value: Any,
    length: int | None = None,
    after: str | None = None,
) -> EditedFile:
    """The result parses to what the file did, but for this value. Raises InputError.

    `length` is how much of the text is YAML. A new key goes under the key `after`, or else last.
    """
    rest = 0 if length is None else len(file.text) - length
    try:
        content = parse_yaml(file.text[:length], file.name).content
    except InputError:
        # A note is read as if the values that a plugin pasted had quotes, so they get them.
        for edit in quoting_edits(file.text[:length]):
            file = file.edited(*edit)
        content = parse_yaml(file.text[: len(file.text) - rest], file.name).content
    wanted = _replaced(content, path, value)
    for _ in range(_MOST_EDITS):
        text = file.text[: len(file.text) - rest]
        try:
            content = parse_yaml(text, file.name).content
        except InputError:
            break
        if content == wanted:
            return file
        file = file.edited(*_Editor(text, after).first_edit(spans_of(text), content, wanted))
    message = "It is written in a way that cannot be edited safely. Make this repair by hand."
    raise InputError(Problem(message, file.name, field=path))


def _replaced(content: Any, path: FieldPath, value: Any) -> Any:
    """A copy along the path, since aliases share their objects."""
    step, copy = path[0], content.copy()
    copy[step] = _replaced(content[step], path[1:], value) if path[1:] else value
    return copy


class _Editor:
    def __init__(self, text: str, after: str | None) -> None:
        self._text = text
        self._after = after

    def first_edit(self, span: Span, has: Any, wanted: Any) -> Edit:
        if (
            span.kind == "mapping"
            and isinstance(wanted, dict)
            and has
            and has.keys() <= wanted.keys()
        ):
            return self._in_mapping(span, has, wanted)
        if span.kind == "list" and isinstance(wanted, list) and wanted and has:
            return self._in_list(span, has, wanted)
        style = span.style if span.kind == "scalar" and has is not None else None
        space = " " * (span.start == span.end)
        return span.start, span.end, space + inline(wanted, style)

    def _in_mapping(self, span: Span, has: dict[str, Any], wanted: dict[str, Any]) -> Edit:
        differing = [key for key in wanted if key not in has or has[key] != wanted[key]]
        for name, (key, value) in span.pairs.items():
            if name not in differing:
                continue
            one_is_empty = not (has[name] and wanted[name])
            if not span.flow and isinstance(wanted[name], list) and one_is_empty:
                return self._fill_or_empty(key, value, wanted[name])
            return self.first_edit(value, has[name], wanted[name])

        # A key that was merged in gets one of its own, which wins.
        name = differing[0]
        last_key, last = span.pairs.get(self._after or "") or [*span.pairs.values()][-1]
        if span.flow:
            return last.end, last.end, f", {inline(name, '')}: {inline(wanted[name])}"
        indent = self._column(last_key.start)
        return self._line_after(last.end, " " * indent + item({name: wanted[name]}, indent))

    def _in_list(self, span: Span, has: list[Any], wanted: list[Any]) -> Edit:
        for inner, old, new in zip(span.items, has, wanted, strict=False):
            if old != new:
                return self.first_edit(inner, old, new)
        last = span.items[-1]
        if len(wanted) < len(has):
            return (span.items[-2].end, last.end, "") if span.flow else self._drop(last)
        if span.flow:
            return last.end, last.end, f", {inline(wanted[len(has)])}"
        dash = self._dash(last)
        gap = last.start - dash - 1 if "\n" not in self._text[dash : last.start] else 1
        lead = " " * self._column(dash) + "-" + " " * max(gap, 1)
        return self._line_after(last.end, lead + item(wanted[len(has)], len(lead)))

    def _fill_or_empty(self, key: Span, value: Span, wanted: list[Any]) -> Edit:
        """Comments on these lines stay."""
        colon = self._text.index(":", key.end) + 1
        if wanted:
            end = self._line_end(value.end)
            return colon, end, self._text[value.end : end] + block(wanted, self._column(key.start))
        if value.kind != "list" or value.flow:
            return value.start, value.end, " " * (value.start == value.end) + "[]"
        if len(value.items) > 1:
            return self._drop(value.items[-1])
        start, end, _ = self._drop(value.items[0])
        return colon, end, " []" + self._text[colon:start]

    def _drop(self, span: Span) -> Edit:
        """Takes an item out of a list of lines."""
        dash, end = self._dash(span), self._line_end(span.end)
        if comment := self._text[span.end : end].lstrip():
            return dash, end - len(comment), ""
        return dash - self._column(dash) - 1, end, ""

    def _dash(self, span: Span) -> int:
        """The dash that starts its line, on the item's line or the nearest above."""
        end = span.start
        while True:
            start = end - self._column(end)
            line = self._text[start:end]
            if line.lstrip().startswith("-") or not start:
                return start + len(line) - len(line.lstrip())
            end = start - 1

    def _line_after(self, position: int, line: str) -> Edit:
        end = self._line_end(position)
        return end, end, f"\n{line}"

    def _line_end(self, position: int) -> int:
        return position + len(self._text[position:].partition("\n")[0])

    def _column(self, position: int) -> int:
        return position - self._text.rfind("\n", 0, position) - 1
