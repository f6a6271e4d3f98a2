import gzip
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import pytest

from tasks.add import arxiv
from tests.tasks.read.pdf.pages import Page

FEED = '<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title>{}</feed>'
ENTRY = """<entry><id>http://arxiv.org/abs/2010.04240v2</id><title>A Wrapped
  Title</title><published>2020-10-08T10:00:00Z</published><updated>2021-01-02T10:00:00Z</updated>
  <author><name>Ada B. Lee</name></author><author><name>Bo Chen</name></author></entry>"""
ERROR = "<entry><id>http://arxiv.org/api/errors#bad_id</id><title>Error</title></entry>"
LATEX = r"""\documentclass{article}\begin{document}\begin{table}\caption{Scores}
\begin{tabular}{lr} & BLEU \\ \hline PreNorm & 26.83 \\ \end{tabular}\end{table}\end{document}"""
QUERY, SOURCE = "/api/query?id_list=2010.04240", "/src/2010.04240v2"
PACE = 0.05


class StandIn(BaseHTTPRequestHandler):
    """Gives each path's answers in turn, and the last one for ever."""

    def do_GET(self):
        self.server.requests.append((self.path, time.time()))
        answers = self.server.answers.get(self.path, [(404, b"", {})])
        status, body, headers = answers.pop(0) if len(answers) > 1 else answers[0]
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(lab, monkeypatch):
    monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_REQUESTS", PACE)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests = []
        server.answers = {
            QUERY: [(200, FEED.format(ENTRY).encode(), {})],
            SOURCE: [(200, gzip.compress(LATEX.encode()), {})],
        }
        lab.write("remeasure.toml", f'arxiv_url = "http://127.0.0.1:{server.server_port}"')
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_id_gives_metadata_and_tables_and_is_fetched_once(lab, server):
    assert lab.command("add", "arXiv:2010.04240").status == 0
    assert lab.command("add", "https://arxiv.org/abs/2010.04240", "--id", "again").status == 0
    assert [path for path, _ in server.requests] == [QUERY, SOURCE]
    assert lab.check() == ""
    (paper,) = lab.rows("from internal.papers where paper_id = 'lee2020'")
    assert (paper["title"], paper["arxiv_version"]) == ("A Wrapped Title", "v2")
    assert (str(paper["published"]), str(paper["version_date"])) == ("2020-10-08", "2021-01-02")
    assert lab.column("select value from reported") == [26.83, 26.83]


@pytest.mark.parametrize(
    ("name", "family"),
    [("Ann van den Berg", "van den Berg"), ("Bo Lee Jr.", "Lee"), ("Net Team", "Net Team")],
)
def test_the_first_author_is_named_as_from_the_paper_itself(lab, server, name, family):
    entry = ENTRY.replace("Ada B. Lee", name)
    server.answers[QUERY] = [(200, FEED.format(entry).encode(), {})]
    client = arxiv.Arxiv(lab.project, f"http://127.0.0.1:{server.server_port}")
    assert client.listing("2010.04240", None).first_author == family


def test_retries_and_redirects_keep_the_pace(lab, server):
    server.answers[QUERY][:0] = [(503, b"", {}), (200, b"<feed", {"Content-Length": 99})]
    server.answers["/moved"] = server.answers[SOURCE]
    server.answers[SOURCE] = [(429, b"", {"Retry-After": 1}), (301, b"", {"Location": "/moved"})]
    assert lab.command("add", "2010.04240").status == 0
    gaps = [later - earlier for (_, earlier), (_, later) in pairwise(server.requests)]
    least = [2 * PACE, 4 * PACE, PACE, 1, PACE]
    # A file's time is coarser than the clock.
    assert all(gap > wait - 0.015 for gap, wait in zip(gaps, least, strict=True))


def test_a_withheld_source_gives_way_to_the_pdf(lab, server):
    server.answers[SOURCE] = [(403, b"", {})]
    server.answers["/pdf/2010.04240v2"] = [(200, b"%PDF-1.5", {})]
    client = arxiv.Arxiv(lab.project, f"http://127.0.0.1:{server.server_port}")
    assert client.fetch("2010.04240", None).name == "2010.04240v2.pdf"


WRAPPER = r"\documentclass{article}\begin{document}\includepdf[pages=-]{paper.pdf}\end{document}"
STUB = r"\documentclass{article}\begin{document}\includegraphics{page1}\end{document}"


@pytest.mark.parametrize(
    "source",
    [
        *(
            gzip.compress(it.encode(), mtime=0)
            for it in (WRAPPER, STUB, "%!PS-Adobe-3.0", "<html>")
        ),
        b"%!PS-Adobe-3.0",
    ],
    ids=["includepdf", "images", "postscript", "html", "unzipped"],
)
def test_a_source_without_the_papers_latex_gives_way_to_the_pdf(lab, server, source, tmp_path):
    page = Page(tmp_path)
    page.text(72, 100, "Table 1: Scores.")
    page.table(72, 110, [["", "BLEU", "chrF"], ["Base", "20.5", "41.5"], ["Wide", "21.5", "42.5"]])
    page.canvas.save()
    server.answers[SOURCE] = [(200, source, {})]
    server.answers["/pdf/2010.04240v2"] = [(200, page.path.read_bytes(), {})]
    finished = lab.command("add", "2010.04240")
    assert "1 table and 4 cells, from 2010.04240v2.pdf" in " ".join(finished.out.split())


@pytest.mark.parametrize(
    "typed",
    [
        "2010.04240v2",
        "arxiv.org/abs/2010.04240v2",
        "https://www.arxiv.org/html/2010.04240v2/#S4.T2",
        "https://arxiv.org/pdf/2010.04240v2?utm_source=x",
        "https://ar5iv.labs.arxiv.org/html/2010.04240v2",
    ],
)
def test_a_pinned_version_does_without_the_metadata_api(lab, server, typed):
    server.answers[f"{QUERY}v2"] = [(429, b"", {})]
    assert lab.command("add", typed).status == 0
    assert [path for path, _ in server.requests] == [SOURCE, f"{QUERY}v2"]
    (draft,) = lab.root.glob("papers/*")
    assert "arxiv: 2010.04240\narxiv_version: v2\n" in draft.read_text()


@pytest.mark.parametrize(
    ("path", "answer", "status", "expected"),
    [
        (QUERY, (200, FEED.format("").encode(), {}), 2, "arXiv has no paper 2010.04240"),
        (QUERY, (200, FEED.format(ERROR).encode(), {}), 2, "arXiv has no paper"),
        (QUERY, (200, b"Please sign in", {}), 1, "could not be read"),
        (QUERY, (503, b"", {}), 1, "did not deliver 2010.04240 (status 503)"),
        (QUERY, (429, b"", {"Retry-After": 3600}), 1, "Try again later"),
        (SOURCE, (200, b"<html>Are you a robot?", {}), 1, "neither LaTeX nor a PDF"),
    ],
)
def test_what_goes_wrong_is_said_and_leaves_no_file(lab, server, path, answer, status, expected):
    server.answers[path] = server.answers["/pdf/2010.04240v2"] = [answer]
    finished = lab.command("add", "2010.04240")
    assert (finished.status, expected in finished.err) == (status, True)
    assert len(server.requests) <= arxiv.ATTEMPTS
    assert not [*lab.root.glob("papers/*"), *lab.root.glob("sources/*")]


def test_offline(lab, server):
    server.shutdown()
    server.server_close()
    finished = lab.command("add", "2010.04240")
    assert (finished.status, "Are you offline?" in finished.err) == (1, True)
