"""Runs a study's arms once each, in a folder of their own, and stores nothing."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tasks.load.studies.command_line import CommandLine, command_line, symbolic_values
from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.locks import holding
from tasks.project.problems import InputError, suggest
from tasks.project.settings import load_settings
from tasks.project.studies import Trainer
from tasks.runs import devices, processes
from tasks.runs.execute import Hardware
from warehouse.reader import Reader

_FIRST_SEEDS = """
    select run_id, study_id, arm, factors, seed, scale, dataset, trainer, config,
        coalesce(study_arms.corpus, studies.corpus) as corpus, device, max_hours, priority, files
    from internal.study_runs
    join internal.studies using (source_id, study_id)
    join internal.study_arms using (source_id, study_id, arm)
    left join internal.study_files using (source_id, study_id)
    where source_id = ? and seed = 1
    order by position
"""


@dataclass(frozen=True)
class TrialProject(Project):
    """Keeps a trial out of the run's own folder, whose result the next night would store."""

    def workdir(self, run_id: str) -> Path:
        return self.home / "tries" / run_id


def trial_runs(reader: Reader, study: str, arm: str | None) -> list[PlannedRun]:
    """The first seed of each arm. `study` is an id or a file. Raises InputError."""
    sources = reader.rows("from internal.sources where kind = 'study' order by source_id")
    named = [it for it in sources if it["identity"] == study] or [
        it
        for it in sources
        if Path(it["source_id"]).stem == study or f"/{study}".endswith(f"/{it['source_id']}")
    ]
    if not named:
        known = [it["identity"] or it["source_id"] for it in sources]
        # A file that never loaded has no id, and may be the one that is meant.
        unread = [it["problem"] for it in sources if not it["identity"] and it["problem"]]
        raise InputError(
            f'No study that loads is named "{study}". {suggest(study, known)}', *unread
        )
    if named[0]["state"] != "loaded":
        raise InputError(named[0]["problem"])
    runs = []
    for row in reader.rows(_FIRST_SEEDS, named[0]["source_id"]):
        row |= {name: json.loads(row[name] or "null") for name in ("config", "corpus")}
        row["trainer"] = Trainer.model_validate_json(row["trainer"])
        runs.append(PlannedRun(**row))
    arms = [run.arm for run in runs]
    if arm and arm not in arms:
        raise InputError(f'The study has no arm "{arm}". {suggest(arm, arms)}')
    return [run for run in runs if not arm or run.arm == arm]


def hardware_for(project: Project, run: PlannedRun) -> Hardware:
    """A trial runs on this machine, even where nights leave its cores alone."""
    settings = load_settings(project).devices
    device = devices.device_for(run.device, {"cpu", *devices.capacity(settings)})
    if not device:
        raise InputError(
            f"{run.study_id} cannot be tried here: {devices.why_no_device(run.device)}."
        )
    return Hardware(devices.cards(settings) if device == "cuda" else [], settings.runs_per_gpu)


@contextmanager
def empty_folder(project: TrialProject, run: PlannedRun) -> Iterator[Path]:
    """The run's folder, without what its last trial left there."""
    folder = project.workdir(run.run_id)
    folder.mkdir(parents=True, exist_ok=True)
    with holding(folder / "lock", InputError(f"{run.label} is already being tried.")):
        processes.end_orphan(folder / processes.MARKER)
        for path in folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name != "lock":
                path.unlink()
        yield folder


def shown_command(run: PlannedRun) -> CommandLine:
    """For a command with `metrics`. Paths that depend on the machine stay as placeholders."""
    of_run = symbolic_values(run.dataset, has_corpus=bool(run.corpus)) | {"seed": str(run.seed)}
    return command_line(run.trainer, run.factors, run.config, of_run)
