"""Starts a child in a process group of its own, and makes sure that the whole group ends."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tasks.runs import guard
from warehouse.files import replace_text

POLL_SECONDS = 0.25
MARKER = "process.json"
"""In a run's folder, the file that names its running process."""
# Time to write a checkpoint after being asked to stop.
GRACE_SECONDS = 30


def supervise(
    command: Sequence[str],
    *,
    cwd: Path,
    environment: Mapping[str, str],
    log: Path,
    marker: Path,
    keep_going: Callable[[], bool],
    held: Sequence[int] = (),
) -> tuple[int, bool]:
    """Run until it exits or `keep_going` says no. Returns (exit status, was stopped).

    The file descriptors in `held` stay open until it has ended, even if we are killed first.
    """
    with log.open("ab") as output:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    stopped = False
    with ExitStack() as guarding:
        try:
            guarding.enter_context(_guarded(child.pid, held))
            write_marker(child.pid, marker)
            exited = _watch_for_exit(child)
            while not stopped and not exited.wait(POLL_SECONDS):
                stopped = not keep_going()
        finally:
            if child.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    _end_process_tree(psutil.Process(child.pid))
            _signal_group(child.pid, signal.SIGKILL)
            marker.unlink(missing_ok=True)
    return child.wait(), stopped


@contextmanager
def _guarded(group: int, held: Sequence[int]) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", guard.__file__, str(group), str(GRACE_SECONDS)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=held,
        start_new_session=True,
    ) as watching:
        try:
            yield
        finally:
            watching.kill()


def write_marker(pid: int, marker: Path) -> None:
    """Write a child's id to `marker`, so that the next night can end it if this one is killed."""
    with suppress(psutil.NoSuchProcess):
        replace_text(marker, json.dumps([pid, psutil.Process(pid).create_time()]))


def end_orphan(marker: Path) -> None:
    """End the child in `marker`, if it outlived the night that started it."""
    if not marker.exists():
        return
    pid, created = json.loads(marker.read_text(encoding="utf-8"))
    with suppress(psutil.Error):
        orphan = psutil.Process(pid)
        # The start time rules out another process that has since been given the same id.
        if abs(orphan.create_time() - created) < 1:
            _end_process_tree(orphan)
    marker.unlink()


def _end_process_tree(head: psutil.Process) -> None:
    """Send SIGTERM to a process and its descendants, and SIGKILL after the grace period.

    It waits for all of them, since a shell exits at once while its program checkpoints. A launcher
    may have put them in other process groups.
    """
    family, deadline = [head], time.monotonic() + GRACE_SECONDS
    with suppress(psutil.Error):
        family += head.children(recursive=True)
    _signal_group(head.pid, signal.SIGTERM)
    for member in family:
        with suppress(psutil.Error, OSError):
            if os.getpgid(member.pid) != head.pid:
                member.terminate()
    while (family := [*filter(_is_alive, family)]) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 10)
    for survivor in family:
        with suppress(psutil.Error):
            survivor.kill()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _watch_for_exit(child: subprocess.Popen[bytes]) -> threading.Event:
    """`Popen.wait` with a timeout wakes dozens of times a second, on a core that trainers need."""
    exited = threading.Event()

    def watch() -> None:
        child.wait()
        exited.set()

    threading.Thread(target=watch, daemon=True).start()
    return exited


def _signal_group(leader: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)
