"""Compares each row that a paper file says `quotes` another with that row."""

from collections.abc import Iterator, Sequence

from quality.alignment.numbers import roundings_overlap
from quality.causes import Cause
from quality.checks.base import Flagged, Passed, Result, Skipped, Subject, read_sql
from quality.wording import joined
from warehouse.reader import Reader, Row

_COMPARABLE = ("number", "fail")
_PAPER_MISSING = Cause(
    "A row `quotes` a paper that is not loaded.",
    "Add that paper with `remeasure add`, or correct its id in `quotes`.",
)
_ROW_MISSING = Cause(
    "A row `quotes` a row that does not exist.",
    "Correct the `table` and `row` in `quotes`.",
)
_NO_NUMBER = Cause(
    "A quoted cell, or the cell that it quotes, is no number.",
    "If a cell was misread, type its table as a `grid`.",
)
_NO_MATCH = Cause(
    "A quoting row and its source share no dataset and metric, and no column.",
    "Give both tables their `dataset` and `metric`, or name the `column` in `quotes`.",
)


def check_typed_quotes(reader: Reader) -> Iterator[Result]:
    return map(judge, reader.rows(read_sql(__file__, "typed_quotes")))


def judge(row: Row) -> Result:
    claim = row["subject"] if row["table_id"] is None else None
    subject = Subject(row["subject"], row["paper_id"], row["location"], claim)
    pairs = [(it["here"], it["there"]) for it in row["pairs"] or ()]
    answers = [differs(here, there) for here, there in pairs]
    compared = row["identical"] + sum(answer is not None for answer in answers)
    if differing := [pair for pair, answer in zip(pairs, answers, strict=True) if answer]:
        return _finding(subject, row, differing, compared)

    unreadable = any(
        there and "text" in (here["status"], there["status"]) and here["text"] != there["text"]
        for here, there in pairs
    )
    if compared and not unreadable:
        return Passed(subject)
    if not row["source_loaded"]:
        cause, reason = _PAPER_MISSING, f"The paper {row['quoted_paper']} is not loaded."
    elif not row["source_row_exists"]:
        cause, reason = _ROW_MISSING, f"There is no row {_source(row)}."
    elif unreadable:
        cause, reason = _NO_NUMBER, "One of its cells, or of its source's, is no number."
    else:
        cause = _NO_MATCH
        reason = f"No cell of {_source(row)} is comparable by dataset and metric, or by column."
    return Skipped(subject, cause, reason, blocked=True)


def differs(here: Row, there: Row | None) -> bool | None:
    """None where the quoting cell and its source cannot be compared."""
    if there is None:
        return False if here["status"] == "fail" else None
    if here["status"] not in _COMPARABLE or there["status"] not in _COMPARABLE:
        return None
    if "fail" in (here["status"], there["status"]):
        return bool(here["status"] != there["status"])
    if len({here["unit"], there["unit"]} - {None}) > 1:
        return None

    low, high = (here, there) if here["value"] < there["value"] else (there, here)
    tolerances = low["rounding_tolerance"], high["rounding_tolerance"]
    if roundings_overlap(high["value"] - low["value"], *tolerances):
        return False
    # One paper may print a fraction where the other prints a percentage.
    rescaled = abs(100 * low["value"] - high["value"]) < 100 * tolerances[0] + tolerances[1]
    return None if rescaled and 0.01 <= low["value"] <= 1 else True


def _source(row: Row) -> str:
    return f'"{row["quoted_row"]}" in {row["quoted_paper"]}/{row["quoted_table"]}'


def _both_values(here: Row, there: Row) -> str:
    values = f"{here['digits'] or here['text']} here, {there['digits'] or there['text']} there"
    return joined(": ", here["column_label"], values)


def _finding(
    subject: Subject, row: Row, differing: Sequence[tuple[Row, Row]], compared: int
) -> Flagged:
    differences = [_both_values(*pair) for pair in differing]
    listed = "; ".join(differences)
    version = f" ({row['source_version']})" if row["source_version"] else ""
    message = (
        f'The row "{row["row_label"]}" quotes {_source(row)}{version}, at '
        f"{min(there['location'] for _, there in differing)}, but differs in {len(differing)} of "
        f"{compared} compared cells: {listed}.\n\nThe quoting paper may have rerun the system, "
        "scored it another way, or used another version of the source, or a number may have been "
        "copied wrongly."
    )
    if any(here["second_hand"] for here, _ in differing):
        message += " The quoted figures are second-hand: check them in the paper."
    if any(there["second_hand"] for _, there in differing):
        message += " The source's figures are second-hand: check them too."
    return Flagged(
        subject,
        title=f'"{row["row_label"]}" differs from its source, {row["quoted_paper"]} ({listed})',
        message=message,
        repair="Compare both with their sources, and correct the one that was copied wrongly. If "
        "the figures here were measured anew, remove `quotes`. If both stand as printed, accept "
        "this ticket.",
        evidence="; ".join(sorted(differences)),
        cells=[cell["cell_id"] for pair in differing for cell in pair],
        rests_on=row["source_file"] and [row["source_file"]],
        facts={
            "differences": [
                {
                    "cell_id": here["cell_id"],
                    "here": here["text"],
                    "source_cell_id": there["cell_id"],
                    "there": there["text"],
                }
                for here, there in differing
            ]
        },
    )
