"""How sure it is that a column holds its metric. A table's `metric` also falls on its sizes."""

import re

from tasks.project.labels import read_heading
from tasks.project.papers import ColumnEntry, Table
from tasks.project.vocabulary import Vocabulary

_NO_SCORE = re.compile(
    r"[#Δ∆±]|(?<![^\W\d_])(?:"
    r"param(?:eter)?|size|[kmgt]?flop|[kmg]?mac|time|speed(?:up)?|latency|throughput|fps|memory|mem"
    r"|cost|hour|day|m|sec(?:ond)?|epoch|step|iter(?:ation)?|token|example|sample|layer|depth|width"
    r"|head|dim|batch|lr|resolution|year|rank|delta|gain|diff(?:erence)?|drop|gap|change|saving"
    r"|improvement|std|sd|stderr|p-value"
    r")s?(?![^\W\d_])",
    re.IGNORECASE,
)


def names_no_system(row_label: str) -> bool:
    """Whether a row is one like `# Params` or `Δ over the baseline`."""
    return bool(_NO_SCORE.match(row_label))


def metric_origin(
    label: str, entry: ColumnEntry, table: Table, alone: bool, vocabulary: Vocabulary
) -> str:
    if entry.metric or not table.metric:
        return "named"
    if heading := read_heading(label, vocabulary)[0]:
        return "named" if heading == vocabulary.metric_for(table.metric) else "doubtful"
    if alone or entry.dataset or entry.split or entry.scoring or entry.factors:
        return "named"
    return "doubtful" if _NO_SCORE.search(label) else "inherited"
