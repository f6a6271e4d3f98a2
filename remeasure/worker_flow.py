"""The entry point of the flow runs that Prefect's workers train."""
# ruff: noqa: E402

from remeasure.__main__ import prepare_interpreter

# The worker's PYTHONPATH may hold the user's own `tasks.py` or `models/`.
prepare_interpreter()

from flows.executors.prefect_worker import train_run

__all__ = ["train_run"]
