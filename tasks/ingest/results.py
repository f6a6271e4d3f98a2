"""A finished run's file as rows of the warehouse."""

from datetime import UTC

from tasks.ingest.sources import Extract
from tasks.project.vocabulary import Vocabulary
from tasks.runs.results import RunRecord, parse_json


def extract_result(text: str, name: str, vocabulary: Vocabulary) -> Extract:
    run = parse_json(RunRecord, text, name)
    extract = Extract(run.run_id)
    extract.tables["runs"].append(
        run.model_dump(exclude={"metrics"})
        | {
            "ran_for": run.study_id,
            "finished_at": run.finished_at.astimezone(UTC).replace(tzinfo=None),
        }
    )
    extract.tables["run_metrics"].extend(
        metric.model_dump()
        | {
            "run_id": run.run_id,
            "metric": vocabulary.metric_for(metric.name) or metric.name,
            "point": {axis: str(at) for axis, at in metric.point.items()} or None,
        }
        for metric in run.metrics
    )
    return extract
