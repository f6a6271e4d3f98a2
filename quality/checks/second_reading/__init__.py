"""What a language model proposed: that a paper does not bear out a note's statement, or that a
sentence is about cells which do not give its figure. Every finding is `info`."""

from collections.abc import Iterator

from quality import changes
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Subject, read_sql
from warehouse.reader import Reader, Row

# What the title says of the paper, and how the note is repaired.
_KINDS = {
    "absent": ("never says this", "Take the statement out, or reword it with its real source."),
    "reversed": ("says the opposite", "Reword the statement to say what the paper does."),
    "qualifier": ("says this only with a condition", "Add the condition to that sentence."),
    "confound": ("changes more than this", "Say in that sentence what else differs."),
}
_LONGEST_IN_A_TITLE = 80


def run(reader: Reader) -> Iterator[Result]:
    if reader.values("select exists (from internal.proposed_contradictions)")[0]:
        yield from map(_contradiction, reader.rows(read_sql(__file__, "contradictions")))
    if reader.values("select exists (from internal.proposed_claims)")[0]:
        yield from map(_figure, reader.rows(read_sql(__file__, "figures")))


def _contradiction(row: Row) -> Flagged:
    document, paper, quote = row["document"], row["paper_id"], row["quote"]
    finding, repair = _KINDS[row["kind"]]
    if len(quote) > _LONGEST_IN_A_TITLE:
        quote = quote[: _LONGEST_IN_A_TITLE - 1].rstrip() + "…"
    lines = [
        f'{document} says: "{row["statement"]}"',
        f'{paper} says, at {row["paper_location"]}: "{row["paper_quote"]}"',
        *([f'The model\'s reason: "{row["reason"]}"'] if row["reason"] else []),
        "",
        f"A language model, {row['model']}, proposed this from a few passages of the paper. Both "
        "quotations are in the documents. That they disagree is the model's reading alone.",
    ]
    location = f"{row['file']}:{row['line']}"
    return Flagged(
        Subject(f"{document}/statement-{row['statement_key']}", paper, location, document=document),
        title=f'A model suggests that {paper} {finding}: "{quote}"',
        message="\n".join(lines),
        repair=f"{repair} Any change to its words resolves this.",
        # With nothing of the model's, so that another answer reopens no dismissed ticket.
        evidence=f"{row['statement_key']} against {paper}",
        severity="info",
        rests_on=[row["paper_file"], row["source_id"]],
        facts={"text": row["quote"]},
    )


def _figure(claim: Row) -> Result:
    subject, stated = Subject.of_claim(claim), claim["stated"]
    treatment, baseline = claim["treatment"], claim["baseline"]
    pairs = [(treatment, baseline)]
    # "2% better" may mean points, or a share of the baseline.
    for relative in (False, True) if claim["in_percent"] else (False,):
        if not changes.skip_reason(pairs, relative) and changes.bear_out(
            [pairs], [stated.lstrip("+-")], relative
        ):
            return Passed(subject)
    cells = [it for it in (treatment, baseline) if it]
    given = treatment["text"]
    if baseline:
        given = changes.as_printed(changes.change(pairs, relative=False).middle, cells)
    places = " against ".join(
        f"{it['text']} ({it['row_label']}, {it['column_label']})" for it in cells
    )
    stated += "%" * claim["in_percent"]
    return Flagged(
        subject,
        title=f"A sentence states {stated}, and {treatment['table_id']} gives {given}",
        message=f'"{claim["sentence"]}"\n{treatment["table_id"]} has {places}.',
        repair="Compare the sentence with the table.",
        evidence=f"{stated} against {changes.described(pairs)['evidence']}",
        severity="info",
        cells=[it["cell_id"] for it in cells],
    )


CHECK = Check(
    name="second_reading",
    severity="info",
    idle=Idle(
        "No second reader has proposed anything that the documents bear out. It is "
        "optional, so there is nothing to do."
    ),
    run=run,
)
