"""Follows each guide in docs/guides/, and compares what it shows with what is printed."""

import io
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
from markdown_it import MarkdownIt

from remeasure.cli import app

ROOT = Path(__file__).parents[2]

# What the example's trainer scores with the seeds 1 to 5.
SPIRALS = {
    "activation=tanh; optimizer=sgd": [73.7, 85.4, 83.6, 71.5, 78.4],
    "activation=relu; optimizer=momentum": [97.9, 98.2, 96.8, 95.2, 97.2],
    "activation=tanh; optimizer=momentum": [99.2, 99.2, 99.0, 99.0, 99.2],
    "activation=relu; optimizer=sgd": [71.3, 78.5, 82.4, 82.4, 79.6],
}


def remeasure(*arguments):
    printed = io.StringIO()
    with (
        patch.object(sys, "argv", ["remeasure", *arguments]),
        redirect_stdout(printed),
        redirect_stderr(printed),
        pytest.raises(SystemExit) as exited,
    ):
        app.run()
    assert exited.value.code == 0, printed.getvalue()
    return printed.getvalue()


def assert_shows(printed, shown):
    """The page may wrap lines and leave parts out, and must show the rest as it is printed."""
    rest = " ".join(printed.split())
    first, *later = (" ".join(part.split()) for part in shown.split("…"))
    assert rest.startswith(first), f"{first!r} does not start:\n{printed}"
    for part in (first, *later):
        assert part in rest, f"{part!r} is not in:\n{printed}"
        rest = rest[rest.index(part) + len(part) :]
    assert not (part and rest), f"The page does not mark that it leaves out {rest!r}"


def import_the_nights_results():
    """tests/examples/test_spirals.py runs this very night, so it is not run a second time here."""
    rows = [
        f"spirals-rerun,{factors},accuracy,test,full,{seed},{value}\n"
        for factors, values in SPIRALS.items()
        for seed, value in enumerate(values, 1)
    ]
    Path("night.csv").write_text("study,factors,metric,split,scale,seed,value\n" + "".join(rows))
    remeasure("import-runs", "night.csv")


def run_commands(block, home, monkeypatch):
    for step in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
        # A quoted argument may span lines.
        command, shown = re.fullmatch(r'((?:"[^"]*"|[^"\n])+)\n(.*)', step, re.DOTALL).groups()
        program, *arguments = (re.sub("^~", str(home), it) for it in shlex.split(command))
        if command == "remeasure nightly":
            import_the_nights_results()
        elif program == "remeasure":
            assert_shows(remeasure(*arguments), shown)
        elif program == "cd":
            monkeypatch.chdir(*arguments)
        else:
            subprocess.run([program, *arguments], check=True)


@pytest.mark.parametrize("guide", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda it: it.stem)
def test_a_guide_shows_what_its_commands_print(guide, tmp_path, monkeypatch, each_validation_once):
    monkeypatch.chdir(ROOT)
    paragraph = ""
    for token in MarkdownIt().parse(guide.read_text(encoding="utf-8")):
        if token.type == "inline":
            paragraph = token.content
        elif token.type != "fence":
            continue
        elif token.info == "console":
            run_commands(token.content, tmp_path, monkeypatch)
        elif token.info == "python":
            subprocess.run([sys.executable, "-c", token.content], check=True)
        elif saved := re.search(r"Save \w+ as `(.+)`:$", paragraph):
            Path(saved[1]).write_text(token.content, encoding="utf-8")
        elif quoted := re.search(r"`(.+\.yaml)`:$", paragraph):
            assert_shows(Path(quoted[1]).read_text(encoding="utf-8"), token.content)
    assert Path("warehouse.duckdb").resolve().is_relative_to(tmp_path)
    assert Path("warehouse.duckdb").exists()


def test_the_readme_shows_what_the_real_paper_gives(tmp_path, monkeypatch, shared):
    shutil.copyfile(shared / "papers/pdf/1706.03762-attention.pdf", tmp_path / "attention.pdf")
    monkeypatch.chdir(tmp_path)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = re.search(r"\$ remeasure audit attention.pdf\n(.*?)```", readme, re.DOTALL)[1]
    assert_shows(remeasure("audit", "attention.pdf"), shown)
