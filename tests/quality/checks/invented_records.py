"""Writes small records, and runs the checks of the record against itself on them in memory."""

import json
from importlib import import_module

from quality.checks.runner import result_row
from tasks.load.file_rows import Source
from tasks.load.notes.document import document_rows
from tasks.load.sources import synchronize
from tasks.load.vocabulary import read_vocabulary
from tasks.project.conventions import Conventions
from tasks.project.layout import Project
from warehouse.writer import in_memory

CHECKS = ("stale_absence", "stale_statement", "uncorrected_copy")


def note(body="", **fields):
    front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return f"---\n{front}---\n\n{body}\n"


def paper(author, published, title="A paper", body="", **fields):
    fields = {"status": "Active", "title": title, "first_author": author} | fields
    return note(body, **fields, **({"published": published} if published else {}))


def checked(folder, documents, **conventions):
    """Each check's results, by subject. `documents` has each file's text by its name."""
    project = Project(folder)
    vocabulary, _ = read_vocabulary(project)

    def source(name, text):
        path = folder / "record" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        in_record = path.relative_to(folder / "record")
        rows = document_rows(project, path, in_record, Conventions(**conventions), [], vocabulary)
        return Source(project.relative(path), lambda: rows, "unchanged")

    with in_memory(project.warehouse) as writer:
        sources = [source(*it) for it in documents.items()]
        synchronize(project, writer, "document", sources, gated=False)
        checks = [import_module(f"quality.checks.{it}").CHECK for it in CHECKS]
        return {
            check.name: {it.subject.id: result_row(check, it) for it in check.run(writer)}
            for check in checks
        }


def raised(results, document=None):
    """The severity of each finding, by its subject without the document, if one is given."""
    return {
        subject.removeprefix(f"{document}/"): it.severity
        for subject, it in results.items()
        if it.outcome == "flagged" and document in (None, it.document)
    }
