"""Says why a trainer left no result, and whether a retry may succeed."""

import os
import re
import signal
from pathlib import Path

_TAIL_BYTES = 2000
_TAIL_LINES = 6
# What a scheduler, an operator or the kernel sends. The other signals come from a program's bugs.
_OUTSIDE_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)
# A shell reports its child's signal as an exit status of 128 more.
_TRANSIENT_STATUSES = {os.EX_TEMPFAIL} | {
    status for number in _OUTSIDE_SIGNALS for status in (-number, 128 + number)
}
# How torch, CUDA's libraries and JAX say that a card is full, or that another process holds it.
CARD_TAKEN = re.compile(
    r"CUDA (driver )?(error: )?out of memory|CUDA_ERROR_OUT_OF_MEMORY|busy or unavailable"
    r"|CU(BLAS|DNN)_STATUS_ALLOC_FAILED|RESOURCE_EXHAUSTED: Out of memory"
)


def how_it_ended(exit_status: int) -> str:
    if exit_status < 0:
        return f"The trainer was ended by a signal ({signal.strsignal(-exit_status)})."
    if exit_status > 0:
        return f"The trainer exited with status {exit_status}."
    return "The trainer wrote no result to the path in its last argument."


def is_transient(exit_status: int, log_end: str) -> bool:
    return exit_status in _TRANSIENT_STATUSES or bool(exit_status and CARD_TAKEN.search(log_end))


def log_size(log: Path) -> int:
    return log.stat().st_size if log.exists() else 0


def log_end(log: Path, since: int, most_bytes: int = _TAIL_BYTES) -> str:
    """The last of what was written after the log had `since` bytes."""
    if not log.exists():
        return ""
    with log.open("rb") as stream:
        stream.seek(max(since, log_size(log) - most_bytes))
        return stream.read(most_bytes).decode(errors="replace")


def last_lines(text: str, most: int = _TAIL_LINES) -> str:
    return "\n".join([line for line in text.splitlines() if line.strip()][-most:])
