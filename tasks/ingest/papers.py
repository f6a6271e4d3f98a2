"""A paper file as rows of the warehouse."""

from tasks.ingest.claims import add_claims
from tasks.ingest.sources import Extract
from tasks.ingest.tables import PaperTables
from tasks.project.papers import Paper
from tasks.project.problems import suggest
from tasks.project.validation import validate
from tasks.project.vocabulary import Vocabulary
from tasks.project.yaml_files import YamlFile


def extract_paper(file: YamlFile, vocabulary: Vocabulary) -> Extract:
    paper = validate(Paper, file)
    extract = Extract(paper.id)
    metadata = paper.model_dump(exclude={"tables", "claims"})
    extract.tables["papers"].append({"paper_id": paper.id, **metadata})
    add_claims(PaperTables(paper, file, vocabulary, extract))

    metrics = {cell["metric"] for cell in extract.tables["cells"] if cell["metric"]}
    for metric in sorted(metrics - vocabulary.metrics.keys()):
        extract.notice(
            "vocabulary",
            f"{paper.id}/{metric}",
            "The vocabulary has no such metric, so it has no direction, range or margin. "
            + suggest(metric, vocabulary.metrics),
        )
    return extract
