import pytest

from tasks.tickets.documents import find_line


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        ("a\nIt changes **Two things\n  at once**.", "two things at once", 2),
        ("> two things\n> at once", "two things at once", 1),
        ("en→vi 32.79 → 33.24.", "32.79→33.24", 1),
        ("32.79 -> 33.24", "32.79→33.24", 1),
        ("by 7-64%", "7–64%", 1),
        ("Table 2 0.75\u00a0BLEU", "0.75 BLEU", 1),
        ("(a+b)? costs $5", "(a+b)? costs $5", 1),
        ("10.75 or 0.755", "0.75", None),
        ("about 2.5%", "5%", None),
        ("one thing at once", "two things at once", None),
        ("Keep RMSNorm", "pRMSNorm", None),
        ("an unconfounded test", "confounded", None),
        ("anything", "**", None),
    ],
)
def test_words_are_found_however_they_are_set(text, words, line):
    assert find_line(text, words) == line
