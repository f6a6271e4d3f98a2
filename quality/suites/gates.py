"""The suites that each table's incoming rows must meet, and which files fail them.

A reported value has no range here: an impossible one is a fact about its paper, and is loaded.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from quality.errors import ExpectationCrashed
from quality.suites.results import JsonObject, forget_validations, store_validation
from warehouse.reader import Reader, Row
from warehouse.writer import Writer


@dataclass(frozen=True)
class Gate:
    """The keys, ranges and references that one table's incoming rows must satisfy."""

    named_by: str
    """The column that tells a person which row is meant."""
    key: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    not_negative: tuple[str, ...] = ()
    references: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For a column, the table and the column that must hold each of its values."""
    within_metric_range: bool = False


_CELL = ("cells", "cell_id")
_CLAIM = ("claims", "subject")

GATES = {
    "papers": Gate("paper_id", key=("paper_id",), required=("paper_id",)),
    "cells": Gate(
        "cell_id",
        key=("cell_id",),
        required=("text", "status"),
        not_negative=("rounding_tolerance", "uncertainty"),
        references={"paper_id": ("papers", "paper_id")},
    ),
    "quotes": Gate("cell_id", key=("cell_id",), references={"cell_id": _CELL}),
    "claims": Gate("subject", key=("subject",), required=("kind",)),
    "claim_cells": Gate(
        "subject",
        required=("treatment_cell",),
        references={"treatment_cell": _CELL, "baseline_cell": _CELL},
    ),
    "study_arms": Gate("arm", key=("study_id", "arm")),
    "study_claims": Gate("subject", references={"subject": _CLAIM}),
    "study_cells": Gate("cell_id", key=("study_id", "cell_id"), references={"cell_id": _CELL}),
    "study_runs": Gate("arm", key=("study_id", "run_id")),
    "runs": Gate("run_id", key=("run_id",), required=("seed", "status"), not_negative=("seconds",)),
    "run_metrics": Gate(
        "metric",
        key=("run_id", "metric", "split", "point"),
        references={"run_id": ("runs", "run_id")},
        within_metric_range=True,
    ),
    "imported_values": Gate("metric", not_negative=("seconds",), within_metric_range=True),
}


# sacrebleu gives a perfect translation 100.00000000000004.
FLOAT_SLACK = 1e-6


def find_rejections(
    frames: Mapping[str, pl.DataFrame], writer: Writer, kind: str
) -> dict[str, str]:
    """For each file that has a row at fault, what is wrong with its first.

    `frames` holds the rows of the new and changed files of one kind, such as `paper`, by table.
    """
    batches = [
        _GateBatch(table, frames, writer)
        for table in GATES
        if table in frames and not frames[table].is_empty()
    ]
    # A rejected file is read again by every check, which must not cost a validation each time.
    state, asset = f"rejected {kind}", f"{kind} files"
    earlier = json.loads(writer.state(state) or "{}")
    rejections: dict[str, str] = earlier.get("rejections", {})
    if rejections and earlier["digest"] == _digest(batches):
        return rejections
    if earlier:
        # Its files have been corrected or deleted since, or are validated again below.
        writer.set_state(state, "{}")
        forget_validations(writer, "is_gate and asset = ? and not success", asset)

    rejections = {}
    for batch in batches:
        rejections = batch.validate(writer, asset) | rejections
    if rejections:
        digest = _digest(batches, only=list(rejections))
        writer.set_state(state, json.dumps({"digest": digest, "rejections": rejections}))
    return rejections


class _GateBatch:
    """One table's incoming rows, with the suite `gate.<table>` and the columns that it reads.

    An expectation sees one frame, so references and ranges are joined in as further columns.
    """

    def __init__(self, table: str, frames: Mapping[str, pl.DataFrame], reader: Reader) -> None:
        self._gate = gate = GATES[table]
        self.suite: JsonObject = {"name": f"gate.{table}", "meta": {}, "expectations": []}
        self._faults: list[str] = []
        self._columns: dict[str, pl.Expr] = {}
        rows = frames[table]

        for name in gate.required:
            fault = f"has no {name}. Give one."
            self._expect("not_be_null", pl.col(name), fault)
        for name in gate.not_negative:
            fault = f"has a negative {name}. Correct it."
            self._expect("be_between", pl.col(name), fault, min_value=0)
        if gate.key:
            key = pl.struct(gate.key).struct.json_encode().alias(", ".join(gate.key))
            fault = f"has the {' and '.join(gate.key)} of another. Make them differ."
            self._expect("be_unique", key if len(gate.key) > 1 else pl.col(gate.key[0]), fault)
        for name, (other, target) in gate.references.items():
            query = f"select {target} from internal.{other}"
            known = frames[other] if other in frames else reader.polars(query)
            found = pl.col(name).is_in(known[target].implode()).fill_null(True)
            fault = f"has a {name} that is not among the loaded {other}."
            self._expect("be_in_set", found.alias(f"{name}_is_in_{other}"), fault, value_set=[True])
        if gate.within_metric_range:
            ranges = reader.polars("select metric, minimum, maximum from internal.metrics")
            rows = rows.join(ranges, on="metric", how="left", maintain_order="left")
            below, above = pl.col("minimum") - pl.col("value"), pl.col("value") - pl.col("maximum")
            excess = pl.max_horizontal(below, above, 0).alias("distance_from_metric_range")
            fault = (
                "lies outside that metric's range. Correct what measured it and delete this file, "
                "or widen the `range` in vocabulary.yaml."
            )
            self._expect("be_between", excess, fault, max_value=FLOAT_SLACK)

        shown = ["source_id", gate.named_by, *(["value"] if gate.within_metric_range else [])]
        self.frame = rows.select(**{name: pl.col(name) for name in shown} | self._columns)

    def _expect(self, to: str, column: pl.Expr, fault: str, **kwargs: object) -> None:
        """`fault` ends the sentence about a row that breaks the expectation."""
        name = column.meta.output_name()
        self._columns[name] = column
        self._faults.append(fault)
        self.suite["expectations"].append(
            {"type": f"expect_column_values_to_{to}", "kwargs": {"column": name, **kwargs}}
        )

    def validate(self, writer: Writer, asset: str) -> dict[str, str]:
        """Run the suite and store its results. Return the rejections, by file."""
        from quality.suites import checkpoint

        frame = self.frame.select(list(self._columns)).to_pandas()
        validation = checkpoint.run_checkpoint(self.suite, asset, frame)
        for why in validation.crashes().values():
            raise ExpectationCrashed(f"The suite {self.suite['name']} crashed: {why}")
        store_validation(writer, validation, asset, self._names_of, digest=None)

        rejections: dict[str, str] = {}
        for fault, positions in zip(self._faults, validation.unexpected_positions, strict=True):
            first_rows = self.frame[positions].unique("source_id", keep="first")
            for row in first_rows.iter_rows(named=True):
                value = f" is {row['value']}, and" if self._gate.within_metric_range else ""
                rejections.setdefault(row["source_id"], f"{self._name(row)}{value} {fault}")
        return rejections

    def _names_of(self, positions: Sequence[int]) -> list[str]:
        return [self._name(row) for row in self.frame[list(positions)].iter_rows(named=True)]

    def _name(self, row: Row) -> str:
        return f'{row["source_id"]}: "{row[self._gate.named_by]}"'


def _digest(batches: Sequence[_GateBatch], only: Sequence[str] | None = None) -> str:
    """Of the suites and their rows, or the rows of some files. Their order does not count."""
    digest = hashlib.sha256()
    for batch in batches:
        rows = batch.frame if only is None else batch.frame.filter(pl.col("source_id").is_in(only))
        if not rows.is_empty():
            digest.update(json.dumps(batch.suite).encode())
            digest.update(rows.hash_rows().sort().to_numpy().tobytes())
    return digest.hexdigest()
