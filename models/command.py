"""The command line that the built-in trainers share: `python -m TRAINER JOB RESULT`."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from models.protocol import TRAINERS, DeviceFull, Job, JobError, SettingError, resolve_settings
from models.stopping import catch_stop_signals

if TYPE_CHECKING:
    from models.training.task import TaskFactory


def run_trainer(
    trainer: str, import_task: "Callable[[], TaskFactory]", arguments: Sequence[str]
) -> int:
    """Run the job file that `arguments` names, write its result, and return the exit status.

    `import_task` imports torch, which takes seconds. So it is called only once the signal handlers
    are installed and the job is known to be valid.
    """
    if len(arguments) != 2:
        print(f"usage: python -m {TRAINERS[trainer]} JOB RESULT", file=sys.stderr)
        return 2
    catch_stop_signals()
    try:
        job = Job.read(Path(arguments[0]))
        settings = resolve_settings(trainer, job.config | job.factors)
        # Importing torch creates many permanent objects, which the garbage collector can skip.
        gc.disable()
        from models.run import run_job

        make_task = import_task()
        gc.freeze()
        gc.enable()
        run_job(make_task, job, settings).write(Path(arguments[1]))
    except DeviceFull as error:
        print(error, file=sys.stderr)
        return os.EX_TEMPFAIL
    except (JobError, SettingError, OSError) as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, OSError) else 2
    return 0
