"""Each arm's runs, and functions that extract one number from a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean, linear_regression

from quality.statistics.samples import Outcome
from warehouse.reader import Reader, Row

_VALUES = """
    select study_id, arm, seed, any_value(status) as status,
        list({'metric': metric, 'split': split, 'point': point, 'value': value}) as values
    from measured
    group by study_id, arm, seed
    order by seed
"""

Reading = Callable[[list[Row]], float]
"""A function that extracts one number from a run's measured values."""


@dataclass(frozen=True)
class Seeds:
    """The measured runs of every study, by study and arm."""

    _runs: Mapping[tuple[str, str], list[Row]]

    @classmethod
    def load(cls, reader: Reader) -> "Seeds":
        arms = reader.rows("from internal.study_arms")
        runs: dict[tuple[str, str], list[Row]] = {(it["study_id"], it["arm"]): [] for it in arms}
        for run in reader.rows(_VALUES):
            runs[run["study_id"], run["arm"]].append(run)
        return cls(runs)

    def arms(self, study: str) -> list[str]:
        return [arm for of_study, arm in self._runs if of_study == study]

    def by_seed(self, study: str, arm: str, reading: Reading) -> dict[int, Outcome]:
        """Each seed's value or failure, in seed order, as verdicts take the runs of one import."""
        return {
            run["seed"]: reading(run["values"]) if run["status"] == "completed" else run["status"]
            for run in self._runs[study, arm]
        }

    def outcomes(self, study: str, arm: str, reading: Reading) -> list[Outcome]:
        return list(self.by_seed(study, arm, reading).values())


def final(metric: str, split: str | None) -> Reading:
    return lambda values: next(
        float(it["value"]) for it in values if (it["metric"], it["split"]) == (metric, split)
    )


def probe(metric: str, **point: object) -> Reading:
    return lambda values: float(_at(values, metric, point)[0]["value"])


def g_slope(stack: str, *sublayers: str, first_layer: int = 1) -> Reading:
    """The change in ScaleNorm's g for each layer, averaged over these kinds of sublayer."""

    def slope(values: list[Row], sublayer: str) -> float:
        found = _at(values, "scalenorm_g", {"stack": stack, "sublayer": sublayer})
        found = [it for it in found if int(it["point"]["layer"]) >= first_layer]
        layers = [int(it["point"]["layer"]) for it in found]
        return linear_regression(layers, [it["value"] for it in found]).slope

    return lambda values: fmean(slope(values, sublayer) for sublayer in sublayers)


def minus(first: Reading, second: Reading) -> Reading:
    return lambda values: first(values) - second(values)


def _at(values: list[Row], metric: str, point: Mapping[str, object]) -> list[Row]:
    wanted = {name: str(level) for name, level in point.items()}.items()
    return [it for it in values if it["metric"] == metric and wanted <= it["point"].items()]
