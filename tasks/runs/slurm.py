"""Asks Slurm how a trainer's batch job ended, since the exit status of `sbatch --wait` hides it.

That status is 1 for a job that any signal ended. It is 0 for one that was cancelled in the queue,
and for one that caught the signal and exited with 0, perhaps after writing half a result.
"""

import re
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tasks.runs import failures

# sbatch prints this before the job's own output, and a wrapper may print much before it.
_SUBMITTED = re.compile(r"^Submitted batch job (\d+)(?: on cluster (\w[\w.-]*))?$", re.MULTILINE)
_SEARCHED_BYTES = 2**20
_ANSWER_SECONDS = 30
# A job that is being ended has KillWait to checkpoint, 30 s by default, and then its epilog.
_COMPLETING_SECONDS = 180
_POLL_SECONDS = 1

_INTERRUPTIONS = {
    "PREEMPTED": "was preempted",
    "TIMEOUT": "reached its time limit",
    "NODE_FAIL": "lost its node",
    "BOOT_FAIL": "got a node that did not boot",
    "CANCELLED": "was cancelled",
}
# The next job would ask for the same memory, or have the same deadline.
_LASTING_FAILURES = {"OUT_OF_MEMORY": "ran out of memory", "DEADLINE": "missed its deadline"}


@dataclass(frozen=True)
class JobFailure:
    """Why a batch job did not run to its end, and whether another may."""

    why: str
    transient: bool


@dataclass(frozen=True)
class Submission:
    """One attempt of a command trainer, which may have submitted batch jobs."""

    log: Path
    log_start: int
    """Where this attempt's output starts in the log."""
    cwd: Path
    environment: Mapping[str, str]

    def cancel(self) -> None:
        """Cancel its jobs. Ending `sbatch` leaves them running."""
        for job, cluster in self._jobs():
            if self._describe(job, cluster):
                self._run("scancel", cluster, job)

    def failure(self, exit_status: int, keep_going: Callable[[], bool]) -> JobFailure | None:
        """What ended its last job early. None if the exit status says all that is known."""
        if not (jobs := self._jobs()):
            return None
        job, cluster = jobs[-1]
        deadline = time.monotonic() + _COMPLETING_SECONDS
        # sbatch returns while the job may still be writing its checkpoint, and Slurm hides the
        # job's final state until then.
        while _field(description := self._describe(job, cluster), "JobState") == "COMPLETING":
            if not keep_going() or time.monotonic() > deadline:
                return JobFailure(f"Slurm has not said how job {job} ended.", transient=True)
            time.sleep(_POLL_SECONDS)
        state = _field(description, "JobState")
        if state in _INTERRUPTIONS:
            return JobFailure(f"Slurm job {job} {_INTERRUPTIONS[state]}.", transient=True)
        if state == "DEADLINE" or (state == "OUT_OF_MEMORY" and exit_status):
            return JobFailure(f"Slurm job {job} {_LASTING_FAILURES[state]}.", transient=False)
        number = _field(description, "ExitCode").partition(":")[2]
        if state == "FAILED" and number.isdecimal() and (status := -int(number)):
            return JobFailure(failures.how_it_ended(status), failures.is_transient(status, ""))
        return None

    def _jobs(self) -> list[tuple[str, str]]:
        """The id of each job that the log names, and its cluster if that is not the default."""
        if not self.log.exists():
            return []
        with self.log.open("rb") as stream:
            stream.seek(self.log_start)
            return _SUBMITTED.findall(stream.read(_SEARCHED_BYTES).decode(errors="replace"))

    def _describe(self, job: str, cluster: str) -> str:
        """Slurm's record of the job. Empty if there is none, or it is not this run's."""
        description = self._run("scontrol", cluster, "show", "job", job)
        # A trainer may submit to another cluster through ssh, where the id means another job.
        ours = (f"{self.log.parent}/", f"WorkDir={self.cwd.resolve()}\n")
        return description if any(mark in description for mark in ours) else ""

    def _run(self, program: str, cluster: str, *arguments: str) -> str:
        try:
            return subprocess.run(
                [program, *([f"--clusters={cluster}"] if cluster else []), *arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                text=True,
                timeout=_ANSWER_SECONDS,
                check=False,
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            return ""


def _field(description: str, name: str) -> str:
    found = re.search(rf"\s{name}=(\S+)", description)
    return found[1] if found else ""
