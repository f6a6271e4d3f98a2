"""Connects to the Dask cluster of the `cluster` setting. It needs the `dask` extra."""

import logging
import warnings

from distributed import Client

CONNECT_SECONDS = 10


def connect(address: str) -> Client:
    """Raises OSError if no scheduler answers."""
    # Dask prints a traceback for each connection that breaks, and we give the reason ourselves.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    # Files travel inside tasks on purpose: scattered data would be lost with its worker.
    warnings.filterwarnings("ignore", "Sending large graph")
    return Client(address, timeout=CONNECT_SECONDS)
