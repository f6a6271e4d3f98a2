"""The folders that an evaluation names: a checkpoint on disk, and a user's own lm-eval tasks."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from models.protocol.evaluation import CHECKSUMS
from tasks.project.corpora import corpus_files
from tasks.project.layout import Project
from tasks.project.problems import InputError

# The key of an evaluation's `config` under which each arm has settings of its own.
ROWS = "rows"

_HUB_NAME = re.compile(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95})?", re.ASCII)
# A training run leaves these beside its weights. They are large, and no evaluation reads them.
_NOT_WEIGHTS = re.compile(r"(^|/)(__pycache__/|checkpoint-\d+/|runs/|optimizer\.pt$)")


def locate_folder(setting: str, typed: str, project: Project, study_file: str) -> Path | None:
    """The folder that a setting names, or None for a `model` that is a name on the hub."""
    place = project.locate(typed, study_file)
    if not place.is_dir():
        if setting == "model" and _HUB_NAME.fullmatch(typed):
            return None
        hub = " A name on the hub is written as in openai-community/gpt2." * (setting == "model")
        raise InputError(f"There is no folder {place}.{hub}")
    if setting == "model" and not (place / "config.json").is_file():
        raise InputError(f"{place} has no config.json. Name a folder that `save_pretrained` wrote.")
    if project.root.is_relative_to(place):
        raise InputError("It holds the whole project, which changes every night. Use a subfolder.")
    return place


def folder_checksum(place: Path, project: Project) -> str:
    found = corpus_files.folder_files(place).items()
    files = {name: path for name, path in found if not _NOT_WEIGHTS.search(name)}
    cache = project.home / "checksums"
    return corpus_files.remembered(corpus_files.folder_checksums, files, cache)["folder"]


def verified_folders(settings: Mapping[str, Any], project: Project) -> dict[str, Any]:
    """What a job's `corpus` says of the folders. Raises InputError if one is not as planned."""
    folders = {}
    for setting, checksum in settings.get(CHECKSUMS, {}).items():
        place = project.resolve(settings[setting])
        if not place.is_dir() or folder_checksum(place, project) != checksum:
            raise InputError(
                f"{settings[setting]} is missing here, or changed since it was planned"
            )
        folders[setting] = {"path": str(place), "checksum": checksum}
    return {"folders": folders, "project": str(project.root)}
