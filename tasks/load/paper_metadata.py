"""A paper's title, authors, ids and dates as rows, from its paper file and its source."""

from tasks.project.papers import ARXIV_ID, Paper
from tasks.read.document import Document
from tasks.resolve.names import author_keys, family_name_keys, keys_within_title
from tasks.resolve.titles import title_row
from warehouse.rows.base import FileRow
from warehouse.rows.identities import PaperMetadataRow
from warehouse.rows.papers import PaperRow


def metadata_rows(paper: Paper, source: Document | None) -> list[FileRow]:
    printed = source or Document([])
    titles = [("given", paper.title), ("printed", printed.title)]
    titles += [("version", it.title) for it in paper.other_versions]
    return [
        PaperRow(
            paper_id=paper.id,
            title=paper.title,
            keys_within_title=keys_within_title(paper.title or ""),
            first_author=paper.first_author,
            first_author_keys=author_keys(paper.first_author or ""),
            arxiv=paper.arxiv,
            arxiv_version=paper.arxiv_version,
            published=paper.published,
            version_date=paper.version_date,
            record=paper.record,
        ),
        _metadata(paper, printed),
        *(title_row(role, title) for role, title in dict.fromkeys(titles) if title),
    ]


def _metadata(paper: Paper, printed: Document) -> PaperMetadataRow:
    origin = paper.metadata_from or ("second_hand" if paper.second_hand else "typed")
    stamped = found[1] if (found := ARXIV_ID.fullmatch(printed.arxiv or "")) else None
    first_author = paper.first_author or printed.first_author
    is_printed = bool(printed.byline) and not set(author_keys(first_author or "")).isdisjoint(
        author_keys(printed.first_author or "")
    )
    names = [first_author, *(it.first_author for it in paper.other_versions)]
    if origin == "arxiv":
        witness = "arxiv"
        names.append(printed.first_author)
    elif is_printed:
        witness = "printed"
    else:
        witness = "typed" if origin == "typed" and paper.first_author else "copied"
    keys = [key for it in names for key in author_keys(it or "")]
    keys += family_name_keys(paper.authors[0]) if paper.authors else []
    versions = {paper.arxiv_version, *(it.version for it in paper.other_versions)}
    dates = [paper.version_date, printed.version_date, *(it.date for it in paper.other_versions)]
    return PaperMetadataRow(
        origin=origin,
        arxiv=paper.arxiv or stamped,
        arxiv_is_sure=origin in ("arxiv", "typed") or paper.arxiv in (None, stamped),
        doi=paper.doi or printed.doi,
        citekey=paper.citekey,
        first_author=first_author,
        author_witness=witness,
        first_author_keys=list(dict.fromkeys(keys)),
        byline_keys=sorted(set(author_keys(printed.byline))),
        authors=[] if paper.authors[-1:] == ["others"] else paper.authors,
        version_dates=sorted({str(it) for it in dates if it}),
        has_every_version=paper.latest_version == f"v{len(versions)}"
        and versions == {f"v{at + 1}" for at in range(len(versions))},
        venue=paper.venue,
    )
