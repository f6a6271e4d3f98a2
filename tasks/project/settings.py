"""The schema of remeasure.toml, and its loading."""

import re
import tomllib
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from tasks.project.addresses import private_address
from tasks.project.conventions import Conventions
from tasks.project.cron import parse_cron, parse_timezone
from tasks.project.layout import SETTINGS_FILE, Project, read_text
from tasks.project.note_settings import NoteSettings
from tasks.project.problems import FieldPath, InputError, Problem, paste_error_hint
from tasks.project.second_reader import SecondReaderSettings
from tasks.project.validation import FORMAT, AnyCase, Format, Schema, Text, as_list, validate
from tasks.project.yaml_files import YamlFile

GITHUB_API = "https://api.github.com"

_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d+(?:\.\d+)?) ?(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"


def parse_duration(typed: object) -> float:
    """Seconds in `90s`, `10m` or `1h30m`."""
    text = str(typed).strip().lower()
    if text != "0" and not re.fullmatch(f"(?:{_SPAN})+", text):
        raise ValueError(f'"{typed}" is not a length of time. Give its unit: 90s, 10m or 1h30m.')
    return sum(float(amount) * _SECONDS_IN[unit[0]] for amount, unit in re.findall(_SPAN, text))


def _parse_delay(typed: object) -> float:
    units = [_SECONDS_IN[unit[0]] for _, unit in re.findall(_SPAN, str(typed).lower())]
    if any(larger <= smaller for larger, smaller in pairwise(units)):
        raise ValueError(f'"{typed}" is several lengths of time. List them: ["10s", "1m"].')
    return parse_duration(typed)


def _false_is_off(given: object) -> object:
    return "off" if given is False else given


_Level = Literal["info", "warning", "error", "off"]
Severity = Annotated[_Level, AnyCase, BeforeValidator(_false_is_off)]


def parse_cards(typed: object) -> list[str]:
    """The names in `[0, 1]` or `"0,1"`, as CUDA_VISIBLE_DEVICES takes them."""
    if type(typed) is int:
        raise ValueError(f"This could mean the card {typed}, or {typed} cards. List them: [0, 1].")
    words = [str(word) for word in as_list(typed)]
    cards = [card for word in words for card in re.split(r"[,\s]+", word) if card]
    for card in cards:
        if not re.fullmatch(r"\d{1,3}|(GPU|MIG)-[\w/-]{1,100}", card, re.ASCII):
            raise ValueError(f'"{card}" names no card. Give numbers, such as 0, or UUIDs.')
    if len(set(cards)) < len(cards):
        raise ValueError("A card is listed twice. For more runs on each, raise runs_per_gpu.")
    return cards


def _scheduler_address(typed: str) -> str:
    if not re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}/?", typed):
        raise ValueError('Give the Dask scheduler\'s address, such as "tcp://10.0.0.5:8786".')
    return typed.rstrip("/")


def _pool_name(typed: str) -> str:
    if not re.fullmatch(r"(?!prefect)\w[\w.-]{0,99}", typed, re.ASCII | re.IGNORECASE):
        raise ValueError('Use letters, digits and dashes, and do not start with "prefect".')
    return typed


class Devices(Schema):
    """The [devices] table: where runs may train."""

    cpu_runs: int | None = Field(None, ge=0, le=1024)
    """Runs at once on the CPU. Omitted: one a core."""
    gpus: Annotated[list[str], BeforeValidator(parse_cards)] | None = None
    """Omitted: those that torch finds."""
    runs_per_gpu: int = Field(1, ge=1, le=64)
    pool: Annotated[Text, AfterValidator(_pool_name)] | None = None
    """The Prefect work pool that workers join. Omitted: one named after the project's folder."""
    cluster: Annotated[Text, AfterValidator(_scheduler_address)] | None = None


def _repository(typed: str) -> str:
    """OWNER/NAME, also from a pasted page address or clone address."""
    name = re.sub(r"^(https://|git@)?github\.com[/:]|(\.git)?/?$", "", typed)
    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", name, re.ASCII):
        raise ValueError('Give it as OWNER/NAME, such as "lab/record".')
    return name


def _project_name(typed: str) -> str:
    if not re.fullmatch(r"(?=.{1,30}$)[a-z0-9]+([._-][a-z0-9]+)*", typed.lower()):
        raise ValueError('Give up to 30 letters, digits and dashes, such as "norms".')
    return typed.lower()


def _api_url(typed: str) -> str:
    if re.search(r"[@?#]", typed):
        raise ValueError("Give the API's address alone. The token comes from the environment.")
    return private_address(typed).rstrip("/")


class GitHubSettings(Schema):
    """The [github] table: the repository whose issues mirror the tickets."""

    repository: Annotated[Text, AfterValidator(_repository)] | None = None
    project: Annotated[Text, AfterValidator(_project_name)] | None = None
    """Tells this project's issues from another's. Every clone has the same."""
    api_url: Annotated[Text, AfterValidator(_api_url)] = GITHUB_API


class DigestSettings(Schema):
    """The [digest] table: where each night's summary is sent."""

    url: Text | None = Field(None, repr=False)
    """A secret. It is validated when a digest is sent, so that a typo in it stops nothing else."""
    style: Annotated[Literal["webhook", "slack"], AnyCase] | None = None
    """Omitted: slack for an address of Slack's."""


class ScheduleSettings(Schema):
    """The [schedule] table: when nights run."""

    cron: Annotated[Text, AfterValidator(parse_cron)] | None = None
    timezone: Annotated[Text, AfterValidator(parse_timezone)] | None = None
    """Omitted: this machine's."""

    @classmethod
    def expand_shorthand(cls, given: object) -> object:
        return {"cron": given} if isinstance(given, str) else given


class ProjectSettings(Schema):
    """All of remeasure.toml."""

    format: Format = FORMAT
    budget: Annotated[float, BeforeValidator(parse_duration)] = 8 * 3600
    """Seconds of training in one night."""
    retry_delays: Annotated[
        list[Annotated[float, BeforeValidator(_parse_delay)]], BeforeValidator(as_list)
    ] = [10, 60, 300]
    record: Text | None = None
    corpora: Text | None = None
    """A folder that already holds named corpora, so that they need no download."""
    arxiv_url: Annotated[Text, Field(pattern=r"^https?://\S+$")] = "https://export.arxiv.org"
    schedule: ScheduleSettings = ScheduleSettings()
    devices: Devices = Devices()
    checks: dict[str, Severity] = {}
    github: GitHubSettings = GitHubSettings()
    digest: DigestSettings = DigestSettings()
    notes: NoteSettings = NoteSettings()
    conventions: Conventions = Conventions()
    second_reader: SecondReaderSettings = SecondReaderSettings()


_KEYS_OF_TABLES = {
    name: type(field.default).model_fields
    for name, field in ProjectSettings.model_fields.items()
    if isinstance(field.default, Schema)
}
# The table that each key stands under. None: above the first.
_TABLE_OF: dict[str, str | None] = dict.fromkeys(ProjectSettings.model_fields) | {
    key: table for table, keys in _KEYS_OF_TABLES.items() for key in keys
}


def load_settings(project: Project) -> ProjectSettings:
    text = read_text(project.root / SETTINGS_FILE, SETTINGS_FILE)
    file = YamlFile(SETTINGS_FILE, _parse_toml(text), _lines_of_keys(text))
    _refuse_misplaced_keys(file)
    return validate(ProjectSettings, file)


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if re.match("Cannot (declare|overwrite)", str(error)):
            fix = "That is already given further up. Merge the two."
        else:
            fix = paste_error_hint(text) or 'Text goes in quotes, as in budget = "10m".'
        message = f"This is not valid TOML: {error}. {fix}"
        raise InputError(Problem(message, SETTINGS_FILE)) from None


def _lines_of_keys(text: str) -> dict[FieldPath, int]:
    """The line of each key, for messages. tomllib does not keep positions."""
    lines: dict[FieldPath, int] = {}
    table: FieldPath = ()
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*\[([\w-]+)", line):
            table = (header[1],)
            lines[table] = number
        elif key := re.match(r"\s*([\w-]+)", line):
            lines[*table, key[1]] = number
    return lines


def _refuse_misplaced_keys(file: YamlFile) -> None:
    """A line that is added at the end of a TOML file falls under its last [table]."""
    for name, given in file.content.items():
        if isinstance(given, dict):
            for key, value in given.items():
                # A project's own check may be named like a setting.
                is_severity = str(_false_is_off(value)).lower() in get_args(_Level)
                if _TABLE_OF.get(key, name) != name and not (name == "checks" and is_severity):
                    raise file.error((name, key), _where_it_belongs(key))
        elif _TABLE_OF.get(name):
            raise file.error((name,), _where_it_belongs(name))
        elif name in (*_KEYS_OF_TABLES, "checks") and name != "schedule":
            raise file.error((name,), f"Write [{name}] on a line of its own, with its keys below.")


def _where_it_belongs(key: str) -> str:
    table = _TABLE_OF[key]
    return f"Move it under [{table}]." if table else "Move it up, above the first [table]."
