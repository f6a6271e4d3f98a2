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


def name_fault(check_name: str) -> str | None:
    """Why a query or a suite of the project cannot have this name."""
    if not re.fullmatch(r"[\w-]+", check_name):
        return "A check takes its file's name, which may have only letters, digits, _ and -."
    if check_name in built_in_names():
        return f"{check_name} is a built-in check. Rename this file."
    return None


def user_check_rows(text: str, name: str) -> FileRows:
    check = UserQuery.parse(Path(name).stem, text)
    fault = name_fault(check.name)
    if not fault and check.severity not in SEVERITIES:
        fault = f'There is no severity "{check.severity}". {suggest(check.severity, SEVERITIES)}'
    if not fault and "```" in text:
        fault = paste_error_hint(text)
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
