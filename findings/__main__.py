import argparse
import sys
import tempfile
from pathlib import Path

from findings.page import PAGE, write_page
from findings.reproductions import REPRODUCTIONS, export_reproductions
from findings.runs import RUNS, export_runs, project_with_runs
from tasks.project.layout import Project
from tasks.project.problems import InputError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m findings", description=f"Write {PAGE.name}.")
    parser.add_argument(
        "projects",
        nargs="*",
        type=Path,
        help=f"projects that ran the studies, whose results first replace those in {RUNS.name}",
    )
    parser.add_argument(
        "--reproduced",
        action="append",
        default=[],
        type=Path,
        metavar="PROJECT",
        help=f"a project whose results replace those of the same cells in {REPRODUCTIONS.name}",
    )
    arguments = parser.parse_args()
    folders = arguments.projects
    for folder in arguments.reproduced:
        export_reproductions(Project.containing(folder))
    with tempfile.TemporaryDirectory() as scratch:
        if folders:
            trained = [Project.containing(folder) for folder in folders]
            print(f"{RUNS}: {export_runs(trained, Path(scratch, 'export'), RUNS)} runs")
        write_page(project_with_runs(Path(scratch, "page"), RUNS), PAGE)
    print(PAGE)


try:
    main()
except InputError as error:
    sys.exit(str(error))
