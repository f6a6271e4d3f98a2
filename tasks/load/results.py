"""A finished run's file as rows of the warehouse."""

import re

from tasks.load.cell_rows import dataset_columns
from tasks.load.file_rows import FileRows
from tasks.project.results import RunRecord
from tasks.project.validation import parse_json
from tasks.resolve.names import protocol_name_key
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import naive_utc
from warehouse.rows.runs import RunMetricRow, RunRow

_SCORING_BY_TOKENIZER = {"13a": "detokenized", "none": "tokenized"}


def result_rows(text: str, name: str, vocabulary: Vocabulary) -> FileRows:
    run = parse_json(RunRecord, text, name)
    file_rows = FileRows(run.run_id)
    file_rows.add(
        RunRow(
            run_id=run.run_id,
            ran_for=run.study_id,
            arm=run.arm,
            factors=run.factors,
            seed=run.seed,
            status=run.status,
            scale=run.scale,
            dataset=run.dataset,
            **dataset_columns(run.dataset, vocabulary),
            device=run.device,
            versions=run.versions,
            seconds=run.seconds,
            finished_at=naive_utc(run.finished_at),
        )
    )
    for metric in run.metrics:
        scoring = metric.scoring or scoring_in(metric.signature)
        file_rows.add(
            RunMetricRow(
                run_id=run.run_id,
                metric=vocabulary.metric_name(metric.name),
                split=metric.split,
                split_key=protocol_name_key(metric.split),
                scoring=scoring,
                scoring_key=protocol_name_key(scoring),
                point={axis: str(at) for axis, at in metric.point.items()} or None,
                value=metric.value,
                not_finite=metric.not_finite,
                signature=metric.signature,
                note=metric.note,
            )
        )
    return file_rows


def scoring_in(signature: str | None) -> str | None:
    """The scoring that a sacrebleu signature implies. Scores from two tokenizers differ."""
    found = re.search(r"\btok[:.]([\w-]+)", signature or "")
    return _SCORING_BY_TOKENIZER.get(found[1], found[1]) if found else None
