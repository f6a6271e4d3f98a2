"""Probes the cards for a night, and keeps why any was skipped so that `status` can say so."""

from tasks.plan.queue import plan
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.runs.cards import has_driver
from tasks.runs.devices import card_warnings
from warehouse.files import replace_text
from warehouse.snapshots import reading

_FILE = "skipped-cards.txt"


def probe_cards(project: Project) -> list[str]:
    """A sentence for each skipped card. Probing takes seconds, so only if a run may use a card."""
    settings, warnings = load_settings(project).devices, []
    if not settings.cluster and has_driver():
        with reading(project.warehouse) as reader:
            wanted = any(run.device != "cpu" for run in plan(project, reader))
        warnings = card_warnings(settings) if wanted else []
    if warnings != skipped_by_latest_night(project):
        replace_text(project.home / _FILE, "\n".join(warnings))
    return warnings


def skipped_by_latest_night(project: Project) -> list[str]:
    path = project.home / _FILE
    return path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else []
