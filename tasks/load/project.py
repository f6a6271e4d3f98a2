"""Brings the warehouse in step with every file of a project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tasks.load.checks import severity_rows, user_check_rows
from tasks.load.file_rows import FileRows, Source
from tasks.load.imports.loading import load_imports
from tasks.load.nights import load_nights
from tasks.load.notes import load_notes
from tasks.load.notes.files import record_files
from tasks.load.papers import paper_rows
from tasks.load.results import result_rows
from tasks.load.second_readings import load_second_readings
from tasks.load.sources import checksum, find_files, synchronize
from tasks.load.studies import study_rows
from tasks.load.studies.run_ids import paper_fingerprints, study_fingerprint
from tasks.load.suites import MAX_SUITE_BYTES, user_suite_rows
from tasks.load.vocabulary import load_vocabulary
from tasks.project.fingerprints import digest, rules_digest
from tasks.project.layout import MAX_FILE_BYTES, SETTINGS_FILE, Project, printable, read_text
from tasks.project.results import first_of_each_run
from tasks.project.settings import load_settings
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Reader
from warehouse.writer import Writer

_LOADED = "loaded"


def load_project(project: Project, writer: Writer, has_tickets: Callable[[str], bool]) -> None:
    """`has_tickets` says whether an unresolved ticket needs a file of a kind, such as `paper`."""
    settings = load_settings(project)
    record = record_files(project, writer, settings, has_tickets)
    vocabulary, vocabulary_text = load_vocabulary(project, writer)
    context = digest(rules_digest(), vocabulary_text)

    def source(
        path: Path,
        extract: Callable[[str, str], FileRows],
        *depends_on: str | None,
        identity: str | None = None,
        limit: int = MAX_FILE_BYTES,
    ) -> Source:
        name = project.relative(path)
        fingerprint = digest(*depends_on) if depends_on and all(depends_on) else None
        identity = identity and printable(identity)
        return Source(name, partial(_read, extract, path, name, limit), fingerprint, identity)

    def find(kind: str, folder: Path, *suffixes: str) -> tuple[list[Path], list[Source]]:
        return find_files(project, writer, kind, folder, suffixes, has_tickets)

    def study(text: str, name: str) -> FileRows:
        return study_rows(parse_yaml(text, name), project, writer, vocabulary)

    paths, unreachable = find("paper", project.root / "papers", ".yaml", ".yml")
    paper = partial(_paper_rows, project, vocabulary)
    paper_files = [source(path, paper, context, checksum(path)) for path in paths]
    synchronize(project, writer, "paper", paper_files + unreachable, parallel=True)

    load_notes(project, writer, record, settings.conventions, vocabulary, context)
    load_second_readings(project, writer, context)

    paths, unreachable = find("study", project.root / "studies", ".yaml", ".yml")
    papers = paper_fingerprints(writer)
    studies = [source(it, study, context, study_fingerprint(project, it, papers)) for it in paths]
    synchronize(project, writer, "study", studies + unreachable)

    result = partial(result_rows, vocabulary=vocabulary)
    paths, unreachable = find("result", project.results, ".json")
    # Clones that trained the same run each stored it. Whichever merged which, it counts once.
    names = {project.relative(path): path for path in paths}
    counted = [names[it] for it in sorted(first_of_each_run(list(names)).values())]
    results = [source(path, result, context, checksum(path)) for path in counted]
    synchronize(project, writer, "result", results + unreachable)
    load_imports(project, writer, vocabulary, context)

    paths, unreachable = find("check", project.root / "checks", ".sql")
    checks = [source(path, user_check_rows, identity=path.stem) for path in paths]
    synchronize(project, writer, "check", checks + unreachable)
    suite_paths, unreachable = find("suite", project.root / "expectations", ".json")
    queries = {it.stem for it in paths}
    suite = partial(user_suite_rows, writer, queries)
    suites = [
        source(
            it,
            suite,
            rules_digest(),
            checksum(it),
            str(it.stem in queries),
            identity=it.stem,
            limit=MAX_SUITE_BYTES,
        )
        for it in suite_paths
    ]
    synchronize(project, writer, "suite", suites + unreachable)
    severities = Source(SETTINGS_FILE, partial(severity_rows, settings, paths + suite_paths))
    synchronize(project, writer, "settings", [severities])
    load_nights(project, writer)
    if not is_loaded(writer):
        writer.set_state(_LOADED, "yes")


def _read(extract: Callable[[str, str], FileRows], path: Path, name: str, limit: int) -> FileRows:
    return extract(read_text(path, name, limit), name)


def _paper_rows(project: Project, vocabulary: Vocabulary, text: str, name: str) -> FileRows:
    return paper_rows(parse_yaml(text, name), project, vocabulary)


def is_loaded(reader: Reader) -> bool:
    """Whether every kind of file has been loaded since the database was last rebuilt."""
    return reader.state(_LOADED) is not None
