"""Which project a command is about."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import typer

from tasks.project.layout import Project


def chosen_folder(context: typer.Context) -> Path:
    folder: Path = context.obj
    return folder


def chosen_project(context: typer.Context) -> Project:
    return Project.containing(chosen_folder(context))


def command_for(project: Project) -> str:
    """What to type, from where the user is, to run a command in this project."""
    program = "remeasure"
    if not shutil.which(program):
        program = shlex.quote(shortest(Path(sys.executable).with_name(program)))
    inside = Path.cwd().is_relative_to(project.root)
    return program if inside else f"{program} -C {shlex.quote(shortest(project.root))}"


def shortest(path: Path) -> str:
    return min(os.path.relpath(path), str(path), key=len)
