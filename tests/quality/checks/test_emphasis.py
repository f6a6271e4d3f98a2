"""emphasis_mismatch on invented tables, all audited in one database."""

import json
import re
from functools import partial

import pytest

from tasks.extract.statements import extract_statements
from tasks.load.document_cache import ReadSource
from tasks.read.document import Document, PrintedCell, PrintedRow, PrintedTable
from tasks.standalone_audit import audit_sources

BEST = "The best result is bold."
BOTH = "The best result is bold and the second best is underlined."

# A line that starts with = has a rule above it. * makes a cell bold, _ underlined, ~ grey.
HEAD = "Model | North | South | East | West"
SLIP = f"""{HEAD}
    Alder | 61.0 | *72.5 | 55.1 | 47.9
    Birch | 60.2 | 70.1 | 54.0 | 44.4
    Cedar | 58.8 | 69.3 | *57.7 | 45.0
    Elm | *63.4 | 71.0 | 56.2 | *46.3"""
OURS = f"""{HEAD}
    Alder | 61.0 | 70.5 | 55.1 | 47.9
    Birch | 60.2 | 70.1 | 54.0 | 44.4
    Elm | *63.4 | *71.0 | *56.2 | *46.3"""
GROUPS = f"""{HEAD}
    =Alder | 51.0 | *62.5 | 45.1 | 37.9
    Birch | 50.2 | 60.1 | 44.0 | 34.4
    Cedar | *53.4 | 61.0 | *46.2 | *38.3
    =Elm | 61.0 | 70.5 | *57.1 | 45.9
    Fir | 60.2 | 70.1 | 54.0 | 44.4
    Gum | *63.4 | *71.0 | 56.2 | *46.3"""
SOUND = SLIP.replace("47.9", "43.9")
RANKED = f"""{HEAD}
    Alder | _61.0 | *72.5 | 55.1 | 43.9
    Birch | 60.2 | 70.1 | 54.0 | 44.4
    Cedar | 58.8 | 69.3 | *57.7 | _45.0
    Elm | *63.4 | _71.0 | _56.2 | *46.3"""
PAIR = """Model | North / F1 | North / Fit | South / F1 | South / Fit | East / F1 | East / Fit
    Alder | *61.0 | 70.5 | 55.1 | *47.9 | *33.0 | 21.5
    Birch | 60.2 | *71.1 | *56.0 | 44.4 | 32.1 | *20.9"""


def transposed(text):
    rows = [[it.strip() for it in line.split("|")] for line in text.splitlines()]
    return "\n".join(" | ".join(column) for column in zip(*rows, strict=True))


ALARMS = {
    "no rule stated": (SLIP, "", "46.3", "47.9"),
    "along rows": (transposed(SLIP), "", "46.3", "47.9"),
    "a whole row against the caption": (OURS, BEST, "46.3", "47.9"),
    "within a group": (GROUPS.replace("37.9", "39.9"), "", "38.3", "39.9"),
    "second best": (RANKED.replace("44.4", "45.4"), BOTH, "45.0", "45.4"),
    "best and second swapped": (RANKED.replace("_45.0", "_47.0"), BOTH, "46.3", "47.0"),
    "one of two": (PAIR, "", "20.9", "21.5"),
    "lower is better": (re.sub(r"\d\d", lambda it: str(99 - int(it[0])), SLIP), "", "53.3", "52.9"),
    "beside a reference": (SLIP + "\n=Human | 90.0 | 91.0 | 92.0 | 93.0", BEST, "46.3", "47.9"),
    "beside an unnamed one": (SLIP + "\n=Oak | 70.0 | 81.0 | 62.0 | 53.0", "", "46.3", "47.9"),
    "with spreads": (SLIP.replace("46.3", "46.3 ± 0.2"), BEST, "46.3", "47.9"),
}
DOUBTFUL = {
    "a whole row": (OURS, ""),
    "a rival with a footnote": (SLIP.replace("47.9", "47.9†"), BEST),
    "a larger rival": (OURS.replace("Alder", "Alder 70B").replace("Elm", "Elm 7B"), BEST),
    "a rival with one number": (SOUND + "\nOak | - | - | - | 48.0", BEST),
    "beside a row that often wins": (
        SOUND.replace("44.4", "47.0") + "\nOak | 70.0 | 81.0 | 52.0 | 43.0",
        "",
    ),
    "a second bold": (SOUND.replace("60.2", "*60.2"), BEST),
}
SILENT = {
    "a rival that is ruled off": (SOUND + "\n=Oak | 50.0 | 61.0 | 52.0 | 47.0", BEST),
    "sound": (SOUND, BEST),
    "groups": (GROUPS, BEST),
    "groups with no rule between": (GROUPS.replace("=", ""), ""),
    "ranked": (RANKED, BOTH),
    "a grey rival": (SLIP.replace("47.9", "~47.9"), BEST),
    "a tie": (SLIP.replace("47.9", "46.3"), BEST),
    "a tie for best": (RANKED.replace("44.4", "46.3"), BOTH),
    "the lowest of one column": (SOUND.replace("*46.3", "46.3").replace("43.9", "*43.9"), ""),
    "a reference that wins once": (SOUND + "\nHuman | 50.0 | 61.0 | 52.0 | 53.0", BEST),
    "another meaning": (SLIP, "Bold marks the settings that we chose."),
    "a margin": (SOUND.replace("60.2", "*60.2"), "Those within noise of the best are bold."),
    "counts": (SOUND + "\n# plots | 20 | 30 | 40 | 50", BEST),
    "the largest gain": (SLIP.replace("47.9", "47.9 (+0.4)").replace("46.3", "46.3 (+2.0)"), ""),
    "two numbers": (SLIP.replace("47.9", "47.9/50.0").replace("46.3", "46.3/58.1"), BEST),
    "a row of changes": (SOUND + "\nΔ | +2.4 | -1.5 | -1.5 | *+31.3", ""),
    "the diagonal": (SLIP.replace("West", "Elm"), ""),
}


def source(name, text, caption):
    rows = []
    for line in map(str.strip, text.splitlines()):
        typed = [it.strip() for it in line.lstrip("=").split("|")]
        cells = [
            PrintedCell(it.lstrip("*_~"), bold="*" in it, underline="_" in it, grey="~" in it)
            for it in typed
        ]
        rows.append(PrintedRow(cells, f":{len(rows) + 1}", line.startswith("=")))
    document = Document([PrintedTable(rows, "Table 1", caption=f"Results. {caption}")])
    return ReadSource(name, document, extract_statements(document))


@pytest.fixture(scope="module")
def found():
    cases = ALARMS | DOUBTFUL | SILENT
    audit = audit_sources({name: partial(source, name, *it[:2]) for name, it in cases.items()})
    assert not audit.failures
    return {it.file: it for it in audit.findings if it.check_name == "emphasis_mismatch"}


@pytest.mark.parametrize("name", ALARMS)
def test_a_breach_is_an_alarm(found, name):
    finding = found[name]
    assert (finding.severity, finding.printed, finding.expected) == ("warning", *ALARMS[name][2:])


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_breach_with_an_innocent_explanation_is_only_listed(found, name):
    assert found[name].severity == "info"
    assert not found[name].ruled_out


@pytest.mark.parametrize("name", SILENT)
def test_a_look_alike_is_not_reported(found, name):
    assert name not in found


def test_a_finding_quotes_the_rule_and_names_both_cells(found):
    finding = found["a whole row against the caption"]
    assert finding.title == "Table 1: 46.3 is bold, but 47.9 is higher"
    assert (finding.table, finding.row_label, finding.column_label) == ("Table 1", "Elm", "West")
    assert finding.location.endswith(":4")
    assert finding.message.startswith(
        f'The paper says: "{BEST}" In Table 1, bold marks the best of a column in 3 of 4 cases.\n\n'
        'In "West", the 46.3 of "Elm" is bold, but the higher 47.9 of "Alder" is not.'
    )


def test_a_listed_table_is_judged_as_any_other_and_a_typed_one_is_only_listed(new_lab):
    head, *body = re.sub(r"\*([\d.]+)", r"**\1**", SLIP).splitlines()
    grid = "\n".join(f"| {it.strip()} |" for it in (head, "- | - | - | - | -", *body))
    tables = [{"id": "listed", "from": "Table 1"}, {"id": "typed", "grid": grid}]
    lab = new_lab()
    lab.write("trees.md", f"Table 1: Results.\n\n{grid}\n")
    lab.write("papers/trees.yaml", json.dumps({"id": "t", "source": "trees.md", "tables": tables}))
    assert lab.check() == ""
    assert lab.column(
        "select [subject, severity, title] from findings"
        " where check_name = 'emphasis_mismatch' order by subject"
    ) == [
        ["t/listed", "warning", "Table 1: 46.3 is bold, but 47.9 is higher"],
        ["t/typed", "info", 'Table "typed": 46.3 is bold, but 47.9 is higher'],
    ]
