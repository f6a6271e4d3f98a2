"""Writes Great Expectations' Data Docs for the validations of the last check."""

import shutil
from pathlib import Path

from tasks.project.layout import Project
from warehouse.files import replace_text, unlinked
from warehouse.reader import Reader

_SKIPPED_SUITES = """
    select distinct problem from internal.sources where kind = 'suite' and state <> 'loaded'
    order by all
"""


def write_data_docs(project: Project, reader: Reader) -> Path:
    """Replace the whole site, and return the path of its index."""
    from quality.suites.data_docs import render_pages

    pages = dict(render_pages(reader, reader.values(_SKIPPED_SUITES)))
    folder = unlinked(project.data_docs)
    if folder.exists():
        shutil.rmtree(folder)
    for name, html in pages.items():
        replace_text(folder / name, html)
    return folder / "index.html"
