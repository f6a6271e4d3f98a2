"""From files, folders, reference managers' exports and arXiv ids to new files under papers/."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tasks.add.drafter import Additions, Drafter, Wanted
from tasks.add.exports import Listed, export_at, listed_papers
from tasks.load.document_files import documents_at
from tasks.load.parallel_reading import Progress
from tasks.project.layout import Project
from tasks.project.papers import ARXIV_ID
from tasks.project.problems import FetchError, InputError
from tasks.project.settings import load_settings


def add_papers(
    project: Project, typed: Sequence[str], folder: Path, paper_id: str | None, progress: Progress
) -> Additions:
    """Each of `typed` is a path from `folder` or an arXiv id. One that fails stops no other."""
    if paper_id is not None and not re.fullmatch(r"\w[\w.-]{0,99}", paper_id):
        raise InputError("--id: Use letters, digits, dots and dashes, as in henry2020.")
    drafter = Drafter(project)
    result, papers = drafter.result, list[Listed]()
    for at, name in enumerate(typed):
        progress("Finding", at, len(typed))
        if not (folder / name).exists() and (found := ARXIV_ID.fullmatch(name.strip())):
            version = found[2] and found[2].lower()
            papers.append(Listed(None, {"arxiv": found[1], "arxiv_version": version}))
        else:
            papers += papers_at(folder / name, name, result)
    if paper_id and len(papers) > 1:
        raise InputError(f"--id names one paper, and these are {len(papers)}. Leave it out.")

    if remote := [it for it in papers if not it.path]:
        papers = [*_fetch(project, drafter, remote, progress), *(it for it in papers if it.path)]
    wanted = []
    for path, metadata in papers:
        try:
            wanted += [Wanted.at(path, metadata)] if path else []
        except InputError as error:
            result.failures.append(error)
    drafter.add(wanted, paper_id, progress)
    return result


def papers_at(path: Path, typed: str, result: Additions) -> list[Listed]:
    """Those of a file, a folder or an export. What goes wrong is noted in `result`."""
    try:
        if export := export_at(path):
            name = typed if export == path else str(Path(typed, export.name))
            return listed_papers(export, name, result)
        documents, others, errors = documents_at(path, typed)
    except InputError as error:
        result.failures.append(error)
        return []
    result.failures += errors
    result.left_out += others
    return [Listed(it, {}) for it in documents]


def _fetch(
    project: Project, drafter: Drafter, papers: Sequence[Listed], progress: Progress
) -> Iterator[Listed]:
    """Those that arXiv delivers, each with its file and arXiv's metadata."""
    # httpx is imported only for a paper that needs it.
    from tasks.add.arxiv import Arxiv, Unavailable
    from tasks.add.versions import ask_about_other_versions, listed_metadata

    arxiv, ids = Arxiv(project, load_settings(project).arxiv_url), [it.arxiv for it in papers]
    paths = {}
    try:
        if len(ids) > 1:
            arxiv.ask_in_batches(ids)
        for done, wanted in enumerate(ids):
            progress("Fetching", done, len(ids))
            try:
                paths[wanted] = arxiv.fetch(*wanted)
            except Unavailable:
                raise
            except (InputError, FetchError) as error:
                drafter.result.failures.append(error)
    except Unavailable as error:
        drafter.result.failures.append(error)
    if paths:
        ask_about_other_versions(arxiv, paths, drafter.notes)
    for paper in (it for it in papers if it.arxiv in paths):
        metadata = listed_metadata(arxiv, paper.arxiv) | paper.keys_unknown_to_arxiv
        yield Listed(paths[paper.arxiv], metadata)
