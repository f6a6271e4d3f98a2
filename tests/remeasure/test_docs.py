import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from quality.checks import built_in_names
from remeasure.cli.app import app
from tasks.project import claims, papers, settings, studies, vocabulary
from tasks.project.corpora.catalogue import CATALOGUE
from warehouse.schema import VIEWS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/README.md")]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def commands(group, prefix="remeasure"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


COMMANDS = dict(commands(typer.main.get_command(app)))


def keys(*schemas):
    fields = (field for schema in schemas for field in schema.model_fields.items())
    return {field.alias or name for name, field in fields} - {"format", "from", "name"}


def first_cells(name):
    """What stands first in the rows of a page's tables, as code."""
    return re.findall(r"(?m)^\| `(.+?)` \|", page(name))


def test_every_command_has_help_and_a_row_that_names_its_flags():
    for name, command in COMMANDS.items():
        assert command.help, name
        rows = re.findall(rf"(?m)^\| `{name}[ `].*", page("commands"))
        assert rows, f"commands.md has no row for {name}"
        flags = {opt for param in command.params for opt in param.opts if opt[0] == "-"}
        assert flags - {"--format"} <= set(re.findall(r"--[\w-]+", " ".join(rows))), name


def test_no_page_names_a_command_that_there_is_not():
    known = {name.split()[1] for name in COMMANDS}
    for path in PAGES:
        text = path.read_text(encoding="utf-8")
        code = " ; ".join(re.findall(r"```(?:sh|console)\n.*?```|`[^`\n]+`", text, re.DOTALL))
        named = set(re.findall(r"remeasure (?:-C \S+ )?([a-z][\w-]+)", code))
        assert named <= known, path.name


def test_the_table_of_views_has_them_all_and_no_others():
    assert set(first_cells("warehouse")) == {path.stem for path in VIEWS.glob("*.sql")}


def test_every_check_has_a_row_or_a_section():
    sections = re.findall(r"(?m)^## `(\w+)`", page("record-checks") + page("note-checks"))
    assert set(built_in_names()) <= {*first_cells("checks"), *sections}


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("sharing", keys(settings.GitHubSettings, settings.DigestSettings)),
        ("commands", keys(settings.ProjectSettings, settings.Devices)),
        ("studies", keys(studies.Study, studies.Trainer, studies.CorpusChoice) | set(CATALOGUE)),
        ("papers", keys(papers.Paper, papers.Table, papers.RowEntry, papers.ColumnEntry)),
        ("papers", keys(papers.Derivation, claims.Claim, claims.Statement)),
        ("papers", keys(vocabulary.FactorEntry, vocabulary.MetricEntry)),
    ],
)
def test_every_name_is_documented(name, terms):
    text = "\n".join(map(page, name.split()))
    words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    assert terms
    assert terms - words == set()


@cache
def links_and_anchors(path):
    tokens = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
    links, anchors = [], set()
    for opening, token in pairwise(tokens):
        inside = token.children or []
        links += [it.attrs.get("href") or it.attrs.get("src") for it in inside]
        if opening.type == "heading_open":
            # As GitHub makes them.
            words = "".join(it.content for it in inside).lower()
            anchors.add(re.sub(r"[^\w -]", "", words).replace(" ", "-"))
    return [link for link in links if link and "://" not in link], anchors


def test_every_link_leads_to_a_file_and_a_heading():
    dead = []
    for path in PAGES:
        for link in links_and_anchors(path)[0]:
            name, _, anchor = link.partition("#")
            target = (path.parent / name).resolve() if name else path
            if not target.exists() or (anchor and anchor not in links_and_anchors(target)[1]):
                dead.append(f"{path.name}: {link}")
    assert dead == []


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links_and_anchors(ROOT / "README.md")[0]}
    assert {str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md")} <= linked


@pytest.fixture(scope="module")
def starter(new_lab):
    """The starter project, with the pages' examples and a stand-in for its night's results."""
    lab = new_lab(empty=False)
    paper, additions = blocks("papers", "yaml")
    lab.write("papers/example.yaml", paper)
    lab.write("vocabulary.yaml", additions)
    lab.write("checks/no_scoring.sql", blocks("own-checks", "sql")[0])
    for at, study in enumerate(blocks("studies", "yaml")):
        lab.write(f"studies/example{at}.yaml", study)
        for folder in re.findall(r"folder: (\S+)", study):
            (lab.root / folder).mkdir()
    planned = lab.unrun()
    arms = {run.arm: [20, 21, 23] for run in planned}
    lab.measure(arms, "qknorm-small", planned, name="bleu")
    lab.measure({"PreNorm": [3, 4, "diverged"]}, "no-warmup-small", planned, name="bleu")
    lab.write(
        "curve.csv",
        "study,factors,metric,point,seed,value,scale\n"
        "curves,norm=rmsnorm,dev_loss_curve,step=100,1,4.0,reduced",
    )
    imported = lab.command("import-runs", "curve.csv")
    assert (imported.status, imported.err) == (0, "")
    return lab


def test_the_example_paper_gets_its_ticket(starter):
    checks = starter.column("select check_name from tickets where subject = 'lee2024/gain'")
    assert checks == ["confounded_comparison"]


def test_the_warehouses_queries_return_rows(starter):
    comments, *ten = blocks("warehouse", "sql")
    assert len(ten) == 10
    answers = [starter.command("sql", it, "--format", "json").json for it in (comments, *ten)]
    assert [query for query, rows in zip((comments, *ten), answers, strict=True) if not rows] == []
    arms = {row["arm"]: row for row in answers[4]}
    assert arms["PreNorm"]["failed_seeds"] == 1
    assert arms["QKNorm + LayerNorm"]["bleu"] == pytest.approx(64 / 3)
