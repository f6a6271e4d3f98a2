"""The code and data that a run needs on a machine that has no copy of the project."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZipFile

from tasks.load.studies.run_ids import is_whole_path
from tasks.plan.queue import PlannedRun
from tasks.project.commands.schema import is_remote
from tasks.project.commands.stored import CommandVersion
from tasks.project.corpora import corpus_files, evaluation_sets, released
from tasks.project.corpora.preparation import prepare_corpus
from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError
from tasks.project.studies import RESCORE
from tasks.runs.command_files import inputs_of

Bundle = dict[str, Path]
"""The files of one folder, by their names in it. With none, the worker must have the folder."""

# Dask's scheduler keeps what was sent in memory, to send it again after a lost worker.
MOST_BYTES, MOST_CODE_BYTES, MOST_CODE_FILES = 4 * 2**30, 200 * 2**20, 20_000
_SETTINGS_SUFFIXES = (".yaml", ".yml", ".toml")


def bundles_for(project: Project, run: PlannedRun) -> dict[str, Bundle]:
    """The run's bundles by their paths in the study, "" for a named corpus. Raises InputError."""
    bundles, corpus, folder = {}, run.corpus, run.trainer.folder or "."
    if repository := run.trainer.repository:
        if not (is_remote(repository) or is_whole_path(repository)):
            raise InputError(
                f"A worker fetches the repository itself, and cannot reach {repository}. Give its "
                "URL, or a whole path that every worker has, or name a checkout as `folder`."
            )
    elif run.trainer.command and not is_whole_path(folder):
        bundles[folder] = _code(project, run)
    if corpus and run.trainer.name == RESCORE:
        for text in released.parts(corpus).values():
            bundles[text["path"]] = corpus_files.folder_files(project.resolve(text["path"]))
    elif corpus and (typed := corpus["path"]):
        if "folder" in corpus["checksums"]:
            data = corpus_files.folder_files(project.resolve(typed))
        elif corpus.get("is_test_set"):
            data = {it.name: it for it in evaluation_sets.own_files(corpus, project).values()}
        else:
            texts = corpus_files.find_files(
                project.resolve(typed), corpus["source"], corpus["target"]
            )
            data = {it.name: it for it in texts.values()}
        fits = sum(it.stat().st_size for it in data.values()) <= MOST_BYTES
        bundles[typed] = bundles.get(typed, {}) | (data if fits else {})
    elif corpus:
        # Downloaded here, once, so that the workers need no network.
        prepared = Path(prepare_corpus(corpus, project)["cache"])
        bundles[""] = corpus_files.folder_files(prepared)
    return bundles


def _code(project: Project, run: PlannedRun) -> Bundle:
    inputs = inputs_of(project, run)
    folder, paths = inputs.folder, _own_files(inputs.folder, project)
    if not run.trainer.folder:
        paths = (it for it in paths if it.suffix in _SETTINGS_SUFFIXES or os.access(it, os.X_OK))
    # The worker checks the files that identify the command, and some may lie behind links.
    planned = CommandVersion.unpack(run.files).files if run.files else {}
    named = (Path(os.path.normpath(it.path)) for at, it in inputs.find().items() if at in planned)
    found = {*islice(paths, MOST_CODE_FILES + 1), *(it for it in named if folder in it.parents)}
    if len(found) > MOST_CODE_FILES or sum(it.stat().st_size for it in found) > MOST_CODE_BYTES:
        raise InputError(
            f"{folder} is too large to send: the limits are {MOST_CODE_BYTES >> 20} MB and "
            f"{MOST_CODE_FILES:,} files. Give the trainer a smaller `folder`, or the whole path of "
            "one that every worker has."
        )
    return {path.relative_to(folder).as_posix(): path for path in sorted(found)}


def _own_files(folder: Path, project: Project) -> Iterator[Path]:
    """The folder's files, except hidden ones, environments, nights' output and the settings."""
    if (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists():
        return
    excluded = {project.results, project.report.parent, project.journal, project.second_readings}
    excluded |= {project.warehouse.analysts_snapshot, project.root / SETTINGS_FILE}
    for path in set(folder.glob("[!.]*")) - excluded:
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and path.name != "__pycache__":
            yield from _own_files(path, project)


def pack(bundle: Bundle) -> Iterator[bytes]:
    """The bundle as a zip archive, in pieces."""
    with TemporaryFile() as stream:
        with ZipFile(stream, "w", strict_timestamps=False) as archive:
            for name, path in bundle.items():
                archive.write(path, name)
        stream.seek(0)
        while piece := stream.read(8 * 2**20):
            yield piece


def unpack(pieces: list[bytes], folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as arrived, TemporaryFile(dir=arrived) as stream:
        stream.writelines(pieces)
        for member in (archive := ZipFile(stream)).infolist():
            Path(archive.extract(member, arrived)).chmod(member.external_attr >> 16 & 0o777)
        # Another run on this machine may have been quicker.
        with suppress(OSError):
            Path(arrived).rename(folder)
