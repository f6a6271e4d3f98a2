"""remeasure.toml."""

import re
import tomllib
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from tasks.project.layout import SETTINGS_FILE, Project, read_text
from tasks.project.problems import InputError, Problem, pasting_fault
from tasks.project.validation import FORMAT, AnyCase, Format, Schema, Text, validate
from tasks.project.yaml_files import YamlFile

_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d+(?:\.\d+)?) ?(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"


def parse_duration(typed: object) -> float:
    """Seconds in `90s`, `10m` or `1h30m`."""
    text = str(typed).strip().lower()
    if text != "0" and not re.fullmatch(f"(?:{_SPAN})+", text):
        raise ValueError(f'"{typed}" is not a length of time. Give its unit: 90s, 10m or 1h30m.')
    return sum(float(amount) * _SECONDS_IN[unit[0]] for amount, unit in re.findall(_SPAN, text))


def _false_is_off(given: object) -> object:
    return "off" if given is False else given


Severity = Annotated[
    Literal["info", "warning", "error", "off"], AnyCase, BeforeValidator(_false_is_off)
]


class Devices(Schema):
    cpu_runs: int | None = Field(None, ge=1, le=1024)
    """Runs at once on the CPU. Omitted: one a core."""
    runs_per_gpu: int = Field(1, ge=1, le=64)


class ProjectSettings(Schema):
    format: Format = FORMAT
    budget: Annotated[float, BeforeValidator(parse_duration)] = 8 * 3600
    """Seconds of training in one night."""
    record: Text | None = None
    corpora: Text | None = None
    """A folder that already holds named corpora, so that they need no download."""
    arxiv_url: Annotated[Text, Field(pattern=r"^https?://\S+$")] = "https://export.arxiv.org"
    devices: Devices = Devices()
    checks: dict[str, Severity] = {}


def load_settings(project: Project) -> ProjectSettings:
    text = read_text(project.root / SETTINGS_FILE, SETTINGS_FILE)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        fix = pasting_fault(text) or 'Text goes in quotes, as in budget = "10m".'
        message = f"This is not valid TOML: {error}. {fix}"
        raise InputError(Problem(message, SETTINGS_FILE)) from None
    file = YamlFile(SETTINGS_FILE, content)
    # tomllib keeps no positions.
    table: tuple[str, ...] = ()
    for number, line in enumerate(text.splitlines(), 1):
        if key := re.match(r"\s*(\[?)([\w-]+)", line):
            path = (key[2],) if key[1] else (*table, key[2])
            file.lines[path], table = number, path if key[1] else table
    return validate(ProjectSettings, file)
