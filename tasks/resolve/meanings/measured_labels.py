"""Reads datasets, subsets and metrics from the labels of rows and columns."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tasks.resolve.meanings.axes import Kind, Line
from tasks.resolve.meanings.parts import Part, is_coined, names_metric
from tasks.resolve.meanings.system_names import column_variant
from tasks.resolve.metrics import Metric, unlisted_metric
from tasks.resolve.names import spelling_key
from tasks.resolve.vocabulary import Vocabulary

_TRAINING_DATA = re.compile(
    r"(?:train|tun)\w* (?:on|with|data(?: ?sets?)?|sets?|corpus|corpora|tasks?)\b"
    r"|^train(?:ing)?$|^source\b|calibrat",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"(?:row|column) \d+|#\d+|results?|performance|scores?|values?|(?:eval\w* )?metrics?"
    r"|data ?sets?|tasks?|benchmarks?|models?|methods?|evaluation",
    re.IGNORECASE,
)
_MAY_BE_SUBSET = re.compile(r"human\.?|random|no .*", re.IGNORECASE)
_GROUP_OF_LANGUAGES = re.compile(r"language|resource", re.IGNORECASE)
_SYMBOL = re.compile(r"\([^\W\d_]\)$|^[^\W\d_]$")


def narrowed(dataset: str, subset: str | None, vocabulary: Vocabulary) -> str:
    """`MMLU (STEM)`, unless the two together have a name, as `ARC` and `Easy` have."""
    if not subset or spelling_key(subset) == spelling_key(dataset):
        return dataset
    if joint := vocabulary.dataset(f"{dataset} {subset}").canonical:
        return joint
    if dataset.endswith(")"):
        return f"{dataset[:-1]}, {subset})"
    return f"{dataset} ({subset})"


def read_system_axis(
    systems: Sequence[Line], measured: Sequence[Line], captioned: list[str]
) -> None:
    """Move the datasets, metrics and splits out of the labels that name the systems.

    `captioned` are the datasets that the caption names.
    """
    labelled = [part for it in measured if not it.role for part in it.parts]
    with_metric = sum(any(it.metric and not it.name for it in line.parts) for line in systems)
    takes_metrics = not any(it.metric and not it.name for it in labelled) and 2 * with_metric > len(
        systems
    )
    # Where the other axis or the caption names the dataset, these are what was trained on.
    takes_datasets = not any(it.dataset for it in labelled) and _lists_datasets(systems, captioned)
    # The corner's `Language` may head the first row, and not the names under it.
    are_names = any(len(it.parts) == 1 and it.parts[0].like_system for it in systems)
    are_grouped = takes_datasets and _are_grouped_by_dataset(systems)
    for line in systems:
        kept: list[tuple[Part, Kind | None]] = []
        if are_grouped and len(line.parts) > 1 and line.kinds[0] in (None, "group"):
            line.kinds[0] = "dataset"
        for part, kind in zip(line.parts, line.kinds, strict=True):
            is_one_of_several = len(line.parts) > 1 and kind not in ("system", "backbone")
            if kind == "shots":
                if part.plain.isdecimal() and len(part.plain) < 5:
                    line.know("shots", int(part.plain), part.text)
            elif takes_datasets and part.dataset and kind not in ("system", "training"):
                line.know("dataset", part.dataset, part.text)
                line.know("split", part.split, part.text)
                line.measure(part.metric, part.text)
            elif is_one_of_several and takes_metrics and part.metric and not part.name:
                line.measure(part.metric, part.text)
            elif is_one_of_several and part.split and not part.name and kind != "group":
                line.know("split", part.split, part.text)
            elif (is_one_of_several or (kind == "subset" and not are_names)) and _is_data(
                part, kind, takes_datasets
            ):
                line.subset, line.lists_dataset = part.name, kind == "dataset"
                line.languages = part.languages
            elif part.plain or part.is_ours:
                kept.append((part, kind))
        line.system_parts = kept


def _is_data(part: Part, kind: Kind | None, takes_datasets: bool) -> bool:
    if not part.name or part.like_system:
        return False
    return (
        kind == "subset" or "-" in (part.languages or "") or (kind == "dataset" and takes_datasets)
    )


def _lists_datasets(systems: Sequence[Line], captioned: list[str]) -> bool:
    names = {part.dataset for it in systems for part in it.parts if part.dataset}
    if len(captioned) == 1 and names and not any(it.startswith(captioned[0]) for it in names):
        return False
    named = sum("dataset" in it.kinds or any(part.dataset for part in it.parts) for it in systems)
    return 2 * named > len(systems) or _are_grouped_by_dataset(systems)


def _are_grouped_by_dataset(systems: Sequence[Line]) -> bool:
    """Whether the labels start with the names of groups, and a third of those are datasets."""
    groups = {it.parts[0].text: it.parts[0] for it in systems if len(it.parts) > 1}
    return 3 * sum(bool(it.dataset) for it in groups.values()) >= max(len(groups), 1)


def take_as_subsets(systems: Sequence[Line], measured: Sequence[Line]) -> None:
    """Beside a paper's own datasets, labels in plain words with no heading name parts of those."""
    datasets = [part for it in measured for part in it.parts if part.dataset]
    labels = [it for line in systems for it in line.system_parts]
    if not datasets or not all(it.is_called_dataset for it in datasets):
        return
    if not any(kind or it.like_system or it.is_level or is_coined(it.plain) for it, kind in labels):
        for line in systems:
            line.subset = ", ".join(it.plain for it, _ in line.system_parts) or line.subset
            line.system_parts = []


def read_measured_axis(lines: Sequence[Line], captioned: list[str], vocabulary: Vocabulary) -> None:
    """Read the axis that does not list the systems.

    A name that is not known is taken for what the known names at its level are. `captioned` are
    the models that the caption names.
    """
    levels: defaultdict[tuple[int, int], dict[str, Part]] = defaultdict(dict)
    for line in lines:
        for at, part in enumerate(line.parts):
            if line.role != "difference" and ((part.name and not part.is_average) or part.metric):
                levels[len(line.parts), at][part.text] = part
    kinds = {key: _level_kind(list(parts.values())) for key, parts in levels.items()}
    of_top = _level_kind(
        [it for (_, at), level in levels.items() if not at for it in level.values()]
    )
    # Where this axis lists models too, what stands beside them are their settings.
    everything = [part for it in lines for part in it.parts]
    has_models = any(it.parts[-1].system for it in lines) and not any(
        it.dataset or it.metric for it in everything
    )
    for line in lines:
        depth = len(line.parts)
        by_level = [kinds.get((depth, at)) for at in range(depth)]
        by_level = [it or ("system" if has_models else None) for it in by_level]
        if depth == 1:
            by_level = [by_level[0] or of_top]
        by_heading = [it if it == "metric" else None for it in line.kinds]
        _read(line, [a or b for a, b in zip(by_level, by_heading, strict=True)], vocabulary)
        if len(captioned) == 1 and line.variant:
            sized = f"{captioned[0]} {line.variant}"
            line.variant = vocabulary.system(sized).canonical or line.variant


def _level_kind(parts: Sequence[Part]) -> Kind | None:
    datasets = sum(bool(it.dataset) for it in parts)
    metrics = sum(it.is_metric for it in parts)
    systems = sum(it.like_system and not _MAY_BE_SUBSET.fullmatch(it.plain) for it in parts)
    if datasets and 5 * datasets >= len(parts) and datasets >= metrics:
        return "dataset"
    # Among made-up names, even one known dataset shows what the others are.
    coined = sum(is_coined(it.name) and not (it.like_system or it.like_metric) for it in parts)
    if datasets and 2 * coined > len(parts) and not metrics:
        return "dataset"
    if metrics and (4 if datasets else 6) * metrics >= len(parts):
        return "metric"
    return "system" if systems and 2 * systems >= len(parts) else None


def _read(line: Line, kinds: list[Kind | None], vocabulary: Vocabulary) -> None:
    parts = line.parts
    dataset_at = _dataset_position(line, kinds)
    above = parts[:dataset_at] if dataset_at == len(parts) - 1 else []
    if any(_TRAINING_DATA.search(it.name) for it in above) and not any(it.dataset for it in above):
        return
    variants: list[Part] = []
    subsets: list[Part] = []
    for at, (part, kind) in enumerate(zip(parts, kinds, strict=True)):
        is_group = dataset_at is not None and at < dataset_at
        if at == dataset_at:
            line.measure(part.metric, part.text)
        elif part.metric and not (part.name and part.like_system and kind != "metric"):
            # `QA-2 F1` and `Health (AUC)` say where a metric was measured.
            is_place = part.languages or (is_coined(part.name) and len(part.name) > 3)
            is_place = is_place or (
                part.name and part.plain.startswith((f"{part.name} (", f"{part.name}:"))
            )
            is_place = is_place or " - " in part.plain
            line.measure(
                part.metric if is_place else _qualified(part, part.metric), part.text, True
            )
            if is_place:
                subsets.append(part)
        elif not part.name or _SAYS_NOTHING.fullmatch(part.name):
            continue
        elif part.is_prompting and (
            len(parts) > 1 or part.plain.lower() not in ("standard", "direct")
        ):
            variants.append(part)
        elif is_group and part.arrow and not names_metric(part.name):
            continue  # The arrow of `Reasoning ↑` above some datasets does not make it a metric.
        elif _is_unlisted_metric(part, kind):
            line.measure(unlisted_metric(part.name), part.text, kind == "metric")
        elif part.is_average:
            continue
        elif part.is_level and subsets and _SYMBOL.search(subsets[-1].plain):
            variants += [subsets.pop(), part]
        elif kind != "system" and _MAY_BE_SUBSET.fullmatch(part.plain):
            subsets += [] if is_group else [part]
        elif part.like_system or part.is_size or kind == "system" or "=" in part.name:
            variants.append(part)
        elif not is_group:
            subsets.append(part)
    if subsets and subsets[-1].languages:
        subsets = [it for it in subsets if not _GROUP_OF_LANGUAGES.search(it.name)]
    line.variant = column_variant(variants) or None
    line.subset = ", ".join(it.name for it in subsets) or None
    line.languages = subsets[0].languages if len(subsets) == 1 else None
    line.lists_dataset = "dataset" in line.kinds
    if dataset_at is not None:
        named = parts[dataset_at]
        dataset = named.dataset or named.name
        if "-" in (line.languages or ""):
            dataset = dataset.partition(" (")[0]
        dataset = narrowed(dataset, line.subset, vocabulary)
        line.know("dataset", dataset, line.label if line.subset else named.text)
        line.subset = None


def _dataset_position(line: Line, kinds: list[Kind | None]) -> int | None:
    """The last part that is a known dataset, or else that stands where known ones do."""
    known = [
        at
        for at, it in enumerate(line.parts)
        if it.dataset and line.kinds[at] != "training"
        if not (it.is_called_dataset and kinds[at] == "metric")
    ]
    if known and not line.parts[known[-1]].is_called_dataset:
        return known[-1]
    for at, part in reversed(list(enumerate(line.parts))):
        is_name = part.name and not (part.is_average or part.is_level or part.languages)
        is_other = _SAYS_NOTHING.fullmatch(part.name) or (part.like_metric and not part.metric)
        if at in known or (kinds[at] == "dataset" and is_name and not is_other):
            return at
    return None


def _is_unlisted_metric(part: Part, kind: Kind | None) -> bool:
    if part.languages or part.is_level:
        return False
    return part.like_metric or (kind == "metric" and not (part.is_average and " " not in part.name))


def _qualified(part: Part, metric: Metric) -> Metric:
    """`Answer F1` is not plain F1, though it is better in the same direction."""
    if not part.name or part.is_average or _SAYS_NOTHING.fullmatch(part.name):
        return metric
    if part.plain.startswith(part.name):
        return metric._replace(name=f"{part.name} {metric.name}")
    return metric._replace(name=f"{metric.name} ({part.name})")
