import math
from pathlib import Path

import pytest

from models.scoring import ScoringError, bleu, chrf

REFERENCES = ["the cat sat on the mat.", "a dog barked at the moon."]
RELEASED = Path(__file__).parents[3] / "shared/outputs/qknorm-en-vi"


def test_bleu_and_chrf_equal_their_formulas():
    score = bleu(["a b c d e x"], ["a b c d e f g"], scoring="tokenized", split="test")
    precisions = 5 / 6 * 4 / 5 * 3 / 4 * 2 / 3
    assert score.value == pytest.approx(100 * math.exp(1 - 7 / 6) * precisions**0.25)
    assert (score.name, score.split, score.scoring) == ("bleu", "test", "tokenized")
    recall = sum((7 - n) / (8 - n) for n in range(1, 7)) / 6
    score = chrf(["abcdef"], ["abcdefg"], scoring="tokenized")
    assert score.value == pytest.approx(100 * 5 * recall / (4 + recall))


def test_the_two_scorings_differ_and_say_so():
    hypotheses = [line.replace(".", " .") for line in REFERENCES]
    detokenized, tokenized = (
        bleu(hypotheses, REFERENCES, scoring=each) for each in ("detokenized", "tokenized")
    )
    assert tokenized.value < detokenized.value == 100
    assert "tok:13a" in detokenized.signature and "tok:none" in tokenized.signature


@pytest.mark.parametrize("score", [bleu, chrf])
def test_different_counts_are_refused_naming_both(score):
    with pytest.raises(ScoringError, match="1 hypotheses against 2 references"):
        score(REFERENCES[:1], REFERENCES, scoring="detokenized")


def test_empty_hypotheses_keep_their_places():
    half = bleu(["", REFERENCES[1]], REFERENCES, scoring="detokenized")
    assert half.value == pytest.approx(100 / math.e)
    assert [each(["", ""], REFERENCES, scoring="tokenized").value for each in (bleu, chrf)] == [
        0,
        0,
    ]


@pytest.mark.parametrize("marked", ["▁the ▁c at", "the c@@ at", "the c@@", "the c ##at"])
def test_subword_marks_are_flagged_unless_the_reference_has_them(marked):
    note = bleu([marked, "a dog"], REFERENCES, scoring="detokenized").note
    assert note == "1 of 2 hypotheses still have subword marks"
    assert bleu([marked], [marked], scoring="detokenized").note is None


@pytest.mark.skipif(
    not RELEASED.exists(), reason="needs the outputs that QKNorm's authors released"
)
def test_released_outputs_score_as_published():
    hypotheses, references = (
        (RELEASED / name).read_text(encoding="utf-8").splitlines()
        for name in ("qknorm.vi", "reference.vi")
    )
    assert round(bleu(hypotheses, references, scoring="tokenized").value, 2) == 33.24
