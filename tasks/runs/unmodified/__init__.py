"""Runs a command that knows nothing of remeasure, in a private copy of its code.

`repositories` fetches the code, `environments` installs its packages, both through `shared_setup`.
`working_copy` gives each run its files, and `metrics` reads what the run printed or wrote.
"""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from tasks.load.studies.command_line import CommandLineError, command_line
from tasks.plan.queue import PlannedRun
from tasks.project.corpora.preparation import Corpus
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.results import TrainerResult
from tasks.runs.unmodified import environments, repositories
from tasks.runs.unmodified.metrics import MetricError, Outputs
from tasks.runs.unmodified.shared_setup import SharedSetup
from tasks.runs.unmodified.working_copy import WorkingCopy

COMMIT = "git_commit"
"""The key of the code's commit among a result's `versions`."""


class UnmodifiedCommand:
    """One attempt at a run: `words`, `cwd` and `environment` say how to start it."""

    def __init__(
        self,
        project: Project,
        run: PlannedRun,
        corpus: Corpus,
        device: str,
        inherited: Mapping[str, str],
        log: Path,
        keep_going: Callable[[], bool],
    ) -> None:
        """Fetches, installs and copies what it needs. Raises InputError and SetupStopped."""
        trainer, workdir = run.trainer, project.workdir(run.run_id)
        # Not the run's folder itself, where the code's own result.json or log.txt would clash.
        output = workdir / "output"
        if output.is_symlink():
            output.unlink()
        output.mkdir(exist_ok=True)
        of_run = {"seed": run.seed, "workdir": output, "device": device, "dataset": run.dataset}
        of_run["corpus"] = corpus.get("path") or corpus.get("cache")
        try:
            given = {name: str(value) for name, value in of_run.items() if value is not None}
            line = command_line(trainer, run.factors, run.config, given)
        except CommandLineError as error:
            raise InputError(str(error)) from None

        # Unbuffered, standard output and error reach the log in the order of their writing.
        variables = {"PYTHONUNBUFFERED": "1", **inherited, **line.env}
        setup = SharedSetup(project, variables, log, keep_going)
        if trainer.repository and trainer.commit:
            source = repositories.checkout(setup, trainer.repository, trainer.commit)
        else:
            source = project.resolve(trainer.folder or ".")
        self._copy = WorkingCopy(project, source, workdir / "code")
        self.cwd = self._copy.root / (trainer.start_in or "")
        if not self.cwd.is_dir():
            raise InputError(f"The code has no folder {trainer.start_in}. Correct `start_in`.")
        venv = None
        if trainer.environment:
            venv = environments.build(setup, run, trainer.environment, source)
            variables = environments.activated(venv, variables, keep=line.env)

        self.words = [self._copy.relocated(word, self.cwd) for word in line.words]
        self.environment = variables | {"PWD": str(self.cwd)}
        self._versions = environments.versions(self._program(), self.environment, venv)
        if commit := repositories.commit_of(source):
            self._versions[COMMIT] = commit
        self._log = log
        self._outputs = Outputs(line.metrics, self.cwd, log)

    def result(self) -> TrainerResult:
        """Call it after the command has succeeded. Raises MetricError."""
        try:
            metrics = self._outputs.measurements()
        except MetricError as error:
            if error.hint:
                with self._log.open("a", encoding="utf-8", errors="replace") as log:
                    log.write(f"\nremeasure: {error.hint}\n")
            raise
        self._copy.remove_unchanged()
        return TrainerResult(status="completed", metrics=metrics, versions=self._versions)

    def _program(self) -> Path:
        word = self.words[0]
        found = shutil.which(
            self.cwd / word if os.sep in word else word, path=self.environment.get("PATH")
        )
        if not found:
            raise InputError(
                f"There is no program {word}, or it is not executable. For a script, start the "
                "command with its interpreter, as in [python, train.py]."
            )
        return Path(found)
