"""A paper's metadata from arXiv, with that of its other versions where a note differs from it.

Titles and the order of authors change between versions, and a note may follow any of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from tasks.add.arxiv import Arxiv, Unavailable
from tasks.add.arxiv_feed import Listing
from tasks.add.draft import Metadata
from tasks.read.identifiers import ArxivId
from tasks.resolve.names import author_keys
from tasks.resolve.titles import title_key
from warehouse.reader import Row

_MOST_VERSIONS = 12


def ask_about_other_versions(
    arxiv: Arxiv, wanted: Iterable[ArxivId], notes: Mapping[str, Sequence[Row]]
) -> None:
    """Only adds to the client's cache, so a failure is no error."""
    disputed = [
        ArxivId(it.id, None)
        for it in wanted
        if (listing := arxiv.known(it)) and any(_differs(n, listing) for n in notes.get(it.id, ()))
    ]
    with suppress(Unavailable):
        arxiv.ask_in_batches(disputed)
        arxiv.ask_in_batches(version for it in disputed for version in _versions(arxiv, it.id))


def listed_metadata(arxiv: Arxiv, wanted: ArxivId) -> Metadata:
    """From the client's cache. Without a listing, only the id and version are known."""
    if not (listing := arxiv.known(wanted)):
        return {"arxiv": wanted.id, "arxiv_version": wanted.version}
    latest = arxiv.known(ArxivId(wanted.id, None))
    others = [
        {"version": it.arxiv_version, "date": it.version_date}
        | {"title": it.title, "first_author": it.first_author}
        for it in filter(None, map(arxiv.known, _versions(arxiv, wanted.id)))
        if it.arxiv_version != listing.arxiv_version
    ]
    return asdict(listing) | {
        "latest_version": latest and latest.arxiv_version,
        "other_versions": others,
        "metadata_from": "arxiv",
    }


def _versions(arxiv: Arxiv, arxiv_id: str) -> list[ArxivId]:
    latest = arxiv.known(ArxivId(arxiv_id, None))
    count = min(int(latest.arxiv_version[1:]), _MOST_VERSIONS) if latest else 0
    return [ArxivId(arxiv_id, f"v{at + 1}") for at in range(count)]


def _differs(note: Row, listing: Listing) -> bool:
    surname, noted = note["surname_key"], note["published"]
    first = listing.published or ""
    return bool(
        (note["title"] and title_key(note["title"]) != title_key(listing.title))
        or (surname and surname not in author_keys(listing.first_author or ""))
        or (noted and str(noted) not in (first, f"{first[:8]}01"))
    )
