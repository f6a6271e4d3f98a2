"""`audit --report`: the evidence for each finding, as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from remeasure.web.evidence import Evidence, gather_evidence
from remeasure.web.pdf_pages import PdfPage, Picture, draw_page
from tasks.project.problems import InputError
from tasks.report.page import environment
from tasks.standalone_audit import Audit, is_audit_report
from warehouse.files import replace_text
from warehouse.reader import Reader
from warehouse.rows.verdicts import CheckResultRow

MOST_FINDINGS = 300
MOST_PDF_PAGES = 60

_STYLES = (("tasks.report", "base.css"), ("remeasure.web", "evidence.css"))


class AuditReport:
    """Gathers the evidence while the audit's database is open, and writes the file after."""

    def __init__(self, path: Path) -> None:
        """Raises InputError, before the audit has taken any time, if the path will not do."""
        if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
            raise InputError(
                f"The report is a web page, so give {path.name} a name that ends in .html."
            )
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent} to write the report in.")
        # Papers are HTML files too, and `--report *.html` would name the first of them.
        if path.exists() and path.stat().st_size and not is_audit_report(path):
            raise InputError(f"{path} exists, and is not a report of `audit`. Choose another name.")
        self._path = path
        self._evidence: list[Evidence | None] = []
        self._pages_drawn = 0

    def gather(self, reader: Reader, flagged: Sequence[CheckResultRow]) -> None:
        for it in flagged[:MOST_FINDINGS]:
            names = ("paper_id", "claim", "document", "location", "cells", "discrepancy")
            finding = {name: getattr(it, name) for name in names} | {"found_at": it.location}
            self._evidence.append(gather_evidence(reader, finding))

    def write(self, audit: Audit) -> None:
        sections = [
            (finding, it, [self._picture(audit, page) for page in it.pages] if it else [])
            for finding, it in zip(audit.findings, self._evidence, strict=False)
        ]
        styles = (files(package) / "static" / name for package, name in _STYLES)
        # It has no plots, so none needs an address.
        template = environment(lambda _: "", "remeasure.web").get_template("audit_report.html")
        text = template.render(
            audit=audit,
            sections=sections,
            style="\n".join(it.read_text(encoding="utf-8") for it in styles),
            written_at=datetime.now(UTC),
        )
        try:
            replace_text(self._path, text)
        except OSError as error:
            raise InputError(f"{self._path} cannot be written: {error.strerror}.") from None

    def _picture(self, audit: Audit, page: PdfPage) -> Picture:
        self._pages_drawn += 1
        if self._pages_drawn > MOST_PDF_PAGES:
            return Picture(problem=f"A report shows only its first {MOST_PDF_PAGES} pages.")
        try:
            drawn = [draw_page(audit.paths[page.file], page, whole) for whole in (False, True)]
        except InputError as error:
            return Picture(problem=str(error))
        return Picture(*(f"data:image/png;base64,{b64encode(it).decode()}" for it in drawn))
