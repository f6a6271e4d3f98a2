"""Puts a correction's values into a paper file, and adds the entries that it does not have yet."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from tasks.project.papers import Paper
from tasks.project.validation import validate
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.names import name_key
from tasks.tickets.repairs.corrections.forms import KeyPath, SentencePlace, TablePlace
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.yaml_edits import with_value

Entry = dict[str, Any]


def with_values(
    file: EditedFile, place: TablePlace | SentencePlace | None, values: Mapping[KeyPath, object]
) -> EditedFile:
    """Every other byte of the file stays. Raises InputError."""
    parsed = parse_yaml(file.text, file.name)
    validate(Paper, parsed)
    paper: Entry = parsed.content
    if isinstance(place, TablePlace):
        changed = {"tables": _in_tables(paper.get("tables") or [], place, values)}
    elif isinstance(place, SentencePlace):
        changed = {"sentences": _in_sentences(paper.get("sentences") or [], place, values)}
    else:
        changed = _updated({}, values)
    for key, value in changed.items():
        # Not last, where a new key would come between `claims:` and the drafts commented out.
        after = None if key in paper else "source" if "source" in paper else "id"
        file = with_value(file, (key,), value, after=after)
    return file


def _in_tables(
    tables: list[Entry], place: TablePlace, values: Mapping[KeyPath, object]
) -> list[Entry]:
    ids = [it["id"].strip() for it in tables]
    if place.table_id not in ids:
        # With the id that its cells have now, so that their tickets stay.
        tables, ids = [*tables, {"id": place.table_id, "from": place.name}], [*ids, place.table_id]
    at = ids.index(place.table_id)
    if place.axis:
        key = f"{place.axis}s"
        label = _as_typed(place.label, list(tables[at].get(key) or ()))
        values = {(key, label, *path): it for path, it in values.items()}
    return [*tables[:at], _updated(tables[at], values), *tables[at + 1 :]]


def _as_typed(label: str, keys: list[str]) -> str:
    """An entry may spell its label with other case, spaces and hyphens."""
    if label in keys:
        return label
    return next((it for it in keys if name_key(it) == name_key(label)), label)


def _in_sentences(
    entries: list[Entry], place: SentencePlace, values: Mapping[KeyPath, object]
) -> list[Entry]:
    keys = asdict(place)
    for at, entry in enumerate(entries):
        if all(entry.get(key) == it for key, it in keys.items()):
            return [*entries[:at], _updated(entry, values), *entries[at + 1 :]]
    return [*entries, _updated({key: it for key, it in keys.items() if it}, values)]


def _updated(entry: object, values: Mapping[KeyPath, object]) -> Entry:
    """A copy, since aliases share their objects. What is no mapping is replaced by one."""
    copy = dict(entry) if isinstance(entry, dict) else {}
    for (key, *inner), value in values.items():
        copy[key] = _updated(copy.get(key), {tuple(inner): value}) if inner else value
    return copy
