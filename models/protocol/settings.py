"""Every setting of the built-in trainers. Each can be a study's `config` or an arm's factor."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

# Part of every run's identity. Raise it when the same settings would give other numbers,
# which includes changing a default.
NUMERICS_VERSION = 1

# The module that `python -m` runs for each built-in trainer.
TRAINERS = {"translation": "models.translation", "language_model": "models.language_model"}


class SettingError(ValueError):
    def __init__(self, setting: str, problem: str) -> None:
        super().__init__(f"{setting}: {problem}")
        self.setting = setting
        self.problem = problem


@dataclass(frozen=True, kw_only=True)
class Settings:
    architecture: Literal["transformer"] = "transformer"
    placement: Literal["pre", "post"] = "pre"
    norm: Literal["layernorm", "rmsnorm", "prmsnorm", "scalenorm", "fixed_scalenorm"] = "layernorm"
    fixnorm: bool = False
    init: Literal["xavier", "small"] = "xavier"
    attention: Literal["scaled_dot", "qknorm"] = "scaled_dot"
    positions: Literal["sinusoidal", "learned", "relative", "rotary", "alibi"] = "sinusoidal"
    schedule: Literal["inverse_sqrt", "validation_decay", "no_warmup"] = "inverse_sqrt"

    layers: int = 2
    width: int = 64
    heads: int = 4
    feed_forward: int | None = None
    subwords: int = 1000

    steps: int = 700
    batch_tokens: int = 600
    learning_rate: float | None = None
    lr_scale: float = 1.0
    warmup_steps: int = 100
    dropout: float = 0.0

    beam: int = 4
    scoring: Literal["detokenized", "tokenized"] = "detokenized"


def resolve_settings(trainer: str, chosen: Mapping[str, Any]) -> Settings:
    """Complete a study's config and an arm's factors with defaults. Raises SettingError."""
    known = {each.name for each in fields(Settings)}
    for name in chosen:
        if name not in known:
            raise SettingError(name, f"the {trainer} trainer has no such setting")
    return Settings(**chosen)
