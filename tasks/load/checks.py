"""A project's own checks, and its settings for every check, as rows of the warehouse."""

import re
from pathlib import Path

from quality.checks import built_in_names
from quality.checks.runner import SEVERITIES
from quality.checks.user_queries import UserQuery
from tasks.load.file_rows import FileRows
from tasks.project.layout import SETTINGS_FILE
from tasks.project.problems import InputError, Problem, paste_error_hint, suggest
from tasks.project.settings import ProjectSettings
from warehouse.rows.sources import CheckSettingRow, UserCheckRow


def user_check_rows(text: str, name: str) -> FileRows:
    check = UserQuery.parse(Path(name).stem, text)
    fault: str | None
    if not re.fullmatch(r"[\w-]+", check.name):
        fault = "A check takes its file's name, which may have only letters, digits, _ and -."
    elif check.name in built_in_names():
        fault = f"{check.name} is a built-in check. Rename this file."
    elif check.severity not in SEVERITIES:
        fault = f'There is no severity "{check.severity}". {suggest(check.severity, SEVERITIES)}'
    else:
        fault = paste_error_hint(text) if "```" in text else None
    if fault:
        raise InputError(Problem(fault, name))
    file_rows = FileRows(check.name)
    file_rows.add(UserCheckRow(check_name=check.name, query=text))
    return file_rows


def severity_rows(settings: ProjectSettings, user_checks: list[Path]) -> FileRows:
    known = [*built_in_names(), *(path.stem for path in user_checks)]
    for name in settings.checks:
        if name not in known:
            message = f"There is no such check. {suggest(name, known)}"
            raise InputError(Problem(message, SETTINGS_FILE, field=("checks", name)))
    file_rows = FileRows("settings")
    file_rows.extend(
        CheckSettingRow(check_name=name, severity=severity)
        for name, severity in settings.checks.items()
    )
    return file_rows
