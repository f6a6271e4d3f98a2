"""Which of a file's columns holds what: by their headings, and by the user's flags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tasks.load.imports.records import Records
from tasks.project.problems import InputError, Problem, closest, suggest
from tasks.resolve.names import name_key

# Each field, and the other headings that mean it: those of our own views, and of W&B.
_FIELDS = {
    **dict.fromkeys(("seed", "value", "scale", "metric", "factors", "arm", "cell_id"), ""),
    **dict.fromkeys(("dataset", "split", "scoring", "point", "unit"), ""),
    **dict.fromkeys(("device", "finished_at", "signature", "note"), ""),
    "paper": "paper_id",
    "table": "table_id",
    "row": "row_label",
    "column": "column_label",
    "study": "study_id",
    "status": "state",
    "seconds": "runtime",
}
_FIELD_BY_HEADING = {
    name_key(heading): name for name, other in _FIELDS.items() for heading in (name, other or name)
}
# As MLflow's search_runs and W&B's API group their columns.
_GROUP = re.compile(r"^(?:params?|metrics?|tags?|config|summary|log_history)\.", re.IGNORECASE)
_SETTING = re.compile(r"(factor|point)s?\.(.+)", re.IGNORECASE)
# The headings under which Lightning, Hugging Face, W&B and TensorBoard log progress.
_STEPS = {
    "step": ("step", "globalstep", "trainer/globalstep", "train/globalstep", "iteration", "iter"),
    "epoch": ("epoch", "train/epoch"),
}
_WHAT_TO_GIVE = {
    "seed": "--map seed=COLUMN",
    "value": "--map value=COLUMN, or each metric's own with --metric [NAME=]COLUMN",
    "scale": "--map scale=COLUMN, or give all rows one with --set scale=reduced (or full, with "
    "the paper's data, split, model and scoring, or rescored)",
}


@dataclass(frozen=True)
class Flags:
    """The flags of `remeasure import-runs`, as typed."""

    mapped: Sequence[str] = ()
    constants: Sequence[str] = ()
    factors: Sequence[str] = ()
    metrics: Sequence[str] = ()
    last: bool = False
    """Take the end of each curve as its run's result."""
    task: str | None = None
    score: str | None = None
    """These two choose among lm-eval's results."""

    def is_heading(self, text: str) -> bool:
        typed = (*self.mapped, *self.factors, *self.metrics)
        return _key(text) in _FIELD_BY_HEADING or any(
            _key(text) == _key(each.rpartition("=")[2]) for each in typed if text
        )


class Columns:
    """Assigns a file's columns to fields, and raises InputError if a needed one is missing."""

    def __init__(self, records: Records, flags: Flags) -> None:
        self._records = records
        self.constants = constants_of(flags)
        self.factors = dict(self._named(flags.factors, "--factor"))
        self.metrics = self._named(flags.metrics, "--metric")
        """Empty unless the file is wide, with a column for each metric."""
        self.points: dict[str, str] = {}
        self.steps: dict[str, str] = {}
        """Columns that make a value a point of a curve, if its run has several."""
        self.statuses: list[str] = []
        mapped: dict[str, str] = {}
        for typed in flags.mapped:
            name, _, heading = typed.partition("=")
            if heading and (setting := _SETTING.fullmatch(name)):
                self._settings(setting[1])[setting[2]] = self._find(heading, "--map")
            else:
                mapped.update([_field_and_text("--map", typed)])
        self.fields = {name: self._find(typed, "--map") for name, typed in mapped.items()}

        taken = self._used()
        found: dict[str, list[str]] = {}
        for column in (it for it in records.columns if it not in taken):
            if setting := _SETTING.fullmatch(column):
                self._settings(setting[1]).setdefault(setting[2], column)
            elif field := _FIELD_BY_HEADING.get(_key(column)):
                found.setdefault(field, []).append(column)
        # A script may log a status of its own beside the tracker's, and both count.
        statuses = [self.fields.pop("status", ""), *found.pop("status", ())]
        self.statuses = [] if "status" in self.constants else list(filter(None, statuses))
        if self.metrics:
            if clash := {"value", "metric"} & {*mapped, *self.constants}:
                raise InputError(f"--metric already gives the {min(clash)}. Leave one of them out.")
            found = {name: it for name, it in found.items() if name not in ("value", "metric")}
        for name, columns in found.items():
            if name not in self.fields and name not in self.constants:
                self.fields[name] = self._only(name, columns)
        self.fields = {name: it for name, it in self.fields.items() if name not in self.constants}
        self.declares_unit = "unit" in mapped or "unit" in self.constants
        """Otherwise a column headed `unit` may hold anything, such as ms."""
        # `--map point=step` names a column of bare numbers, and not of `step=100`.
        if (point := self.fields.get("point")) and not any(
            re.search("[=:{]", row.fields.get(point, "")) for row in records.rows
        ):
            axis = next((it for it in _STEPS if _key(point) in _STEPS[it]), without_group(point))
            if axis.lower() != "point":
                self.points[axis] = self.fields.pop("point")
        self.steps = {} if self.points or "point" in self.constants else self._step_columns()

        for column in sorted(self._used() & records.repeated):
            raise self._error(f'Two columns are headed "{column}". Rename one.')
        self._require()

    def unread(self) -> list[str]:
        used = self._used()
        return [column for column in self._records.columns if column not in used]

    def values(self) -> list[str]:
        return [it for it in (self.fields.get("value"), *(it for _, it in self.metrics)) if it]

    def numeric(self) -> list[str]:
        return [it for it in (*self.values(), self.fields.get("seconds")) if it]

    def _settings(self, kind: str) -> dict[str, str]:
        return self.points if kind.lower() == "point" else self.factors

    def _step_columns(self) -> dict[str, str]:
        unread = {_key(column): column for column in self.unread()}
        return {
            name: unread[key]
            for name, keys in _STEPS.items()
            if (key := next((it for it in keys if it in unread), None))
        }

    def _used(self) -> set[str]:
        by_name = (self.fields, self.factors, self.points, self.steps)
        used = {column for columns in by_name for column in columns.values()}
        return used | {column for _, column in self.metrics} | set(self.statuses)

    def _named(self, flags: Sequence[str], flag: str) -> list[tuple[str, str]]:
        """NAME=COLUMN, or a column that goes by its own name."""
        pairs = []
        for typed in flags:
            name, _, heading = (
                ("", "", typed) if typed in self._records.columns else typed.partition("=")
            )
            column = self._find(heading or name, flag)
            pairs.append(((heading and name.strip()) or without_group(column), column))
        return pairs

    def _find(self, typed: str, flag: str) -> str:
        columns = self._records.columns
        alike = [typed] if typed in columns else [it for it in columns if _key(it) == _key(typed)]
        if len(alike) != 1:
            fix = suggest(typed, alike or columns)
            raise self._error(f'{flag} names the column "{typed}", and there is none. {fix}')
        return alike[0]

    def _only(self, name: str, columns: list[str]) -> str:
        if len(columns) > 1 and name not in columns:
            both = " and ".join(f'"{column}"' for column in columns)
            raise self._error(f"{both} could each be the {name}. Choose with --map {name}=COLUMN.")
        return name if name in columns else columns[0]

    def _require(self) -> None:
        given = {*self.fields, *self.constants, *["value"] * len(self.metrics)}
        problems = []
        for name in (name for name in _WHAT_TO_GIVE if name not in given):
            likely = closest(name, self.unread()) or next(
                (it for it in self.unread() if name in it.lower() and name != "scale"), None
            )
            guess = f' Is it "{likely}"?' if likely else ""
            problems.append(f"No column is the {name}.{guess} Name it with {_WHAT_TO_GIVE[name]}.")
        if not given & {"paper", "cell_id", "study"}:
            problems.append(
                "Nothing says what the runs measure. Give each row a cell (paper, table, row, "
                "column) or a study (study, factors, metric), as columns or with --set study=NAME "
                "and --factor COLUMN."
            )
        if problems:
            raise InputError(*(Problem(message, self._records.name) for message in problems))

    def _error(self, message: str) -> InputError:
        return InputError(Problem(message, self._records.name))


def constants_of(flags: Flags) -> dict[str, str]:
    """By field, the text that `--set` gives every row."""
    return dict(_field_and_text("--set", typed) for typed in flags.constants)


def without_group(column: str) -> str:
    """The heading without a prefix such as `metrics.`."""
    return _GROUP.sub("", column)


@lru_cache(maxsize=2**12)
def _key(heading: str) -> str:
    return name_key(_GROUP.sub("", heading.strip()))


def _field_and_text(flag: str, typed: str) -> tuple[str, str]:
    name, equals, text = typed.partition("=")
    if not equals:
        example = "scale=full" if flag == "--set" else "seed=random_seed"
        raise InputError(f'{flag} {typed}: Put "=" after a field, as in {flag} {example}.')
    if name_key(name) not in _FIELD_BY_HEADING:
        raise InputError(f'{flag} {typed}: There is no field "{name}". {suggest(name, _FIELDS)}')
    return _FIELD_BY_HEADING[name_key(name)], text.strip()
