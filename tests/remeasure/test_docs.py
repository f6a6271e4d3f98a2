import re
from pathlib import Path

import pytest
import typer

from quality.checks.catalogue import CHECKS
from remeasure.cli.app import app
from tasks.project import claims, papers, settings, studies, vocabulary
from tasks.runs.catalogue import CATALOGUE
from warehouse.schema import VIEWS

ROOT = Path(__file__).parents[2]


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


def keys(*schemas):
    fields = (field for schema in schemas for field in schema.model_fields.items())
    return {field.alias or name for name, field in fields} - {"format", "from", "name"}


def test_every_command_and_flag_is_documented():
    for name, command in commands(typer.main.get_command(app)):
        assert command.help
        assert f"`{name}" in page("commands")
        for flag in (opt for param in command.params for opt in param.opts if opt[0] == "-"):
            assert flag in page("commands")


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("warehouse", {path.stem for path in VIEWS.glob("*.sql")}),
        ("checks record-checks", {path.stem for path in CHECKS.glob("*.sql")}),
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


def test_links_lead_somewhere():
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text(encoding="utf-8")):
            assert (path.parent / target).exists(), f"{path.name}: {target}"


def test_the_examples_work(new_lab):
    lab = new_lab(empty=False)
    paper, additions = blocks("papers", "yaml")
    lab.write("papers/example.yaml", paper)
    lab.write("vocabulary.yaml", additions)
    for at, study in enumerate(blocks("studies", "yaml")):
        lab.write(f"studies/example{at}.yaml", study)
    lab.measure({"PreNorm": [1, 2, 3]}, "no-warmup-small", name="bleu")
    assert lab.check() == ""
    checks = lab.column("select check_name from tickets where subject = 'lee2024/gain'")
    assert checks == ["confounded_comparison"]
    for query in blocks("warehouse", "sql"):
        assert lab.command("sql", query, "--format", "json").json, query
