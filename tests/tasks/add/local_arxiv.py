"""An arXiv on loopback, which answers lists of ids as the real one does."""

import gzip
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit
from xml.sax.saxutils import escape

from tasks.add import arxiv

LATEX = r"""\documentclass{article}\title{%s}\author{%s}\begin{document}
\begin{table}\caption{Scores}
\begin{tabular}{lr} & BLEU \\ \hline PreNorm & 26.83 \\ \end{tabular}\end{table}\end{document}"""


@dataclass
class Version:
    """One version of a paper."""

    title: str
    authors: list[str]
    date: str
    has_source: bool = True


@dataclass
class State:
    """What the server holds, and what it was asked."""

    papers: dict[str, list[Version]]
    requests: list[str] = field(default_factory=list)
    refusals: dict[str, tuple[int, dict[str, str]]] = field(default_factory=dict)
    """A status and headers, by the start of a path."""
    on_request: object = None

    def version(self, wanted):
        name, _, number = wanted.partition("v")
        versions = self.papers.get(name, [])
        number = int(number or len(versions))
        return (name, number, versions[number - 1]) if 0 < number <= len(versions) else None

    def answer(self, path):
        for start, (status, headers) in self.refusals.items():
            if path.startswith(start):
                return status, b"", headers
        if path.startswith("/api/query"):
            query = parse_qs(urlsplit(path).query)
            found = filter(None, map(self.version, query["id_list"][0].split(",")))
            # The real one keeps no order either, and gives ten unless it is asked for more.
            entries = [self.entry(*it) for it in found][::-1]
            feed = "".join(entries[: int(query.get("max_results", [10])[0])])
            return 200, f'<feed xmlns="http://www.w3.org/2005/Atom">{feed}</feed>'.encode(), {}
        found = path.startswith("/src/") and self.version(path.removeprefix("/src/"))
        if not (found and found[2].has_source):
            return 404, b"", {}
        latex = LATEX % (found[2].title.replace("%", r"\%"), r" \and ".join(found[2].authors))
        return 200, gzip.compress(f"{latex}% {path}".encode(), mtime=0), {}

    def entry(self, name, number, version):
        authors = "".join(f"<author><name>{it}</name></author>" for it in version.authors)
        return (
            f"<entry><id>http://arxiv.org/abs/{name}v{number}</id>"
            f"<title>{escape(version.title)}</title>{authors}"
            f"<published>{self.papers[name][0].date}T10:00:00Z</published>"
            f"<updated>{version.date}T10:00:00Z</updated></entry>"
        )


@contextmanager
def serving(lab, monkeypatch, papers, settings=""):
    state = State(papers)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if state.on_request:
                state.on_request(self.path)
            status, body, headers = state.answer(self.path)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_REQUESTS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        lab.write("remeasure.toml", f'arxiv_url = "{url}"\n{settings}')
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()
