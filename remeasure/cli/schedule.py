"""`remeasure schedule`: run nights unattended."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from remeasure.cli.arguments import chosen_project, parse_flag
from remeasure.cli.output import say
from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError

if TYPE_CHECKING:
    from tasks.nights.schedule import Schedule

ENTRYPOINT = "remeasure.deployment.night"


def schedule(
    context: typer.Context,
    cron: Annotated[
        str | None,
        typer.Option(metavar="EXPR", help='When, such as "0 2 * * *". Overrides the setting.'),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Such as Europe/Berlin. Omitted: this machine's."),
    ] = None,
) -> None:
    """Run nights on a schedule, with Prefect's server and its UI, until Ctrl-C."""
    project = chosen_project(context)
    chosen, remark = choose_schedule(project, cron, timezone)
    from flows.schedule import ScheduleService

    _say(f'Schedule: "{chosen.cron}" in {chosen.timezone}{remark}.')
    ScheduleService(project, chosen, _say).run(ENTRYPOINT)
    _say("Stopped. No night runs until `schedule` is started again.")


def choose_schedule(
    project: Project, cron: str | None, timezone: str | None
) -> tuple["Schedule", str]:
    """The flags, else the settings, else the last schedule. The text says what was assumed."""
    from tasks.nights.schedule import Schedule, read_schedule_state
    from tasks.project.cron import parse_cron, parse_timezone
    from tasks.project.settings import load_settings

    cron = parse_flag("--cron", cron, parse_cron)
    timezone = parse_flag("--timezone", timezone, parse_timezone)
    # With both flags the settings are not read, so an error in them cannot stop the schedule.
    if not (cron and timezone):
        settings = load_settings(project).schedule
        cron, timezone = cron or settings.cron, timezone or settings.timezone
    if cron and timezone:
        return Schedule(cron, timezone), ""
    if cron:
        return Schedule(cron, _local_zone()), ", this machine's time zone (--timezone sets another)"
    if state := read_schedule_state(project):
        last = state.schedule
        return Schedule(last.cron, timezone or last.timezone), "" if timezone else ", as last time"
    raise InputError(
        'Say when nights are to run: --cron "0 2 * * *" is 02:00 every day. '
        f"Or set cron under [schedule] in {SETTINGS_FILE}."
    )


def _local_zone() -> str:
    from tzlocal import get_localzone_name

    from tasks.project.cron import parse_timezone

    try:
        return parse_timezone(get_localzone_name() or "UTC")
    except (LookupError, ValueError):
        raise InputError(
            "This machine's time zone has no name that Prefect knows. Give --timezone."
        ) from None


def _say(news: str) -> None:
    # Writing to a closed terminal fails, which must not interrupt the shutdown.
    with suppress(OSError):
        say(news)
