"""Fetches the commit that a study names, and tells which commit a folder holds."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tasks.project.commands.schema import is_remote
from tasks.project.fingerprints import digest
from tasks.project.problems import InputError
from tasks.runs.unmodified.shared_setup import SharedSetup

_WHOLE_HASH_DIGITS = 40
_GIT_SECONDS = 60
# Set inside git's hooks. They would turn our commands on the user's own repository.
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


def checkout(setup: SharedSetup, repository: str, commit: str) -> Path:
    """A folder with that commit's files, which runs copy and never write to."""
    origin = repository if is_remote(repository) else str(setup.project.resolve(repository))
    setup = replace(setup, variables=_for_git(setup.variables))

    def fetch(folder: Path) -> None:
        if not shutil.which("git"):
            raise InputError("A study with a `repository` needs git. Install it.")
        unreachable = f"git could not fetch {repository}."
        setup.run(["git", "init", "--quiet"], folder, unreachable)
        setup.run(["git", "remote", "add", "origin", origin], folder, unreachable)
        # A server sends a single commit only by its whole hash, and some will not even then.
        single = ["git", "fetch", "--quiet", "--depth=1", "origin", commit]
        if len(commit) < _WHOLE_HASH_DIGITS or not setup.succeeds(single, folder):
            setup.run(["git", "fetch", "--quiet", "--tags", "origin"], folder, unreachable)
        setup.run(
            ["git", "checkout", "--quiet", "--detach", f"{commit}^{{commit}}", "--"],
            folder,
            f"git could not check out the commit {commit} of {repository}.",
        )
        if (folder / ".gitmodules").exists():
            update = ["git", "submodule", "update", "--quiet", "--init", "--recursive"]
            setup.run(update, folder, f"git could not fetch the submodules of {repository}.")

    return setup.once(f"repositories/{digest(repository, commit)[:16]}", fetch)


def commit_of(folder: Path) -> str | None:
    """With `-dirty` after it if a tracked file differs. None if git tracks nothing there."""
    commit = _ask(folder, "rev-parse", "--verify", "HEAD")
    if not (commit and _ask(folder, "ls-tree", "HEAD")):
        return None
    edited = _ask(folder, "status", "--porcelain", "--untracked-files=no", "--", ".")
    return f"{commit}-dirty" if edited else commit


def _ask(folder: Path, *arguments: str) -> str | None:
    try:
        return subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env=_for_git(os.environ),
            capture_output=True,
            errors="replace",
            timeout=_GIT_SECONDS,
            check=True,
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return None


def _for_git(variables: Mapping[str, str]) -> dict[str, str]:
    kept = {name: it for name, it in variables.items() if name not in _LOCATING_VARIABLES}
    return kept | {"GIT_TERMINAL_PROMPT": "0"}
