"""Corrects an inference that a finding rests on, by annotating the paper's file.

`offers` lists a finding's corrections as `forms`, and `paper_edits` puts the answers in the file.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from tasks.load.papers import paper_rows
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.tickets import tables
from tasks.tickets.discrepancies import read_finding
from tasks.tickets.refresh import refresh
from tasks.tickets.repairs.corrections.forms import Correction, KeyPath, TablePlace
from tasks.tickets.repairs.corrections.offers import offers
from tasks.tickets.repairs.corrections.paper_edits import with_values
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.saving import roll_back_unrecorded, save_file
from warehouse.reader import Reader, Row
from warehouse.writer import writing

__all__ = ["Correction", "correct", "file_token", "offers"]

_OF_THE_CHECK = """
    select finding_key, cells, coalesce(confirm_as, ticket_id) as key
    from internal.findings left join internal.tickets using (finding_key)
    where findings.check_name = ? and not acknowledged
"""


def file_token(project: Project, name: str) -> str:
    """A form carries this, so that it is refused once its file has changed. Empty if it is gone."""
    try:
        return _token(project.resolve(name).read_bytes())
    except OSError:
        return ""


def correct(
    project: Project, key: str, correction: str, token: str, answers: Mapping[str, str]
) -> str | None:
    """Write the answers to one of a finding's corrections, and check again. Raises InputError.

    Returns the key of the finding that stands in its place, which may be its own, or else None.
    """
    with writing(project.warehouse) as writer:
        roll_back_unrecorded(project)
        if not writer.is_complete():
            refresh(project, writer, record_changes=False)
        tables.catch_up(project, writer)
        finding = read_finding(writer, key)
        offered = {it.key: it for it in offers(writer, finding)} if finding else {}
        if not (finding and (chosen := offered.get(correction))):
            raise InputError("The finding has changed since this page was shown. Reload the page.")
        values = chosen.values(answers)
        file = with_values(_open(project, chosen.file, token), chosen.place, values)
        if file.after == file.before:
            raise InputError(f"{file.name} says so already.")
        try:
            paper_rows(
                parse_yaml(file.text, file.name), project, load_vocabulary(project, writer)[0]
            )
        except InputError as error:
            raise InputError(f"Nothing was saved, since the file would not load. {error}") from None

        before = {it["finding_key"] for it in writer.rows(_OF_THE_CHECK, finding["check_name"])}
        save_file(project, file)
        if not finding["confirm_as"]:
            tables.record(project, writer, [key], "applied", _reason(chosen, values))
        refresh(project, writer, record_changes=True)
        return _successor(writer, finding, before)


def _token(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _open(project: Project, name: str, token: str) -> EditedFile:
    with suppress(OSError):
        if _token(content := project.resolve(name).read_bytes()) == token:
            try:
                return EditedFile.of(name, content)
            except UnicodeDecodeError:
                raise InputError(f"{name} is not UTF-8. Save it so, and try again.") from None
    raise InputError(
        f"{name} has changed since this page was shown, so nothing was saved. Reload the page."
    )


def _reason(correction: Correction, values: Mapping[KeyPath, object]) -> str:
    written = ", ".join(f"`{'.'.join(path)}: {it}`" for path, it in values.items())
    place = correction.place
    about = "the sentence" if place else "the paper"
    if isinstance(place, TablePlace):
        about = f'the {place.axis} "{place.label}" of {place.name}' if place.axis else place.name
    return f"Corrected: wrote {written} for {about} to {correction.file}."


def _successor(reader: Reader, finding: Row, before: set[str]) -> str | None:
    """The same finding, or else a new one of its check on its sentence or some of its cells."""
    after = {it["finding_key"]: it for it in reader.rows(_OF_THE_CHECK, finding["check_name"])}
    new = (read_finding(reader, it["key"]) for key, it in after.items() if key not in before)
    related = (after[it["finding_key"]] for it in new if it and _places(it) & _places(finding))
    standing = after.get(finding["finding_key"]) or next(related, None)
    return standing["key"] if standing else None


def _places(finding: Row) -> set[object]:
    """A finding's cells and its sentence."""
    places: set[object] = set(finding["cells"] or ())
    if sentence := (finding["discrepancy"] or {}).get("sentence"):
        places.add((finding["paper_id"], sentence))
    return places
