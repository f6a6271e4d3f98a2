"""The vocabulary as rows of the warehouse."""

from tasks.load.file_rows import FileRows, Source
from tasks.load.sources import synchronize
from tasks.project.layout import VOCABULARY_FILE, Project, read_text
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.sources import LevelRow, MetricRow
from warehouse.writer import Writer

_LAST_GOOD = "vocabulary"


def read_vocabulary(project: Project) -> tuple[Vocabulary, str]:
    """The vocabulary as the user's file has it now, and that file's text."""
    path = project.root / VOCABULARY_FILE
    return _parsed(read_text(path, VOCABULARY_FILE) if path.exists() else "")


def load_vocabulary(project: Project, writer: Writer) -> tuple[Vocabulary, str]:
    """Load it into the warehouse. While the user's file is broken, its last valid text is used."""

    def read() -> FileRows:
        vocabulary, text = read_vocabulary(project)
        writer.set_state(_LAST_GOOD, text)
        return _rows(vocabulary)

    synchronize(project, writer, "vocabulary", [Source(VOCABULARY_FILE, read)])
    return _parsed(writer.state(_LAST_GOOD) or "")


def _parsed(text: str) -> tuple[Vocabulary, str]:
    return Vocabulary(parse_yaml(text, VOCABULARY_FILE)), text


def _rows(vocabulary: Vocabulary) -> FileRows:
    file_rows = FileRows("vocabulary")
    file_rows.extend(
        MetricRow(
            metric=name,
            direction=metric.direction,
            minimum=metric.range[0],
            maximum=metric.range[1],
            margin=metric.margin,
        )
        for name, metric in vocabulary.metrics.items()
    )
    file_rows.extend(
        LevelRow(factor=factor, level=level, spelling=spelling)
        for (factor, level), spelling in vocabulary.display_names.items()
    )
    return file_rows
