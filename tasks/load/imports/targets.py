"""The cells and the study files that imported rows name, as they stand now."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from quality.verdicts.measured_studies import point_of
from tasks.load.imports.fields import FieldError
from tasks.load.imports.values import ImportedValue, SettingsKey, settings_key
from tasks.project.problems import suggest
from tasks.resolve.factors import known_factors, shared_factors
from tasks.resolve.names import name_key
from tasks.resolve.vocabulary import Spellings, Vocabulary
from warehouse.reader import Reader, Row

_LEVELS = {"table": "table_id", "row": "row_label", "column": "column_label"}
_CELL_COLUMNS = """
    cell_id, paper_id, table_id, row_label, column_label, position, factors, described, derived,
    metric, dataset, split, scoring, shots, text, value, unit
"""
_DESCRIBED_SCORES = f"""
    select {_CELL_COLUMNS} from internal.cells
    where annotated and described and not derived and value is not null
    order by cell_id
"""
_STUDY_FILES = """
    from internal.studies
    where source_id in (select source_id from internal.sources where kind = 'study')
"""


@dataclass
class StudyFile:
    """A loaded study file, whose arms imported rows may name."""

    source_id: str
    scale: str
    dataset: str | None
    arms: dict[str, dict[str, str]]
    cells: dict[str, Row]
    """By cell, its row of study_cells."""
    shared: dict[str, str] = field(init=False)
    _by_factors: dict[SettingsKey, list[str]] = field(init=False)

    def __post_init__(self) -> None:
        self.shared = shared_factors(self.arms.values())
        self._by_factors = {}
        for name, factors in self.arms.items():
            self._by_factors.setdefault(settings_key(factors), []).append(name)

    def arm_of(self, value: ImportedValue) -> str | None:
        alike = self._by_factors.get(settings_key(value.factors), [])
        return alike[0] if len(alike) == 1 else value.arm if value.arm in alike else None


class Targets:
    """Looks up the cells and studies that imported values name, and completes those values."""

    def __init__(self, reader: Reader, vocabulary: Vocabulary) -> None:
        self.reader = reader
        self.vocabulary = vocabulary
        self._names = Spellings(vocabulary.names)
        self._papers: dict[str, dict[str, Row]] = {}
        self._systems: dict[SettingsKey, dict[str, str]] = {}
        self._metric_name = cache(
            lambda typed: vocabulary.metric_for(typed.rstrip(".")) or vocabulary.metric_name(typed)
        )
        self.dataset_key = cache(self._dataset_key)
        self.studies = {it["study_id"]: self._study_file(it) for it in reader.rows(_STUDY_FILES)}
        self._study_names: dict[str, str] = {name: name for name in self.studies}
        self._studies_by_key = {name_key(name): name for name in sorted(self.studies)}

    def study_named(self, typed: str) -> str:
        """A study file's id or an earlier row's name, whatever its case, spaces and hyphens."""
        if typed not in self._study_names:
            key = name_key(typed)
            self._study_names[typed] = self._studies_by_key.setdefault(key, typed)
        return self._study_names[typed]

    def cells_of(self, paper_id: str) -> dict[str, Row]:
        if paper_id not in self._papers:
            query = f"select {_CELL_COLUMNS} from internal.cells where paper_id = ? and annotated"
            cells = self.reader.rows(f"{query} order by position", paper_id)
            self._papers[paper_id] = {cell["cell_id"]: cell for cell in cells}
        return self._papers[paper_id]

    def cell(self, cell_id: str | None) -> Row | None:
        return self.cells_of(cell_id.partition("/")[0]).get(cell_id) if cell_id else None

    def settle(self, value: ImportedValue) -> None:
        """Normalize a value's spellings, and fill in what it left to its cell or its study.

        What was filled in when it was stored stays, since that is what the run measured.
        """
        if "/" not in value.study:
            value.study = self.study_named(value.study)
        study, cell = self.studies.get(value.study), self.cell(value.cell_id)
        if cell:
            if cell["table_id"] and value.study.startswith(f"{cell['paper_id']}/"):
                # A column's rows are what a table compares.
                value.study = f"{cell['paper_id']}/{cell['table_id']}/{cell['column_label']}"
            value.factors = cell["factors"]
            value.arm = value.arm if study else cell["row_label"]
            for name in value.inherited:
                # A reduced study has data of its own.
                if not (name == "dataset" and study and value.scale == "reduced"):
                    setattr(value, name, getattr(value, name) or cell[name])
        if study:
            link = study.cells.get(value.cell_id or "")
            if link or (value.arm in study.arms and not value.factors):
                value.arm = link["arm"] if link else value.arm
                value.factors = study.arms[value.arm or ""]
            if cell and value.metric == cell["metric"]:
                value.point = value.point or point_of(cell, value.factors) or None
            value.cell_id = None
            value.factors = study.shared | self._system(value.factors)
            if value.scale == study.scale:
                value.dataset = value.dataset or study.dataset
        value.factors = self._system(value.factors)
        if value.metric:
            value.metric = self._metric_name(value.metric)

    def arm_key(self, value: ImportedValue) -> str | SettingsKey:
        study = self.studies.get(value.study)
        name = study.arm_of(value) if study else value.cell_id
        return name or settings_key(value.factors) or value.arm or ""

    def run_key(self, value: ImportedValue) -> tuple[object, ...]:
        """Equal for the values of one run."""
        return (
            value.study,
            self.arm_key(value),
            value.scale,
            value.seed,
            self.dataset_key(value.dataset),
        )

    def reported_score(self, value: ImportedValue) -> Row | None:
        """The printed number that a settled value would be compared with, if there is one."""
        if value.cell_id:
            cells = [self.cell(value.cell_id)]
        elif study := self.studies.get(value.study):
            arm = study.arm_of(value)
            cells = [self.cell(it) for it, link in study.cells.items() if link["arm"] == arm]
        elif value.scale != "reduced" and value.factors:
            cells = [*self._cells_by_factors.get(settings_key(value.factors), ())]
        else:
            return None
        dataset = self.dataset_key(value.dataset)
        scores = [
            it
            for it in cells
            if it and it["metric"] == value.metric and 0 < (it["value"] or 0) <= 100
            if it["unit"] in (None, "%")
        ]
        on_its_data = [it for it in scores if self.dataset_key(it["dataset"]) == dataset]
        if not on_its_data and not value.cell_id:
            scores = [it for it in scores if not (dataset and it["dataset"])]
        return next(iter(on_its_data or scores), None)

    @cached_property
    def _cells_by_factors(self) -> dict[SettingsKey, list[Row]]:
        cells: dict[SettingsKey, list[Row]] = {}
        for cell in self.reader.rows(_DESCRIBED_SCORES):
            cells.setdefault(settings_key(cell["factors"]), []).append(cell)
        return cells

    def _dataset_key(self, dataset: str | None) -> str:
        """Equal for two spellings of one dataset, and empty for none."""
        if not dataset:
            return ""
        name = self.vocabulary.dataset(dataset)
        # A language pair alone is also written as one word, as in envi.
        return name.key.replace("-", "") if name.languages and not name.canonical else name.key

    def _system(self, typed: Mapping[str, str]) -> dict[str, str]:
        key = tuple(typed.items())
        if key not in self._systems:
            self._systems[key] = known_factors(self._names.system(typed))
        return self._systems[key]

    def _study_file(self, study: Row) -> StudyFile:
        study_id, source_id = study["study_id"], study["source_id"]
        own = "where study_id = ? and source_id = ?"
        arms = self.reader.rows(
            f"from internal.study_arms {own} order by position", study_id, source_id
        )
        cells = self.reader.rows(f"from internal.study_cells {own}", study_id, source_id)
        return StudyFile(
            source_id,
            study["scale"],
            study["dataset"],
            {arm["arm"]: self._system(arm["factors"]) for arm in arms},
            {link["cell_id"]: link for link in cells},
        )


class _Choices:
    """Some cells, by their label at one level."""

    def __init__(self, cells: list[Row], column: str) -> None:
        self.cells: dict[str, list[Row]] = {}
        for cell in cells:
            self.cells.setdefault(cell[column] or "", []).append(cell)

    @cached_property
    def by_key(self) -> dict[str, list[str]]:
        labels: dict[str, list[str]] = {}
        for label in self.cells:
            labels.setdefault(name_key(label), []).append(label)
        return labels

    def label(self, typed: str) -> str | None:
        """The label meant, ignoring case, spaces and hyphens. A sole label may be left out."""
        if typed in self.cells:
            return typed
        alike = self.by_key.get(name_key(typed), []) if typed else list(self.cells)
        # `- FixNorm` has the key of `FixNorm`, and means its opposite.
        same_sign = [it for it in alike if not typed or it[:1].isalnum() == typed[:1].isalnum()]
        return same_sign[0] if len(same_sign) == 1 else None


class CellFinder:
    """Finds the reported cell that an imported row names by its labels."""

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        papers = targets.reader.rows("select paper_id from internal.papers order by paper_id")
        self._papers = _Choices(papers, "paper_id")
        self._choices: dict[tuple[str, ...], _Choices] = {}

    def find(self, given: Mapping[str, str]) -> Row:
        paper = self._papers.label(given["paper"])
        if paper is None:
            fix = suggest(given["paper"], self._papers.cells)
            raise FieldError("paper", f'No loaded paper has the id "{given["paper"]}". {fix}')
        place: tuple[str, ...] = (paper,)
        cells: list[Row] = []
        for level, column in _LEVELS.items():
            if place not in self._choices:
                cells = cells or list(self._targets.cells_of(paper).values())
                self._choices[place] = _Choices(cells, column)
            choices, typed = self._choices[place], given.get(level, "")
            if (label := choices.label(typed)) is None:
                lack = f'has no {level} "{typed}"' if typed else f"needs a {level} named"
                fix = suggest(typed, filter(None, choices.cells))
                raise FieldError(level, f"{'/'.join(place)} {lack}. {fix}")
            place, cells = (*place, label), choices.cells[label]
        return cells[0]
