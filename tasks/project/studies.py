"""The schema of a study file."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from models.protocol import TRAINERS
from models.protocol.evaluation import EVALUATORS
from tasks.project.commands.schema import (
    Commit,
    Environment,
    InnerPath,
    MetricSource,
    Repository,
    Words,
)
from tasks.project.problems import suggest
from tasks.project.settings import parse_duration
from tasks.project.validation import (
    FORMAT,
    AnyCase,
    Factors,
    Format,
    Identifier,
    Schema,
    Text,
    Texts,
    as_list,
    typed_level,
)
from tasks.project.yaml_files import Unquoted

MAX_SEEDS = 100
RESCORE = "rescore"
_BUILT_IN = (*TRAINERS, RESCORE, *EVALUATORS)


def _omitted_if_unset() -> Any:
    """A worker of an earlier release refuses a key that it does not know, even an empty one."""
    return Field(None, exclude_if=lambda value: value is None)


class Trainer(Schema):
    """What trains a study's runs: a built-in trainer by name, or a command."""

    name: Annotated[Text, AnyCase] | None = None
    command: list[str] | None = Field(None, min_length=1)
    version: Text | None = None
    """Change it to repeat a command's runs after changing code that the command does not name."""
    folder: Text | None = None
    """Where the command starts. Omitted: the project's folder."""
    env: dict[str, str] | None = None
    time_limit: Text | None = None
    metrics: Annotated[list[MetricSource] | None, BeforeValidator(as_list)] = _omitted_if_unset()
    """With these, the command gets placeholders and a private copy, and no job or result file."""
    flags: dict[str, dict[str, Words]] | None = _omitted_if_unset()
    """By factor and level, the words to add to the command."""
    repository: Repository | None = _omitted_if_unset()
    commit: Commit | None = _omitted_if_unset()
    start_in: InnerPath | None = _omitted_if_unset()
    """The subfolder of the copy in which the command starts."""
    environment: Environment | None = _omitted_if_unset()

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("command", mode="before")
    @classmethod
    def _is_no_shell_string(cls, command: object) -> object:
        if isinstance(command, str):
            raise ValueError("Give the command as a list of words, as in [python, train.py].")
        return command

    @field_validator("command")
    @classmethod
    def _can_be_passed(cls, command: list[str]) -> list[str]:
        if not command[0].strip() or any("\0" in word for word in command):
            raise ValueError("Start with the program's name, and use no NUL character.")
        return command

    @field_validator("env", mode="before")
    @classmethod
    def _is_an_environment(cls, env: object) -> object:
        if not isinstance(env, dict):
            raise ValueError("Give each variable as `NAME: value`, as in {WANDB_MODE: offline}.")
        for name, value in env.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or "\0" in str(value):
                raise ValueError(f'"{name}" cannot be set. Give each variable as `NAME: value`.')
            if name == "CUDA_VISIBLE_DEVICES":
                raise ValueError(
                    "remeasure sets CUDA_VISIBLE_DEVICES for each run. Choose the cards with "
                    "`gpus` under [devices] in remeasure.toml."
                )
        return {name: "" if value is None else value for name, value in env.items()} or None

    @field_validator("time_limit")
    @classmethod
    def _is_a_length_of_time(cls, time_limit: str) -> str:
        if not parse_duration(time_limit):
            raise ValueError("It must be above zero. For no limit, remove it.")
        return time_limit

    @property
    def seconds_allowed(self) -> float | None:
        return parse_duration(self.time_limit) if self.time_limit else None

    @model_validator(mode="after")
    def _is_built_in_or_a_command(self) -> Self:
        if self.name and self.name not in _BUILT_IN:
            raise ValueError(
                f'There is no trainer "{self.name}". {suggest(self.name, _BUILT_IN)} '
                "Your own is written {command: [python, train.py]}."
            )
        if bool(self.name) == bool(self.command):
            raise ValueError(f"Give {', '.join(_BUILT_IN)} or {{command: [python, train.py]}}.")
        if self.name and (self.folder or self.env):
            raise ValueError("Only a `command` has a `folder` or an `env`.")
        return self

    @model_validator(mode="after")
    def _can_run_unmodified(self) -> Self:
        for key in ("metrics", "flags", "repository", "commit", "start_in", "environment"):
            if getattr(self, key) is not None and not (self.command and self.metrics):
                raise ValueError(f"`{key}` needs a `command`, and at least one entry in `metrics`.")
        if bool(self.repository) != bool(self.commit):
            raise ValueError("Give a `repository` and its `commit` together.")
        if self.repository and self.folder:
            raise ValueError(
                "Give a `repository` or a `folder`. For a subfolder of either, use `start_in`."
            )
        if self.environment and self.command and re.search(r"/python[\d.]*$", self.command[0]):
            raise ValueError(
                f"{self.command[0]} would not use the `environment`. Write plain `python`."
            )
        labels = [metric.label for metric in self.metrics or []]
        if repeated := [label for label in labels if labels.count(label) > 1]:
            raise ValueError(f"`metrics` has {repeated[0]} twice. Give each its own `split`.")
        return self


class CorpusChoice(Schema):
    """A study's data: a named corpus, or files on disk."""

    name: Text | None = None
    path: Text | None = None
    source: Text | None = None
    target: Text | None = None

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_named_or_a_folder(self) -> Self:
        if bool(self.name) == bool(self.path) or (self.name and (self.source or self.target)):
            raise ValueError("Give a corpus's name, or {path: FOLDER, source: de, target: en}.")
        if self.source and not self.target:
            raise ValueError("A corpus with a `source` needs a `target` too.")
        return self


def _typed(value: Any) -> Any:
    """What a config value means: `700` is a number, and `"700"` stays text."""
    if isinstance(value, dict):
        return {key: _typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_typed(inner) for inner in value]
    return typed_level(str(value)) if isinstance(value, Unquoted) else value


def _named_arms(arms: object) -> object:
    """A list of arms becomes a mapping under placeholder names, which start with `#`."""
    return {f"#{at}": arm for at, arm in enumerate(arms, 1)} if isinstance(arms, list) else arms


class Study(Schema):
    """A study file."""

    format: Format = FORMAT
    id: Identifier
    tests: Texts = []
    arms: Annotated[dict[str, Factors], BeforeValidator(_named_arms)] = {}
    scale: Annotated[Literal["reduced", "full", "rescored"], AnyCase] = "reduced"
    trainer: Trainer = Trainer.model_validate("translation")
    corpus: CorpusChoice | None = None
    dataset: Text | None = None
    """What paper files call this data. Omitted: the corpus's name."""
    config: Annotated[dict[str, Any], BeforeValidator(_typed)] = {}
    seeds: int = Field(3, ge=1, le=MAX_SEEDS)
    """The most for each arm. The planner stops sooner where the verdicts are in."""
    min_seeds: int | None = Field(None, ge=1, le=MAX_SEEDS)
    secondary: Text | None = None
    """A metric to report beside each claim's own, or `none`. Omitted: a built-in trainer's loss."""
    separate: bool = True
    """Whether the planner adds the arms that a confounded claim lacks."""
    outputs: dict[str, Text] = {}
    references: Texts = []
    device: Annotated[Literal["any", "cpu", "gpu"], AnyCase] = "any"
    priority: int = Field(0, ge=-1_000_000, le=1_000_000)
    max_hours: float | None = Field(None, gt=0)

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        """`outputs` say all that the rescoring trainer needs."""
        if isinstance(given, dict) and given.get("outputs"):
            return {"trainer": RESCORE, "scale": "rescored", "seeds": 1, "device": "cpu"} | given
        return given

    @property
    def rescores(self) -> bool:
        return self.trainer.name == RESCORE

    @property
    def secondary_metric(self) -> str | None:
        if not self.secondary:
            return "loss" if self.trainer.name in TRAINERS else None
        return None if self.secondary.lower() == "none" else self.secondary

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if self.scale == "rescored" and self.secondary and self.secondary_metric:
            raise ValueError("A rescored study has no seeds to compare. Remove `secondary`.")
        if self.rescores or self.outputs or self.references:
            return self._can_rescore()
        if self.trainer.name in EVALUATORS:
            return self  # tasks/load/studies/evaluation.py has its defaults and its rules.
        if (self.min_seeds or 0) > self.seeds:
            raise ValueError(f"`min_seeds` is above `seeds`, which is {self.seeds}. Raise `seeds`.")
        if not self.tests and not self.arms:
            raise ValueError("A study needs claims in `tests`, or `arms` of its own.")
        if self.trainer.name and not self.corpus:
            raise ValueError(f"The {self.trainer.name} trainer needs a `corpus`, such as verses.")
        if self.trainer.name and self.scale == "rescored":
            raise ValueError("Only a study that scores released `outputs` has the scale rescored.")
        return self

    def _can_rescore(self) -> Self:
        if not (self.tests and self.outputs and self.references):
            raise ValueError("Rescoring needs `tests`, `references`, and `outputs` by row label.")
        as_implied = self.rescores and self.scale == "rescored" and self.seeds == 1
        if not as_implied or self.arms or self.corpus or self.min_seeds:
            raise ValueError(
                "A study with `outputs` trains nothing. Remove its `trainer`, `scale`, `seeds`, "
                "`min_seeds`, `arms` and `corpus`."
            )
        return self
