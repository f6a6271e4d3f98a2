"""The pages of a night that is running or was killed, and of new measurements on old tickets."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from tasks import steps
from tasks.nights.live_status import clear_live_status
from tasks.nights.recorder import NightRecorder
from tasks.runs.outcomes import RunListener, RunOutcome


@pytest.fixture(scope="module")
def lab(new_lab):
    """A ticket opens on the first night. The second measures its claim, and another paper's not."""
    lab, started = new_lab(), datetime.now(UTC)
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("papers/other.yaml", lab.vision_paper.replace("id: vision", "id: other"))
    lab.write("studies/s.yaml", lab.vision_study)
    lab.check()
    steps.record_night(lab.project, "first", started, [])
    started, lab.planned = datetime.now(UTC), lab.plan()
    arms = ("Baseline", "Ours")
    lab.measure(dict(zip(arms, ([70, 70.2, 70.1], [72, 72.1, 72.3]), strict=True)))
    lab.check()
    ran = [RunOutcome(it, "finished") for it in lab.planned if it.arm in arms]
    steps.record_night(lab.project, "second", started, ran)
    lab.waiting = lab.unrun()
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


@pytest.fixture
def recorder(lab):
    with closing(NightRecorder(lab.project, datetime.now(UTC), RunListener())) as recorder:
        yield recorder
    clear_live_status(lab.project)


@pytest.fixture
def training(lab, recorder):
    crashed, running, _ = runs = lab.waiting[:3]
    recorder.doing("training", "third")
    recorder.planned(runs)
    recorder.ended(RunOutcome(crashed, "crashed", "out of memory"))
    recorder.started(running, "cpu")
    recorder.progressed(running, 0.25)
    return recorder


def test_a_running_night_is_listed_first_and_shows_its_progress(client, training):
    running, second, _ = client.words("/nights", "//tbody/tr")
    assert "running It is training." in running and "so far" in running and "finished" in second
    assert client.words("/nights/third", "//*[@class='tiles']/li")[0] == "1 run under way"
    under_way, crashed, waiting = client.words("/nights/third", "//tbody/tr")
    assert under_way.endswith("cpu · 25% done") and crashed.endswith("out of memory")
    assert "waiting" in waiting


def test_a_killed_night_is_listed_and_the_one_before_says_that_it_is_not_the_latest(
    client, training
):
    # The system releases the lock of a process that is killed.
    training.close()
    assert "interrupted It was killed" in client.words("/nights", "//tbody/tr")[0]
    assert "1 run interrupted" in client.words("/nights/third", "//*[@class='tiles']/li")
    link = "//a[.='the latest night']/@href"
    assert client.page("/nights/second").xpath(link) == ["/nights/third"]
    assert not client.page("/nights/third").xpath(link)


def test_a_night_that_is_stored_and_still_writes_its_report_is_listed_once(client, recorder):
    recorder.doing("writing its report", "second")
    assert ["running" in it for it in client.words("/nights", "//tbody/tr")] == [True, False]
    recorder.close()
    assert ["finished" in it for it in client.words("/nights", "//tbody/tr")] == [True, True]


def test_a_night_shows_what_it_measured_on_older_tickets(client, lab):
    (ticket,) = lab.column("select ticket_id from tickets where subject = 'vision/gain'")
    (measured,) = client.words("/nights/second", "//*[@id='measured']/li")
    assert ticket in measured and "6 new runs in rerun , at reduced scale" in measured
    assert "same direction" in measured
    assert not client.words("/nights/first", "//*[@id='measured']")
