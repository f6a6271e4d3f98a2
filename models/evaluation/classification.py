"""The `hf_classification` trainer: scores a checkpoint's labels for the texts of a file."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from models.evaluation.checkpoint import Checkpoint, in_batches, run_evaluation
from models.protocol import Job, JobError, Metric
from models.protocol.evaluation import CLASSIFICATION, ClassificationSettings
from models.protocol.scoring_rules import Protocol

_SCORING = "most likely label"
# The names that GLUE and most other sets give to a text, or to a pair of texts.
_TEXT_COLUMNS = (
    ("sentence1", "sentence2"),
    ("question1", "question2"),
    ("premise", "hypothesis"),
    ("question", "sentence"),
    ("text",),
    ("sentence",),
)
# A model that is this often right once its labels are swapped is not guessing.
_SWAPPED_ACCURACY = 0.7
_FEWEST_TO_SHOW_A_SWAP = 50


def evaluate(job: Job, settings: ClassificationSettings, checkpoint: Checkpoint) -> list[Metric]:
    examples = read_examples(Path(job.corpus["files"]["test"]["examples"]), settings)
    texts, labels = zip(*examples[: settings.limit], strict=True)

    import torch
    from transformers import AutoModelForSequenceClassification

    tokenizer, model = checkpoint.load(AutoModelForSequenceClassification)
    names: dict[int, str] = model.config.id2label
    truth = label_ids(labels, names, settings.labels)
    if tokenizer.pad_token is None or model.config.pad_token_id is None:
        checkpoint = replace(checkpoint, settings=replace(settings, batch_size=1))
    positions = getattr(model.config, "max_position_embeddings", None) or 2**20
    longest = settings.max_length or min(tokenizer.model_max_length, positions)

    @torch.inference_mode()
    def classify(batch: list[tuple[str, ...]]) -> list[Any]:
        inputs = tokenizer(
            *map(list, zip(*batch, strict=True)),
            padding=len(batch) > 1,
            truncation=True,
            max_length=longest,
            return_tensors="pt",
        )
        logits = model(**inputs.to(model.device)).logits
        if not logits.isfinite().all():
            raise JobError(f"the model's outputs are not finite with dtype {settings.dtype}")
        return list(logits.argmax(-1).tolist())

    predicted = in_batches(texts, classify, checkpoint, Path(job.workdir))
    if not settings.labels:
        refuse_swapped_labels(labels, truth, predicted, names)
    return [
        Metric(
            name=name,
            value=100 * value,
            split=settings.split,
            scoring=_SCORING,
            signature=protocol.signature,
            note=protocol.sentence,
        )
        for name, value, remark in _scores(truth, predicted, names)
        for protocol in [
            Protocol(
                model=checkpoint.label,
                rule=f"the {_SCORING} ({remark})",
                examples=len(truth),
                out_of=len(examples),
                details={"max_length": longest, "version": checkpoint.library},
            )
        ]
    ]


def read_examples(
    path: Path, settings: ClassificationSettings
) -> list[tuple[tuple[str, ...], str]]:
    """Each example's text, or pair of texts, and its label."""
    rows = _read_rows(path)
    if not rows:
        raise JobError("the corpus has no examples")
    present = [it for it in rows[0] if it is not None]
    columns: Sequence[str] = [it for it in (settings.text_column, settings.pair_column) if it]
    if not settings.text_column:
        columns = next((it for it in _TEXT_COLUMNS if set(it) <= set(present)), ())
    wanted = [*columns, settings.label_column]
    if not columns or not set(wanted) <= set(present):
        raise JobError(
            f"the corpus has the columns {', '.join(present)}. Name the right ones with "
            "`text_column`, `pair_column` and `label_column` under `config`"
        )
    for number, row in enumerate(rows, 1):
        if None in row or any(row.get(it) is None for it in wanted):
            raise JobError(f"example {number} of the corpus has too few fields, or too many")
    return [
        (tuple(str(row[it]) for it in columns), str(row[settings.label_column]).strip())
        for row in rows
    ]


def _read_rows(path: Path) -> list[dict[Any, Any]]:
    with path.open(encoding="utf-8", newline="\n") as stream:
        try:
            if path.suffix == ".jsonl":
                return [{**json.loads(line)} for line in stream if line.strip()]
            csv.field_size_limit(2**30)
            if path.suffix == ".tsv":
                # As in GLUE's files, a quotation mark is part of the text.
                return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
            return list(csv.DictReader(stream))
        except (ValueError, TypeError, csv.Error) as error:
            raise JobError(f"the corpus is not a valid {path.suffix} file: {error}") from None


def label_ids(
    labels: Sequence[str], names: Mapping[int, str], declared: Mapping[str, str]
) -> list[int]:
    """The model's class for each of the file's labels: by its name, or else by its number."""
    ids = {str(at): at for at in names} | {name.lower(): at for at, name in names.items()}
    meant = {label.lower(): name.lower() for label, name in declared.items()}
    found = {it: ids.get(meant.get(it.lower(), it.lower())) for it in labels}
    if unknown := [label for label, at in found.items() if at is None]:
        raise JobError(
            f'the corpus has the label "{unknown[0]}", and the model has '
            f"{', '.join(list(names.values())[:10])}. Match them with `labels` under `config`"
        )
    return [found[label] or 0 for label in labels]


def refuse_swapped_labels(
    labels: Sequence[str], truth: Sequence[int], predicted: Sequence[int], names: Mapping[int, str]
) -> None:
    """A file may number its classes otherwise than the model, which would look like a bad model."""
    usual: dict[str, int] = {}
    for (label, answer), _ in Counter(zip(labels, predicted, strict=True)).most_common():
        usual.setdefault(label, answer)
    swapped = [usual[label] for label in labels]
    right = sum(one == other for one, other in zip(swapped, predicted, strict=True))
    if (
        len(labels) >= _FEWEST_TO_SHOW_A_SWAP
        and swapped != list(truth)
        and len(set(usual.values())) == len(usual) > 1
        and right >= _SWAPPED_ACCURACY * len(labels)
    ):
        mapping = json.dumps({label: names[usual[label]] for label in sorted(usual)})
        raise JobError(
            "the corpus seems to number its classes otherwise than the model. If so, set "
            f"`labels: {mapping}` under `config`, and otherwise set the labels as they are"
        )


def _scores(
    truth: Sequence[int], predicted: Sequence[int], names: Mapping[int, str]
) -> list[tuple[str, float, str]]:
    """Each metric's name, its value as a fraction, and what a reader should know of it."""
    from sklearn.metrics import f1_score, matthews_corrcoef

    right = sum(one == other for one, other in zip(truth, predicted, strict=True))
    macro = f1_score(truth, predicted, average="macro", zero_division=0)
    scores = [
        ("accuracy", right / len(truth), f"{right:,} of {len(truth):,} are right"),
        ("macro_f1", float(macro), "the mean F1 of the classes"),
        ("mcc", float(matthews_corrcoef(truth, predicted)), "Matthews correlation"),
    ]
    if len(names) == 2:
        f1 = f1_score(truth, predicted, zero_division=0)
        scores.append(("f1", float(f1), f"the F1 of the class {names[1]}"))
    return scores


if __name__ == "__main__":
    sys.exit(run_evaluation(CLASSIFICATION, evaluate, sys.argv[1:]))
