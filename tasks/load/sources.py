"""Keeps the warehouse in step with the files of one kind.

A file's rows are replaced when it changes, and deleted when the file is. A file that cannot be
read, or whose rows fail validation, is skipped and keeps its earlier rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from quality.suites import find_rejections
from tasks.load.batches import ReadFile, read_batch
from tasks.load.file_rows import Source
from tasks.project.fingerprints import digest, file_checksum, stamp
from tasks.project.layout import Project, list_folder
from tasks.project.problems import InputError, Problem
from warehouse.reader import Reader, Row
from warehouse.rows.sources import SourceRow
from warehouse.writer import Writer

_ROWS_PER_INSERT = 50_000


def checksum(path: Path) -> str | None:
    try:
        return file_checksum(path)
    except InputError:
        return None  # Reading it again will fail too, and say why.


def synchronize(
    project: Project,
    writer: Writer,
    kind: str,
    sources: Sequence[Source],
    *,
    gated: bool = True,
    parallel: bool = False,
    progress: Callable[[int], None] = lambda _: None,
) -> None:
    """Load the new and changed files of one kind, and delete the rows of those that are gone.

    With `gated`, the rows must first pass the suites in quality/. With `parallel`, each source can
    be pickled, and may be read in another process. `progress` hears how many have been read.
    """

    def with_inputs(fingerprint: str | None, inputs: Sequence[str]) -> str | None:
        if not inputs:
            return fingerprint
        return digest(fingerprint, [stamp(project.resolve(each)) for each in inputs])

    stored = {
        row["source_id"]: row for row in writer.rows("from internal.sources where kind = ?", kind)
    }
    current = {name: it["fingerprint"] for name, it in stored.items() if it["state"] == "loaded"}
    outdated = [
        it
        for it in sources
        if it.source_id not in current
        or current[it.source_id] != with_inputs(it.fingerprint, stored[it.source_id]["inputs"])
    ]
    batch = read_batch(outdated, parallel, progress)
    problems, changed, fingerprints = batch.problems, {}, {}
    for source in outdated:
        if file := batch.files.get(source.source_id):
            fingerprint = with_inputs(source.fingerprint, file.inputs) or file.digest
            if fingerprint != current.get(source.source_id):
                changed[source.source_id], fingerprints[source.source_id] = file, fingerprint

    present = {source.source_id: source for source in sources}
    holders = {
        row["identity"]: source_id
        for source_id, row in stored.items()
        if source_id in present and row["state"] != "failed"
    }
    problems |= _repeated_identities(kind, changed, holders)
    frames = batch.frames(changed.keys() - problems.keys())
    if rejections := find_rejections(frames, writer, kind) if gated else {}:
        problems |= rejections
        frames = batch.frames(changed.keys() - problems.keys())

    accepted = changed.keys() - problems.keys()
    states = [
        SourceRow(
            source_id=each,
            kind=kind,
            identity=changed[each].identity,
            state="loaded",
            fingerprint=fingerprints[each],
            inputs=changed[each].inputs,
        )
        for each in accepted
    ]
    states += [
        _skipped(kind, present[each], stored.get(each), problem)
        for each, problem in problems.items()
    ]
    with writer.transaction():
        writer.forget_sources([it for it in stored if it in accepted or it not in present])
        writer.forget_sources(problems.keys(), only_in="sources")
        for table, frame in frames.items():
            # An insert copies its frame, so slices keep the peak of memory down.
            for part in frame.iter_slices(_ROWS_PER_INSERT):
                writer.insert(table, part)
        writer.add_rows(SourceRow, states)


def _repeated_identities(
    kind: str, changed: dict[str, ReadFile], holders: dict[str, str]
) -> dict[str, str]:
    """The files that repeat another's id. An id stays with the file that had it first."""
    holders = {
        identity: holder
        for identity, holder in holders.items()
        if holder not in changed or changed[holder].identity == identity
    }
    problems = {}
    for source_id, file in changed.items():
        holder = holders.setdefault(file.identity, source_id)
        if holder != source_id and file.exclusive:
            message = f'{holder} is already the {kind} "{file.identity}". Rename or remove one.'
            problems[source_id] = str(Problem(message, source_id, field=("id",)))
    return problems


def _skipped(kind: str, source: Source, earlier: Row | None, problem: str) -> SourceRow:
    if earlier and earlier["state"] != "failed":
        return replace(SourceRow(**earlier), state="stale", problem=problem)
    return SourceRow(
        source_id=source.source_id,
        kind=kind,
        identity=source.identity,
        state="failed",
        problem=problem,
    )


def find_files(
    project: Project,
    reader: Reader,
    kind: str,
    folder: Path,
    suffixes: tuple[str, ...],
    has_tickets: Callable[[str], bool],
) -> tuple[list[Path], list[Source]]:
    """Return the files, and a source that fails for each unreachable folder and its known files.

    Taking an unmounted folder for an empty one would resolve all of its tickets. `has_tickets`
    says whether an unresolved ticket needs a file of this kind, which a new database cannot know.
    """
    listing = list_folder(folder, *suffixes)
    empty = list(listing.empty_links)
    # An unmounted mount point is an ordinary empty folder. Only the record is taken for one.
    if kind == "document" and not (folder.is_symlink() or listing.has_entries):
        empty.append(folder)
    if not (listing.unreachable or empty):
        return listing.files, []

    known = reader.values("select source_id from internal.sources where kind = ?", kind)
    failing = []
    for path in dict.fromkeys([*listing.unreachable, *empty]):
        name = project.relative(path)
        inside = [it for it in known if it.startswith(f"{name}/")]
        if path in listing.unreachable:
            problem = f"{listing.unreachable[path]} Its tickets stay as they are meanwhile."
        elif inside or has_tickets(kind):
            problem = (
                "It has no files, as if it were not mounted, so its tickets stay as they are. If "
                "it is meant to be empty, put any file in it, such as .gitkeep."
            )
        else:
            continue
        fail = partial(_fail, Problem(problem, name))
        failing += [Source(source_id, fail) for source_id in (name, *inside)]
    return listing.files, failing


def _fail(problem: Problem) -> NoReturn:
    raise InputError(problem)
