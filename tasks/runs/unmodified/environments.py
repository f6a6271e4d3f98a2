"""Builds a study's own virtual environment with uv, and lists what an environment holds."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from uv import find_uv_bin

from tasks.plan.queue import PlannedRun
from tasks.project.commands.schema import Environment
from tasks.project.fingerprints import digest
from tasks.project.layout import read_text
from tasks.runs.unmodified.shared_setup import SharedSetup
from tasks.runs.unmodified.working_copy import WorkingCopy

_LISTING_SECONDS = 120
# As in `-e .`, `./extension` or `-r base.txt`: what is installed then depends on the code.
_NAMES_A_FILE = re.compile(r"^[ \t]*(\.|-[erc]\b|--(editable|requirement|constraint))", re.M)
_PINNED = re.compile(r"[\w.\-\[\], ]+[=<>~!]")
_PYTHON = re.compile(r"python[\d.]*")


def build(setup: SharedSetup, run: PlannedRun, wanted: Environment, source: Path) -> Path:
    """The environment's folder. Studies that ask for the same packages share it."""
    texts = [read_text(source / name, name) for name in wanted.requirements]
    installs_code = any(map(_NAMES_A_FILE.search, [*texts, *wanted.packages]))
    python = wanted.python or sys.executable
    key = digest(
        wanted.python or sys.version,
        wanted.packages,
        texts,
        {name: it for name, it in (run.trainer.env or {}).items() if name.startswith("UV_")},
        installs_code and [run.trainer.commit, run.files],
    )
    setup = replace(setup, variables={**_pip_sources(setup.variables), **setup.variables})

    def install(folder: Path) -> None:
        uv, venv, failed = find_uv_bin(), folder / "venv", "uv could not build the environment."
        setup.run([uv, "venv", "--quiet", "--no-project", "--python", python, venv], folder, failed)
        words = [f"--requirements={name}" for name in wanted.requirements] + wanted.packages
        if wanted.requirements and (pins := [*filter(_PINNED.match, wanted.packages)]):
            (folder / "pins.txt").write_text("\n".join(pins), encoding="utf-8")
            # uv splits the value of this option at spaces, which a URI has none of.
            words.append(f"--overrides={(folder / 'pins.txt').as_uri()}")
        # Building a package writes into its folder, and an editable one goes on using it.
        cwd = WorkingCopy(setup.project, source, folder / "code").root if installs_code else source
        if words:
            setup.run([uv, "pip", "install", "--python", venv, *words], cwd, failed)

    return setup.once(f"environments/{key[:16]}", install) / "venv"


def activated(venv: Path, variables: Mapping[str, str], keep: Container[str]) -> dict[str, str]:
    """Without the variables that would bring in other packages, unless they are in `keep`."""
    foreign = [name for name in ("PYTHONHOME", "PYTHONPATH") if name not in keep]
    path = os.pathsep.join([str(venv / "bin"), variables.get("PATH", os.defpath)])
    own = {name: value for name, value in variables.items() if name not in foreign}
    return own | {"VIRTUAL_ENV": str(venv), "PATH": path}


def versions(program: Path, variables: Mapping[str, str], venv: Path | None) -> dict[str, str]:
    """Python's version and its packages'. Empty for another program with no `venv`."""
    python = program if _PYTHON.fullmatch(program.name) else venv and venv / "bin" / "python"
    if not python:
        return {}

    def ask(*words: str | Path) -> str:
        return subprocess.check_output(
            words, env=variables, stderr=subprocess.DEVNULL, text=True, timeout=_LISTING_SECONDS
        )

    found: dict[str, str] = {}
    # uv cannot list the packages of a very old Python, which is no reason not to run it.
    with suppress(OSError, subprocess.SubprocessError, ValueError, IndexError):
        found["python"] = ask(python, "-S", "-c", "import sys; print(sys.version)").split()[0]
        listed = ask(find_uv_bin(), "pip", "list", "--format=json", "--python", python)
        found |= {it["name"]: it["version"] for it in json.loads(listed)}
    return found


def _pip_sources(variables: Mapping[str, str]) -> dict[str, str]:
    """uv ignores the variables by which clusters point pip at their mirrors and wheels."""
    sources = {
        "UV_INDEX_URL": variables.get("PIP_INDEX_URL"),
        "UV_FIND_LINKS": ",".join(variables.get("PIP_FIND_LINKS", "").split()),
    }
    return {name: value for name, value in sources.items() if value}
