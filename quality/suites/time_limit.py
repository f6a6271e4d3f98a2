"""Calls a function in a child process that the system ends at a time limit.

Nothing else stops a regular expression that backtracks without end. The child is forked, because a
new interpreter would take seconds to import Great Expectations again.
"""

import gc
import logging
import os
import pickle
import signal
import warnings
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def call_with_time_limit(function: Callable[[], T], seconds: float) -> T:
    """Raises what `function` raises, TimeoutError, or ChildProcessError if the child dies."""
    read_end, write_end = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            os.close(read_end)
            _answer(function, seconds, write_end)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(write_end)
    try:
        with os.fdopen(read_end, "rb") as pipe:
            answer = pipe.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGALRM:
        raise TimeoutError
    if status:
        raise ChildProcessError(f"its process ended with status {status}")
    value: T | Exception = pickle.loads(answer)
    if isinstance(value, Exception):
        raise value
    return value


def _answer(function: Callable[[], object], seconds: float, descriptor: int) -> None:
    # The child sets its own alarm, so that it ends even if its parent is killed.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    # The parent's other threads are not here. So free none of its objects, such as a database's,
    # and write to no log or terminal, whose lock one of them may hold.
    gc.freeze()
    logging.disable()
    warnings.simplefilter("ignore")
    try:
        value = function()
    except Exception as error:
        value = error
    with os.fdopen(descriptor, "wb") as pipe:
        pickle.dump(value, pipe)
