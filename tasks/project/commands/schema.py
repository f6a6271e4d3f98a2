"""The parts of a study file that describe how to run a command that knows nothing of remeasure."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from tasks.project.validation import AnyCase, Schema, Text, Texts, as_list

_NAME = r"[^\W\d][\w.\- ]*"
PLACEHOLDER = re.compile(rf"\{{\{{(?P<escaped>{_NAME})\}}\}}|(?<!\$)\{{(?P<name>{_NAME})\}}")
"""`{seed}`, or `{{seed}}` for that very text. Hydra's and a shell's `${seed}` is neither."""


def is_remote(repository: str) -> bool:
    """By git's rule: a URL, or `host:path` with no slash before the colon."""
    return ":" in repository.partition("/")[0]


def _passable(word: str) -> str:
    if "\0" in word:
        raise ValueError("Remove the NUL character.")
    return word


def _repository(typed: str) -> str:
    if typed.startswith("-") or not typed.isprintable() or re.match(r"\w+::", typed):
        raise ValueError("Give a git URL, such as https://github.com/OWNER/NAME, or a folder.")
    url = urlsplit(typed)
    if url.password or (url.username and url.scheme.startswith("http")):
        raise ValueError(
            "The study file and its results are shared. Leave the user and password to git's "
            "credential helper."
        )
    return typed


def _commit(typed: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{7,40}", typed.lower()):
        raise ValueError(
            "Give the commit's hash, of at least 7 digits, since a branch or a tag may move. "
            "`git ls-remote URL` lists the hashes."
        )
    return typed.lower()


def _inner_path(typed: str) -> str:
    if typed.startswith(("/", "~")) or ".." in PurePosixPath(_passable(typed)).parts:
        raise ValueError("Give a path inside the code's folder, from the top of that folder.")
    return typed


def _words(given: object) -> list[Any]:
    if isinstance(given, str) and len(given.split()) > 1:
        raise ValueError("Give the words as a list, as in [--norm, batch].")
    return [] if given is None else as_list(given)


Repository = Annotated[Text, AfterValidator(_repository)]
Commit = Annotated[Text, AfterValidator(_commit)]
InnerPath = Annotated[Text, AfterValidator(_inner_path)]
Words = Annotated[list[Annotated[str, AfterValidator(_passable)]], BeforeValidator(_words)]


class MetricSource(Schema):
    """Where a command leaves one metric: in what it prints, or in a file that it writes."""

    name: Text
    split: Text | None = None
    scoring: Text | None = None
    output: str | None = None
    """A pattern. Its last match counts, in `file` or else in standard output and error."""
    file: Annotated[Text, AfterValidator(_passable)] | None = None
    key: Text | None = None
    """A JSON key, with dots for nesting, or a CSV column."""
    unit: Annotated[Literal["fraction", "percent"], AnyCase] | None = None

    @field_validator("output")
    @classmethod
    def _marks_one_number(cls, output: str) -> str:
        try:
            pattern = re.compile(output)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"This is not a regular expression: {error}.") from None
        if pattern.groups > 1 and "value" not in pattern.groupindex:
            raise ValueError(
                f"It has {pattern.groups} groups. Keep one around the number, and write the "
                "others as (?:...)."
            )
        return output

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.output) == bool(self.key) or (self.key and not self.file):
            raise ValueError(
                "Give a pattern, as in output: 'accuracy: (\\S+)', or a `file` with a `key`."
            )
        return self

    @property
    def label(self) -> str:
        return f"{self.split} {self.name}" if self.split else self.name


class Environment(Schema):
    """The Python packages of a study's own virtual environment."""

    requirements: Annotated[list[InnerPath], BeforeValidator(as_list)] = []
    packages: Texts = []
    """These win over a pin of the same package in `requirements`."""
    python: Text | None = None

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"packages": given}
        return {"requirements": given} if isinstance(given, str) else given

    @field_validator("packages")
    @classmethod
    def _are_requirements(cls, packages: list[str]) -> list[str]:
        for package in packages:
            if package.startswith(("-", "<", ">", "=", "!")) or not package.isprintable():
                raise ValueError(
                    f'"{package}" is not a package. Write numpy==1.26.4, or in quotes '
                    '"numpy>=1.20,<2". Options for uv go in `env`, as UV_DEFAULT_INDEX does.'
                )
        return packages

    @field_validator("python")
    @classmethod
    def _is_a_version(cls, python: str) -> str:
        if not re.fullmatch(r"3\.\d+(\.\d+)?", python):
            raise ValueError("Give a version, such as 3.10.")
        return python
