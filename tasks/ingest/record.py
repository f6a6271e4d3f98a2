"""A document of the record as a row of the warehouse."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tasks.ingest.sources import Extract
from tasks.project.validation import as_list
from tasks.project.yaml_files import parse_yaml

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def document_ids(folder: Path, paths: Sequence[Path]) -> dict[Path, str]:
    """A document is known by its file's name, or by its path where that name is not unique."""
    uses = Counter(path.stem for path in paths)
    return {
        path: path.stem if uses[path.stem] == 1 else path.relative_to(folder).as_posix()
        for path in paths
    }


def extract_document(text: str, name: str, document: str) -> Extract:
    lines = text.split("\n")
    fields = {}
    if front := _FRONT_MATTER.match(text):
        file = parse_yaml(text[: front.end(1)], name)
        if isinstance(file.content, dict):
            fields = file.content
            starts = sorted(line for path, line in file.lines.items() if len(path) == 1)
            end = text.count("\n", 0, front.end(1)) + 1
            history = range(0)
            if start := file.lines.get(("history",)):
                history = range(start, next((line for line in starts if line > start), end))
            # History quotes errors that were repaired long ago, and comments are not the text.
            for number in range(1, end):
                if number in history or lines[number - 1].startswith("#"):
                    lines[number - 1] = ""
    current = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(lines))

    heading = _HEADING.search(current)
    title = fields.get("title") or (heading and heading[1])
    formerly = as_list(fields.get("formerly") or [])
    extract = Extract(document)
    extract.tables["documents"].append(
        {
            "document": document,
            "title": str(title) if title else None,
            "formerly": [str(former) for former in formerly],
            "text": current,
        }
    )
    return extract
