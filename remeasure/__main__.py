"""The `remeasure` command."""

import atexit
import gc
import io
import sys
from pathlib import Path

_OUR_FOLDERS = ("flows", "tasks", "quality", "warehouse", "models")


def main() -> None:
    prepare_interpreter()

    from remeasure.cli.app import run

    run()


def prepare_interpreter() -> None:
    # Researchers have their own `models/` and `tasks.py`, and PYTHONPATH may lead to them.
    ours = Path(__file__).resolve().parents[1]
    sys.path[:] = sorted(sys.path, key=lambda entry: _shadows_ours(Path(entry).resolve(), ours))

    # Cron's locale may have no → or ±.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")

    # By default, the collector spends seconds on rescanning imported modules and loaded rows,
    # and seconds more on taking them apart at the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _shadows_ours(folder: Path, ours: Path) -> bool:
    return folder != ours and any(
        (folder / name).is_dir() or (folder / f"{name}.py").is_file() for name in _OUR_FOLDERS
    )


if __name__ == "__main__":
    main()
