"""Run ids: a hash of all that decides a run's numbers, so that nothing trains twice."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from models.protocol import NUMERICS_VERSION, resolve_settings
from models.protocol.evaluation import (
    CHECKSUMS,
    EVALUATION_VERSION,
    EVALUATORS,
    evaluation_settings,
)
from tasks.project.commands.inputs import CommandInputs
from tasks.project.commands.stored import CommandVersion
from tasks.project.commands.versions import CommandFiles
from tasks.project.corpora.preparation import identify_corpus
from tasks.project.fingerprints import digest
from tasks.project.layout import Project, read_text
from tasks.project.problems import InputError
from tasks.project.studies import Study, Trainer
from tasks.project.validation import typed_level, validate
from tasks.project.yaml_files import parse_yaml
from warehouse.reader import Reader


def typed_factors(factors: Mapping[str, str]) -> dict[str, Any]:
    return {factor: typed_level(level) for factor, level in factors.items()}


def experiment(
    trainer: Trainer,
    factors: Mapping[str, str],
    config: Mapping[str, Any],
    data: Mapping[str, str] | str | None,
) -> dict[str, Any]:
    """All that decides an arm's numbers, except the seed and a command's files.

    `data` is the corpus's checksums, or the dataset's name where a command brings its own.
    Raises SettingError.
    """
    if not trainer.name:
        return {
            "trainer": trainer.command,
            "numerics": trainer.version,
            "factors": typed_factors(factors),
            "config": config,
            # A corpus that is a folder is among the command's files.
            "data": None if isinstance(data, Mapping) and "folder" in data else data,
            **trainer.model_dump(include={"folder", "env"}, exclude_none=True),
        }
    if trainer.name in EVALUATORS:
        return _evaluation(trainer.name, config, data)
    resolved = asdict(resolve_settings(trainer.name, {**config, **typed_factors(factors)}))
    defaults = asdict(resolve_settings(trainer.name, {}))
    # Leaving defaults out keeps old runs valid when a release adds a setting.
    settings = {name: value for name, value in resolved.items() if value != defaults[name]}
    return {
        "trainer": trainer.name,
        "numerics": NUMERICS_VERSION,
        "settings": settings,
        "data": data,
    }


def _evaluation(trainer: str, config: Mapping[str, Any], data: object) -> dict[str, Any]:
    resolved = evaluation_settings(trainer, config)
    # A folder counts by its content. The batch size changes a score no more than hardware does.
    settings = {
        each.name: getattr(resolved, each.name)
        for each in fields(resolved)
        if each.name in config.keys() - {"batch_size"}
        and getattr(resolved, each.name) != each.default
    } | config.get(CHECKSUMS, {})
    return {"trainer": trainer, "numerics": EVALUATION_VERSION, "settings": settings, "data": data}


def with_files(version: CommandVersion) -> Callable[[Mapping[str, Any], int, int], str]:
    """Gives a run's id at this version, from its experiment, seed and number of spoiled runs."""
    files = digest(version.files, version.data)
    return lambda what, seed, repeat: run_id({**what, "files": files, "repeat": repeat}, seed)


def is_whole_path(typed: str) -> bool:
    return typed.startswith(("/", "~"))


def with_folder_located(trainer: Trainer, project: Project, study_file: str) -> Trainer:
    """The folder is part of a run's id, so it is spelled the same in every clone."""
    if not (typed := trainer.folder):
        return trainer
    if typed.startswith("~") and os.path.expanduser(typed) == typed:  # noqa: PTH111
        raise InputError(f"There is no home folder {typed.partition('/')[0]} on this machine.")
    place = project.locate(typed, study_file)
    if not os.path.isdir(place):  # noqa: PTH112
        raise InputError(f"There is no folder {place}.")
    folder = typed.rstrip("/") if is_whole_path(typed) else project.relative(place)
    return trainer.model_copy(update={"folder": None if folder == "." else folder})


def run_id(what_runs: Mapping[str, Any], seed: int) -> str:
    canonical = json.dumps({**what_runs, "seed": seed}, sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]


def paper_fingerprints(reader: Reader) -> dict[str, str]:
    """By paper, and by the subject of each claim that a note's file holds."""
    rows = reader.rows(
        "select identity, fingerprint from internal.sources"
        " where kind = 'paper' and state <> 'failed'"
        " union all select subject, fingerprint from internal.claims"
        " join internal.sources using (source_id) where sources.kind = 'document'"
        " order by all"
    )
    return {row["identity"]: row["fingerprint"] for row in rows}


def study_fingerprint(project: Project, path: Path, papers: Mapping[str, str]) -> str | None:
    """Covers the file, its papers, its trainer's code and its corpus. None: always read it."""
    name = project.relative(path)
    try:
        text = read_text(path, name)
        study = validate(Study, parse_yaml(text, name))
        if study.rescores or study.trainer.name in EVALUATORS:
            return None
        trainer = with_folder_located(study.trainer, project, name)
        corpus = None
        if study.corpus:
            corpus = identify_corpus(study.corpus, project, name, bool(trainer.name))
        inputs = CommandInputs(project, trainer, study.config, corpus)
        return digest(
            text,
            [papers.get(name) for it in study.tests for name in (it, it.partition("/")[0])],
            experiment(trainer, {}, {}, None),
            corpus,
            trainer.command and _command_stamp(CommandFiles(inputs)),
        )
    except InputError:
        return None


def _command_stamp(files: CommandFiles) -> list[object]:
    """Which runs count depends on what is stored too, as after a `git pull`."""
    folders = (files.inputs.project.results, files.folder)
    stored = [folder.stat().st_ctime_ns for folder in folders if folder.is_dir()]
    return [files.version.model_dump(), len(files.outputs.attempts), stored]
