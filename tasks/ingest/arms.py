"""Works out a study's arms from the claims that it tests, and which reported cells they rerun."""

from collections import Counter
from dataclasses import dataclass, field

from tasks.project.levels import system_key
from tasks.project.problems import FieldPath, suggest
from tasks.project.studies import Study
from tasks.project.vocabulary import Spellings
from tasks.project.yaml_files import YamlFile
from warehouse.reader import Reader, Row

_TESTABLE_KINDS = ("difference", "failure", "value")


@dataclass
class StudyArm:
    name: str
    factors: dict[str, str]
    path: FieldPath
    """Where the study file asks for it."""
    origin: str
    """Who sets its factors, for messages."""
    claimed_cells: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class TestedClaim:
    subject: str
    paper_fingerprint: str
    treatment: StudyArm
    baseline: StudyArm | None
    path: FieldPath


class StudyDesign:
    def __init__(self, study: Study, file: YamlFile, reader: Reader, names: Spellings) -> None:
        self._file = file
        self._reader = reader
        self._names = names
        self._arms: dict[frozenset[tuple[str, str]], StudyArm] = {}
        tests = {subject: at for at, subject in enumerate(study.tests)}
        self.claims = [self._tested(subject, ("tests", at)) for subject, at in tests.items()]

        shared = _shared([arm.factors for arm in self.arms])
        for name, typed in study.arms.items():
            listed = name.startswith("#")
            path = ("arms", int(name[1:]) - 1 if listed else name)
            own = names.system(typed)
            factors = {factor: level for factor, level in (shared | own).items() if level}
            self._add(StudyArm("" if listed else name, factors, path, "this arm"))
        self._name_arms_apart()

    @property
    def arms(self) -> list[StudyArm]:
        return list(self._arms.values())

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
            for key, arm in self._arms.items():
                alike = [cell for cell in cells if system_key(cell["factors"]) == key]
                rows = {cell["row_label"] for cell in alike if cell["cell_id"] in claimed}
                own = {it["row_label"] for it in alike if it["described"] and not it["quoted"]}
                rows = rows or (own if len(own) == 1 else set())
                links += [
                    (arm, cell, False)
                    for cell in alike
                    if cell["row_label"] in rows and cell["cell_id"] not in claimed
                ]
        return links

    def _tested(self, subject: str, path: FieldPath) -> TestedClaim:
        found = self._reader.rows(
            "select claims.*, fingerprint from internal.claims"
            " join internal.sources using (source_id) where subject = ?",
            subject,
        )
        if not found:
            known = self._reader.values("select subject from internal.claims order by 1")
            message = f'No loaded paper has the claim "{subject}". {suggest(subject, known)}'
            raise self._file.error(path, message)
        claim = found[0]
        if claim["kind"] not in _TESTABLE_KINDS:
            message = f"A study cannot test a {claim['kind']} claim. Test a difference instead."
            raise self._file.error(path, message)
        if not claim["metric"]:
            message = f"{subject} has no metric to measure. Give its table or column a `metric`."
            raise self._file.error(path, message)

        treated = self._cells(subject, "treatment_cell")
        base = self._cells(subject, "baseline_cell")
        baseline = self._claimed_arm(base, subject, path) if base else None
        treatment = self._claimed_arm(treated, subject, path)
        if treatment is baseline:
            message = (
                f"The two arms of {subject} have the same known factors, so their runs would be "
                "the same. Give their rows `factors` in the paper file."
            )
            raise self._file.error(path, message)
        return TestedClaim(subject, claim["fingerprint"], treatment, baseline, path)

    def _cells(self, subject: str, role: str) -> list[Row]:
        return self._reader.rows(
            "select cells.* from internal.claim_cells join internal.cells"
            f" on cell_id = {role} where subject = ? order by position",
            subject,
        )

    def _claimed_arm(self, cells: list[Row], subject: str, path: FieldPath) -> StudyArm:
        # A factor that varies over a claim's columns is not one that the claim fixes.
        fixed = self._names.system(_shared([cell["factors"] for cell in cells]))
        factors = {factor: level for factor, level in fixed.items() if level}
        arm = self._add(StudyArm(cells[0]["row_label"], factors, path, subject))
        arm.claimed_cells += cells
        return arm

    def _add(self, arm: StudyArm) -> StudyArm:
        return self._arms.setdefault(system_key(arm.factors), arm)

    def _name_arms_apart(self) -> None:
        shared = _shared([arm.factors for arm in self.arms])
        uses = Counter(arm.name for arm in self.arms)
        for arm in self.arms:
            if not arm.name or uses[arm.name] > 1:
                own = (f"{k}={v}" for k, v in sorted(arm.factors.items()) if k not in shared)
                arm.name = ", ".join(own) or arm.name or "default"


def _shared(systems: list[dict[str, str]]) -> dict[str, str]:
    return {
        factor: level
        for factor, level in (systems[0].items() if systems else ())
        if all(system.get(factor) == level for system in systems)
    }
