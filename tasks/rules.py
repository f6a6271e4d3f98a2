"""A fingerprint of the code that decides what files mean, so that an upgrade rereads them."""

import hashlib
from functools import cache
from pathlib import Path

import quality

_SUFFIXES = (".py", ".sql", ".yaml")


@cache
def rules_digest() -> str:
    tasks = Path(__file__).parent
    folders = (tasks / "project", tasks / "ingest", Path(quality.__file__).parent)
    rules = hashlib.sha256()
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix in _SUFFIXES:
            rules.update(path.read_bytes())
    return rules.hexdigest()
