"""`add --record`, and the step of a night that does the same."""

import shutil
import time
from email.utils import formatdate
from threading import Event

from tasks import steps
from tasks.add.record import fetch_missing_papers
from tests.tasks.add.local_arxiv import LATEX, Version, serving

NIGHTLY = "[notes]\nfetch_papers = true\n"


def write_note(lab, name, **fields):
    front = "".join(f"{key}: '{value}'\n" for key, value in fields.items())
    lab.write(f"record/{name}.md", f"---\n{front}---\n")


def numbered(lab, count):
    """That many notes, and their papers."""
    papers = {}
    for at in range(count):
        write_note(lab, f"LIT-{at:03}", arxiv=f"2001.{at:05}")
        papers[f"2001.{at:05}"] = [Version(f"Paper {at}", ["Ada Lee"], "2020-01-09")]
    steps.ingest_files(lab.project)
    return papers


def night(lab, stop=None):
    told = []
    if stored := fetch_missing_papers(lab.project, told.append, stop or Event()):
        steps.ingest_files(lab.project)
    return stored, " ".join(told)


def with_source(lab):
    return sum("\nsource: " in it.read_text() for it in lab.root.glob("papers/*.yaml"))


def test_each_note_gets_what_arxiv_has_and_one_failure_stops_nothing(lab, monkeypatch):
    old, new = "Sparse Nets on Clusters", "Sparse Nets on Clusters Using Many Cards"
    papers = {
        "2001.00001": [
            Version(old, ["Bo Chen", "Ada Lee"], "2020-01-05"),
            Version(new, ["Ada Lee", "Bo Chen"], "2020-06-05"),
        ],
        "2001.00002": [Version("Pinned", ["Ann Kim"], f"2020-0{at}-06") for at in (1, 2, 3)],
        "2001.00003": [Version("Withdrawn Nets", ["Jo Park"], "2020-01-07", has_source=False)],
        "2001.00005": [Version("Unlucky Nets", ["Al Roy"], "2020-01-08")],
    }
    write_note(lab, "first-version", arxiv="2001.00001", title=old, first_author="Chen")
    write_note(lab, "pinned", url="https://arxiv.org/abs/2001.00002v2")
    write_note(lab, "withdrawn", arxiv="2001.00003", first_author="Wrong")
    write_note(lab, "unknown", arxiv="2001.00004")
    write_note(lab, "unlucky", arxiv="2001.00005")
    write_note(lab, "retired", arxiv="2001.00006", status="Rejected")
    with serving(lab, monkeypatch, papers, NIGHTLY) as server:
        server.refusals["/src/2001.00005"] = (503, {})
        finished = lab.command("add", "--record")
        assert "2 added, 2 with metadata only" in finished.out
        assert "Notes with a paper file: 4 of 5.\nWithout one: unknown" in finished.out
        assert "unknown: arXiv has no paper 2001.00004" in finished.err
        assert "unlucky: arXiv did not deliver" in finished.err
        assert server.requests[0].count(",") == 4
        assert "/src/2001.00002v2" in server.requests

        server.refusals.clear()
        server.requests.clear()
        assert night(lab) == (True, "")
        assert night(lab) == (False, "")
        assert server.requests == ["/src/2001.00005v1"]

        # A clone has the paper files, and not what was downloaded.
        (lab.root / "sources/2001.00002v2.tar.gz").unlink()
        steps.ingest_files(lab.project)
        assert night(lab) == (True, "")
    assert lab.check() == ""
    assert (len([*lab.root.glob("papers/*.yaml")]), with_source(lab)) == (4, 3)
    assert lab.column("select check_name || ' ' || subject from tickets") == [
        "author_mismatch withdrawn"
    ]
    passed = "select subject from coverage where check_name ~ '(author|metadata).*' and outcome = ?"
    assert {"first-version", "first-version/title"} <= set(lab.column(passed, "passed"))


def test_a_night_is_off_by_default_and_can_be_limited_stopped_and_resumed(lab, monkeypatch):
    papers, stop = numbered(lab, 12), Event()
    with serving(lab, monkeypatch, papers) as server:
        assert (night(lab), server.requests) == ((False, ""), [])
    with serving(lab, monkeypatch, papers, f"{NIGHTLY}papers_per_night = 3") as server:
        server.on_request = lambda path: len(server.requests) == 3 and stop.set()
        assert (night(lab, stop)[0], with_source(lab), len(server.requests)) == (True, 1, 3)
        assert server.requests[0].endswith("&max_results=12")
        night(lab)
        assert (len([*lab.root.glob("papers/*.yaml")]), with_source(lab)) == (12, 4)
        assert sum(it.startswith("/api") for it in server.requests) == 1


def test_an_outage_ends_the_asking_and_a_long_pause_holds_for_the_next_night(lab, monkeypatch):
    with serving(lab, monkeypatch, numbered(lab, 9), NIGHTLY) as server:
        server.refusals["/"] = (503, {})
        assert "6 of 9 papers are left" in night(lab)[1]
        assert len(server.requests) == 16
        server.refusals["/"] = (429, {"Retry-After": formatdate(time.time() + 3600, usegmt=True)})
        for _ in range(2):
            assert "asks for a pause of 60 min" in night(lab)[1]
        assert len(server.requests) == 17


def test_a_blocked_machine_stops_asking_and_takes_no_paper_for_withdrawn(lab, monkeypatch):
    with serving(lab, monkeypatch, numbered(lab, 9), NIGHTLY) as server:
        server.refusals["/"] = (403, {})
        told = night(lab)[1]
        assert ("blocked" in told, "6 of 9 papers are left" in told) == (True, True)
        assert len(server.requests) == 4
        server.refusals.clear()
        night(lab)
    assert len([*lab.root.glob("papers/*.yaml")]) == 9


def test_a_folder_gives_only_the_notes_papers_and_asks_nobody(lab, monkeypatch):
    titles = {"a": "Sparse Nets Need No Warm-Up", "b": "Dense Nets Need Much Warm-Up", "c": "Other"}
    for name, title in titles.items():
        lab.write(f"record/pdfs/{name}/main.tex", LATEX % (title, "Ada Lee"))
    lab.write("record/pdfs/a.md", f"# {titles['a']}\n\nWords.")
    write_note(lab, "dense", title=titles["b"], arxiv="2001.00001")
    write_note(lab, "absent", title="Absent", arxiv="2001.00002")
    papers = {"2001.00001": [Version(titles["b"], ["Ada Lee"], "2020-01-07", has_source=False)]}
    with serving(lab, monkeypatch, papers, f'{NIGHTLY}papers_folder = "shelf"') as server:
        (lab.root / "shelf").mkdir()
        shutil.move(lab.root / "record/pdfs/b", lab.root / "shelf")
        finished = lab.command("add", "--record", "record")
        assert (finished.status, server.requests) == (0, [])
        assert "Notes with a paper file: 1 of 3." in finished.out

        # The metadata comes first, and the folder has the paper later.
        (lab.root / "shelf").rename(lab.root / "away")
        assert "shelf: There is no such file or folder." in night(lab)[1]
        lab.edit("papers/lee2020.yaml", "format: 1", "format: 1  # Mine.")
        (lab.root / "away").rename(lab.root / "shelf")
        assert night(lab)[0]
    completed = (lab.root / "papers/lee2020.yaml").read_text()
    assert ("# Mine." in completed, "shelf/b" in completed) == (True, True)
    assert (lab.check(), with_source(lab)) == ("", 2)
    links = lab.rows("select paper_id, document from internal.paper_notes order by 1")
    assert [tuple(it.values()) for it in links] == [("a", "a"), ("lee2020", "dense")]


def test_add_needs_something_to_add(lab):
    assert "or give --record" in lab.command("add").err
    assert "Leave one of them out" in lab.command("add", "--record", "--id", "x").err
