"""Fits the weights by which a sentence's figure is tied to a cell, on a folder of real papers.

It needs no labels. Most figures that equal a cell quote it, so the weights are those under which
the papers' figures are likeliest. Measure on other papers than those that were fitted on.
"""

import argparse
import heapq
import json
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from benchmarks.spoiled.papers import context_of, read_folder, source_of
from tasks.resolve.figures import values
from tasks.resolve.figures.context import Context
from tasks.resolve.figures.evidence import Evidence, FigureEvidence
from tasks.resolve.figures.numbers import PrintedNumber, decimals
from tasks.resolve.figures.slips import chance_of_digits, chance_of_slip
from tasks.resolve.mentions import AXES

MOST_FIGURES_OF_A_PAPER = 150
_LIKELIEST, _DRAWN, _TABLES = 16, 10, 3
_PENALTY = 0.5


class Candidate(NamedTuple):
    """One explanation of a figure: a cell, or that it is in none."""

    evidence: Evidence
    stands_for: float
    """How many cells it stands for, if it was drawn from among them."""
    chance: float
    """That it would give the figure's digits."""


def candidates(context: Context, draw: random.Random) -> Iterator[list[Candidate]]:
    """For each figure, the likeliest numbers of its shape and a sample of the others."""
    by_shape: dict[tuple[int, int], list[PrintedNumber]] = {}
    for digits, numbers in context.numbers.by_digits.items():
        by_shape.setdefault((len(digits), decimals(digits)), []).extend(numbers)
    every = [at for at, it in enumerate(context.figures) if values.is_precise(it)]
    for at in sorted(draw.sample(every, min(len(every), MOST_FIGURES_OF_A_PAPER))):
        digits = context.digits[at]
        if alike := by_shape.get((len(digits), decimals(digits))):
            yield list(_candidates(FigureEvidence(context, at), alike, draw))


def _candidates(
    evidence: FigureEvidence, alike: Sequence[PrintedNumber], draw: random.Random
) -> Iterator[Candidate]:
    digits, scores = evidence.context.digits[evidence.at], values.Scores(evidence)
    tables = heapq.nlargest(_TABLES, dict.fromkeys(it.table for it in alike), key=scores.table)
    likely = heapq.nlargest(
        _LIKELIEST,
        (it for it in alike if it.table in tables),
        key=lambda it: (
            scores.table(it.table) + sum(scores.label(it.table, on, it.label(on)) for on in AXES)
        ),
    )
    chosen = dict.fromkeys([*likely, *evidence.context.numbers.equal(digits)], 1.0)
    rest = [it for it in alike if it not in chosen]
    drawn = draw.sample(rest, min(len(rest), _DRAWN))
    chosen |= {it: len(rest) / len(drawn) for it in drawn}
    yield Candidate(evidence.for_no_cell(), 1, chance_of_digits(digits))
    for number, count in chosen.items():
        slip = values.SLIP_RATE * chance_of_slip(digits, number.digits, False)
        yield Candidate(evidence.for_cell(number), count, 1 if number.digits == digits else slip)


def fit(figures: Iterable[list[Candidate]]) -> dict[str, float]:
    names: dict[str, int] = {}
    columns: list[int] = []
    sizes: list[float] = []
    ends, owners, counts, chances = [0], [], [], []
    for owner, each in enumerate(figures):
        for candidate in each:
            columns += [names.setdefault(it, len(names)) for it in candidate.evidence]
            sizes += candidate.evidence.values()
            ends.append(len(sizes))
            owners.append(owner)
            counts.append(candidate.stands_for)
            chances.append(candidate.chance)
    matrix = csr_array((sizes, columns, ends))
    figure_of, count, chance = np.array(owners), np.array(counts), np.array(chances)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        prior = np.exp(np.clip(matrix @ weights, -50, 50)) * count
        joint = prior * chance
        priors, joints = (np.bincount(figure_of, it) for it in (prior, joint))
        slope = matrix.T @ (prior / priors[figure_of] - joint / joints[figure_of])
        penalty = _PENALTY * weights @ weights
        return np.log(priors / joints).sum() + penalty, slope + 2 * _PENALTY * weights

    start = np.array([values.weights().get(it, 0.0) for it in names])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    print(f"{owners[-1] + 1:,} figures, with a mean loss of {found.fun / (owners[-1] + 1):.3f}")
    return {name: round(float(found.x[at]), 2) for name, at in sorted(names.items())}


def refit(contexts: Iterable[Context], seed: int) -> None:
    """Starts from the present weights, which also choose each figure's likeliest cells."""
    draw = random.Random(seed)
    weights = fit(each for context in contexts for each in candidates(context, draw))
    values.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    values.weights.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of a few hundred papers")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    refit((context_of(source_of(*it)) for it in read_folder(arguments.folder)), arguments.seed)


if __name__ == "__main__":
    main()
