"""Ties a command's stored runs to its study, for as long as its files do not change.

A run's id covers the files that were there when it was planned. Some of those may prove to be
outputs, and a clone may lack others, so several versions can be as good as the present one.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice, product
from pathlib import Path
from typing import Any

from tasks.load.studies.arms import StudyDesign
from tasks.load.studies.command_line import CommandLineError, command_line, symbolic_values
from tasks.load.studies.run_ids import run_id, with_files
from tasks.project.commands.inputs import CommandInputs, suffix
from tasks.project.commands.stored import CommandVersion, FirstReleaseId
from tasks.project.commands.versions import CommandFiles
from tasks.project.fingerprints import checksums_by_line_ending, digest
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.results import stored_runs
from tasks.project.studies import Study
from tasks.project.yaml_files import YamlFile
from warehouse.reader import Row
from warehouse.rows.runs import StudyFilesRow

# Of a command's files, the first release covered only its own words with these suffixes.
_FIRST_SUFFIXES = (".py", ".sh", ".r", ".jl", ".js", ".lua", ".sbatch", ".yaml", ".yml", ".toml")
_MOST_MIXED_ENDINGS = 64
_MOST_FILES_NAMED = 5

Experiment = Mapping[str, Any]


def command_runs(
    study: Study,
    design: StudyDesign,
    settings: Row,
    experiments: Mapping[str, Experiment],
    file: YamlFile,
    project: Project,
) -> tuple[StudyFilesRow, dict[tuple[str, int], str]]:
    """The files that identify the study's command, and its runs' ids by arm and seed."""
    if study.trainer.metrics:
        lines = _command_lines(study, design, settings, file)
        experiments = {arm: {**it, "unmodified": lines[arm]} for arm, it in experiments.items()}
    try:
        inputs = CommandInputs(project, study.trainer, study.config, settings["corpus"])
        files = CommandFiles(inputs)
        runs = CommandRuns(files, experiments, study.seeds)
    except InputError as error:
        raise file.error(("trainer",), str(error)) from None
    except OSError as error:
        message = f"Its files cannot be recorded in {error.filename}: {error.strerror}."
        raise file.error(("trainer",), message) from None
    packed = files.version.pack()
    return StudyFilesRow(study_id=study.id, files=packed, why_repeated=runs.why_repeated), runs.ids


def _command_lines(
    study: Study, design: StudyDesign, settings: Row, file: YamlFile
) -> dict[str, Row]:
    """By arm, what it runs. Refuses a study whose arms the command could not tell apart."""
    trainer = study.trainer
    of_run = symbolic_values(settings["dataset"], has_corpus=bool(settings["corpus"]))
    # Not the repository's address, so that a mirror of the same commit repeats no run.
    shared = trainer.model_dump(
        include={"commit", "start_in", "environment"}, exclude_defaults=True
    )
    lines: dict[str, Row] = {}
    first_to_run: dict[str, str] = {}
    for arm in design.arms:
        try:
            line = command_line(trainer, arm.factors, study.config, of_run)
        except CommandLineError as error:
            raise file.error(error.path, f'For the arm "{arm.name}": {error}') from None
        if unused := [name for name in arm.factors if name in line.unused]:
            factor, level = unused[0], arm.factors[unused[0]]
            raise file.error(
                ("trainer", "command"),
                f'The factor {factor} of the arm "{arm.name}" does not reach the command. Put '
                f'"{{{factor}}}" in `command` or `env`, or give its words under `flags`. If the '
                f"code does this by default, write flags: {{{factor}: {{{level}: []}}}}.",
            )
        if (twin := first_to_run.setdefault(digest(line.words, line.env), arm.name)) != arm.name:
            raise file.error(
                ("trainer", "flags"),
                f'The arms "{twin}" and "{arm.name}" would run the same command. Under `flags`, '
                "give each of their levels different words.",
            )
        metrics = [metric.model_dump(exclude_none=True) for metric in line.metrics]
        lines[arm.name] = shared | {"words": line.words, "env": line.env, "metrics": metrics}
    return lines


class CommandRuns:
    """The ids of a study's runs: a stored run's where one still counts, or else a new one."""

    def __init__(
        self, files: CommandFiles, experiments: Mapping[str, Experiment], seeds: int
    ) -> None:
        self._files = files
        self._stored = stored_runs(files.inputs.project)
        self._spoiled = {
            attempt.run_id
            for attempt in files.outputs.attempts
            if not all(map(files.is_output, attempt.differed))
        }
        """Runs that began after a file had changed, where that proved to be a person's edit."""
        jobs = {(arm, seed): it for arm, it in experiments.items() for seed in range(1, seeds + 1)}
        self._adopt_first_release([(it, seed) for (_, seed), it in jobs.items()])

        versions = CommandVersion.all_in(files.folder)
        found: dict[tuple[str, int], list[tuple[str, dict[str, str]]]] = {job: [] for job in jobs}
        for version in (files.version, *versions):
            if version.config != files.version.config:
                continue
            ids = self._ids(version, jobs)
            if version is files.version:
                self.ids = ids
                """By arm and seed."""
            if stored := {job: it for job, it in ids.items() if it in self._stored}:
                changes = files.changes_since(version)
                for job, each in stored.items():
                    found[job].append((each, changes))

        outdated = []
        for job, runs in found.items():
            if current := [each for each, changes in runs if not changes]:
                self.ids[job] = min(current, key=self._stored_order)
            elif runs:
                outdated.append(max(runs, key=lambda it: self._stored_order(it[0])))
        outdated.sort(key=lambda it: self._stored_order(it[0]))
        self.why_repeated = _explain(len(outdated), outdated[-1][1]) if outdated else None

    def _stored_order(self, stored_id: str) -> tuple[str, str]:
        """By the time in its file's name, which every clone agrees on."""
        return self._stored[stored_id].removeprefix(stored_id), stored_id

    def _ids(
        self, version: CommandVersion, jobs: Mapping[tuple[str, int], Experiment]
    ) -> dict[tuple[str, int], str]:
        if first := version.first_release:
            return {job: _first_release_id(it, job[1], first) for job, it in jobs.items()}
        identify = with_files(version)
        return {
            job: next(
                each
                for repeat in count()
                if (each := identify(it, job[1], repeat)) not in self._spoiled
                or each not in self._stored
            )
            for job, it in jobs.items()
        }

    def _adopt_first_release(self, jobs: Sequence[tuple[Experiment, int]]) -> None:
        """Record the present files for that release's runs, which recorded none of their own."""
        files = self._files
        if not any(name == f"{each}.json" for each, name in self._stored.items()):
            return
        versions = CommandVersion.all_in(files.folder)
        for first in _first_release_ids(files):
            if any(
                it.first_release == first
                and (it.config == files.version.config or files.edited_since(it))
                for it in versions
            ):
                continue
            if any(_first_release_id(it, seed, first) in self._stored for it, seed in jobs):
                files.version.model_copy(update={"first_release": first}).store(files.folder)


def _explain(outdated: int, changes: Mapping[str, str]) -> str:
    named = [f"{name} {how}" for name, how in islice(changes.items(), _MOST_FILES_NAMED)]
    if more := len(changes) - len(named):
        named.append(f"{more:,} more changed")
    runs = "run no longer counts" if outdated == 1 else "runs no longer count"
    text = f"{outdated:,} stored {runs}, since {', '.join(named)}."
    return text.encode(errors="replace").decode()


def _first_release_id(experiment: Experiment, seed: int, first: FirstReleaseId) -> str:
    data = {"folder": first.folder} if first.folder else experiment["data"]
    numerics = [experiment["numerics"], first.code]
    return run_id({**experiment, "numerics": numerics, "data": data}, seed)


def _first_release_ids(files: CommandFiles) -> Iterator[FirstReleaseId]:
    """That release hashed bytes, so try the line endings that its clone may have had."""
    inputs = files.inputs
    code = {}
    for word in inputs.trainer.command or []:
        if suffix(word) in _FIRST_SUFFIXES:
            with suppress(InputError):
                code[word] = checksums_by_line_ending(inputs.folder / word)
    alike = [tuple(it[ending] for it in code.values()) for ending in range(3)]
    mixed = islice(product(*(dict.fromkeys(it) for it in code.values())), _MOST_MIXED_ENDINGS)
    for sums, folder in product(dict.fromkeys([*alike, *mixed]), _folder_checksums(files)):
        yield FirstReleaseId(code=dict(zip(code, sums, strict=True)), folder=folder)


def _folder_checksums(files: CommandFiles) -> Sequence[str | None]:
    """That release did not look into a corpus's linked subfolders."""
    inputs = files.inputs
    if not inputs.corpus_name:
        return [None]
    place = inputs.project.resolve(inputs.corpus_name)
    data = {name: it for name, it in files.found.items() if it.role == "corpus"}
    sums = {Path(files.in_corpus(name)): it for name, it in inputs.checksums(data).items()}
    folders = {parent for path in sums for parent in path.parents[:-1]}
    linked = {it for it in folders if (place / it).is_symlink()}
    together = [hashlib.sha256() for _ in range(3)]
    for path in sorted(sums, key=lambda it: it.parts):
        if linked.isdisjoint(path.parents):
            for each, checksum in zip(together, sums[path], strict=True):
                each.update(f"{path}\0{checksum}".encode(errors="surrogateescape"))
    return list(dict.fromkeys(each.hexdigest() for each in together))
