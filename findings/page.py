"""Fills in the page's template, and draws the plots that it shows."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import jinja2

from findings import seeds
from findings.comparisons import Comparison
from findings.evidence import Evidence
from findings.reproductions import judged_reproductions
from quality.verdicts.measured_studies import load_studies
from tasks.project.layout import Project
from tasks.report.drawing import draw
from tasks.report.plots import HeatMap, Plot
from tasks.report.probes import probe_plots
from tasks.report.study_plots import StudyPlots
from warehouse.files import replace_text
from warehouse.reader import Reader
from warehouse.snapshots import reading

PAGE = Path(__file__).parents[1] / "docs" / "findings.md"


class Pictures:
    """Draws the page's plots. Each method returns their Markdown, or "" if a study has not run."""

    def __init__(self, reader: Reader, folder: str) -> None:
        self.drawn: dict[str, str] = {}
        self._reader, self._folder = reader, folder
        self._studies = load_studies(reader)

    def of_seeds(self, study: str, metric: str) -> str:
        plots = StudyPlots(self._reader, self._studies[study]).seeds(metric)
        # The page gives the score of copying the source. Drawn, it would crowd the arms together.
        return self._show(study, [replace(plot, reference=None) for plot in plots])

    def of_effects(self, study: str, metric: str) -> str:
        return self._show(study, StudyPlots(self._reader, self._studies[study]).effects(metric))

    def of_probes(self, study: str) -> str:
        plots = probe_plots(self._reader, self._studies[study])
        return self._show(study, [plot for plot in plots if not isinstance(plot, HeatMap)])

    def _show(self, study: str, plots: Sequence[Plot]) -> str:
        shown = []
        for plot in plots:
            words = re.findall(r"[a-z0-9]+", plot.title.lower().replace("'", ""))
            name = f"{self._folder}/{study}-{'-'.join(words)}.svg"
            self.drawn[name] = draw(plot)
            shown.append(f"![{plot.title}]({name})\n\n*{plot.title}. {plot.caption}*")
        return "\n\n".join(shown)


def write_page(project: Project, path: Path) -> None:
    """The plots go into a folder of the page's name, beside it."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("findings"),
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with reading(project.warehouse) as reader:
        pictures = Pictures(reader, path.stem)
        templates.globals |= {
            "data": Evidence(reader),
            "pictures": pictures,
            "read": seeds,
            "reproductions": judged_reproductions(),
            "Comparison": Comparison,
        }
        text = templates.get_template("page.md").render()
    shutil.rmtree(path.with_suffix(""), ignore_errors=True)
    for name, picture in pictures.drawn.items():
        replace_text(path.parent / name, picture)
    replace_text(path, re.sub(r"\n{3,}", "\n\n", text).strip() + "\n")
