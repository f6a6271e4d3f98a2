"""Invented notes on a paper: its own, an adopter's, and a practice that rests on both.

Sound ones still quote old errors, speak in the past tense, and name the technique too early in
passing.
"""

import yaml

from benchmarks.planted.papers import Result, Yaml

_SURNAMES = ("Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Hazel", "Larch", "Maple", "Rowan")
_ABSENCES = (
    "The record does not hold {}.",
    "The record lacks {}.",
    "{} is not in the record.",
    "{} is not yet filed.",
    "There is no note on {} in this record.",
)
_PAST_ABSENCES = (
    "The record did not hold {} until this month.",
    "{} was not in the record when this was filed.",
    'An earlier version said "the record lacks {}".',
)
IN_PROSE = "unsupported_number, in prose"
IN_PROSE_UNSOURCED = "unsupported_number, in prose, with no source"
_SENTENCES = (
    "It scores {value} {metric} on its first dataset.",
    "On {dataset} it reaches **{value}** {metric}, against {baseline} without it.",
    "Ours gets {value} {metric} on {dataset}.",
)
_TABLE = "| | {dataset} |\n|---|---|\n| Baseline | {baseline} |\n| Ours | {value} |"


def spellings(name: str) -> list[str]:
    return [f"Gate{name}Norm", f"gate-{name}-ln"]


def _note(fields: Yaml, *paragraphs: str) -> str:
    return "\n\n".join([f"---\n{yaml.safe_dump({'status': 'Active'} | fields)}---", *paragraphs])


def notes(result: Result) -> dict[str, str]:
    chance, fault, number = result.chance, result.fault, result.name[1:]
    own, adopter, older = (f"LIT-{number}{at}" for at in (1, 2, 3))
    author, adopting, stranger = chance.sample(_SURNAMES, 3)
    arxiv, (formal, informal) = f"2003.{number:0>5}", spellings(result.name)

    value = result.treatment[0]
    wordings = {
        "unsupported_number": [_TABLE],
        IN_PROSE: _SENTENCES,
        IN_PROSE_UNSOURCED: _SENTENCES,
    }
    reported = chance.choice(wordings.get(fault or "", [_TABLE, *_SENTENCES])).format(
        value=result.printed(result.slip(value, 3) if fault in wordings else value),
        baseline=result.printed(result.baseline[0]),
        metric=result.metric,
        dataset=result.datasets[0],
    )
    absence = chance.choice(_ABSENCES if fault == "stale_absence" else _PAST_ABSENCES)
    cited = stranger if fault == "author_mismatch" else author
    citation = chance.choice(
        ("{} et al. (2020), [{}](x.md).", "See {} et al. ({}).", "{} and Oak (2020), {}.")
    )
    history = f"Said {result.printed(value + 7)} {result.metric}, by {stranger} et al. ({own})."
    return {
        own: _note(
            {"title": f"On {formal}", "published": "2020-03-10", "first_author": author}
            | {"arxiv": arxiv, "arxiv_version": "v1", "keywords": [informal], "version": 2}
            | {"history": [{"version": 2, "note": history}]},
            f"It trains for 90 epochs at a rate of 0.0003, with dropout {chance.random():.2f}.",
            reported,
            f"That is a change of {result.printed(abs(result.difference))} {result.metric}.",
        ),
        adopter: _note(
            {"title": "Scaling up", "published": "2023-02-01", "first_author": adopting}
            | {"keywords": [formal]},
            "It adopts the technique in a large model.",
        ),
        older: _note(
            {"title": "An older idea", "published": "2018-07-09", "first_author": stranger},
            f"It does not use {formal}, which came later.",
        ),
        f"SOTA-{number}1": _note(
            {"title": f"Use {chance.choice((formal, informal))}", "source": [adopter, own]}
            | {"introduced_by": [adopter if fault == "anachronistic_origin" else own]},
            citation.format(cited, own),
            absence.format(chance.choice((f"ARXIV-{arxiv}", f"arXiv {arxiv}"))),
            f"The record does not hold ARXIV-1801.{number:0>5}, which may bear on this.",
        ),
    }
