"""Builds the sdist and the wheel, and uses the wheel as a new user would, outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import distribution, distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(sys.executable).parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
TARGETS = PYPROJECT["tool"]["hatch"]["build"]["targets"]
WHEEL_KINDS = {".py", ".sql", ".yaml", ".toml", ".md", ".html", ".css", ".js", ".json", ".svg"}
SDIST_KINDS = WHEEL_KINDS | {"", ".c", ".csv", ".jsonl", ".png", ".txt", ".xz"}
ALWAYS_IN_AN_SDIST = {".gitignore", "LICENSE", "PKG-INFO", "README.md", "pyproject.toml"}
ONLY_IN_EXTRAS = ("pytest", "mypy", "reportlab", "dask", "distributed")
PAGES = ("/", "/papers", "/studies", "/studies/tiny", "/nights", "/coverage", "/sql", "/results")
# The check must not import from the checkout, or reach the developer's own Prefect or Slack.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHON", "PREFECT", "REMEASURE", "VIRTUAL_ENV"))
}

TINY_STUDY = """\
id: tiny
corpus: wycliffe-kjv
arms: [{norm: rmsnorm}]
config: {layers: 1, width: 16, heads: 2, subwords: 200, steps: 10, beam: 1}
seeds: 1
device: cpu
"""


def run(*command: str | Path, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE)
    require(not done.returncode, f"{done.stdout}\nThis failed: {' '.join(map(str, command))}")
    return done.stdout


def require(condition: object, message: str) -> None:
    if not condition:
        sys.exit(message)


def sources(names: list[str], kinds: set[str]) -> set[str]:
    """The files that an archive should hold: all but caches and an example's `.remeasure/`."""
    paths = (path for name in names for path in (ROOT / name, *(ROOT / name).rglob("*")))
    files = (path.relative_to(ROOT) for path in paths if path.is_file() and path.suffix in kinds)
    return {file.as_posix() for file in files if not _is_generated(file)}


def _is_generated(file: Path) -> bool:
    return "__pycache__" in file.parts or (".remeasure" in file.parts and file.parts[0] != "tests")


def require_same(archive: Path, held: set[str], expected: set[str]) -> None:
    require(expected <= held, f"{archive.name} lacks {sorted(expected - held)}")
    require(held <= expected, f"{archive.name} should not hold {sorted(held - expected)}")
    print(f"{archive.name} holds its {len(held)} files, and no others.")


def build(scratch: Path) -> Path:
    """Build the sdist, then the wheel from it, and check that each holds the right files."""
    run(TOOLS / "uv", "build", "--quiet", "--out-dir", scratch / "dist", ROOT, folder=scratch)
    (sdist,), (wheel,) = (scratch.glob(f"dist/*{ending}") for ending in (".tar.gz", ".whl"))
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    listed = sources(TARGETS["sdist"]["only-include"], SDIST_KINDS)
    require_same(sdist, held, listed | ALWAYS_IN_AN_SDIST)
    with zipfile.ZipFile(wheel) as zipped:
        held = {name for name in zipped.namelist() if ".dist-info/" not in name}
    require_same(wheel, held, sources(TARGETS["wheel"]["packages"], WHEEL_KINDS))
    return wheel


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def reuse_torch(site_packages: Path) -> None:
    """Link this environment's torch into the new one. uv then installs torch's dependencies."""
    torch = distribution("torch")
    for name in {file.parts[0] for file in torch.files or ()} - {".."}:
        source = Path(str(torch.locate_file(name)))
        if source.is_dir():
            shutil.copytree(source, site_packages / name, copy_function=link_or_copy)
        else:
            link_or_copy(source, site_packages / name)


def install(wheel: Path, scratch: Path) -> Path:
    """Install the wheel and its declared dependencies into a new environment."""
    run(sys.executable, "-m", "venv", "--without-pip", "env", folder=scratch)
    python = scratch / "env" / "bin" / "python"
    pinned = ("install", "--quiet", "--constraint", ROOT / "constraints.txt")
    (site_packages,) = scratch.glob("env/lib/*/site-packages")
    reuse_torch(site_packages)
    run(TOOLS / "uv", "pip", *pinned, "--python", python, wheel, folder=scratch)
    run(TOOLS / "uv", "pip", "check", "--quiet", "--python", python, folder=scratch)
    # torch was put there beforehand, so the night below would pass even if it were not declared.
    (installed,) = distributions(name="remeasure", path=[str(site_packages)])
    declared = any(re.fullmatch(r"torch([<>=~!][^;]*)?", it) for it in installed.requires or ())
    require(declared, "The wheel does not declare torch as a dependency.")
    extras = [it for it in ONLY_IN_EXTRAS if (site_packages / it).exists()]
    require(not extras, f"A plain install brings {extras}, which belong to the extras.")
    return python.with_name("remeasure")


def run_a_night(remeasure: Path, project: Path) -> None:
    run(remeasure, "init", project, folder=project.parent)
    # The starter's own studies are loaded and planned, but take minutes to train.
    run(remeasure, "plan", folder=project)
    for study in project.glob("studies/*.yaml"):
        study.unlink()
    (project / "studies" / "tiny.yaml").write_text(TINY_STUDY, encoding="utf-8")
    printed = run(remeasure, "nightly", folder=project)
    query = "from measured where metric = 'bleu' and split = 'test' and status = 'completed'"
    scored = json.loads(run(remeasure, "sql", query, "--format", "json", folder=project))
    require(scored, f"{printed}\nThe night finished no run.")
    report = project / "reports" / "latest.html"
    require("LIT-640" in report.read_text(encoding="utf-8"), "The report lacks the tickets.")
    print("A night trained and scored a model, and wrote its report.")


def audit_a_paper(remeasure: Path, project: Path) -> None:
    paper, report = project / "sources/invented-paper.md", project.with_name("audit.html")
    printed = run(remeasure, "audit", paper, "--report", report, folder=project.parent)
    require("arithmetic_mismatch" in printed and report.exists(), "The audit found no mistake.")
    print("The audit found the starter's wrong average, and wrote its report.")


def open_the_pages(remeasure: Path, project: Path) -> None:
    command = (remeasure, "review", "--port", "0")
    with subprocess.Popen(
        command, cwd=project, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE
    ) as server:
        try:
            lines = (
                re.search(r"(http://[\d.:]+)/\?token=(\S+)", line) for line in server.stdout or ()
            )
            if not (address := next(filter(None, lines), None)):
                sys.exit("`remeasure review` did not start.")
            with httpx.Client(base_url=address[1], timeout=120, trust_env=False) as client:
                client.headers["Authorization"] = f"Bearer {address[2]}"
                linked = set(re.findall(r'"(/(?:static|tickets)/[^"]+)"', client.get("/").text))
                kinds = {path.split("/")[1] for path in linked}
                require(kinds == {"static", "tickets"}, "The inbox lacks its styles or tickets.")
                for path in (*PAGES, *linked):
                    client.get(path).raise_for_status()
        finally:
            server.terminate()
    print(f"The review pages served {len(PAGES) + len(linked)} pages and files.")


def main() -> None:
    with TemporaryDirectory(prefix="remeasure-wheel-") as folder:
        scratch = Path(folder)
        remeasure = install(build(scratch), scratch)
        run_a_night(remeasure, scratch / "project")
        audit_a_paper(remeasure, scratch / "project")
        open_the_pages(remeasure, scratch / "project")


if __name__ == "__main__":
    main()
