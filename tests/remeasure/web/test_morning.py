"""What the inbox says after a night, and while a check is incomplete."""

from contextlib import closing
from datetime import UTC, datetime

from lxml import html

from tasks import steps
from tasks.nights.recorder import NightRecorder
from tasks.report.page import write_report
from tasks.runs.outcomes import RunListener


def test_new_runs_on_a_ticket_that_was_done_show_until_they_are_seen(vision, serving):
    vision.write("studies/s.yaml", vision.vision_study)
    vision.check()
    (ticket,) = vision.column("select ticket_id from tickets")
    steps.decide_tickets(vision.project, [ticket], "accepted", None)
    started = datetime.now(UTC)
    vision.measure({"Baseline": [70, 70.1, 70.2], "Ours": [75, 75.1, 75.2]})
    vision.check()
    steps.record_night(vision.project, "night", started, [])
    with serving(vision) as client:
        (morning,) = client.words("/")
        assert "1 ticket has new measurements" in morning
        assert "Nothing is left to work on." in morning
        news = "6 new runs in the study rerun."
        assert news in client.words("/", "//li", status="updated")[0]
        assert news in client.words(f"/tickets/{ticket}", "//*[@id='news']")[0]
        assert client.act("/decisions", ticket=ticket, decision="seen").status_code == 303
        assert "new measurements" not in client.words("/")[0]
        assert news in client.words(f"/tickets/{ticket}", "//*[@class='history']")[0]


def test_a_ticket_that_is_done_is_nowhere_one_to_work_on(vision, serving):
    vision.check()
    (ticket,) = vision.column("select ticket_id from tickets")
    counts = "//td[@data-label='to work on' or @data-label='accepted']"
    with serving(vision) as client:
        assert client.words("/papers", counts) == ["1", "0"]
        steps.decide_tickets(vision.project, [ticket], "accepted", None)
        assert client.words("/papers", counts) == ["0", "1"]
        assert client.words("/papers/vision", "//*[@class='state']") == ["→ accepted done"]
    write_report(vision.project, [])
    report = html.fromstring(vision.project.report.read_text())
    (heading,) = report.xpath("//article/preceding::h2[1]/text()")
    assert heading == "Accepted tickets with nothing to repair"


def test_a_check_that_crashes_is_named_until_it_runs(lab, serving):
    def check_again():
        page = client.page(client.act("/check").headers["location"])
        warnings = page.xpath("//*[@id='left-out']/summary//code/text()")
        return page.get_element_by_id("toast").text.partition(".")[0], warnings

    lab.check()
    with serving(lab) as client:
        lab.write("checks/own.sql", "select 'a' as subject, error('No.') as message")
        assert check_again() == ("The check is incomplete", ["own"])
        (lab.root / "checks/own.sql").unlink()
        lab.write("remeasure.toml", "[record")
        assert client.act("/check").status_code == 400
        assert "remeasure.toml could not be loaded" in client.words("/papers", "//summary")[0]
        lab.write("remeasure.toml", "")
        assert check_again() == ("The check has run", [])


def test_the_inbox_names_a_night_that_is_running_or_was_killed(lab, serving):
    lab.check()
    with serving(lab) as client:
        with closing(NightRecorder(lab.project, datetime.now(UTC), RunListener())) as recorder:
            recorder.doing("training", "tonight")
            assert "The latest night is still running." in client.words("/")[0]
        assert "The latest night was interrupted" in client.words("/")[0]
