"""A trainer as a process: its arguments, its signals and its exit status."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from models.protocol import TRAINERS, Job, JobError, SettingError, resolve_settings

# Not an Event: its lock would deadlock a handler that interrupts another.
stop_signals: set[int] = set()


class Stopped(Exception):
    """The process was asked to stop, and has reached a place where it can."""


def stop_if_asked() -> None:
    if stop_signals:
        raise Stopped


def main(trainer: str, arguments: Sequence[str]) -> int:
    if len(arguments) != 2:
        print(f"usage: python -m {TRAINERS[trainer]} JOB RESULT", file=sys.stderr)
        return 2
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda number, _: stop_signals.add(number))
    try:
        job = Job.read(Path(arguments[0]))
        settings = resolve_settings(trainer, job.config | job.factors)
        # torch takes seconds to load, so signals and bad jobs are dealt with before it. It makes
        # a great many lasting objects, which the collector need never look at.
        gc.disable()
        from models.run import run_job

        gc.freeze()
        gc.enable()
        run_job(trainer, job, settings).write(Path(arguments[1]))
    except (JobError, SettingError, OSError) as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, OSError) else 2
    return 0
