"""BLEU and chrF of text against untouched references. Free of torch."""

import re
from collections.abc import Sequence

from sacrebleu.metrics.base import Metric as Scorer
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from models.protocol import Metric

# `tokenized` splits on spaces alone, as multi-bleu.perl does.
_TOKENIZERS = {
    "detokenized": "13a",
    "tokenized": "none",
    "intl": "intl",
    "zh": "zh",
    "char": "char",
}
# The marks of sentencepiece, of subword-nmt and fastBPE, and of WordPiece.
_SUBWORD_MARKS = (re.compile("▁"), re.compile(r"@@( |$)"), re.compile(r" ##\w"))


class ScoringError(ValueError):
    pass


def scorers(scoring: str, lowercase: bool = False) -> dict[str, Scorer]:
    if scoring not in _TOKENIZERS:
        raise ScoringError(f"scoring must be one of {', '.join(_TOKENIZERS)}, not {scoring}")
    return {
        # `force` only silences the warning about text that looks tokenized.
        "bleu": BLEU(tokenize=_TOKENIZERS[scoring], lowercase=lowercase, force=True),
        "chrf": CHRF(lowercase=lowercase),
    }


def bleu(
    hypotheses: Sequence[str], references: Sequence[str], *, scoring: str, split: str | None = None
) -> Metric:
    return score("bleu", scorers(scoring)["bleu"], hypotheses, [references], scoring, split)


def chrf(
    hypotheses: Sequence[str], references: Sequence[str], *, scoring: str, split: str | None = None
) -> Metric:
    return score("chrf", scorers(scoring)["chrf"], hypotheses, [references], scoring, split)


def score(
    name: str,
    scorer: Scorer,
    hypotheses: Sequence[str],
    reference_sets: Sequence[Sequence[str]],
    scoring: str,
    split: str | None,
) -> Metric:
    for references in reference_sets:
        # sacrebleu pairs lines with zip, so it would score only the shorter side's.
        if len(hypotheses) != len(references):
            raise ScoringError(
                f"cannot score {len(hypotheses)} hypotheses against {len(references)} references"
            )
    if not hypotheses:
        raise ScoringError("there are no references to score against")
    value = scorer.corpus_score(list(hypotheses), [list(each) for each in reference_sets]).score
    return Metric(
        name=name,
        value=min(value, 100.0),  # A perfect BLEU comes back as 100.00000000000004.
        split=split,
        scoring=scoring,
        signature=str(scorer.get_signature()),
        note=_subword_note(hypotheses, reference_sets[0]),
    )


def _subword_note(hypotheses: Sequence[str], references: Sequence[str]) -> str | None:
    marked = sum(
        any(mark.search(hypothesis) and not mark.search(reference) for mark in _SUBWORD_MARKS)
        for hypothesis, reference in zip(hypotheses, references, strict=True)
    )
    return f"{marked} of {len(hypotheses)} hypotheses still have subword marks" if marked else None
