"""Parses a paper's first author and arXiv's stamp, for the readers of all formats."""

import re
from contextlib import suppress
from datetime import datetime

from tasks.read.document import Document
from tasks.read.typeset import LINE_BREAK, plain

VERSIONED_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(v\d+)?"

_STAMP = re.compile(rf"arXiv:{VERSIONED_ID}(?: \[[^\]]+\])? (\d\d? [A-Z][a-z]{{2}} \d{{4}})")
_NOT_AUTHORS = re.compile(
    # The last are the examples in conferences' templates.
    r".*\b(anonymous|authors?|hippocampus|(first|last) ?name\d*|aeiau zzzz|trovato)\b.*",
    re.IGNORECASE,
)
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")
_PARTICLES = {
    *("van", "von", "der", "den", "ten", "ter", "de", "del", "della", "di", "da", "das", "do"),
    *("dos", "du", "la", "le", "al", "el", "bin"),
}


def family_name(authors: str) -> str | None:
    """The family name of the first author in a list that gives each given name first."""
    names = re.split(rf"[,;&·^{LINE_BREAK}]|\band\b|\s{{2,}}", authors)
    first = next((plain(name) for name in names if re.search(r"[^\W\d]", name)), "")
    words = re.findall(r"[^\W\d_](?:[^\W\d_]|[-'’.])*", re.sub(r"\(.*", "", first))
    words = [word for word in words if word not in ("Jr.", "Jr", "II", "III")]
    if not words or _NOT_AUTHORS.fullmatch(first):
        return None
    if words[-1] in ("Team", "AI") or words[0] == "Team":
        return " ".join(words)
    start = next((at for at, word in enumerate(words) if at and word in _PARTICLES), -1)
    return " ".join(words[start:])


def first_family_name(authors: str) -> str | None:
    """The same for a list in any style: "Lovelace, Ada; …", "Lovelace A" or "Lovelace et al."."""
    first = re.split(r"[,;&]|\band\b|\bet al\b", authors)[0].split()
    if len(first) > 1 and first[-1] != "AI" and _INITIALS.fullmatch(first[-1]):
        first = first[:1] if first[0] not in _PARTICLES else first[:-1]
    if first and first[0] in _PARTICLES:
        return " ".join(first)
    return family_name(" ".join(first))


def read_stamp(text: str, document: Document) -> None:
    """Fills in what `arXiv:2102.11972v1 [cs.LG] 23 Feb 2021` says, if `text` starts so."""
    if stamp := _STAMP.match(text):
        document.arxiv, document.arxiv_version, printed = stamp.groups()
        with suppress(ValueError):
            day = datetime.strptime(printed, "%d %b %Y")  # noqa: DTZ007
            document.version_date = day.date().isoformat()
