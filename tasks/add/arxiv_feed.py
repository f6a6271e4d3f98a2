"""Parses the Atom feed in which arXiv's metadata API answers."""

from dataclasses import dataclass, field
from xml.etree import ElementTree

from tasks.project.papers import ARXIV_ID
from tasks.project.problems import FetchError
from tasks.read.bylines import family_name
from tasks.read.identifiers import only_doi

_NAMESPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_MOST_AUTHORS = 40
_LONGEST_VENUE = 200


@dataclass(frozen=True)
class Listing:
    """What arXiv's metadata API says of one version of a paper, by a paper file's keys."""

    arxiv: str
    arxiv_version: str
    title: str
    first_author: str | None
    published: str | None
    version_date: str | None
    authors: list[str] = field(default_factory=list)
    doi: str | None = None
    venue: str | None = None
    """Its journal reference, or else the authors' comment, which often names a conference."""


def parse_feed(feed: bytes, asked_about: str) -> list[Listing]:
    """For an unknown id there is no entry, or an empty one, or one that describes an error."""
    try:
        root = ElementTree.fromstring(feed)
    except ElementTree.ParseError:
        root = None
    if root is None or not root.tag.endswith("feed"):
        raise FetchError(f"arXiv's answer about {asked_about} could not be read. Try again later.")
    return list(filter(None, map(_listing, root.iterfind("entry", _NAMESPACES))))


def _listing(entry: ElementTree.Element) -> Listing | None:
    def text(path: str) -> str:
        return " ".join(entry.findtext(path, "", _NAMESPACES).split())

    found = ARXIV_ID.fullmatch(text("id"))
    if not found or not found[2] or not text("title"):
        return None
    names = (" ".join((it.text or "").split()) for it in entry.iterfind("author/name", _NAMESPACES))
    # A colon stands between a team and its members.
    authors = [it for it in names if any(map(str.isalpha, it))]
    return Listing(
        arxiv=found[1],
        arxiv_version=found[2],
        title=text("title"),
        first_author=family_name(authors[0]) if authors else None,
        published=text("published")[:10] or None,
        version_date=text("updated")[:10] or None,
        authors=authors if len(authors) <= _MOST_AUTHORS else [authors[0], "others"],
        doi=only_doi(text("arxiv:doi")),
        venue=(text("arxiv:journal_ref") or text("arxiv:comment"))[:_LONGEST_VENUE] or None,
    )
