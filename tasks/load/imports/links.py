"""Links an imported study to the reported cells and claims that its runs measure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from quality.causes import Cause
from quality.wording import counted
from tasks.load.file_rows import FileRows
from tasks.load.imports.grouping import Arm, Study
from tasks.load.imports.targets import Targets
from tasks.load.imports.values import SettingsKey, settings_key
from tasks.project.problems import closest
from tasks.resolve.names import protocol_key
from warehouse.reader import Row
from warehouse.rows.runs import StudyCellRow, StudyClaimRow

TOPIC = "imports"
# Starts each notice about runs that no verdict uses until the user acts.
NOT_COUNTED = "Not counted: "

_MOST_SEEDS_LISTED = 10
_PAIRS = """
    select subject, pair, claims.metric, fingerprint, treatment_cell, baseline_cell
    from internal.claim_cells
    join internal.claims using (subject, source_id)
    join internal.sources using (source_id)
    where claims.method = 'person' and claims.metric is not null
        and claims.kind in ('difference', 'range', 'failure', 'value')
    order by claim_cells.rowid
"""
_UNJUDGED = Cause(
    "Imported runs could not be matched to a claim, so it has no verdict.",
    "Import the runs of both arms as one study, with one `scale` and a `dataset`.",
)
_CELL_GONE = Cause(
    "Imported runs name a cell that no paper has any more, so they do not count.",
    "Restore the cell's label, or change \"cell_id\" in the import's file.",
    priority="high",
)
_CELL_DIFFERS = Cause(
    "Imported runs measure another metric, dataset, split or scoring than the cell that they name.",
    "Correct the cell in its paper file, or import the runs again.",
)


@dataclass(frozen=True)
class _Comparison:
    """A claim, or one pair of a range."""

    claim: Row
    columns: list[list[Row]]
    """For each column that it averages over, the treatment's cell and then any baseline's."""

    def on(self, dataset: str | None, targets: Targets) -> list[list[Row]]:
        """The columns on this dataset, or else all, as the verdict will choose them."""
        key = targets.dataset_key
        ours = [it for it in self.columns if key(it[0]["dataset"]) == key(dataset)]
        return ours if dataset and ours else self.columns


class Links:
    """Adds the study_claims and study_cells rows of imported studies."""

    def __init__(self, targets: Targets, file_rows: FileRows) -> None:
        self._targets = targets
        self._file_rows = file_rows
        self._named_cells: set[str] = set()
        self._judged: set[str] = set()

    def add(self, study: Study) -> None:
        if study.joined:
            return
        if study.file:
            self._copy_from_file(study, study.file.source_id)
            return
        by_cell = {arm.first.cell_id: arm for arm in study.arms.values() if arm.first.cell_id}
        by_factors = {
            settings_key(arm.first.factors): arm
            for arm in study.arms.values()
            if arm.first.factors and not arm.first.cell_id
        }
        cells = {it: arm for it, arm in by_cell.items() if self._cell_still_exists(it, arm)}
        self._named_cells |= cells.keys()

        keys: list[str | SettingsKey] = [*cells, *by_factors]
        candidates = {id(it): it for key in keys for it in self._index.get(key, ())}
        matches = [
            (comparison, arms)
            for comparison in candidates.values()
            if (arms := _arms_of(comparison, study, by_cell, by_factors, self._targets))
        ]
        guessed = [
            (cell, arm)
            for comparison, arms in matches
            for column in comparison.on(study.dataset, self._targets)
            for cell, arm in zip(column, arms, strict=True)
            if not arm.first.cell_id
        ]
        datasets = {self._targets.dataset_key(it["dataset"]) for it, _ in guessed}
        if study.scale != "reduced" and len(datasets) > 1:
            self._file_rows.notice(
                TOPIC,
                study.study_id,
                "Its arms match claims on several datasets, so none is judged. Import its runs "
                "with a `dataset`.",
                _UNJUDGED,
            )
            matches = [it for it in matches if all(arm.first.cell_id for arm in it[1])]
            guessed = []
        for comparison, arms in matches:
            self._add_claim(study, comparison.claim, arms)
        for cell_id, arm in (dict(_unambiguous(guessed, study, self._targets)) | cells).items():
            self._file_rows.add(
                StudyCellRow(study_id=study.study_id, arm=arm.name, cell_id=cell_id, claimed=True)
            )

    def list_unjudged_claims(self) -> None:
        unjudged = {
            comparison.claim["subject"]: None
            for cell_id in sorted(self._named_cells)
            for comparison in self._index.get(cell_id, ())
            for column in comparison.columns
            if all(cell["cell_id"] in self._named_cells for cell in column)
        }
        for subject in (it for it in unjudged if it not in self._judged):
            detail = (
                "Runs of its cells were imported, but not in one study, at one scale and on one "
                "dataset. A mean over columns is judged column by column, so each needs its own "
                "`dataset`."
            )
            self._file_rows.notice(TOPIC, subject, detail, _UNJUDGED)

    @cached_property
    def _index(self) -> dict[str | SettingsKey, list[_Comparison]]:
        """By the id, and by the factors, of each treatment's cell."""
        comparisons: dict[tuple[str, int], _Comparison] = {}
        index: dict[str | SettingsKey, list[_Comparison]] = {}
        for row in self._targets.reader.rows(_PAIRS):
            ids = filter(None, (row["treatment_cell"], row["baseline_cell"]))
            column = [cell for it in ids if (cell := self._targets.cell(it))]
            comparison = comparisons.setdefault((row["subject"], row["pair"]), _Comparison(row, []))
            comparison.columns.append(column)
            for key in (column[0]["cell_id"], settings_key(column[0]["factors"])):
                index.setdefault(key, []).append(comparison)
        return index

    def _add_claim(self, study: Study, claim: Row, arms: Sequence[Arm]) -> None:
        self._judged.add(claim["subject"])
        self._file_rows.add(
            StudyClaimRow(
                study_id=study.study_id,
                subject=claim["subject"],
                paper_fingerprint=claim["fingerprint"],
                pair=claim["pair"],
                treatment_arm=arms[0].name,
                baseline_arm=arms[1].name if len(arms) > 1 else None,
            )
        )

    def _copy_from_file(self, study: Study, source_id: str) -> None:
        """At another scale or on other data, the runs still bear on what the file tests."""
        arms = {None, *(arm.name for arm in study.arms.values())}
        for kind, roles in (
            (StudyClaimRow, ("treatment_arm", "baseline_arm")),
            (StudyCellRow, ("arm",)),
        ):
            query = f"from internal.{kind.TABLE} where source_id = ? order by rowid"
            self._file_rows.extend(
                replace(kind(**row), study_id=study.study_id)
                for row in self._targets.reader.rows(query, source_id)
                if all(row[role] in arms for role in roles)
            )

    def _cell_still_exists(self, cell_id: str, arm: Arm) -> bool:
        cell = self._targets.cell(cell_id)
        if not cell:
            self._file_rows.notice(TOPIC, cell_id, self._how_to_reattach(cell_id, arm), _CELL_GONE)
            return False
        values = [value for run in arm.runs.values() for value in run.values]
        keys = {"dataset": self._targets.dataset_key}
        changed = {
            f"the {name} was {used}, and is now {cell[name] or 'not given'}": None
            for value in values
            for name in value.inherited
            for key in [keys.get(name, protocol_key)]
            if key(used := getattr(value, name)) != key(cell[name])
        }
        if changed:
            detail = f"Since its runs were imported, the cell has changed: {'; '.join(changed)}."
            self._file_rows.notice(TOPIC, cell_id, detail, _CELL_DIFFERS)
        elif cell["metric"] not in arm.metrics:
            measured = ", ".join(sorted(filter(None, arm.metrics))) or "nothing"
            detail = f"Its imported runs measure {measured}, and its own metric is"
            self._file_rows.notice(
                TOPIC, cell_id, f"{detail} {cell['metric'] or 'not given'}.", _CELL_DIFFERS
            )
        return True

    def _how_to_reattach(self, cell_id: str, arm: Arm) -> str:
        cells = self._targets.cells_of(cell_id.partition("/")[0])
        # A new label usually leaves the row's factors as they were.
        alike = [
            it
            for it, cell in cells.items()
            if cell["factors"] and settings_key(cell["factors"]) == settings_key(arm.first.factors)
        ]
        likely = closest(cell_id, alike) or next(iter(alike), None)
        files = " and ".join(sorted({run.stored["source_id"] for run in arm.runs.values()}))
        seeds = ", ".join(map(str, sorted(arm.runs)[:_MOST_SEEDS_LISTED]))
        seeds += ", …" * (len(arm.runs) > _MOST_SEEDS_LISTED)
        noun = "seeds" if len(arm.runs) > 1 else "seed"
        return (
            f"{NOT_COUNTED}{counted(len(arm.runs), 'imported run')} ({noun} {seeds}). "
            "No loaded paper has this cell any more. If it was relabelled, restore the "
            f'label, or change this "cell_id" in {files} to the new one'
            + (f', which may be "{likely}".' if likely else ", as the view `reported` gives it.")
        )


def _arms_of(
    comparison: _Comparison,
    study: Study,
    by_cell: dict[str, Arm],
    by_factors: dict[SettingsKey, Arm],
    targets: Targets,
) -> list[Arm] | None:
    """The treatment and any baseline, if the study has the same ones for every column."""

    def arm_of(cell: Row) -> Arm | None:
        if cell["cell_id"] in by_cell:
            return by_cell[cell["cell_id"]]
        arm = by_factors.get(settings_key(cell["factors"])) if cell["described"] else None
        datasets = {targets.dataset_key(it) for it in (study.dataset, cell["dataset"])} - {""}
        elsewhere = study.scale != "reduced" and len(datasets) > 1
        measured = arm and arm.metrics & {comparison.claim["metric"], ""}
        return arm if measured and not elsewhere else None

    first, *rest = (
        [arm_of(cell) for cell in column] for column in comparison.on(study.dataset, targets)
    )
    arms = [arm for arm in first if arm]
    names = [arm.name for arm in arms]
    if len(set(names)) < len(first) or any([it and it.name for it in c] != names for c in rest):
        return None
    return arms


def _unambiguous(
    guessed: list[tuple[Row, Arm]], study: Study, targets: Targets
) -> Iterator[tuple[str, Arm]]:
    """Factors alone tie an arm to a number only on the same data, and with no rival cell."""
    cells = {cell["cell_id"]: (cell, arm) for cell, arm in guessed}
    rivals = Counter(
        (arm.name, it["metric"], protocol_key(it["split"])) for it, arm in cells.values()
    )
    for cell_id, (cell, arm) in cells.items():
        alone = rivals[arm.name, cell["metric"], protocol_key(cell["split"])] == 1
        if alone and targets.dataset_key(cell["dataset"]) == targets.dataset_key(study.dataset):
            yield cell_id, arm
