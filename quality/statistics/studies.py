"""Studies as the verdict rules need them: each arm's finished runs, in seed order."""

from dataclasses import dataclass, field

from quality.statistics.samples import Outcome
from warehouse.reader import Reader, Row

_DEV_SPLITS = {"val", "valid", "validation", "development"}

_STUDIES = """
    select study_id, scale, dataset, study_id in (
        select study_id from internal.study_claims anti join internal.sources
            on fingerprint = paper_fingerprint
    ) as outdated
    from internal.studies
    order by study_id
"""
_RUNS = """
    select wanted.study_id, wanted.arm, runs.status,
        list({'metric': metric, 'split': split, 'scoring': scoring, 'value': value})
            filter ((value is not null or not_finite) and point is null) as finals
    from internal.study_runs as wanted
    join internal.runs using (run_id)
    left join internal.run_metrics using (run_id)
    group by wanted.study_id, wanted.arm, wanted.seed, runs.status
    order by wanted.seed
"""


def protocol_key(name: str) -> str:
    """Equal for two spellings of one dataset, split or scoring."""
    key = "".join(filter(str.isalnum, name.casefold())).replace("ised", "ized")
    return "dev" if key in _DEV_SPLITS else key


@dataclass(frozen=True)
class Series:
    """One metric of one arm, seed by seed."""

    split: str | None
    scoring: str | None
    outcomes: list[Outcome]


@dataclass
class MeasuredStudy:
    study_id: str
    scale: str
    dataset: str | None
    outdated: bool
    """Its file is being skipped, and its arms were read from a paper that has changed since."""
    factors: dict[str, dict[str, str]] = field(default_factory=dict)
    runs: dict[str, list[Row]] = field(default_factory=dict)

    def metrics(self) -> list[str]:
        runs = (run for arm in self.runs.values() for run in arm)
        return sorted({final["metric"] for run in runs for final in run["finals"] or ()})

    def series(self, arm: str, metric: str, split: str | None) -> Series | None:
        """On `split` where it was measured, or else on test, or else on whichever there is."""
        runs = self.runs[arm]
        finals = [[it for it in run["finals"] or () if it["metric"] == metric] for run in runs]
        preferred = [protocol_key(split or "test"), "test", "", "dev"]

        def preference(final: Row) -> tuple[int, str]:
            key = protocol_key(final["split"] or "")
            return preferred.index(key) if key in preferred else len(preferred), key

        chosen = min((final for run in finals for final in run), key=preference, default=None)
        if not runs or (not chosen and any(run["status"] == "completed" for run in runs)):
            return None
        chosen = chosen or {"split": None, "scoring": None}
        outcomes: list[Outcome] = []
        for run, its_finals in zip(runs, finals, strict=True):
            if run["status"] == "completed":
                outcomes += [
                    "diverged" if it["value"] is None else it["value"]
                    for it in its_finals
                    if it["split"] == chosen["split"]
                ]
            else:
                outcomes.append(run["status"])
        return Series(chosen["split"], chosen["scoring"], outcomes)

    def departures(self, series: Series, cell: Row) -> list[str]:
        """Where the runs' protocol is known to differ from the paper's."""
        ours = {"dataset": self.dataset, "split": series.split, "scoring": series.scoring}
        return [
            f"the {name} is {used}, and the paper's is {cell[name]}"
            for name, used in ours.items()
            if used and cell[name] and protocol_key(used) != protocol_key(cell[name])
        ]


def load_studies(reader: Reader) -> dict[str, MeasuredStudy]:
    studies = {row["study_id"]: MeasuredStudy(**row) for row in reader.rows(_STUDIES)}
    for arm in reader.rows("from internal.study_arms order by position"):
        studies[arm["study_id"]].factors[arm["arm"]] = arm["factors"]
        studies[arm["study_id"]].runs[arm["arm"]] = []
    for run in reader.rows(_RUNS):
        if not studies[run["study_id"]].outdated:
            studies[run["study_id"]].runs[run["arm"]].append(run)
    return studies
