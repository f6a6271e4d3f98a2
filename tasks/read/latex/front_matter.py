"""Reads a LaTeX paper's title and authors."""

import re

from tasks.read.bylines import family_name
from tasks.read.document import Passage
from tasks.read.latex.expansion import Expander
from tasks.read.latex.text import UNKNOWN, TextRenderer
from tasks.read.latex.tokens import Stream, Token
from tasks.read.typeset import LINE_BREAK

_AUTHOR_COMMANDS = ("\\author", "\\icmlauthor", "\\mlsysauthor", "\\name")
_MOST_AUTHORS = 100


def title(tokens: list[Token], expander: Expander) -> Passage | None:
    typed = _argument_of(tokens, "\\title", "\\icmltitle", "\\mlsystitle")
    # A title is printed later than it is typed, with the macros defined by then.
    text = TextRenderer().text(expander.expand_apart(typed))
    return Passage("title", text, typed[0].place) if text else None


def first_author(tokens: list[Token]) -> str | None:
    return family_name(_names(_argument_of(tokens, *_AUTHOR_COMMANDS)))


def byline(tokens: list[Token]) -> str:
    """Some styles take a command for each author."""
    starts = [at for at, token in enumerate(tokens) if token.text in _AUTHOR_COMMANDS]
    names = (_names(_argument_at(tokens, at)) for at in starts[:_MOST_AUTHORS])
    return " ".join(" ".join(names).split())


def _names(byline: list[Token]) -> str:
    # JMLR's style goes on in the same line: \name Ann Lee \email ann@example.org
    ends = ("\\email", "\\addr", "\\thanks", "\\footnotemark", "\\inst")
    spaced = [
        part
        for token in byline
        for part in ([Token("\\and"), token] if token.text in ends else [token])
    ]
    return re.sub(f"[*†‡{UNKNOWN}]", LINE_BREAK, TextRenderer().marked(spaced))


def _argument_of(tokens: list[Token], *commands: str) -> list[Token]:
    at = next((at for at, token in enumerate(tokens) if token.text in commands), None)
    return [] if at is None else _argument_at(tokens, at)


def _argument_at(tokens: list[Token], command: int) -> list[Token]:
    return Stream(tokens[command + 1 : command + 5000]).arguments("som")[-1]
