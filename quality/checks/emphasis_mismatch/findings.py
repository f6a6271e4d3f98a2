"""Words the one finding of a table whose emphasis breaks its rule."""

import re
from collections.abc import Mapping, Sequence

from quality.checks.base import Discrepancy, Flagged, Subject
from quality.checks.emphasis_mismatch.breaches import Breach
from quality.checks.emphasis_mismatch.layout import Score
from quality.wording import counted
from warehouse.reader import Row

_MOST_LISTED = 12
_LEADING_NUMBER = re.compile(r"[-−]?\.?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+|[kKMBGT%])?")
_ADJECTIVES = {"bold": "bold", "underline": "underlined"}
_TYPED = "The table was typed into a paper file, without the lines that may group its rows."


def finding(
    subject: Subject, table: Row, breaches: Sequence[Breach], rules: Mapping[str, Row]
) -> Flagged:
    """If some breaches are beyond doubt, the others are left out."""
    sure = [it for it in breaches if not it.doubt]
    breaches = sure or breaches
    listed, first = breaches[:_MOST_LISTED], breaches[0]
    name = table["name"] or f'table "{table["table_id"]}"'
    fits = {it.fit.target.style: it for it in reversed(listed)}
    paragraphs = [
        " ".join(_rule(fits[style], name, rules.get(style)) for style in sorted(fits)),
        " ".join(map(_exception, listed)),
    ]
    if more := len(breaches) - len(listed):
        paragraphs[-1] += f" {counted(more, 'more cell')} like these are not listed."
    if doubt := first.doubt or (None if table["name"] else _TYPED):
        paragraphs.append(doubt)
    title = (
        f"{name[0].upper()}{name[1:]}: {_number(first.marked)} is "
        f"{_ADJECTIVES[first.fit.target.style]}, "
        f"but {_number(first.rival)} is {_comparative(first)}"
    )
    return Flagged(
        subject._replace(location=first.marked.cell["location"]),
        title=title + f" (and {len(breaches) - 1} more)" * (len(breaches) > 1),
        message="\n\n".join(paragraphs),
        repair="Compare it with the paper. Either the emphasis or a number is wrong, so do not "
        "quote the marked cell as the best. If the emphasis means something else, dismiss this.",
        evidence="|".join(
            sorted(
                f"{it.fit.target.style} {it.marked.value:g} {it.rival.value:g}" for it in breaches
            )
        ),
        severity="info" if doubt else None,
        cells=list(
            dict.fromkeys(score.cell["cell_id"] for it in listed for score in (it.marked, it.rival))
        ),
        discrepancy=Discrepancy(
            kind="emphasis",
            assumed={"style": first.fit.target.style, "better": _comparative(first)},
            printed_cells=[it.marked.cell["cell_id"] for it in listed],
            expected_cells=[it.rival.cell["cell_id"] for it in listed],
            printed="; ".join(_number(it.marked) for it in listed),
            expected="; ".join(_number(it.rival) for it in listed),
            table=table["table_id"],
            row_label=first.marked.cell["row_label"],
            column_label=first.marked.cell["column_label"],
            ruled_out=() if doubt else _ruled_out(first),
        ),
    )


def _rule(breach: Breach, name: str, stated: Row | None) -> str:
    fit = breach.fit
    rank = "second best" if fit.target.after else "best"
    among = f" among the {fit.layout.across}s {fit.grouping.name}" * bool(fit.grouping.name)
    kept = (
        f"In {name}, {fit.target.style} marks the {rank} of a {fit.layout.axis}{among} in "
        f"{len(fit.holding)} of {counted(len(fit.comparisons), 'case')}."
    )
    return f"{quoted_rule(stated)} {kept}" if stated else kept


def quoted_rule(rule: Row) -> str:
    return f'The paper{" file" * (rule["method"] == "person")} says: "{rule["words"]}"'


def _exception(breach: Breach) -> str:
    marked, rival, target = breach.marked, breach.rival, breach.fit.target
    lacks = "has no emphasis" if target.after else "is not"
    return (
        f'In "{marked.line}", the {_number(marked)} of "{marked.entrant}" is '
        f"{_ADJECTIVES[target.style]}, but the {_comparative(breach)} {_number(rival)} of "
        f'"{rival.entrant}" {lacks}.'
    )


def _comparative(breach: Breach) -> str:
    return "higher" if breach.sign > 0 else "lower"


def _number(score: Score) -> str:
    """As printed, without its spread or its change."""
    found = _LEADING_NUMBER.search(score.cell["text"])
    return found[0] if found else str(score.cell["text"])


def _ruled_out(breach: Breach) -> list[str]:
    layout = breach.fit.layout
    return [
        "a tie after rounding",
        f"that {'lower' if breach.sign > 0 else 'higher'} is better",
        f"the best of each {layout.across}",
        f"the best within other groups of {layout.across}s",
        f"a {layout.across} that is named or ruled off as a reference",
    ]
