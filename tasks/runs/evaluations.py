"""What running an evaluation of a checkpoint adds to running any other built-in trainer."""

import os
from pathlib import Path

from models.protocol.evaluation import EVALUATORS, WAITING_FILE
from tasks.plan.queue import PlannedRun
from tasks.project.checkpoints import verified_folders
from tasks.project.corpora.preparation import Corpus
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.runs.command_files import NotPlannedFiles


def with_folders(project: Project, run: PlannedRun, corpus: Corpus) -> Corpus:
    """The job's corpus, with the folders that an evaluation names. Raises NotPlannedFiles."""
    if run.trainer.name not in EVALUATORS:
        return corpus
    try:
        return corpus | verified_folders(run.config, project)
    except InputError as error:
        raise NotPlannedFiles(str(error)) from None


def waiting_reason(run: PlannedRun, exit_status: int, workdir: Path) -> str | None:
    """Why an evaluation could not start, if it lacked the hub or a library."""
    if run.trainer.name in EVALUATORS and exit_status == os.EX_UNAVAILABLE:
        return (workdir / WAITING_FILE).read_text(encoding="utf-8")
    return None
