"""A small paper with its note, and a stand-in for an OpenAI-compatible endpoint."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

PAPER = """\
# Gated Mixing for Small Taggers

## Abstract

We replace attention with gated mixing. Gated mixing matches attention only on sentences shorter
than 64 tokens. It is unable to copy rare words.

## Experiments

All scores are macro-F1 on the held-out part of Treebank-Q, with five examples in the prompt.
Our design gains 3.4 points over the older one. The lighter design is 1.1 points behind ours.

Table 1: Main results.

| Model | Part A | Accuracy |
| --- | --- | --- |
| Attention | 71.2 | 80.1 |
| Gated | 73.6 | 81.5 |
| Gated small | 72.5 | 80.9 |

## Conclusion

Gated mixing is a cheap choice for tagging.

## Appendix A: Training

The gated runs also used a learning rate that was tuned for each seed.
"""
NOTE = """\
---
title: Gated Mixing for Small Taggers
---

# Gated Mixing for Small Taggers

- Gated mixing **matches attention**
  at every length.
- The whole gain comes from the gate.
- Gives a convergence proof
- LIT-002 later found that it fails.
"""
DROPPED_QUALIFIER = {
    "kind": "qualifier",
    "note_quote": "matches attention at every length",
    "paper_quote": "matches attention only on sentences shorter than 64 tokens",
    "reason": "The paper limits it to 64 tokens.",
}
WRONG_GAIN = {
    "quote": "Our design gains 3.4 points over the older one.",
    "table": "Table 1",
    "row": "Gated",
    "column": "Part A",
    "baseline_row": "Attention",
    "figure": "3.4",
}
DATASET = {"aspect": "dataset", "value": "Treebank-Q", "quote": "the held-out part of Treebank-Q"}


def write_project(lab, endpoint, model="stand-in", settings=""):
    lab.write("sources/gated.md", PAPER)
    lab.write("papers/gated.yaml", "id: gated\nrecord: LIT-001\nsource: sources/gated.md\n")
    lab.write("record/LIT-001.md", NOTE)
    configure(lab, endpoint, model, settings)


def configure(lab, endpoint, model="stand-in", settings=""):
    table = f'[second_reader]\nendpoint = "{endpoint}"\nmodel = "{model}"\n{settings}\n'
    lab.write("remeasure.toml", table)


def completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"total_tokens": 700}}, {}


def proposing(statements=(), sentences=(), table=()):
    """Answers each kind of question with the proposals under the key that its data has."""

    def answer(request):
        data = json.loads(request.body["messages"][1]["content"])
        by_key = {"statements": statements, "sentences": sentences, "table": table}
        proposals = next(it for key, it in by_key.items() if key in data)
        return completion(json.dumps({"proposals": list(proposals)}))

    return answer


@contextmanager
def stand_in():
    """Set its `answer` to a function that gives (status, body, headers), or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = SimpleNamespace(path=self.path, headers=self.headers, body=body)
            server.requests.append(request)
            if not (answered := server.answer(request)):
                return
            status, content, headers = answered
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], proposing()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
