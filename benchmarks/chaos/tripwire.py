"""`remeasure`, which suspends itself just before a chosen file operation.

The harness can then strike at moments that last a millisecond, and the product needs no hooks.
"""

import json
import re
import signal
import sys
import threading
from pathlib import Path

from remeasure.__main__ import main

_OPERATIONS = {"open", "os.rename", "os.remove", "subprocess.Popen"}


def arm(landmarks: list[str], at_the_latest: str, note: Path) -> None:
    """Trips once every landmark has been passed, in order, and notes the operation."""
    one_thread = threading.Lock()

    def watch(event: str, arguments: tuple[object, ...]) -> None:
        if event not in _OPERATIONS or not landmarks:
            return
        operation = f"{event} {arguments[0]} {arguments[1]}"
        with one_thread:
            if landmarks and re.search(f"{landmarks[0]}|{at_the_latest}", operation):
                del landmarks[: None if re.search(at_the_latest, operation) else 1]
                if not landmarks:
                    note.write_text(operation, encoding="utf-8")
                    signal.raise_signal(signal.SIGSTOP)

    sys.addaudithook(watch)


if __name__ == "__main__":
    landmarks, at_the_latest, note = json.loads(sys.argv.pop(1))
    arm(landmarks, at_the_latest, Path(note))
    main()
