"""From a study's choice of corpus to the plain files that a trainer reads.

A corpus is identified by its checksums when its study is loaded, and fetched only when a run
needs it.
"""

import hashlib
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock

from models.writing_systems import WORD_SCORINGS, scoring_if_unspaced
from tasks.project.corpora import corpus_files
from tasks.project.corpora.catalogue import CATALOGUE
from tasks.project.corpora.corpus_files import (
    WHOLE,
    find_files,
    fingerprint,
    read_segments,
    write_segments,
)
from tasks.project.corpora.downloads import DownloadInterrupted as DownloadInterrupted
from tasks.project.corpora.downloads import download
from tasks.project.corpora.evaluation_sets import prepare_test_set
from tasks.project.layout import Project
from tasks.project.problems import InputError, suggest
from tasks.project.settings import load_settings
from tasks.project.studies import CorpusChoice
from warehouse.files import replace_text

Corpus = dict[str, Any]

# A single text keeps this share of its last lines for test, and as many before them for dev.
HELD_OUT_SHARE = 0.05
# Shorter segments, such as "Thank you.", repeat in any text.
OVERLAP_MIN_WORDS = 4
FACTS = "facts.json"


def identify_corpus(
    choice: CorpusChoice, project: Project, study_file: str, as_text: bool
) -> Corpus:
    """`as_text`: the trainer needs lines of text, and cannot make do with any folder."""
    if choice.name:
        if choice.name not in CATALOGUE:
            raise InputError(
                f'There is no corpus named "{choice.name}". {suggest(choice.name, CATALOGUE)} '
                "A folder is written {path: FOLDER, source: de, target: en}."
            )
        named = CATALOGUE[choice.name]
        languages = {"source": named.source, "target": named.target}
        return choice.model_dump() | languages | {"checksums": named.checksums}

    place, cache = project.locate(choice.path or "", study_file), project.home / "checksums"
    if as_text or choice.target:
        files = find_files(place, choice.source, choice.target)
        checksums = corpus_files.remembered(corpus_files.text_checksums, files, cache)
    else:
        files = corpus_files.folder_files(place)
        checksums = corpus_files.remembered(corpus_files.folder_checksums, files, cache)
    located = {"name": place.name, "path": project.relative(place), "checksums": checksums}
    return choice.model_dump() | located


def with_scoring_for(corpus: Corpus, config: dict[str, Any], project: Project) -> dict[str, Any]:
    """The config, with the scoring that the trainer uses for a target with no word spaces.

    That puts it in the run's id, so that a stored BLEU over words is not taken for it.
    """
    if not corpus["path"] or config.get("scoring", "detokenized") not in WORD_SCORINGS:
        return config
    files = find_files(project.resolve(corpus["path"]), corpus["source"], corpus["target"])
    scoring = scoring_if_unspaced(read_segments(files["dev.target"]))
    return config | {"scoring": scoring} if scoring else config


def prepare_corpus(corpus: Corpus, project: Project) -> Corpus:
    """The corpus as a job describes it. Raises InputError if its files cannot be had."""
    if "folder" in corpus["checksums"]:
        # It is verified with the command's other files, whatever its line endings.
        return corpus | {"path": str(project.resolve(corpus["path"]))}

    folder = project.home / cache_of(corpus)
    folder.mkdir(parents=True, exist_ok=True)
    facts = folder / FACTS
    if corpus.get("is_test_set"):
        return prepare_test_set(corpus, project, folder, facts)
    with FileLock(folder / "lock"):
        if not facts.exists():
            _copy_verified(corpus, project, folder)
            replace_text(facts, json.dumps({"test_overlap": _test_overlap(folder)}))

    sides = ("source", "target") if corpus["source"] else ("target",)
    files = {
        split: {side: str(folder / f"{split}.{side}") for side in sides}
        for split in corpus_files.SPLITS
    }
    found: Corpus = json.loads(facts.read_text(encoding="utf-8"))
    where = corpus["path"] and str(project.resolve(corpus["path"]))
    return corpus | found | {"path": where, "files": files, "cache": str(folder)}


def cache_of(corpus: Corpus) -> str:
    """The folder of a text's plain files, under the project's home."""
    key = hashlib.sha256(json.dumps(corpus["checksums"], sort_keys=True).encode()).hexdigest()
    return f"corpora/{key[:16]}"


def _copy_verified(corpus: Corpus, project: Project, folder: Path) -> None:
    for part, (origin, segments) in _originals(corpus, project, folder).items():
        write_segments(folder / part, segments)
        checksum, count = fingerprint(read_segments(folder / part))
        if checksum != corpus["checksums"].get(part):
            raise InputError(f"{origin} is not the expected text: its checksum differs.")
        if part == WHOLE:
            _cut(folder, count)


def _originals(
    corpus: Corpus, project: Project, folder: Path
) -> dict[str, tuple[str, Iterable[str]]]:
    """For each part, where it comes from and its lines."""
    if corpus["path"]:
        place = project.resolve(corpus["path"])
    elif build := CATALOGUE[corpus["name"]].build:
        origin = f"The installed corpus {corpus['name']}"
        return {
            f"{split}.{side}": (origin, [pair[at] for pair in pairs])
            for split, pairs in build().items()
            for at, side in enumerate(("source", "target"))
        }
    else:
        local = load_settings(project).corpora
        place = project.resolve(local or ".") / corpus["name"]
        if not (local and place.exists()):
            urls = CATALOGUE[corpus["name"]].urls
            return {part: (url, _download(url, corpus, folder)) for part, url in urls.items()}
    files = find_files(place, corpus["source"], corpus["target"])
    return {part: (str(path), read_segments(path)) for part, path in files.items()}


def _download(url: str, corpus: Corpus, folder: Path) -> Iterable[str]:
    path = download(url, corpus["name"], folder)
    try:
        yield from read_segments(path)
    finally:
        path.unlink()


def _cut(folder: Path, lines: int) -> None:
    held_out = int(lines * HELD_OUT_SHARE)
    if not held_out:
        raise InputError(f"A text of {lines} lines is too short to cut into train, dev and test.")
    segments = read_segments(folder / WHOLE)
    for split, count in (("train", lines - 2 * held_out), ("dev", held_out), ("test", held_out)):
        write_segments(folder / f"{split}.target", islice(segments, count))
    (folder / WHOLE).unlink()


def _test_overlap(folder: Path) -> int:
    """How many test segments also stand, word for word, in the training data."""
    side = "source" if (folder / "test.source").exists() else "target"
    test = [
        s for s in read_segments(folder / f"test.{side}") if len(s.split()) >= OVERLAP_MIN_WORDS
    ]
    seen = set(test).intersection(read_segments(folder / f"train.{side}"))
    return sum(segment in seen for segment in test)
