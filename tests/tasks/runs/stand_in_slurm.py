"""Stands in for sbatch, scontrol and scancel: `python stand_in_slurm.py PROGRAM ARGUMENTS`.

Its states, exit codes and exit statuses are those that Slurm 22.05 gave. A job is a process of its
own, which outlives sbatch. Its record is a file in the folder that STAND_IN_SLURM names.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def install(folder):
    """Put the three programs in `folder`, and return the environment that uses them."""
    folder.mkdir()
    for program in ("sbatch", "scontrol", "scancel"):
        command = shlex.join([sys.executable, "-S", __file__, program])
        (folder / program).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / program).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "STAND_IN_SLURM": str(folder)}


def sbatch(*words):
    options = dict(word.partition("=")[::2] for word in words if word.startswith("--"))
    command = words[len(options) :]
    job = str(len(_jobs()) + 1)
    name = options.get("--job-name", command[0])
    _update(job, JobName=name, JobState="PENDING", ExitCode="0:0", WorkDir=str(Path.cwd()))
    print(f"Submitted batch job {job}", flush=True)
    if job in os.environ.get("STAND_IN_CANCELLED_IN_QUEUE", "").split():
        _update(job, JobState="CANCELLED")
        return 0
    with Path(options.get("--output", f"slurm-{job}.out")).open("ab") as output:
        status = subprocess.call(
            ["sh", *command],
            env=os.environ | {"SLURM_JOB_ID": job},
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=lambda: _update(job, JobState="RUNNING", pid=os.getpid()),
        )
    state = _read(job).get("ended_as") or ("FAILED" if status else "COMPLETED")
    code = f"{max(status, 0)}:{max(-status, 0)}"
    _update(job, JobState="COMPLETING", ExitCode=code, ended_as=state)
    return status if status >= 0 else 1


def scontrol(_show, _job, job):
    if job not in _jobs():
        return "slurm_load_jobs error: Invalid job id specified"
    record = _read(job)
    print(f"JobId={job}", *(f"   {name}={value}" for name, value in record.items()), sep="\n")
    if record["JobState"] == "COMPLETING":
        _update(job, JobState=record["ended_as"])
    return 0


def scancel(chosen, state="CANCELLED"):
    """Tests give a `state` to end the job as Slurm itself would, such as PREEMPTED."""
    for job in _jobs():
        record = _read(job)
        if chosen in (job, f"--name={record['JobName']}") and record["JobState"] == "RUNNING":
            _update(job, ended_as=state)
            with suppress(ProcessLookupError):
                os.killpg(record["pid"], signal.SIGTERM)
    return 0


def _jobs():
    return [path.stem for path in Path(os.environ["STAND_IN_SLURM"]).glob("*.json")]


def _read(job):
    path = Path(os.environ["STAND_IN_SLURM"], f"{job}.json")
    return json.loads(path.read_text()) if path.exists() else {}


def _update(job, **fields):
    temporary = Path(os.environ["STAND_IN_SLURM"], f"{os.getpid()}.tmp")
    temporary.write_text(json.dumps(_read(job) | fields))
    temporary.replace(temporary.with_name(f"{job}.json"))


if __name__ == "__main__":
    sys.exit(globals()[sys.argv[1]](*sys.argv[2:]))
