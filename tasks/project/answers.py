"""second-readings/: what the second reader answered, in a folder for each paper.

An answer costs money and a confirmed ticket rests on it, so it is a file of the project, which
git keeps and clones share. Its proposals are stored as they came, and verified when loaded.
"""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from tasks.project.fingerprints import digest
from tasks.project.layout import Project, files_under, read_text
from tasks.project.problems import InputError, Problem
from tasks.project.validation import FORMAT, Format, parse_json
from warehouse.files import replace_text

Topic = Literal["contradictions", "claims", "meanings"]
Proposal = dict[str, str]

_MAX_ANSWER_BYTES = 2**20


class Answer(BaseModel):
    """One reply of a model, with what it was asked about."""

    format: Format = FORMAT
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    model: str
    topic: Topic
    paper_content: str
    """A digest of the paper's source. Another version of the paper is asked about again."""
    document: str | None = None
    """The note whose statements were judged."""
    only_source: bool = False
    """Whether that note rests on no other paper."""
    asked: list[str]
    """The note's statements, the paper's sentences, or a table's id."""
    reply: Literal["read", "malformed", "cut_off"] = "read"
    reply_tokens: int
    """The limit under which it was written."""
    tokens: int
    """What the request counted against the night's limit."""
    proposals: list[Proposal] = []


def answer_folder(project: Project, paper_id: str) -> Path:
    return project.second_readings / _file_name(paper_id)


def answer_files(project: Project, paper_id: str) -> list[Path]:
    return [it for it in files_under(answer_folder(project, paper_id), ".json") if it.is_file()]


def read_answer(project: Project, path: Path) -> Answer:
    """Raises InputError."""
    name = project.relative(path)
    return parse_json(Answer, read_text(path, name, _MAX_ANSWER_BYTES), name)


def require_writable(project: Project, paper_id: str) -> None:
    """A clone may have brought a link to any folder. Raises InputError or OSError."""
    folder = answer_folder(project, paper_id)
    if link := next((it for it in (folder.parent, folder) if it.is_symlink()), None):
        message = "It is a link, and answers are stored only in the project. Remove the link."
        raise InputError(Problem(message, project.relative(link)))
    folder.mkdir(parents=True, exist_ok=True)


def store_answer(project: Project, paper_id: str, answer: Answer) -> None:
    """Under a name made of its content, so that two clones' answers never conflict in git."""
    text = answer.model_dump_json(indent=2, exclude_none=True) + "\n"
    name = f"{_plain_name(answer.model)}-{digest(text)[:12]}.json"
    replace_text(answer_folder(project, paper_id) / name, text)


def _file_name(paper_id: str) -> str:
    """Differs for any two ids, even where the file system ignores case."""
    plain = _plain_name(paper_id)
    return plain if plain == paper_id else f"{plain}-{digest(paper_id)[:8]}"


def _plain_name(name: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", name.lower())[-60:].strip(".-") or "unnamed"
