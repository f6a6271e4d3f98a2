"""Checks a command's files before it trains, and reports what it wrote."""

import json

from tasks.load.studies.run_ids import experiment, run_id
from tasks.plan.queue import PlannedRun
from tasks.project.commands.inputs import CommandInputs
from tasks.project.commands.outputs import WatchedAttempt, writes_to_share
from tasks.project.commands.stored import CommandVersion, RunFiles
from tasks.project.commands.versions import CommandFiles
from tasks.project.layout import Project
from tasks.project.problems import InputError

OTHER_RELEASE = "remeasure is not of the release that it was planned with"


class NotPlannedFiles(Exception):
    """The trainer on this machine is not the one that the run's id stands for."""


def inputs_of(project: Project, run: PlannedRun) -> CommandInputs:
    return CommandInputs(project, run.trainer, run.config, run.corpus)


def require_planned_files(project: Project, run: PlannedRun) -> list[str]:
    """Raises NotPlannedFiles after an edit or in a stale clone, and InputError for other data.

    Returns the files that differ, but that an earlier run may have written.
    """
    if not run.files:
        raise NotPlannedFiles(OTHER_RELEASE)
    files = CommandFiles(inputs_of(project, run))
    differed = files.differences_from(CommandVersion.unpack(run.files))
    for name in differed:
        if name in files.found and files.outputs.may_have(name, files.found[name]):
            continue
        shown = name.encode(errors="replace").decode()
        if files.is_in_corpus(name):
            raise InputError(f"{shown} is not the expected data: its checksum differs.")
        raise NotPlannedFiles(
            f"the trainer's files are not those that it was planned with ({shown} differs)"
        )
    return differed


def watch_command(project: Project, run: PlannedRun) -> WatchedAttempt:
    differed = require_planned_files(project, run)
    job = run_id(experiment(run.trainer, run.factors, run.config, run.dataset), run.seed)
    return WatchedAttempt(inputs_of(project, run), run.run_id, job, differed)


def files_of(project: Project, run: PlannedRun) -> RunFiles | None:
    if not run.files:
        return None
    writes = json.dumps([it.model_dump() for it in writes_to_share(project, run.run_id)])
    return RunFiles(command=inputs_of(project, run).key, version=run.files, writes=writes)
