"""Reads what one printed cell says. What cannot be read stays text; nothing is guessed."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

_FAILURES = re.compile(r"fail(s|ed|ure)?|diverge[sd]?|nan|did not (train|converge)", re.IGNORECASE)
_MISSING = re.compile(r"[-–—]{1,3}|n/?a|n\.a\.", re.IGNORECASE)
_EMPHASIS = re.compile(r"\\(?:textbf|mathbf|bf|underline|emph)\b|</?[biu]>|[*_`$\\{}†‡∗⋆§¶↑↓]")
_DIGIT_RUN = re.compile(r"[0-9]+")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "G": 9, "T": 12}
_LONGEST_NUMBER = 80

_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:[ ]\d{3})+)(?:\.\d+)?"
_DIGITS = rf"(?:{_GROUPED}|\d+(?:[.,]\d+)?|\.\d+)"
_NUMBER = re.compile(
    rf"""(?P<sign>[-+–])?\ ?(?P<digits>{_DIGITS})
    (?:[eE](?P<exponent>[-+]?\d\d?)
        |\ ?[·×x]\ ?10(?:\^(?P<power>-?\d\d?)|(?P<raised>⁻?[⁰¹²³⁴-⁹]{{1,2}})))?
    (?P<multiplier>[kKMBGT])?
    \ ?(?P<unit>%|×|x|ms|s|h)?
    (?:\ ?\(?(?:±|\+/?-|pm)\ ?(?P<uncertainty>{_DIGITS})\ ?(?P<shared_unit>%|ms|s|h)?\)?)?
    (?:\ ?\([^()]*\))?""",
    re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True)
class Cell:
    text: str
    status: Literal["number", "fail", "missing", "text"]
    value: Decimal | None = None
    """Its exponent is that of the last printed digit: 28.20 is not 28.2."""
    uncertainty: Decimal | None = None
    unit: str | None = None
    comma: Literal["decimal", "either"] | None = None
    """`either` for 1,234, which is read as a thousand but would be a decimal beside 1,23."""
    plus: bool = False

    @property
    def digits(self) -> str | None:
        """The value as text that keeps its precision, and a plus sign if one was printed."""
        return None if self.value is None else f"{'+' * self.plus}{self.value}"


def read_cell(printed: str) -> Cell:
    text = " ".join(printed.split())
    bare = _EMPHASIS.sub("", text).replace("−", "-").strip()
    if _FAILURES.fullmatch(bare):
        return Cell(text, "fail")
    if _MISSING.fullmatch(bare):
        return Cell(text, "missing")
    if len(bare) > _LONGEST_NUMBER or not (found := _NUMBER.fullmatch(bare)):
        return Cell(text, "text")
    # Taking the mark out of 2*3 must not make it 23.
    if _DIGIT_RUN.findall(bare) != _DIGIT_RUN.findall(text):
        return Cell(text, "text")

    exponent = found["exponent"] or found["power"] or found["raised"] or "0"
    shift = int(exponent.translate(_SUPERSCRIPTS)) + _POWERS.get(found["multiplier"], 0)
    value = _decimal(found["digits"]).scaleb(shift)
    return Cell(
        text,
        "number",
        value=value.copy_negate() if found["sign"] in ("-", "–") else value,
        # After 2.1M ± 0.3 the uncertainty's own multiplier is unknown.
        uncertainty=_decimal(found["uncertainty"]) if found["uncertainty"] and not shift else None,
        unit=found["unit"] or found["shared_unit"],
        comma=_comma(found["digits"]),
        plus=found["sign"] == "+",
    )


def _comma(digits: str) -> Literal["decimal", "either"] | None:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        return "either"
    return "decimal" if "," in digits and not re.fullmatch(_GROUPED, digits) else None


def _decimal(digits: str) -> Decimal:
    if _comma(digits) == "decimal":
        return Decimal(digits.replace(",", "."))
    return Decimal(digits.replace(",", "").replace(" ", ""))
