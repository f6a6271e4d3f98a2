"""Innocent reasons why one line of a table may not follow the formula of the others."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from quality.alignment.numbers import are_one_slip_apart
from quality.checks.arithmetic_mismatch.summary_findings import Miss
from quality.checks.arithmetic_mismatch.summary_formulas import lines_of_counts
from quality.checks.arithmetic_mismatch.summary_tables import SummaryTable
from quality.statistics.formulas import Fit, Floats, Formula, Lines, fit

FOOTNOTE_MARK = re.compile(r"[*†‡∗⋆§¶^]")

# In a longer table, some pair of lines would explain a wrong number by chance.
_FARTHEST_SOURCE_LINE = 15
# As a share of its result.
_COARSEST_SOURCE_LINE = 0.1
# With fewer lines than weights and these, some weights would fit any numbers.
_SPARE_LINES_FOR_WEIGHTS = 4


def _words(words: str) -> str:
    return rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])"


# Whole words only: MiniCPM, Qwen-Max and `LoRA (rank 8)` are systems.
_DERIVED = re.compile(
    r"[Δ∆δ±σ]|"
    + _words(
        r"delta|diff(?:erence)?s?|gains?|gaps?|impr(?:ov\w*|v)?|reduc\w*|ratios?|rel|relative\w*"
        r"|speed-?ups?|std(?:ev|dev|err)|std(?!\.? \(?(?!dev|err|of|over|across)[a-z]{3})"
        r"|s\.?d|variance|p-values?|changes?|drop in|median"
        r"|(?<!\w-)(?:rank(?:s|ing)?|min(?:imum|imal)?|max(?:imum|imal)?)(?![ =-]*\d)"
    ),
    re.IGNORECASE,
)
_PERHAPS_DERIVED = re.compile(
    r"% of\b|"
    + _words(
        r"vs|recovery|retention|range|spread|ci|corr|correlation|spearman|pearson|kendall"
        r"|sota|state.of.the.art|(?:previous|prior|prev\.) best|best (?:previous|prior|published)"
    ),
    re.IGNORECASE,
)
# Over pooled examples, none of these is the mean of its parts.
_POOLED_METRIC = re.compile(
    _words(r"f1|f-?score|\w*bleu|chrf|au(?:ro|pr)?c|ppl|perplexity|precision|[wc]er|rmse|fid"),
    re.IGNORECASE,
)
_DISTINCT = re.compile(
    _words(
        r"uniq(?:ue)?|distinct|vocab(?:ulary)?|types|classes|labels|languages|speakers"
        r"|tied|shared|overlap\w*"
    ),
    re.IGNORECASE,
)
# `Human` and `Human performance`, but not `Human-labelled data`.
_MEASURED_APART = re.compile(
    _words(
        r"(?:human|expert|annotator|crowd ?worker)s?(?!-(?!level)| (?!perf|base|level|upper|av)\w)"
    )
    + "|"
    + _words("reported|published|official|leaderboard|quoted"),
    re.IGNORECASE,
)
_CITATION = re.compile(r"et al\b|\b(?:19|20)\d\d[a-z]?\)|\[\d+\]")
_NOTE_ON_QUOTING = r"[^.;]*?\b(?:from|reported|quoted|taken|copied|cited)\b"
_EXCLUSION = re.compile(r"\b(?:exclud|except|omit|not (?:includ|count)|left out)", re.IGNORECASE)
_BRACKETED_SCORE = re.compile(r"\d%? ?\(\d")
_NOTE_ON_AVERAGING = r"[^.;]*?\b(?:averag|avg|mean\b|exclud|subset)"


def is_labelled_as_derived(label: str) -> bool:
    """Such a line is computed down the table, so its "average" is no average of its neighbours."""
    return bool(_DERIVED.search(label))


def is_computed_from_other_lines(lines: Lines, line: int, operands: Sequence[int]) -> bool:
    """Whether each of its numbers, the result too, follows by one rule from other lines' numbers.

    It may be the best of them, or the ratio, relative change or F1 of two.
    """
    near = slice(max(0, line - _FARTHEST_SOURCE_LINE), line + _FARTHEST_SOURCE_LINE + 1)
    values = np.column_stack([lines.values[near, operands], lines.results[near]])
    errors = np.column_stack([lines.tolerances[near, operands], lines.result_tolerances[near]])
    at = line - near.start
    others = ~np.isnan(values).any(axis=1) & (np.arange(len(values)) != at)
    own, own_error, values, errors = values[at], errors[at], values[others], errors[others]

    same = values == own
    # A line that is printed twice does not explain itself.
    if same[~same.all(axis=1)].any(axis=0).all():
        return True
    with np.errstate(all="ignore"):
        corners = np.array(
            [
                _rules_of_two((values + left * errors)[:, None], (values + right * errors)[None])
                for left in (-1, 1)
                for right in (-1, 1)
            ]
        )
    low, high = corners.min(axis=0), corners.max(axis=0)
    follows = (low - own_error <= own) & (own <= high + own_error)
    # A ratio to a line of zeros, or of round numbers such as 100, could be nearly anything.
    precise = errors[:, -1] < _COARSEST_SOURCE_LINE * np.abs(values[:, -1])
    pairs = ~np.eye(len(values), dtype=bool) & precise & precise[:, None]
    return bool((follows.all(axis=-1) & pairs).any())


def _rules_of_two(first: Floats, second: Floats) -> list[Floats]:
    ratio = first / second
    shares = [scale * it for it in (ratio, ratio - 1, 1 - ratio) for scale in (1, 100)]
    return [*shares, np.abs(first - second), 2 * first * second / (first + second)]


def _sets_apart(label: str, following: Sequence[str], pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(label)) and not any(map(pattern.search, following))


def _marks_noted(label: str, caption: str, note: str) -> list[str]:
    """As patterns, the label's footnote marks that the caption follows with such a note."""
    marks = map(re.escape, set(FOOTNOTE_MARK.findall(label)) - {"^"})
    return [it for it in marks if re.search(it + note, caption, re.IGNORECASE)]


def seems_quoted(miss: Miss, following: Sequence[str], caption: str) -> bool:
    """Whether it is an average of the only line that is quoted, or was measured on people."""
    sets_it_apart = partial(_sets_apart, miss.line_label, following)
    signs = [_CITATION, *map(re.compile, _marks_noted(miss.line_label, caption, _NOTE_ON_QUOTING))]
    is_quoted = any(map(sets_it_apart, signs)) and not is_a_typing_slip(miss)
    return miss.formula.function != "sum" and (is_quoted or sets_it_apart(_MEASURED_APART))


def doubt_from_label(miss: Miss, following: Sequence[str], caption: str) -> str | None:
    """`following` has the labels of the lines that follow the formula."""
    label, is_sum = miss.line_label, miss.formula.function == "sum"
    sets_it_apart = partial(_sets_apart, label, following)
    if _marks_noted(label, caption, _NOTE_ON_AVERAGING):
        return "Its label carries a mark, whose footnote says what is averaged."
    if sets_it_apart(_PERHAPS_DERIVED):
        return "Its label suggests that each of its numbers was worked out or quoted separately."
    if is_sum and (miss.cell.value or 0) < miss.computed and _DISTINCT.search(label):
        return "Its parts may overlap, so that the total counts each thing once."
    if not is_sum and miss.summary.kind != "average" and sets_it_apart(_POOLED_METRIC):
        return "That metric may be computed over all examples at once, and not as a mean."
    return None


def is_a_typing_slip(miss: Miss) -> bool:
    """Whether one digit changed, or two swapped, would give the result that its cells give."""
    if not (tolerance := miss.cell.rounding_tolerance) or miss.cell.value is None:
        return False
    # The result was computed before its operands were rounded.
    for shift in (-tolerance, 0, tolerance):
        numbers = [
            str(round(it / (2 * tolerance))) for it in (miss.cell.value, miss.computed + shift)
        ]
        width = max(map(len, numbers))
        if are_one_slip_apart(*(it.zfill(width) for it in numbers)):
            return True
    return False


def has_a_second_number(table: SummaryTable, best: Fit, line: int, summary_at: int) -> bool:
    """Whether it has a cell such as `56.7/71.7` where no line that follows the formula has one."""

    def has_two(line: int, at: int) -> bool:
        cell = table.cell(line, at)
        return bool(cell and (cell.parts or _BRACKETED_SCORE.search(cell.text)))

    return any(
        has_two(line, at) and not any(has_two(int(it), at) for it in np.flatnonzero(best.close))
        for at in (summary_at, *best.formula.operands)
    )


def doubt_from_numbers(miss: Miss, best: Fit, lines: Lines, line: int, caption: str) -> str | None:
    """Tries the formulas that a paper may use for one line, or without saying so."""
    formula = best.formula
    if formula.function != "mean" or formula.weights:
        return None

    def follows(other: Formula) -> bool:
        return bool(fit(other, lines).close[line])

    cells = dict(zip(formula.operands, miss.operands, strict=True))
    unmarked = tuple(at for at, it in cells.items() if not FOOTNOTE_MARK.search(it.text))
    nonzero = tuple(at for at, it in cells.items() if it.value != 0)
    for operands, which in ((unmarked, "carry a mark"), (nonzero, "are zero")):
        if operands and follows(Formula("mean", operands)):
            return f"It follows if the cells that {which} are left out."
    all_but_one = combinations(formula.operands, len(formula.operands) - 1)
    if _EXCLUSION.search(caption) and any(follows(Formula("mean", it)) for it in all_but_one):
        return "It follows if one cell is left out, and the caption speaks of leaving some out."
    # Counts that weight themselves explain nothing.
    own = tuple(lines.values[line, formula.operands])
    counts = [it for it in lines_of_counts(lines.values[:, formula.operands]) if it != own]
    if any(follows(replace(formula, weights=it)) for it in counts):
        return "It follows if its cells are weighted by counts that the table gives."
    if follows(Formula("geometric mean", formula.operands)):
        return "It is the geometric mean of its cells, which may be meant."
    if _fits_with_nearly_equal_weights(best, lines):
        return "All lines fit a mean with nearly equal weights, such as the sizes of test sets."
    return None


def _fits_with_nearly_equal_weights(best: Fit, lines: Lines) -> bool:
    """Most lines of such a table also fit the plain mean, by rounding."""
    operands, used = best.formula.operands, best.complete
    if (used & ~best.close).sum() < 2 or used.sum() < len(operands) + _SPARE_LINES_FOR_WEIGHTS:
        return False
    deviations = lines.values[used][:, operands] - best.computed[used, None]
    if not np.isfinite(deviations).all():
        return False
    shifts = np.linalg.lstsq(deviations, (lines.results - best.computed)[used])[0]
    weights = 1 / len(operands) + shifts - shifts.mean()
    weighted = fit(Formula("mean", operands, tuple(weights)), lines)
    return bool((weights > 0).all() and weighted.close[used].all())
