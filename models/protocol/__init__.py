"""A trainer's job, settings and result. Does not import torch, so any process can use it."""

from models.protocol.job import (
    FORMAT,
    PAIRED_P_VALUE,
    PROGRESS_FILE,
    DeviceFull,
    Job,
    JobError,
    Metric,
    Result,
    Status,
    write_json,
)
from models.protocol.settings import (
    NUMERICS_VERSION,
    TRAINERS,
    SettingError,
    Settings,
    resolve_settings,
)

__all__ = [
    "FORMAT",
    "NUMERICS_VERSION",
    "PAIRED_P_VALUE",
    "PROGRESS_FILE",
    "TRAINERS",
    "DeviceFull",
    "Job",
    "JobError",
    "Metric",
    "Result",
    "SettingError",
    "Settings",
    "Status",
    "resolve_settings",
    "write_json",
]
