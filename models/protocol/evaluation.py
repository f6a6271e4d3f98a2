"""The settings of the built-in trainers that evaluate a released checkpoint and train nothing."""

import difflib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, get_args, get_origin

from models.protocol.settings import SettingError

CLASSIFICATION, TRANSLATION, LM_EVAL = "hf_classification", "hf_translation", "lm_eval"
# The module that `python -m` runs for each.
EVALUATORS = {
    CLASSIFICATION: "models.evaluation.classification",
    TRANSLATION: "models.evaluation.translation",
    LM_EVAL: "models.evaluation.harness",
}
# Part of every evaluation's identity. Raise it when the same settings would give other numbers.
EVALUATION_VERSION = 1
# An evaluation that cannot start on this machine now leaves the reason in this file of its workdir.
WAITING_FILE = "waiting.txt"
# The key, in an arm's stored settings, of each folder's checksum by the setting that names it.
CHECKSUMS = "checksums"

_CHOICES = {
    "dtype": ("float32", "bfloat16", "float16", "auto"),
    "scoring": ("detokenized", "tokenized", "intl", "zh", "char"),
}
_MAY_BE_ZERO = ("shots", "length_penalty")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    """What every evaluation needs, validated on construction. See docs/checkpoints.md."""

    model: str
    revision: str | None = None
    split: str | None = None
    limit: int | None = None
    batch_size: int = 16
    dtype: str = "float32"
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        for each in fields(self):
            value = _checked(each.name, each.type, getattr(self, each.name))
            object.__setattr__(self, each.name, value)


@dataclass(frozen=True, kw_only=True)
class ClassificationSettings(EvaluationSettings):
    """The settings of `hf_classification`."""

    text_column: str | None = None
    pair_column: str | None = None
    label_column: str = "label"
    labels: dict[str, str] = field(default_factory=dict)
    max_length: int | None = None


@dataclass(frozen=True, kw_only=True)
class TranslationSettings(EvaluationSettings):
    """The settings of `hf_translation`."""

    prefix: str = ""
    source_code: str | None = None
    target_code: str | None = None
    beam: int = 4
    length_penalty: float = 1.0
    max_length: int = 256
    scoring: str = "detokenized"
    lowercase: bool = False


@dataclass(frozen=True, kw_only=True)
class HarnessSettings(EvaluationSettings):
    """The settings of `lm_eval`."""

    task: str
    shots: int | None = None
    score: str | None = None
    metric: str | None = None
    include_path: str | None = None
    chat_template: bool = False
    run_unsafe_code: bool = False


SETTINGS: dict[str, type[EvaluationSettings]] = {
    CLASSIFICATION: ClassificationSettings,
    TRANSLATION: TranslationSettings,
    LM_EVAL: HarnessSettings,
}


def evaluation_settings(trainer: str, chosen: Mapping[str, Any]) -> EvaluationSettings:
    """Complete an arm's settings with defaults. Raises SettingError."""
    known = [each.name for each in fields(SETTINGS[trainer])]
    chosen = {name: it for name, it in chosen.items() if name != CHECKSUMS}
    for name in chosen:
        if name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(known)}"
            raise SettingError(name, f"the {trainer} trainer has no such setting; {hint}")
    for name in ("model", "task"):
        if name in known and not chosen.get(name):
            raise SettingError(name, f"the {trainer} trainer needs a `{name}`")
    return SETTINGS[trainer](**{name: it for name, it in chosen.items() if it is not None})


def _checked(name: str, annotation: Any, value: Any) -> object:
    """Validate a value and normalize its type, so that equal settings have the same hash."""
    shown = json.dumps(value, default=str, ensure_ascii=False)
    if get_origin(annotation) is dict:
        if not isinstance(value, dict):
            raise SettingError(name, f"must be a mapping, such as {{0: NEGATIVE}}, not {shown}")
        return {str(key): str(inner) for key, inner in value.items()}
    if value is None:
        return None
    kind = (get_args(annotation) or (annotation,))[0]
    if type(value) is not kind and (kind, type(value)) != (float, int):
        quote = ". Put it in quotes" if kind is str and isinstance(value, int | float) else ""
        raise SettingError(name, f"must be {_KINDS[kind]}, not {shown}{quote}")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise SettingError(name, f"must be one of {', '.join(_CHOICES[name])}, not {shown}")
    least = 0 if name in _MAY_BE_ZERO else 1
    if kind in (int, float) and not least <= value < 2**31:
        raise SettingError(name, f"must be at least {least} and below 2**31, not {shown}")
    return kind(value)
