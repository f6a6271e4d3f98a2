"""Every number on the page, as its template asks for it."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from findings.comparisons import Comparison, MeasuredResult, judge
from findings.seeds import Reading, Seeds
from quality import wording
from quality.statistics.samples import judged_samples
from warehouse.reader import Reader, Row

_PAIRS = """
    select treatment.text as treatment, baseline.text as baseline,
        treatment.column_label, treatment.metric
    from internal.claim_cells
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    left join internal.cells as baseline on baseline.cell_id = baseline_cell
    where subject = ?
    order by pair, treatment.position
"""
_EFFECTS = """
    from internal.factor_effects
    where study_id = ? and metric in ('bleu', 'chrf', 'loss')
    order by metric, position
"""


class Evidence:
    """The queries that the page's templates call as `data`, so that no number is typed in."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._seeds = Seeds.load(reader)
        self._verdicts: Counter[str] = Counter()

    def claim(self, subject: str) -> Row:
        return self._one("from internal.claims where subject = ?", subject)

    def cell(self, cell_id: str) -> str:
        return str(self._one("select text from reported where cell_id = ?", cell_id)["text"])

    def printed(self, subject: str) -> str:
        """A claim's cells, as its paper prints them."""
        pairs = self._reader.rows(_PAIRS, subject)
        return "; ".join(
            f"{pair['column_label']} " * (len(pairs) > 1)
            + " against ".join(filter(None, (pair["treatment"], pair["baseline"])))
            for pair in pairs
        )

    def published(self, document: str) -> str:
        query = "select published from documents where document = ?"
        return str(self._one(query, document)["published"])

    def ticket(self, check: str, subject: str) -> str:
        query = "select title from tickets where check_name = ? and subject = ?"
        return f"The audit opens `{check}`: {self._one(query, check, subject)['title']}."

    def verdict(self, subject: str, study: str) -> MeasuredResult:
        query = "from internal.claim_verdicts where subject = ? and study_id = ?"
        found = self._one(query, subject, study)
        # The row's other columns give the answer. That the scale is reduced is said above them all.
        text = found["details"] or found["reason"].removesuffix(wording.REDUCED).strip()
        text = wording.joined(" ", text.removeprefix("Measured "), found["outlook"])
        return MeasuredResult(text, found["verdict"], study, found["seeds"])

    def value(self, subject: str, study: str, arm: str, reading: Reading) -> MeasuredResult:
        """A `value` claim's verdict, with the interval of the mean that it was drawn from."""
        mean = Comparison(arms=[arm], reading=reading, unit=self.claim(subject)["metric"])
        text = judge(self._seeds, study, {subject: mean})[subject].text
        return replace(self.verdict(subject, study), text=text)

    def compare(self, study: str, family: Mapping[str, Comparison]) -> dict[str, MeasuredResult]:
        return judge(self._seeds, study, family)

    def effect(self, study: str, factor: str, metric: str) -> MeasuredResult:
        for row in self._reader.rows(_EFFECTS, study):
            if (row["factor"], row["metric"]) == (factor, metric):
                return MeasuredResult(f"{row['summary']}.", row["verdict"], study, row["seeds"])
        return MeasuredResult("Not every arm has three seeds that trained.", study=study)

    def effects(self, study: str) -> list[str]:
        return [row["summary"] for row in self._reader.rows(_EFFECTS, study)]

    def arms(self, study: str) -> list[str]:
        query = "select arm from internal.study_arms where study_id = ? order by position"
        return self._reader.values(query, study)

    def seeds_of(self, study: str, arm: str) -> str:
        (sample,) = judged_samples(self._seeds.outcomes(study, arm, lambda values: 0.0))
        return sample.describe_failures() or str(sample.seeds)

    def mean(self, study: str, arm: str, reading: Reading, decimals: int) -> str:
        """The mean and standard deviation over the judged seeds that trained, as text."""
        (sample,) = judged_samples(self._seeds.outcomes(study, arm, reading))
        if not sample.values or sample.fails:
            return "fails" if sample.fails else "–"
        spread = f" ± {sample.sd:.{decimals}f}" if len(sample.values) > 1 else ""
        return f"{sample.mean:.{decimals}f}{spread}"

    def copying(self, study: str) -> float | None:
        """The BLEU of copying the source unchanged."""
        query = (
            "select min(value) as bleu from measured where study_id = ? and metric = 'copy_bleu'"
        )
        bleu: float | None = self._one(query, study)["bleu"]
        return bleu

    def study(self, study: str) -> Row:
        return self._one("from internal.studies where study_id = ?", study)

    def settings(self, study: str) -> Row:
        """The study's config, with the factors that have one level in all of its arms."""
        query = "select factors from internal.study_arms where study_id = ?"
        shared = set.intersection(*(set(it.items()) for it in self._reader.values(query, study)))
        return dict(json.loads(self.study(study)["config"])) | dict(sorted(shared))

    def devices(self) -> list[str]:
        return self._reader.values("select distinct device from internal.runs order by device")

    def row(self, claim: str, reported: str, finding: MeasuredResult | str) -> str:
        """A line of a table of claims. Plain text in place of a finding says why it was not run."""
        if isinstance(finding, str):
            finding = MeasuredResult(finding)
        self._verdicts[finding.verdict] += 1
        seeds = scale = "–"
        if finding.study and finding.seeds:
            study = self.study(finding.study)
            seeds = str(finding.seeds)
            scale = f"{study['scale']}, [{study['dataset']}](#{finding.study})"
        cells = claim, reported, finding.text, seeds, scale, f"`{finding.verdict}`"
        return f"| {' | '.join(' '.join(cell.split()) for cell in cells)} |"

    def tally(self) -> list[tuple[str, int]]:
        """Count the verdicts of the rows rendered so far."""
        return self._verdicts.most_common()

    def _one(self, query: str, *parameters: object) -> Row:
        found = self._reader.rows(query, *parameters)
        if len(found) != 1:
            raise LookupError(f"Expected one row, but {len(found)} match {parameters} in: {query}")
        return found[0]
