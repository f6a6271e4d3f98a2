"""The schema of a claim in a paper file, and of the annotations that it shares with tables."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tasks.project.validation import AnyCase, Factors, Identifier, Schema, Text, Texts, as_list

Measure = Annotated[Literal["difference", "relative_percent"], AnyCase]


class Annotations(Schema):
    """What a paper file may say about the numbers of a table, row, column or claim."""

    system: Text | None = None
    metric: Text | None = None
    dataset: Text | None = None
    shots: int | None = Field(None, ge=0, le=1_000_000)
    split: Text | None = None
    scoring: Text | None = None
    factors: Factors = {}
    runs: int | None = Field(None, ge=1, le=1_000_000)
    uncertainty_kind: Annotated[Literal["sd", "se", "ci95", "range"], AnyCase] | None = None
    second_hand: bool | None = None


class Quotation(Schema):
    """Where a row's numbers come from."""

    paper: Text | None = None
    """Omitted: another table of the same paper."""
    table: Text
    row: Text
    column: Text | None = None


Kind = Literal["difference", "range", "tally", "failure", "trend", "value"]

_EVERY_KIND = {"id", "kind", "scope", "stated_in", "reruns"}
_ARMS = {"table", "column", "treatment", "baseline"}
# For each kind, the keys that it needs and the further keys that it may have.
_KEYS: dict[Kind, tuple[set[str], set[str]]] = {
    "difference": (
        {"treatment", "baseline", "credits"},
        _ARMS | {"difference", "relative_percent"},
    ),
    "range": ({"pairs", "low", "high", "credits"}, _ARMS | {"measure"}),
    "tally": ({"credits"}, _ARMS | {"pairs", "within", "measure", "holds_in"}),
    "failure": ({"treatment"}, _ARMS | {"credits"}),
    "trend": ({"metric", "factor"}, {"direction", "table"}),
    "value": ({"value"}, {"caption", "quotes", *Annotations.model_fields}),
}


class Arm(Schema):
    """One side of a comparison: a row, and its table and column where they differ."""

    table: Text | None = None
    row: Text
    column: Text | None = None

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        return {"row": given} if isinstance(given, str) else given


class Pair(Schema):
    """One comparison. In a range or a tally, what it omits comes from the claim."""

    table: Text | None = None
    column: Text | None = None
    treatment: Arm | None = None
    baseline: Arm | None = None


class Statement(Schema):
    """A place in the record that states a claim."""

    doc: Text
    quote: Text
    caveat: Text | dict[str, Text] | None = None
    """Words that answer every check, or for each check its own."""


def _flattened(scope: object) -> object:
    """Factors may stand under `factors`, as they do everywhere else."""
    if not (isinstance(scope, dict) and isinstance(scope.get("factors"), dict)):
        return scope
    return {key: values for key, values in scope.items() if key != "factors"} | scope["factors"]


class Claim(Pair, Annotations):
    """Something that a paper concludes from its numbers. Its `kind` decides its keys."""

    id: Identifier
    kind: Annotated[Kind, AnyCase] = "difference"
    credits: Texts = []
    scope: Annotated[dict[str, Texts] | None, BeforeValidator(_flattened)] = None
    stated_in: Annotated[list[Statement], BeforeValidator(as_list)] = []
    reruns: Text | None = None

    difference: Text | None = None
    relative_percent: Text | None = None

    pairs: list[Pair] = Field([], min_length=1)
    low: Text | None = None
    high: Text | None = None
    measure: Measure = "difference"

    within: Text | None = None
    holds_in: int | None = Field(None, ge=1)

    factor: Text | None = None
    direction: Annotated[Literal["rises", "falls"], AnyCase] = "rises"

    value: Text | None = None
    caption: Text | None = None
    quotes: Quotation | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, optional = _KEYS[self.kind]
        if stray := sorted(self.model_fields_set - needed - optional - _EVERY_KIND):
            raise ValueError(
                f"A {self.kind} claim has no `{stray[0]}`. Remove it, or change the claim's `kind`."
            )
        if missing := sorted(needed - self.model_fields_set):
            raise ValueError(f"A {self.kind} claim needs `{'` and `'.join(missing)}`. Add it.")
        if self.kind == "failure" and self.baseline and "credits" not in self.model_fields_set:
            raise ValueError(
                "With a `baseline`, name the factors that cause the failure in `credits`."
            )
        if self.kind == "tally" and "measure" in self.model_fields_set and not self.within:
            raise ValueError(
                "`measure` only says how to read `within`. Add `within`, or remove `measure`."
            )
        if "%" in (self.within or "") and "measure" not in self.model_fields_set:
            raise ValueError(
                "A `within` in % may be points or a share of the baseline. Say which with "
                "`measure: difference` or `measure: relative_percent`."
            )
        if self.difference and self.relative_percent:
            raise ValueError(
                "Give `difference` or `relative_percent`. To state both, write two claims."
            )
        if self.reruns and self.reruns.count("/") != 1:
            raise ValueError("Write `reruns` as PAPER/CLAIM.")
        return self
