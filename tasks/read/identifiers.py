"""Finds arXiv ids and DOIs in links, fields and file names."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from tasks.project.papers import ARXIV_ID
from tasks.read.bylines import VERSIONED_ID

_LABELLED_ID = re.compile(
    r"(?:(?:ar[x5]|alphax)iv(?:\.org/(?:abs|pdf|html|overview|src|e-print))?"
    r"|(?:huggingface|hf)\.co/papers|\babs(?=/))"
    rf"[ :./,\]-]{{1,4}}(?:preprint |e-prints?,? )?{VERSIONED_ID}(?!\d)",
    re.IGNORECASE,
)
_IN_FILE_NAME = re.compile(r"(?<![\d.])(\d{4}\.\d{4,5})(v\d+)?(?!\d|\.\d)")
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}/[^\s\"<>\[\]{}?#]+")
# arXiv's own, data archives', and the examples in ACM's templates.
_NO_PAPERS_DOI = re.compile(r"10\.(?:48550|5281|5555)/|10\.1145/(?:nnn|xxx|1122445\.1122456)")
# arXiv's ids took this form in April 2007, and a fifth digit in January 2015.
_FIRST_MONTH, _FIRST_MONTH_OF_FIVE_DIGITS = "0704", "1501"


class ArxivId(NamedTuple):
    """An id without its version, and the version if one is given."""

    id: str
    version: str | None

    def __str__(self) -> str:
        return self.id + (self.version or "")


def arxiv_in(text: str) -> ArxivId | None:
    """The text is an id, or has one after a label or in a link: `arXiv preprint arXiv:…`."""
    alone = re.sub(r"\s*\[[\w., -]+\]$", "", text.strip())
    found = ARXIV_ID.fullmatch(alone) or _LABELLED_ID.search(text)
    return found and ArxivId(found[1], found[2] and found[2].lower())


def arxiv_in_file_name(name: str) -> ArxivId | None:
    found = [ArxivId(id, version or None) for id, version in _IN_FILE_NAME.findall(name)]
    return found[0] if len(found) == 1 and is_well_formed(found[0].id) else None


def is_well_formed(arxiv: str) -> bool:
    """Whether arXiv can have given out this id. One that lost a trailing zero is not."""
    month, _, number = arxiv.partition(".")
    if "/" in arxiv:
        return True
    digits = 5 if month >= _FIRST_MONTH_OF_FIVE_DIGITS else 4
    return month >= _FIRST_MONTH and "01" <= month[2:] <= "12" and len(number) == digits


def dois_in(text: str) -> list[str]:
    """Bare and in lower case, each once."""
    dois = []
    for found in _DOI.findall(unquote(text).lower()):
        # A bracket that the DOI does not open closes a link or an aside.
        doi = found.partition(")")[0] if found.count(")") > found.count("(") else found
        dois.append(re.sub(r"(?:\.pdf|/(?:full|abstract))$", "", doi.rstrip(".,;:`*'/")))
    return [it for it in dict.fromkeys(dois) if not _NO_PAPERS_DOI.match(it)]


def only_doi(text: str) -> str | None:
    dois = dois_in(text)
    return dois[0] if len(dois) == 1 else None
