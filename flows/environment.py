"""Prefect's settings. It reads them when it is imported, so this module does not import it."""

import os
import secrets
from pathlib import Path

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}


def uses_embedded_server() -> bool:
    return not os.environ.get("PREFECT_API_URL")


def configure_prefect(home: Path) -> None:
    os.environ.update(_NO_TELEMETRY, PREFECT_HOME=str(home))
    # The log still goes to the server. The terminal is for progress bars.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if not uses_embedded_server():
        return
    # Loopback is open to every user of the machine, and to any page in their browsers.
    password = f"remeasure:{secrets.token_hex(16)}"
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ.pop("PREFECT_API_URL", None)
    os.environ.update(
        PREFECT_SERVER_EPHEMERAL_ENABLED="true",
        # Its first start makes a database, which can take most of a minute on a busy machine.
        PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS="180",
        PREFECT_SERVER_API_AUTH_STRING=password,
        PREFECT_API_AUTH_STRING=password,
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS="http://127.0.0.1",
        no_proxy=",".join(filter(None, (no_proxy, "127.0.0.1"))),
    )
