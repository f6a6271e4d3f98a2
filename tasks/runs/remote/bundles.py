"""The code and data that a run needs on a machine that has no copy of the project."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tasks.load.studies.run_ids import is_whole_path
from tasks.plan.queue import PlannedRun
from tasks.project.commands.schema import is_remote
from tasks.project.commands.stored import CommandVersion
from tasks.project.corpora import corpus_files, evaluation_sets, released
from tasks.project.corpora.preparation import FACTS, cache_of, prepare_corpus
from tasks.project.fingerprints import file_checksum
from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError
from tasks.project.studies import RESCORE
from tasks.runs.command_files import inputs_of

# Workers already have bundles in a folder of this name.
BUNDLES_FOLDER = "parcels"
MOST_CODE_BYTES = 200 * 2**20
MOST_CODE_FILES = 20_000
_SETTINGS_SUFFIXES = (".yaml", ".yml", ".toml")


@dataclass(frozen=True)
class FileBundle:
    """A folder that is named after its content, so that a machine is sent it only once."""

    name: str
    """Its path under the machine's folder."""
    files: dict[str, Path]
    checksums: dict[str, str]


def bundles_for(project: Project, run: PlannedRun) -> tuple[list[FileBundle], dict[str, str]]:
    """The run's bundles, and where each path in the run is found in them. Raises InputError."""
    wanted: dict[str, dict[str, Path]] = {}
    if repository := run.trainer.repository:
        if not (is_remote(repository) or is_whole_path(repository)):
            raise InputError(
                f"A worker fetches the repository itself, and cannot reach {repository}. Give its "
                "URL, or a whole path that every worker has, or name a checkout as `folder`."
            )
    elif run.trainer.command and not is_whole_path(run.trainer.folder or "."):
        wanted[run.trainer.folder or "."] = _code(project, run)
    bundles = []
    if run.corpus and run.trainer.name == RESCORE:
        for text in released.parts(run.corpus).values():
            wanted[text["path"]] = corpus_files.folder_files(project.resolve(text["path"]))
    elif run.corpus and run.corpus["path"]:
        wanted[run.corpus["path"]] = wanted.get(run.corpus["path"], {}) | _data(project, run.corpus)
    elif run.corpus:
        # Downloaded here, once, so that the workers need no network.
        prepared = prepare_corpus(run.corpus, project)
        paths = [Path(path) for sides in prepared["files"].values() for path in sides.values()]
        files = {path.name: path for path in (*paths, Path(prepared["cache"]) / FACTS)}
        bundles.append(FileBundle(cache_of(run.corpus), files, _checksums(project, files)))

    copies = {}
    for typed, files in wanted.items():
        checksums = _checksums(project, files)
        content = {name: [checksums[name], is_program(path)] for name, path in files.items()}
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        bundles.append(FileBundle(f"{BUNDLES_FOLDER}/{digest[:32]}", files, checksums))
        place = project.resolve(typed)
        copies[typed] = bundles[-1].name + (f"/{place.name}" if place.is_file() else "")
    return bundles, copies


def _data(project: Project, corpus: dict[str, Any]) -> dict[str, Path]:
    place = project.resolve(corpus["path"])
    if "folder" in corpus["checksums"]:
        return corpus_files.folder_files(place)
    if corpus.get("is_test_set"):
        texts = evaluation_sets.own_files(corpus, project)
    else:
        texts = corpus_files.find_files(place, corpus["source"], corpus["target"])
    return {path.name: path for path in texts.values()}


def _code(project: Project, run: PlannedRun) -> dict[str, Path]:
    inputs = inputs_of(project, run)
    folder = inputs.folder
    paths = _own_files(folder, project)
    if not run.trainer.folder:
        paths = (it for it in paths if it.suffix.lower() in _SETTINGS_SUFFIXES or is_program(it))
    # The worker checks the files that identify the command, and some may lie behind links.
    planned = CommandVersion.unpack(run.files).files if run.files else {}
    identifying = (
        Path(os.path.normpath(it.path)) for name, it in inputs.find().items() if name in planned
    )
    inside = (path for path in identifying if path.is_relative_to(folder))
    found = list(dict.fromkeys([*inside, *islice(paths, MOST_CODE_FILES + 1)]))
    if len(found) > MOST_CODE_FILES or sum(it.stat().st_size for it in found) > MOST_CODE_BYTES:
        raise InputError(
            f"{folder} is too large to send: the limits are {MOST_CODE_BYTES >> 20} MB and "
            f"{MOST_CODE_FILES:,} files. Give the trainer a smaller `folder`, or the whole path of "
            "one that every worker has."
        )
    return {path.relative_to(folder).as_posix(): path for path in found}


def is_program(path: Path) -> bool:
    return os.access(path, os.X_OK)


def _own_files(folder: Path, project: Project) -> Iterator[Path]:
    """The folder's files, except hidden ones, environments, nights' output and the settings."""
    excluded = {project.results, project.report.parent, project.journal, project.second_readings}
    excluded |= {project.warehouse.analysts_snapshot, project.root / SETTINGS_FILE}
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names or "conda-meta" in folders:
            folders.clear()
            continue

        def is_own(name: str, here: Path = Path(parent)) -> bool:
            return not name.startswith((".", "__pycache__")) and here / name not in excluded

        folders[:] = filter(is_own, folders)
        yield from filter(Path.is_file, (Path(parent, name) for name in filter(is_own, names)))


def _checksums(project: Project, files: dict[str, Path]) -> dict[str, str]:
    def each(files: dict[str, Path]) -> dict[str, str]:
        return {name: file_checksum(path) for name, path in files.items()}

    return corpus_files.remembered(each, files, project.home / "checksums" / BUNDLES_FOLDER)
