"""Fills in the placeholders and flags of a command that has `metrics`."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tasks.project.commands.schema import PLACEHOLDER, MetricSource
from tasks.project.problems import FieldPath, suggest
from tasks.project.studies import Trainer
from tasks.resolve.names import level_key, name_key

_SET_FOR_EACH_RUN = ("seed", "workdir")
_HOW_TO_GIVE = {
    "dataset": "Give the study a `dataset`, spelled as the command expects it.",
    "corpus": "Give the study a `corpus`.",
}


class CommandLineError(Exception):
    """The command cannot be filled in for an arm. `path` is the study file's field at fault."""

    def __init__(self, path: FieldPath, message: str) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class CommandLine:
    """What one arm runs, and where its metrics are read."""

    words: list[str]
    env: dict[str, str]
    metrics: list[MetricSource]
    unused: list[str]
    """The seed, factors and keys of `config` that reach the command in no way."""


def command_line(
    trainer: Trainer,
    factors: Mapping[str, str],
    config: Mapping[str, Any],
    of_run: Mapping[str, str],
) -> CommandLine:
    """`of_run` has the run's own values, such as its seed. Raises CommandLineError."""
    for name in (*factors, *config):
        if name_key(name) in _SET_FOR_EACH_RUN:
            path = ("config", name) if name in config else ("trainer",)
            message = f"remeasure sets {{{name}}} for each run. Give this setting another name."
            raise CommandLineError(path, message)
    values = _Values({**of_run, **dict(_settings(config)), **factors})
    words = [
        values.fill(word, ("trainer", "command", at))
        for at, word in enumerate(trainer.command or [])
    ]
    for name, by_level in (trainer.flags or {}).items():
        words += values.flags(name, by_level)
    env = {
        name: values.fill(text, ("trainer", "env", name))
        for name, text in (trainer.env or {}).items()
    }
    # A placeholder in a metric's file says where to read, and tells the command nothing.
    used = {name_key(it) for name in values.used for it in (name, name.partition(".")[0])}
    metrics = [
        it.model_copy(update={"file": it.file and values.fill(it.file, ("trainer", "metrics", at))})
        for at, it in enumerate(trainer.metrics or [])
    ]
    unused = [name for name in ("seed", *factors, *config) if name_key(name) not in used]
    return CommandLine(words, env, metrics, list(dict.fromkeys(unused)))


def symbolic_values(dataset: str | None, has_corpus: bool) -> dict[str, str]:
    """An `of_run` that is the same for every seed and machine."""
    names = [*_SET_FOR_EACH_RUN, "device", *["corpus"] * has_corpus]
    return {name: f"{{{name}}}" for name in names} | ({"dataset": dataset} if dataset else {})


class _Values:
    """Looks up settings in any spelling, and remembers which were asked for."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._by_key = {name_key(name): value for name, value in values.items()}
        self.used: set[str] = set()

    def fill(self, text: str, path: FieldPath) -> str:
        """In one pass, so that braces in a value stay as they are."""

        def replacement(match: re.Match[str]) -> str:
            if not (name := match["name"]):
                return f"{{{match['escaped']}}}"
            if (value := self._look_up(name)) is None:
                fix = _HOW_TO_GIVE.get(name) or (
                    f"{suggest(name, self._values)} For the text itself, write {{{{{name}}}}}."
                )
                raise CommandLineError(path, f"Nothing gives {{{name}}} a value. {fix}")
            if "\0" in value:
                raise CommandLineError(path, f"The value of {{{name}}} has a NUL character.")
            return value

        return PLACEHOLDER.sub(replacement, text)

    def flags(self, name: str, by_level: Mapping[str, list[str]]) -> list[str]:
        if (level := self._look_up(name)) is None:
            return []
        path = ("trainer", "flags", name)
        alike = [it for it in by_level if level_key(it) == level_key(level)]
        if not alike:
            message = f'It has no words for the level "{level}". Add them, or [] for none.'
            raise CommandLineError(path, message)
        chosen = level if level in alike else alike[0]
        return [self.fill(word, (*path, chosen)) for word in by_level[chosen]]

    def _look_up(self, name: str) -> str | None:
        self.used.add(name)
        return self._values.get(name, self._by_key.get(name_key(name)))


def _settings(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each as text. JSON's spelling of lists and truth values is also Hydra's."""
    for key, value in config.items():
        as_json = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        yield prefix + key, value if isinstance(value, str) else as_json
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{key}.")
