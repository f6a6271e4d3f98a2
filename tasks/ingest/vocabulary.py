"""The vocabulary as rows of the warehouse."""

from functools import cache

from tasks.ingest.sources import Extract, Source, synchronize
from tasks.project.layout import VOCABULARY_FILE, Project, read_text
from tasks.project.vocabulary import Vocabulary
from tasks.project.yaml_files import parse_yaml
from warehouse.writer import Writer

_LAST_GOOD = "vocabulary"


def load_vocabulary(project: Project, writer: Writer) -> tuple[Vocabulary, str]:
    """The vocabulary and its text. While the user's file is broken, its last good text stands."""
    path = project.root / VOCABULARY_FILE
    parse = cache(_parse)

    def extract() -> Extract:
        text = read_text(path, VOCABULARY_FILE) if path.exists() else ""
        rows = _rows(parse(text))
        writer.set_state(_LAST_GOOD, text)
        return rows

    synchronize(project, writer, "vocabulary", [Source(VOCABULARY_FILE, extract)])
    text = writer.state(_LAST_GOOD) or ""
    return parse(text), text


def _parse(text: str) -> Vocabulary:
    return Vocabulary(parse_yaml(text, VOCABULARY_FILE))


def _rows(vocabulary: Vocabulary) -> Extract:
    extract = Extract("vocabulary")
    extract.tables["metrics"] = [
        {"metric": name, "direction": metric.direction, "margin": metric.margin}
        | {"minimum": metric.range[0], "maximum": metric.range[1]}
        for name, metric in vocabulary.metrics.items()
    ]
    extract.tables["levels"] = [
        {"factor": factor, "level": level, "spelling": spelling}
        for (factor, level), spelling in vocabulary.display_names.items()
    ]
    return extract
