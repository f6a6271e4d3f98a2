"""What a ticket's page and a finding's page both show: the evidence, and its corrections."""

from remeasure.web.comparisons import claim_pairs, compare_arms, reported_plots
from remeasure.web.evidence import gather_evidence
from remeasure.web.excerpts import excerpts
from remeasure.web.grids import AT_ISSUE, MOST_TABLES, grids_around
from remeasure.web.pdf_sources import pictures
from remeasure.web.site import PageRequest
from remeasure.web.snapshot_cache import PageReader
from tasks.report.queries import MEASURED_CELLS
from tasks.report.study_plots import StudyPlots
from tasks.tickets.repairs.corrections import file_token, offers
from warehouse.reader import Row

_MOST_STUDIES = 3
_MOST_PLOTS = 8
_MOST_CELLS = 30
_NO_FINDING = dict.fromkeys(("claim", "quote", "cells", "facts", "location", "paper_id"))


def finding_context(request: PageRequest, key: str, shown: Row, found: Row | None) -> Row:
    """The variables of evidence.html. `shown` is the ticket, or else the finding."""
    reader, finding = request.reader, found or _NO_FINDING
    claims = reader.rows(
        "from internal.claims where subject = ?", finding["claim"] or shown["subject"]
    )
    claim = next(iter(claims), None)
    pairs = claim_pairs(reader, claim["subject"]) if claim else []
    marks = _marks(finding["cells"] or ([] if claim else [shown["subject"]]), pairs)
    unaided = gather_evidence(reader, found) if found else None
    grids = [] if unaided else grids_around(reader, marks)
    papers = reader.rows(
        "from internal.papers where paper_id = ?",
        finding["paper_id"] or shown["subject"].split("/")[0],
    )
    cells = reader.rows(
        f"from ({MEASURED_CELLS}) where cell_id in ? and verdict <> 'not_comparable'"
        " order by verdict <> 'not_reproduced', paper_id, position, scale limit ?",
        *(list(marks), _MOST_CELLS),
    )
    is_resolved = shown.get("status") == "resolved"
    corrections = offers(reader, found) if found and not is_resolved else []
    return {
        "key": key,
        "shown": shown,
        "is_resolved": is_resolved,
        "paper": next(iter(papers), None),
        "claim": claim,
        "excerpts": excerpts(reader, finding),
        "unaided": unaided,
        "pictures": pictures(request, key, unaided.pages) if unaided else [],
        "comparisons": compare_arms(reader, claim, pairs)
        if claim and (not unaided or claim["method"] == "person")
        else [],
        "grids": grids[:MOST_TABLES],
        "more_grids": len(grids) > MOST_TABLES,
        "cells": cells,
        "reported": reported_plots(claim, pairs) if claim else [],
        "studies": _studies(reader, claim, cells),
        "corrections": corrections,
        "file_tokens": {it.file: file_token(request.site.project, it.file) for it in corrections},
    }


def _marks(at_issue: list[str], pairs: list[Row]) -> dict[str, str]:
    """The label for each highlighted cell: baseline, treatment, or at issue."""
    compared = any(pair["baseline"] for pair in pairs)
    marks = {
        pair[side]["cell_id"]: side if compared else AT_ISSUE
        for side in ("baseline", "treatment")
        for pair in pairs
        if pair[side]
    }
    if marks.keys() != set(at_issue):
        sides = {it: f"{marks[it]}, " if compared and it in marks else "" for it in at_issue}
        marks |= {cell_id: side + AT_ISSUE for cell_id, side in sides.items()}
    return marks


def _studies(reader: PageReader, claim: Row | None, cells: list[Row]) -> list[Row]:
    """The studies that measured the claim, or else the flagged cells, with their plots."""
    verdicts = []
    if claim:
        verdicts = reader.rows(
            "from claim_verdicts where paper_id = ? and claim_id = ? and study_id is not null",
            *(claim["paper_id"], claim["claim_id"]),
        )
    wanted = dict.fromkeys((it["study_id"], it["metric"]) for it in verdicts or cells)
    studies = reader.studies() if wanted else {}
    shown = []
    for study_id, metric in [it for it in wanted if it[0] in studies][:_MOST_STUDIES]:
        plotter = StudyPlots(reader, studies[study_id])
        own = [it for it in verdicts if it["study_id"] == study_id]
        plots = [plot for verdict in own for plot in plotter.claim(verdict)]
        plots += plotter.seeds(metric) + (plotter.effects(metric) if own else [])
        shown.append({"study": studies[study_id], "verdicts": own, "plots": plots[:_MOST_PLOTS]})
    return shown
