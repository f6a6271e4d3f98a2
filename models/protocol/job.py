"""The job file that a trainer reads and the result file that it writes."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Self, get_origin

FORMAT = 1

# A trainer may keep {"step": 120, "steps": 700} in this file of its workdir, for the progress bar.
PROGRESS_FILE = "progress.json"

# The rescoring trainer's metric for a paired bootstrap, at the point {"metric": …, "against": ARM}.
PAIRED_P_VALUE = "paired_p_value"

# `interrupted` is not final: the trainer saved a checkpoint, and the same job resumes from it.
Status = Literal["completed", "diverged", "ignored_source", "interrupted"]

_JSON_KINDS = {str: "a string", int: "a whole number", dict: "an object"}


class JobError(ValueError):
    """A job that cannot run as it stands. The message is one line, for the user."""


class DeviceFull(JobError):
    """The device ran out of memory. Another program may be holding it, so a retry may succeed."""


def write_json(path: Path, content: object) -> None:
    """Write through a temporary file, so that a reader never sees half of it."""
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.write_text(json.dumps(content, allow_nan=False), encoding="utf-8")
    temporary.replace(path)


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run for a trainer to do: its settings, seed, corpus, device and working folder."""

    run_id: str
    factors: dict[str, Any]
    config: dict[str, Any]
    seed: int
    corpus: dict[str, Any]
    """`name`, and `files[split][side]`: paths of UTF-8 text with one segment a line.

    The splits are train, dev and test. The sides are source and target; a corpus in one language
    has only a target. `cache`, where present, is a folder that all runs on this corpus share.
    """
    device: str
    """`cpu`, or `cuda` for the one card that CUDA_VISIBLE_DEVICES leaves visible."""
    workdir: str

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise JobError(f"cannot read the job {path}: {error}") from error
        if not isinstance(stored, dict) or stored.get("format", FORMAT) != FORMAT:
            raise JobError(f"{path} is not a job of format {FORMAT}")
        for each in fields(cls):
            kind: Any = get_origin(each.type) or each.type
            if type(stored.get(each.name)) is not kind:
                raise JobError(f"the job needs {each.name}, as {_JSON_KINDS[kind]}")
        if not 0 <= stored["seed"] < 2**63:
            raise JobError(f"the seed must be from 0 to 2**63 - 1, not {stored['seed']}")
        return cls(**{each.name: stored[each.name] for each in fields(cls)})

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, **asdict(self)})


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One value that a trainer measured, such as test BLEU or a point of a loss curve."""

    name: str
    value: float | None
    """Finite, or None with a `note` that says why there is no value."""
    split: str | None = None
    scoring: str | None = None
    signature: str | None = None
    point: dict[str, int | str] = field(default_factory=dict)
    """Where a probe was read, such as {"step": 200}. Empty for a run's final metrics."""
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a trainer writes at the end of a job: the status, metrics and library versions."""

    status: Status
    metrics: list[Metric] = field(default_factory=list)
    device: str | None = None
    """The hardware that really ran it."""
    versions: dict[str, str] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, **asdict(self)})
