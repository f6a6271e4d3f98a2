"""Tells scores from sizes, settings and differences, by a row's or a column's label."""

import re
from collections.abc import Sequence

from quality.labels import LABEL_JOINER
from tasks.resolve.meanings.axes import Line, Role
from tasks.resolve.meanings.paper_text import TableText
from tasks.resolve.meanings.parts import Part

_DIFFERENCE = re.compile(
    r"[Δ∆△](?! ?=)|\b(?:delta|diff(?:erence)?|improv(?:e|ement)?s?|impr?|(?-i:[Gg]ains?|[Gg]ap)"
    r"|increase|decrease|degradation|reduction)\b|^(?-i:[Dd]rop|[Cc]hange)$",
    re.IGNORECASE,
)
_RELATIVE = re.compile(r"(?:rel(?:ative)?|abs(?:olute)?|avg|average|perf\w*|%)\.? ?", re.IGNORECASE)
_SIZE = re.compile(
    r"^(?:#(?!\d+$)|№|no\. |num(?:ber)?\b|n$|total (?:number|count))"
    r"|\b(?:param(?:eter)?s?|size|counts?"
    r"|tokens|examples|samples|instances|sentences|documents|images|questions|words|hours|nodes"
    r"|edges|classes|users|items|length|len|cost|price|storage|[kmgt]flops?|vocab(?:ulary)?)\b",
    re.IGNORECASE,
)
_SETTING = re.compile(
    r"\b(?:epochs?|steps|iter(?:ation)?s?|layers|depth|width|heads|dim(?:ension)?s?|batch|lr"
    r"|learning rate|resolution|year|dropout|warm-?up|weight decay|temperature|seeds?|momentum"
    r"|epsilon|betas?\d?|clipping"
    r"|hidden|gpus|shots?|bits|version|date|d_\w+|context (?:length|window)|optimizer)\b"
    r"|^(?:[kλαβγϵε](?:_\w+)?|(?-i:h)|p_drop\w*|rank|id|no\.?|#|res\.?)$",
    re.IGNORECASE,
)
_NO_SCORE = re.compile(r"(?:std|sd|s\.d|stdev|std\.? ?(?:dev|err)\w*|stderr|p-?val\w*|ci)\.?", re.I)
_STATISTICS = re.compile(
    r"\b(?:statistics?|stats|(?:average|avg\.?) length|distributions?|composition|number of|counts"
    r"|(?:data(?:set)?|corpus) sizes?"
    r"|(?:overview|summary|details|description) of (?:\w+ ){0,3}"
    r"(?:data(?:sets?)?|corpora|benchmarks))\b",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"\b(?:hyper-? ?parameters?|configurations?|specifications?|(?:training|architectur\w+|model"
    r"|implementation|experiment\w*) (?:details|settings|setup))\b",
    re.IGNORECASE,
)
_RESULTS = re.compile(
    r"\b(?:results?|performances?|scores?|comparisons?|compared?|ablations?|evaluat\w+|effects?"
    r"|impact|accurac\w+|benchmarking|influence)\b",
    re.IGNORECASE,
)


def set_column_roles(columns: Sequence[Line]) -> None:
    for column in columns:
        column.role = column.role or _label_role(column.parts)
        if column.has_counts:
            column.role = column.role or "size"
        elif not column.has_numbers:
            column.role = column.role or "setting"


def set_row_roles(rows: Sequence[Line], are_systems: bool) -> None:
    """Among systems, only a label that says nothing else counts, since `Gap-CNN` is a name."""
    for row in rows:
        own = row.parts[: row.label.count(LABEL_JOINER) + 1]
        last = own[-1]
        if not are_systems:
            row.role = _label_role(own)
        elif (found := _DIFFERENCE.match(_RELATIVE.sub("", last.plain, count=1))) and (
            re.match(r"\.?(?: |$)", found.string[found.end() :])
        ):
            row.role = "difference"
        elif re.match(r"# ?[^\W\d_]|(?i:number of |param(?:eter)?s$)", last.plain):
            row.role = "size"


def _label_role(parts: Sequence[Part]) -> Role | None:
    """What a label says of its numbers, if they are no scores. Its last part decides."""
    if any(_DIFFERENCE.search(it.text) and not (it.system or it.dataset) for it in parts):
        return "difference"
    for part in reversed(parts):
        if part.metric:
            return "size" if part.metric.is_cost else None
        # `4 layers` and `depth = 6` only say where a score was measured.
        if part.dataset or part.is_level or part.like_system or part.shots is not None:
            return None
        if part.is_prompting:
            return None
        if _SETTING.search(part.plain or part.text):
            return None if part.like_metric and "learning" not in part.name.lower() else "setting"
        if part.like_metric and not part.arrow:
            return None
        if _SIZE.search(part.plain) and not part.is_size:
            return "size"
    return None


def is_spread(line: Line) -> bool:
    """Whether it holds standard deviations or p-values, which have no role."""
    return bool(_NO_SCORE.fullmatch(line.parts[-1].plain))


def table_role(systems: Sequence[Line], measured: Sequence[Line], text: TableText) -> Role | None:
    """The role of all the numbers in a table of hyperparameters or of a dataset's statistics."""
    for lines in (systems, measured):
        if 10 * sum(bool(it.metric and it.metric.better) for it in lines if not it.role) > len(
            lines
        ):
            return None
    title = re.sub(r"(?i)evaluation (?:data|bench|set|task)", "", text.title.text)
    if sum(it.role == "size" for it in systems) > len(systems) / 3:
        return "size"
    is_unnamed = not any(it.value("dataset") or it.metric for it in measured)
    if (
        is_unnamed
        and 3 * sum(it.role == "setting" and it.has_numbers for it in measured) > len(measured) > 3
    ):
        return "setting"
    if any(it.better for it in text.title.caption_metrics) or _RESULTS.search(title):
        return None
    return "setting" if _SETTINGS.search(title) else "size" if _STATISTICS.search(title) else None


def gives_results(systems: Sequence[Line], scored: Sequence[Line], text: TableText) -> bool:
    """Whether anything suggests that the lines that have no other role hold scores."""
    if any(it.metric or it.better or it.value("dataset") for it in (*systems, *scored)):
        return True
    return bool(
        _RESULTS.search(text.caption.text)
        or text.title.caption_metrics
        or any(part.like_system for it in systems for part in it.parts)
    )
