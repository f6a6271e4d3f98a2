"""Reading the values and gains of a sentence."""

import pytest

from tasks.extract.figures import figures_in
from tasks.extract.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "values", "gains"),
    [
        ("It reaches 41.3 BLEU, up from .185 in 2021 (Table 2.1).", ["41.3", "0.185"], []),
        ("GPT-3.5 has 1.3B weights, 12 layers and 512 units (p < 0.05).", [], []),
        ("It falls by 4%, down to 40.5%.", ["40.5"], ["4"]),
        ("It scores 81.2/73.4 and 18.6±0.2.", ["81.2", "73.4", "18.6"], []),
        ("We see gains of 1.2 on A and 3.4 on B.", [], ["1.2", "3.4"]),
        ("It is 2.5 points higher (+0.4) and 3× faster.", [], ["2.5", "+0.4", "3"]),
        ("It lost 10.8% and the other fell 1.2%.", [], ["10.8", "1.2"]),
        ("It rises by 2 points to 79.5.", ["79.5"], ["2"]),
        ("The corpus has 1,232 posts.", ["1232"], []),
        ("It reaches 74.2%, 0.3 points more than before.", ["74.2"], ["0.3"]),
        ("It scores 64 and runs at 75 FPS on 8 GPUs.", ["64", "75"], []),
        ("Its gains over the baseline range from 0.9 to 3.4.", [], ["0.9", "3.4"]),
    ],
)
def test_values_are_told_from_gains_and_from_other_numbers(text, values, gains):
    found = figures_in(text)
    assert [it.digits for it in found if not it.gain] == values
    assert [it.digits for it in found if it.gain] == gains


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("It goes from 44.0 to 40.5.", "to"),
        ("It wins (59.8 vs. 53.0).", "versus"),
        ("It wins (59.8 ms vs.53.0 ms).", "versus"),
        ("They get 48% and 54%, respectively.", "list"),
        ("It gains between 1.2 and 3.4 points.", "range"),
        ("It gains 1.2–3.4 points.", "range"),
    ],
)
def test_figures_that_stand_together_form_a_group(text, link):
    assert [(it.link, it.group_size) for it in figures_in(text)] == [(None, 2), (link, 2)]


def test_each_figure_has_its_own_clause_without_its_rival():
    text = "Cedar outperforms Alder with 73.4 on Meadow, while Birch gets about 66.9."
    first, second = figures_in(text)
    assert text[slice(*first.rival)].strip() == "Alder"
    assert "Meadow" in text[slice(*first.clause)]
    assert (text[slice(*second.clause)], second.hedge) == ("while Birch gets about 66.9.", "about")


def test_a_tilde_between_two_figures_is_no_hedge():
    found = figures_in("It gains 0.58 ∼ 2.47 points.")
    assert [(it.link, it.hedge) for it in found] == [(None, None), ("range", None)]


def test_a_conclusion_is_no_part_of_a_clause():
    text = "Alder gets 62.5, which suggests that Cedar is better."
    (figure,) = figures_in(text)
    assert text[slice(*figure.clause)] == "Alder gets 62.5"


@pytest.mark.parametrize(
    "sentences",
    [
        ["(i) It is fast.", "It is small.", "(ii) It is old.", "It is slow."],
        ["• It is fast.", "It is small;", "• It is old."],
        ["We see this.", "1) It is fast.", "It is small, cf. Tab. 2."],
        ["•"],
    ],
)
def test_the_items_of_a_list_are_split_into_sentences(sentences):
    assert list(split_sentences(" ".join(sentences))) == sentences
