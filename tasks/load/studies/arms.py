"""Works out a study's arms from the claims that it tests, and which reported cells they rerun."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product

from models.protocol import TRAINERS
from models.protocol.evaluation import EVALUATORS
from quality.verdicts import measured_studies
from tasks.project.problems import FieldPath, suggest
from tasks.project.studies import Study
from tasks.project.yaml_files import YamlFile
from tasks.resolve.factors import describe_system, shared_factors, system_key
from tasks.resolve.names import Name, name_key
from tasks.resolve.vocabulary import Spellings
from warehouse.reader import Reader, Row

# Each further factor doubles the arms of a factorial.
_MAX_FACTORS = 4

_PAIRS = """
    select pair, treatment, if(baseline.cell_id is null, null, baseline) as baseline
    from internal.claim_cells
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    left join internal.cells as baseline on baseline.cell_id = baseline_cell
    where subject = ? and claim_cells.source_id = ?
    order by pair, treatment.position
"""
_CELL = "from internal.cells where cell_id = ? and paper_id is not null and not derived"


class TrendScope:
    """The levels that an arm must have to count towards a trend."""

    def __init__(self, claim: Row, study: Study, names: Spellings) -> None:
        self._claim = claim
        self._factor: str = claim["trend"].partition(" with ")[2]
        self._built_in = study.trainer.name in TRAINERS
        needed = measured_studies.READ_FROM.get(claim["metric"], {}) if self._built_in else {}
        config = {name_key(name): str(value) for name, value in study.config.items()}
        self._levels: dict[str, list[str]] = {}
        self.defaults: dict[str, str] = {}
        """For each factor of the scope, the level that `config` sets, or else its first."""
        for typed, listed in (needed | (json.loads(claim["scope"] or "null") or {})).items():
            if listed and name_key(typed) not in (*_NO_FACTORS, name_key(self._factor)):
                factor = names.factor(typed)
                levels = self._levels[factor] = [names.level(factor, level) for level in listed]
                chosen = names.level(factor, config.get(name_key(typed), levels[0]))
                self.defaults[factor] = chosen if chosen in levels else levels[0]

    def holds(self, factors: Mapping[str, str]) -> bool:
        return all(factors.get(factor) in levels for factor, levels in self._levels.items())

    def skip_reason(self, arms: Iterable[Mapping[str, str]]) -> str | None:
        """Why these arms would give no slope. Of a command's probes, only its results can tell."""
        factor = self._factor
        levels = {factors[factor] for factors in arms if factor in factors}
        probed = factor in measured_studies.AXES.get(self._claim["metric"], ())
        if len(levels) > 1 or probed or not self._built_in:
            return None
        return (
            f"{self._claim['subject']} needs arms in its scope at two or more levels of {factor}. "
            f"List them, as in arms: [{{{factor}: 2}}, {{{factor}: 4}}]."
        )


@dataclass
class StudyArm:
    """One system that a study runs."""

    name: str
    factors: dict[str, str]
    path: FieldPath
    """Where the study file asks for it."""
    origin: str
    """Who sets its factors, for messages."""
    claimed_cells: list[Row] = field(default_factory=list)
    derived: bool = False


@dataclass(frozen=True)
class TestedClaim:
    """A claim, or one pair of a range. A trend has `trend_arms` in place of the other two."""

    claim: Row
    path: FieldPath
    pair: int | None = None
    treatment: StudyArm | None = None
    baseline: StudyArm | None = None
    trend_arms: list[StudyArm] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return str(self.claim["subject"])


class StudyDesign:
    """Works out a study's arms from its claims and its `arms`, against the loaded papers."""

    def __init__(
        self,
        study: Study,
        file: YamlFile,
        reader: Reader,
        names: Spellings,
        resolve_dataset: Callable[[str], Name],
    ) -> None:
        self._study = study
        self._is_of_released = study.rescores or study.trainer.name in EVALUATORS
        self._resolve_dataset = resolve_dataset
        self._file = file
        self._reader = reader
        self._names = names
        self._arms: dict[object, StudyArm] = {}
        self.unseparated: dict[str, str] = {}
        """For a confounded claim whose missing arms cannot be derived, why not."""
        tests = {subject: at for at, subject in enumerate(study.tests)}
        self.claims = [
            tested
            for subject, at in tests.items()
            for tested in self._tested(subject, ("tests", at))
        ]

        trends = [
            (it, TrendScope(it.claim, study, names)) for it in self.claims if it.claim["trend"]
        ]
        claimed = shared_factors(arm.factors for arm in self.arms)
        shared = {name: level for _, scope in trends for name, level in scope.defaults.items()}
        shared |= claimed
        for name, typed in study.arms.items():
            listed = name.startswith("#")
            path = ("arms", int(name[1:]) - 1 if listed else name)
            own = names.system(typed)
            factors = {factor: level for factor, level in (shared | own).items() if level}
            self._add(StudyArm("" if listed else name, factors, path, "this arm"))
        for trend, scope in trends:
            self._give_arms(trend, scope, claimed)
        self._make_names_unique()
        if study.separate and study.scale != "rescored":
            for claim in self.claims:
                self._separate(claim)
            self._make_names_unique()

    @property
    def arms(self) -> list[StudyArm]:
        return list(self._arms.values())

    def is_on(self, cell: Row, dataset: str) -> bool:
        """Whether the cell names this dataset, in whichever spelling."""
        resolve = self._resolve_dataset
        return bool(cell["dataset"]) and resolve(cell["dataset"]).key == resolve(dataset).key

    def drop_unseparated(self) -> None:
        """Drop the derived arms of a factorial that cannot be completed."""
        self._arms = {
            key: arm
            for key, arm in self._arms.items()
            if not (arm.derived and arm.origin in self.unseparated)
        }

    def rerun_cells(self) -> list[tuple[StudyArm, Row, bool]]:
        """Each cell that an arm reruns, and whether a tested claim names it.

        Beyond the claims' own cells, these are cells of the same tables that have an arm's very
        factors: the rest of its row, or the one row that is the paper's own and fully described.
        """
        claimed = {cell["cell_id"]: (arm, cell) for arm in self.arms for cell in arm.claimed_cells}
        links = [(arm, cell, True) for arm, cell in claimed.values()]
        for table in dict.fromkeys((c["paper_id"], c["table_id"]) for _, c in claimed.values()):
            cells = self._reader.rows(
                "select *, cell_id in (select cell_id from internal.quotes) as quoted"
                " from internal.cells where paper_id = ? and table_id = ? and not derived"
                " order by position",
                *table,
            )
            for arm in self.arms:
                key, its_own = system_key(arm.factors), {it["cell_id"] for it in arm.claimed_cells}
                alike = [cell for cell in cells if system_key(cell["factors"]) == key]
                rows = {cell["row_label"] for cell in alike if cell["cell_id"] in its_own}
                own = {it["row_label"] for it in alike if it["described"] and not it["quoted"]}
                if not rows and len(own) == 1 and not self._is_of_released:
                    rows = own
                links += [
                    (arm, cell, False)
                    for cell in alike
                    if cell["row_label"] in rows and cell["cell_id"] not in claimed
                ]
        return links

    def _tested(self, subject: str, path: FieldPath) -> list[TestedClaim]:
        found = self._reader.rows(
            "select claims.*, fingerprint from internal.claims"
            " join internal.sources using (source_id) where subject = ?",
            subject,
        )
        if not found and (cell := self._reader.rows(_CELL, subject)):
            if not (cell[0]["metric"] or cell[0]["inferred_metric"]):
                message = f"{subject} has no metric. Give its table or column a `metric`."
                raise self._file.error(path, message)
            self._claimed_arm(cell, subject, path)
            return []
        if not found:
            known = self._reader.values("select subject from internal.claims order by 1")
            message = f'No loaded paper has the claim "{subject}". {suggest(subject, known)}'
            raise self._file.error(path, message)
        claim = found[0]
        if claim["kind"] == "tally":
            message = "A study cannot test a tally. Make one of its pairs a claim, and test that."
            raise self._file.error(path, message)
        if not claim["metric"]:
            message = f"{subject} has no metric to measure. Give its table or column a `metric`."
            raise self._file.error(path, message)
        if claim["kind"] == "trend":
            return [TestedClaim(claim, path)]

        pairs = self._reader.grouped("pair", _PAIRS, subject, claim["source_id"])
        # Of a range over several datasets, a study that names one of them runs that part.
        ours = {
            at: rows
            for at, rows in pairs.items()
            if self._is_on_study_dataset(rows[0]["treatment"])
        }
        return [self._compared(claim, path, at, rows) for at, rows in (ours or pairs).items()]

    def _is_on_study_dataset(self, cell: Row) -> bool:
        dataset = self._study.dataset or (self._study.corpus and self._study.corpus.name)
        return bool(dataset and self.is_on(cell, dataset))

    def _compared(self, claim: Row, path: FieldPath, pair: int, rows: list[Row]) -> TestedClaim:
        subject, base = claim["subject"], [row["baseline"] for row in rows if row["baseline"]]
        baseline = self._claimed_arm(base, subject, path) if base else None
        treatment = self._claimed_arm([row["treatment"] for row in rows], subject, path)
        if treatment is baseline:
            message = (
                f"The two arms of {subject} have the same known factors, so their runs would be "
                "the same. Give their rows `factors` in the paper file."
            )
            raise self._file.error(path, message)
        return TestedClaim(claim, path, pair, treatment, baseline)

    def _claimed_arm(self, cells: list[Row], subject: str, path: FieldPath) -> StudyArm:
        # A factor that varies over a claim's columns is not one that the claim fixes.
        fixed = self._names.system(shared_factors(cell["factors"] for cell in cells))
        # One run of a built-in trainer reads a probe at all of its points.
        point = measured_studies.point_of(cells[0], {}) if self._study.trainer.name else {}
        factors = {name: level for name, level in fixed.items() if level and name not in point}
        name = describe_system(factors) if point else cells[0]["row_label"]
        arm = self._add(StudyArm(name, factors, path, subject))
        arm.claimed_cells += cells
        return arm

    def _give_arms(self, trend: TestedClaim, scope: TrendScope, shared: dict[str, str]) -> None:
        """Give a trend the study's arms that are in its scope, or else a new one."""
        trend.trend_arms.extend(arm for arm in self.arms if scope.holds(arm.factors))
        if not trend.trend_arms:
            factors = shared | scope.defaults
            arm = StudyArm(describe_system(factors), factors, trend.path, trend.subject)
            trend.trend_arms.append(self._add(arm))
        if why := scope.skip_reason(arm.factors for arm in trend.trend_arms):
            raise self._file.error(trend.path, why)

    def _separate(self, tested: TestedClaim) -> None:
        """Add the arms that a confounded claim's factorial lacks."""
        if not (tested.baseline and tested.treatment):
            return
        published = tested.baseline.factors, tested.treatment.factors
        changed = _changed_factors(*published)
        credited = {self._names.factor(name) for name in tested.claim["credits"]}
        if len(changed) < 2 or credited.issuperset(changed):
            return
        ablated = [cell["cell_id"] for cell in tested.treatment.claimed_cells]
        query = "from internal.ablations where subject = ? and list_contains(?, treatment_cell)"
        if self._reader.rows(query, tested.subject, ablated):
            return
        if why := _why_not_separable(*published):
            self.unseparated[tested.subject] = why
            return
        for factors in _factorial(*published):
            self._add(StudyArm("", factors, tested.path, tested.subject, derived=True))

    def _add(self, arm: StudyArm) -> StudyArm:
        # Released outputs and checkpoints are told apart by their rows, which need no factors.
        key = system_key(arm.factors), arm.name if self._is_of_released else None
        return self._arms.setdefault(key, arm)

    def _make_names_unique(self) -> None:
        shared = shared_factors(arm.factors for arm in self.arms)
        uses = Counter(arm.name for arm in self.arms)
        for arm in self.arms:
            if not arm.name or uses[arm.name] > 1:
                own = {k: v for k, v in arm.factors.items() if k not in shared}
                arm.name = describe_system(own) or arm.name or "default"


def _changed_factors(baseline: Mapping[str, str], treatment: Mapping[str, str]) -> list[str]:
    """The factors that both arms give, at different levels."""
    shared = baseline.keys() & treatment.keys()
    return sorted(name for name in shared if baseline[name] != treatment[name])


def _why_not_separable(baseline: Mapping[str, str], treatment: Mapping[str, str]) -> str | None:
    """Why the factorial between these two is not derived, if it is not."""
    if one_sided := sorted(baseline.keys() ^ treatment.keys()):
        return f"only one of its arms gives {one_sided[0]}. Give the other row that factor"
    if (count := len(_changed_factors(baseline, treatment))) > _MAX_FACTORS:
        return f"its {count} changes would take {2**count} arms. List those you want under `arms`"
    return None


def _factorial(baseline: Mapping[str, str], treatment: Mapping[str, str]) -> list[dict[str, str]]:
    """Every combination of the two arms' levels, the arms themselves included."""
    names = _changed_factors(baseline, treatment)
    mixtures = product(*((baseline[name], treatment[name]) for name in names))
    return [{**baseline, **dict(zip(names, levels, strict=True))} for levels in mixtures]


_NO_FACTORS = ("dataset", "split", "scoring", "metric")
