"""Finds the files that a command may read: the source in its folder, and what it names."""

import glob
import json
import os
import re
import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from stat import S_ISREG
from typing import Any, Literal

from tasks.project.commands.schema import PLACEHOLDER
from tasks.project.fingerprints import checksums_by_line_ending, digest
from tasks.project.layout import SETTINGS_FILE, VOCABULARY_FILE, Project
from tasks.project.problems import InputError
from tasks.project.settings import load_settings
from tasks.project.studies import Trainer
from warehouse.files import replace_text

MOST_FILES = 20_000
"""That identify one command, apart from its corpus."""
MOST_FILES_SEARCHED = 1_000_000

CODE_SUFFIXES = frozenset((
    ".py", ".pyx", ".pxd", ".ipynb", ".sh", ".bash", ".zsh", ".sbatch", ".slurm", ".pbs", ".r",
    ".rmd", ".jl", ".js", ".mjs", ".cjs", ".ts", ".lua", ".pl", ".pm", ".perl", ".rb", ".m", ".c",
    ".cc", ".cpp", ".cxx", ".h", ".hpp", ".cu", ".cuh", ".f", ".f90", ".go", ".rs", ".java", ".kt",
    ".scala", ".swift", ".cs", ".hs", ".ml", ".stan", ".awk", ".mk", ".cmake", ".smk", ".nf",
))  # fmt: skip
_CONFIG_SUFFIXES = frozenset((
    ".yaml", ".yml", ".toml", ".json", ".json5", ".jsonnet", ".libsonnet", ".ini", ".cfg", ".conf",
    ".gin", ".prototxt", ".pbtxt",
))  # fmt: skip
_BUILD_FILES = ("Makefile", "makefile", "Snakefile", "justfile", "Justfile")
_BINARIES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_LOG_SUFFIXES = (".log", ".out", ".err", ".pyc")
# JSON that the command does not name is data, not a config, past this size.
_MOST_JSON_BYTES = 2**20
# So are files that end in .json, or have no suffix, where one folder has more than this many.
_MOST_FILES_ALIKE = 1000

_INSTALLED = ("__pycache__", "node_modules", "site-packages")
_OWN_FILES = (SETTINGS_FILE, VOCABULARY_FILE, "tickets.jsonl", "warehouse.duckdb")
# With the suffixes of the files that remeasure keeps in each.
_OWN_FOLDERS = {
    "papers": (".yaml", ".yml"),
    "studies": (".yaml", ".yml"),
    "checks": (".sql",),
    "expectations": (".json",),
    "record": (".md", ".markdown"),
    "sources": (),
    "results": (".json", ".jsonl", ".files", ".writes"),
    "nights": (".json",),
    "reports": ("latest.html", "digest.json"),
}

_OUTPUT_OPTION = re.compile(
    r"(.*\.)?-*(>+|o|(out|output|save|dump|log|write|export)([-_]?(file|path|to|dir|folder))?)",
    re.IGNORECASE,
)
_SCRATCH_OPTION = re.compile(
    r"(.*\.)?-*(out|output|save|log|logging|work|cache|tmp|temp)[-_]?(dir|folder|root)",
    re.IGNORECASE,
)
# File times are coarse, so what changed this recently may change again under the same time.
_SETTLED_NANOSECONDS = 2 * 10**9

Role = Literal["source", "named", "corpus"]


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file that a command may read, and why it is thought to."""

    path: str
    stat: os.stat_result
    role: Role

    @property
    def stamp(self) -> list[int]:
        return [self.stat.st_size, self.stat.st_mtime_ns, self.stat.st_ctime_ns]


class CommandInputs:
    """The files of a study's command on this machine, by their paths from the project's folder.

    Those names are the same in every clone, and on a worker that was sent a copy.
    """

    def __init__(
        self,
        project: Project,
        trainer: Trainer,
        config: Mapping[str, Any],
        corpus: Mapping[str, Any] | None,
    ) -> None:
        self.project, self.trainer, self.config = project, trainer, config
        self.folder_name = trainer.folder or "."
        self.folder = project.resolve(self.folder_name)
        # A corpus of aligned text has checksums of its own.
        self.corpus_name: str | None = (
            corpus["path"] if corpus and "folder" in corpus["checksums"] else None
        )
        code = [trainer.commit] if trainer.commit else []
        self.key = digest(trainer.command, trainer.folder, trainer.env, trainer.version, *code)[:16]
        self._searched = 0

    def name_of(self, word: str) -> str:
        """The name of a path that starts from the command's folder."""
        start = Path(self.folder_name, self.trainer.start_in or "")
        return word if word.startswith("~/") else os.path.normpath(start / word)

    @cached_property
    def output_names(self) -> tuple[str, ...]:
        """What follows an option such as `--out`, unless it holds the command's own folder."""
        return tuple(
            self.name_of(word)
            for option, word in self._words()
            if _OUTPUT_OPTION.fullmatch(option) and not self._holds_folder(word)
        )

    def find(self) -> dict[str, InputFile]:
        """The files as they are now, including any that runs wrote. Raises InputError."""
        self._searched = 0
        found: dict[str, InputFile] = {}
        if not self.trainer.repository:
            found |= self._walk(str(self.folder), self.folder_name, "source")
            for name in self.trainer.environment.requirements if self.trainer.environment else []:
                found |= _file(
                    str(self.folder / name), os.path.normpath(Path(self.folder_name, name)), "named"
                )
        for word in (self.trainer.env or {}).get("PYTHONPATH", "").split(os.pathsep):
            if self._is_here(word) and not self._is_installed(self._path(word)):
                found |= self._walk(self._path(word), self.name_of(word), "source")
        for option, word in self._words():
            for each in filter(self._is_here, self._spellings(word)):
                found |= self._named(option, each)
        if self.corpus_name:
            place = str(self.project.resolve(self.corpus_name))
            found |= self._walk(place, self.corpus_name, "corpus")
            found |= _file(place, self.corpus_name, "corpus")
        return found

    def checksums(self, files: Mapping[str, InputFile]) -> dict[str, list[str]]:
        """Each file's `checksums_by_line_ending`. Only new and changed files are read."""
        key = digest(str(self.folder), self.key, self.corpus_name)
        cache = self.project.home / "checksums" / "commands" / key[:32]
        known: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError):
            known = json.loads(cache.read_bytes())
        sums, settled, has_news = {}, time.time_ns() - _SETTLED_NANOSECONDS, False
        for name, file in files.items():
            stamp, sums[name] = known.get(name, (None, []))
            if stamp == file.stamp:
                continue
            try:
                sums[name] = list(checksums_by_line_ending(Path(file.path)))
            except InputError:
                # A running trainer may have deleted it. What we cannot read, neither can it.
                del sums[name]
                continue
            if file.stat.st_ctime_ns < settled:
                known[name], has_news = [file.stamp, sums[name]], True
        if has_news:
            with suppress(OSError):
                replace_text(cache, json.dumps(known))
        return sums

    def _words(self) -> Iterator[tuple[str, str]]:
        """Each word that may be a path, with the option that comes before it."""
        words = []
        flags = (it for levels in (self.trainer.flags or {}).values() for it in levels.values())
        for word in chain(self.trainer.command or [], *flags):
            words.append(word)
            if " " in word:  # As in [sh, -c, "python train.py"].
                with suppress(ValueError):
                    words += shlex.split(word)
        for before, word in zip(["", *words], words, strict=False):
            option, equals, value = word.partition("=")
            yield before, word
            for each in dict.fromkeys([value, *value.split(",")] if equals else word.split(",")):
                yield option if equals else before, each.removeprefix("@")
            if re.match(r"-\w.", word):
                yield word[:2], word[2:]
        yield from _texts("", self.config)
        # A variable that names a folder mostly names a cache or an installation.
        for option, word in (self.trainer.env or {}).items():
            if os.path.isfile(self._path(word)):  # noqa: PTH113
                yield option, word

    def _is_here(self, word: str) -> bool:
        """With a `repository`, a relative path is in that, and its commit identifies the file."""
        return word.startswith(("/", "~")) if self.trainer.repository else bool(word)

    def _spellings(self, word: str) -> list[str]:
        """A path such as `data/{dataset}.csv` names every file that it could stand for."""
        if not (self.trainer.metrics and "/" in word and PLACEHOLDER.search(word)):
            return [word]
        if word.startswith("{") or "{seed}" in word:
            return []
        pattern = PLACEHOLDER.sub("*", glob.escape(word))
        return sorted(glob.glob(pattern, root_dir=self._path("")))  # noqa: PTH207

    def _path(self, word: str) -> str:
        # Unlike Path's methods, these accept any word: a long one, or `~nobody`.
        start = self.folder / (self.trainer.start_in or "")
        return os.path.join(start, os.path.expanduser(word))  # noqa: PTH111, PTH118

    def _holds_folder(self, word: str) -> bool:
        return self.folder.is_relative_to(os.path.normpath(self._path(word)))

    def _named(self, option: str, word: str) -> dict[str, InputFile]:
        path, name = self._path(word), self.name_of(word)
        if not os.path.exists(path) or self._holds_folder(word):  # noqa: PTH110
            return {}
        if _SCRATCH_OPTION.fullmatch(option) or self._is_installed(path):
            return {}
        if Path(path).is_dir():
            return dict(self._walk(path, name, "named"))
        outside = not Path(os.path.normpath(path)).is_relative_to(self.folder)
        is_installed = outside and word.startswith(("/", "~"))
        is_interpreter = is_installed and os.access(path, os.X_OK) and _starts_with(path, _BINARIES)
        if is_interpreter or name.endswith(_LOG_SUFFIXES) or self._is_own(path):
            return {}
        return _file(path, name, "named")

    def _is_installed(self, path: str) -> bool:
        """Whether it lies in a virtual environment, other than one that holds the trainer."""
        return any(
            (it / "pyvenv.cfg").is_file() or (it / "conda-meta").is_dir()
            for it in (Path(path), *Path(path).parents)
            if not self.folder.is_relative_to(it) and os.access(it, os.X_OK)
        )

    @cached_property
    def _record(self) -> str | None:
        with suppress(InputError):
            if record := load_settings(self.project).record:
                return str(self.project.resolve(record))
        return None

    def _is_own(self, path: str) -> bool:
        """Whether it is one of remeasure's files in this project."""
        path = os.path.normpath(path)
        if self._record and path.startswith(f"{self._record}/") and path.endswith(".md"):
            return True
        if not path.startswith(root := f"{self.project.root}/"):
            return False
        top, _, inner = path.removeprefix(root).partition("/")
        in_own_folder = inner.endswith(_OWN_FOLDERS.get(top, ()))
        return in_own_folder or top in (*_OWN_FILES, ".remeasure")

    def _walk(self, start: str, start_name: str, role: Role) -> Iterator[tuple[str, InputFile]]:
        """Follows links, but enters no folder twice."""
        pending, seen = [(os.path.normpath(start), start_name)], set()
        while pending:
            folder, folder_name = pending.pop()
            try:
                stat = Path(folder).stat()
                if (stat.st_dev, stat.st_ino) in seen:
                    continue
                seen.add((stat.st_dev, stat.st_ino))
                is_settled = stat.st_ctime_ns < time.time_ns() - _SETTLED_NANOSECONDS
                listing = (_listing if is_settled else _listing.__wrapped__)(
                    folder, stat.st_ctime_ns
                )
            except OSError:
                continue
            is_environment = "pyvenv.cfg" in listing.files or "conda-meta" in listing.folders
            if is_environment and folder != str(self.folder):
                continue
            self._searched += (len(listing.files) + 1) * (role != "corpus")
            if self._searched > MOST_FILES_SEARCHED:
                raise too_large(start, MOST_FILES_SEARCHED, "files")
            prefix = "" if folder_name == "." else f"{folder_name}/"
            for each in listing.sources if role == "source" else listing.files:
                path = f"{folder}/{each}"
                is_log = role == "named" and each.endswith(_LOG_SUFFIXES)
                if not (is_log or self._is_own(path)):
                    files = _file(path, prefix + each, role)
                    yield from (it for it in files.items() if _counts(each, it[1]))
            pending += [
                (f"{folder}/{each}", prefix + each)
                for each in reversed(listing.folders)
                if not self._is_skipped(folder, each, listing, is_environment)
            ]

    def _is_skipped(self, folder: str, name: str, listing: "_Listing", environment: bool) -> bool:
        path = f"{folder}/{name}"
        if name in _INSTALLED or path == str(self.project.home):
            return True
        if environment and name in ("bin", "lib", "lib64", "include", "share", "conda-meta"):
            return True
        is_own = path == self._record or (name in _OWN_FOLDERS and SETTINGS_FILE in listing.files)
        # People keep scripts beside their studies, and may call a package `sources`.
        may_hold_code = name == "studies" and folder == str(self.project.root)
        return is_own and not (may_hold_code or Path(path, "__init__.py").exists())


def too_large(place: object, limit: int, what: str) -> InputError:
    return InputError(
        f"{place} holds more than {limit:,} {what}, which is the limit for identifying a command. "
        "Give the trainer a smaller `folder`, and name large data as `corpus: {path: FOLDER}`."
    )


def is_code(name: str) -> bool:
    return suffix(name) in CODE_SUFFIXES or not suffix(name)


def suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122


@dataclass(frozen=True)
class _Listing:
    folders: list[str]
    files: list[str]
    sources: list[str]
    """The files that may be source, by their names."""


@lru_cache(maxsize=50_000)
def _listing(folder: str, _changed_at: int) -> _Listing:
    """Cached, since many studies may share a large folder."""
    folders: list[str] = []
    files: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if not entry.name.startswith("."):
                    (folders if entry.is_dir() else files).append(entry.name)
    sources = [it for it in files if is_code(it) or suffix(it) in _CONFIG_SUFFIXES]
    for kind in (".json", ""):
        if sum(suffix(it) == kind for it in sources) > _MOST_FILES_ALIKE:
            sources = [it for it in sources if suffix(it) != kind]
    if SETTINGS_FILE in files:
        sources = [it for it in sources if it not in _OWN_FILES]
    return _Listing(sorted(folders), files, sources)


def _file(path: str, name: str, role: Role) -> dict[str, InputFile]:
    with suppress(OSError):
        if S_ISREG((stat := os.stat(path)).st_mode):  # noqa: PTH116
            return {name: InputFile(path, stat, role)}
    return {}


def _counts(name: str, file: InputFile) -> bool:
    if file.role != "source" or name in _BUILD_FILES:
        return True
    if suffix(name) == ".json":
        return file.stat.st_size <= _MOST_JSON_BYTES
    return bool(suffix(name)) or _starts_with(file.path, (b"#!",))


def _starts_with(path: str, starts: tuple[bytes, ...]) -> bool:
    with suppress(OSError), Path(path).open("rb") as stream:
        return stream.read(4).startswith(starts)
    return False


def _texts(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and "\0" not in value:
        yield key, value
    elif isinstance(value, Mapping):
        for inner_key, inner in value.items():
            yield from _texts(str(inner_key), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(key, inner)
