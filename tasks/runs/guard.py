"""Ends a trainer's process group if the program that started it is killed outright.

It runs as a script, with the group's id and the seconds of grace as arguments. Its standard input
is a pipe from that program, which the system closes however the program dies.
"""

import os
import signal
import sys
import time
from contextlib import suppress


def end_when_orphaned(group: int, grace_seconds: int) -> None:
    sys.stdin.read()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGTERM)
        for _ in range(10 * grace_seconds):
            time.sleep(0.1)
            os.killpg(group, 0)
        os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    end_when_orphaned(*map(int, sys.argv[1:]))
