"""Corrections as histories, paragraphs and changelogs word them, and the copies that they leave."""

import pytest

from tests.quality.checks.invented_records import checked, note, paper, raised

NETWORK = "computed with the same ImageNet network FID uses"
# Where the correction stands, its words, and the sentence of a practice that rests on the paper.
COPIES = [
    ("history", "Said 9.75 BLEU; the paper has 0.75.", "It gains 9.75 BLEU.", "0.75"),
    ("history", "Corrected the FID from 3.78 to 6.18.", "One-step FID is 3.78.", "6.18"),
    ("history", "Corrected: distilled FID is 6.18, not 378.", "Distilled, its FID is 378.", "6.18"),
    ("history", 'This note said "71.2". Its paper has 72.1.', "It scores 71.2.", "72.1"),
    ("body", "**Corrected:** the accuracy is 72.1, not 71.2.", "Accuracy is 71.2.", "72.1"),
    ("body", "> Correction: 71.2 should be 72.1.", "It scores 71.2.", "72.1"),
    ("body", "Accuracy is ~~71.2~~ 72.1.", "Accuracy is 71.2.", "72.1"),
    ("body", "## History\n\n- Gave 71.2 accuracy. It is 72.1.", "Accuracy is 71.2.", "72.1"),
    ("changelog", "- `LIT-N` gave 71.2 accuracy; the paper has 72.1.", "Accuracy is 71.2.", "72.1"),
    (
        "history",
        f'Corrects a false claim. v1 said precision and recall are "{NETWORK}". They are not.',
        f"Both are\n**{NETWORK}**.",
        None,
    ),
    (
        "history",
        'It said "trained for ninety epochs"; it now says "trained for thirty epochs".',
        "The model is trained for ninety epochs.",
        "trained for thirty epochs",
    ),
    (
        "body",
        "**Two takeaways this document carried were about a different paper.** "
        '"Continuous-time formulation of diffusion models" and "SDE theory" describe its sequel.',
        "Continuous-time formulation of diffusion models.",
        None,
    ),
    (
        "changelog",
        '- **"Chinchilla identified the schedule" is corrected in `LIT-N`.**',
        "Chinchilla identified the schedule as the cause.",
        None,
    ),
    (
        "body",
        "~~Weight matching is greedy.~~ Wrong: it iterates.",
        "Weight matching is greedy.",
        None,
    ),
]
NO_COPIES = [
    ("history", "Said 9.75 BLEU; the paper has 0.75.", "It takes 9.75 hours."),
    ("history", "Said 9.75 BLEU; the paper has 0.75.", "It gains 19.75 BLEU, or 9.751 BLEU."),
    ("history", "Said 9.75 BLEU; the paper has 0.75.", "LIT-900 gains 9.75 BLEU."),
    ("history", "Said 9.75 BLEU; the paper has 0.75.", 'The old "9.75 BLEU" is gone.'),
    ("history", "Said 9.75 BLEU; the paper has 0.75.", "BLEU rises by 0.75 from 9.75."),
    ("history", "Said 9.75 BLEU; the paper has 0.75.", "This note said 9.75 BLEU."),
    ("history", "Adds that FID falls from 5.30 to 1.78.", "FID is 5.30."),
    ("history", "Corrected the pointer from Table 2 to 3.", "Table 2 has the pointer."),
    ("history", "Fixed: Cora accuracy is 72.1, not 81.5.", "Cora accuracy is 81.5."),
    (
        "history",
        'The paper said "we mask every third token", which is wrong.',
        "We mask every third token.",
    ),
    (
        "history",
        'The body already called it "a second outside test".',
        "It is a second outside test.",
    ),
    ("history", 'It said "dropout helps deep networks", not why.', "Dropout helps deep networks."),
    (
        "history",
        'It said "theoretical analysis". There is none, so not so.',
        "Theoretical analysis.",
    ),
    (
        "history",
        'It said "nothing is sourced to this paper", which is false.',
        "Nothing is sourced to this paper.",
    ),
    (
        "history",
        'It said "pruned before training starts". Wrong.',
        "It is not pruned before training starts.",
    ),
    ("body", "~~Do the verdicts hold for text?~~ They do not.", "Do the verdicts hold for text."),
    ("history", "Notes that its exponent is 0.50, not 0.73.", "The older exponent is 0.73."),
    ("history", 'LIT-900 claimed "depth beats width always". Not so.', "Depth beats width always."),
    ("body", "To be correct, it had 12.5 GB of text; it is 25.0 now.", "It has 12.5 GB of text."),
    ("body", "The small model gets 71.2, not 72.1.", "The large model gets 72.1."),
]
NUMBERS = {case[:3]: f"{at:03}" for at, case in enumerate([*COPIES, *NO_COPIES])}
KEPT = "Cora accuracy is 81.5 with tuning. Dropout helps deep networks on text."


def documents_of(place, correction, copy, number):
    own = f"LIT-{number}"
    correction = correction.replace("LIT-N", own)
    history = [{"version": 2, "note": correction}] if place == "history" else []
    body = KEPT + f"\n\n{correction}" * (place == "body")
    documents = {
        own: paper("Oak", "2020-03-10", body=body, history=history),
        f"SOTA-{number}": note(copy, status="Active", source=own),
    }
    return documents | ({f"changelog.d/{number}": correction} if place == "changelog" else {})


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    documents = {"LIT-900": paper("Elm", "2021-01-05")}
    for case, number in NUMBERS.items():
        documents |= documents_of(*case, number)
    return checked(tmp_path_factory.mktemp("copies"), documents)["uncorrected_copy"]


@pytest.mark.parametrize(("place", "correction", "copy", "new"), COPIES)
def test_a_copy_is_flagged_with_the_new_value_if_known(results, place, correction, copy, new):
    practice = f"SOTA-{NUMBERS[place, correction, copy]}"
    ((subject, severity),) = raised(results, practice).items()
    assert (severity, results[f"{practice}/{subject}"].facts["new"]) == ("warning", new)


@pytest.mark.parametrize("case", NO_COPIES)
def test_a_look_alike_raises_nothing(results, case):
    assert raised(results, f"SOTA-{NUMBERS[case]}") == {}


def test_a_corrected_document_is_not_accused_of_its_own_correction(results):
    assert not [it for it in raised(results) if it.startswith("LIT")]


def test_which_documents_count_as_copies(tmp_path):
    told = (
        f'v1 said precision and recall are "{NETWORK}". They are not. Said 9.75 BLEU; it is 0.75.'
    )
    sentence = f"They are {NETWORK}."
    documents = {
        "LIT-001": paper("Oak", "2020-03-10", summary=sentence, history=[{"note": told}]),
        "changelog.d/1": f"- `LIT-001`: {told}",
        "Any note": sentence,
        "LIT-002": paper("Elm", "2021-01-05", body=f"{sentence} It gains 9.75 BLEU."),
        "By its authors": "Oak et al. gain 9.75 BLEU.",
        "By a link": "[[LIT-001|It]] is good. It gains 9.75 BLEU.",
        "Retired": note(sentence, status="Superseded", source="LIT-001"),
        "SOTA-001": note(
            "Precision and recall are computed in the same ImageNet feature space as FID.",
            source="LIT-001",
        ),
    }
    found = raised(checked(tmp_path, documents)["uncorrected_copy"])
    assert found == {
        f"LIT-001/{NETWORK.lower()}": "warning",
        f"Any note/{NETWORK.lower()}": "warning",
        f"SOTA-001/{NETWORK.lower()}": "info",
        "By its authors/9.75": "warning",
        "By a link/9.75": "warning",
    }
