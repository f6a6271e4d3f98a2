"""A fingerprint of the code that decides what files mean, so that an upgrade rereads them."""

import hashlib
from functools import cache
from pathlib import Path

import models.protocol
import quality
import tasks

_SUFFIXES = (".py", ".sql", ".yaml")


@cache
def rules_digest() -> str:
    # All of `tasks`, since reading a study also derives its arms and its runs' ids.
    folders = (Path(package.__path__[0]) for package in (tasks, quality, models.protocol))
    rules = hashlib.sha256()
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix in _SUFFIXES:
            rules.update(path.read_bytes())
    return rules.hexdigest()
