"""A real night, while a notebook writes to the snapshot and a review page reads."""

import hashlib
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import duckdb
import httpx
import pytest
import sacrebleu

from benchmarks.chaos.life import living

pytestmark = pytest.mark.slow

NOTEBOOK = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1])
connection.execute("create table scratch as from range(1000)")
print("open", flush=True)
sys.stdin.read()
"""


@contextmanager
def started(*arguments):
    """Gives the first line that it prints. It is killed, so a notebook leaves its log behind."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    with living(tmp_path_factory.mktemp("night")) as life:
        root, snapshot = life.project.root, life.project.warehouse.analysts_snapshot
        # No subword vocabulary that was learned from the training text could spell these again.
        references = (root / "data/test.up").read_text().replace("CAT", "CAT’s  Ñ")
        (root / "data/test.up").write_text(references, encoding="utf-8")
        assert life.command("check") == 0
        with (
            started("-c", NOTEBOOK, snapshot) as opened,
            started("-m", "remeasure", "-C", root, "review", "--port", "0") as listening,
            httpx.Client(timeout=120, trust_env=False) as browser,
        ):
            (address,) = re.findall(r"http://\S+", listening)
            assert (opened, browser.get(address).status_code) == ("open\n", 200)
            assert life.command("nightly") == 0, life.output
            life.witness.inspect()
            for _ in ("accept one", "dismiss one"):
                life.decide()
            assert life.command("sql", "from measured where point is null", "--format", "json") == 0
            measured, inbox = json.loads(life.output), browser.get(address).text
    return SimpleNamespace(life=life, measured=measured, inbox=inbox, references=references)


def test_results_load_once_and_a_ticket_closes_and_the_next_snapshot_opens(night):
    project, starts = night.life.project, night.life.witness.calls.read_text().split()
    loaded = [it["run_id"] for it in night.measured if it["metric"] == "accuracy"]
    assert sorted(loaded) == sorted(starts)
    assert len(set(loaded)) == len(loaded) == 20
    assert "Its test loss is" in night.inbox
    with duckdb.connect(project.warehouse.analysts_snapshot) as plain:
        closed = plain.sql("from tickets where status = 'dismissed'").fetchall()
        assert (len(closed), ("scratch",) in plain.sql("show tables").fetchall()) == (1, False)


def test_scoring_uses_the_untouched_references_and_stores_their_hash(night):
    project = night.life.project
    (bleu,) = [it for it in night.measured if (it["metric"], it["split"]) == ("bleu", "test")]
    hypotheses = (project.workdir(bleu["run_id"]) / "hypotheses.txt").read_text(encoding="utf-8")
    expected = sacrebleu.corpus_bleu(hypotheses.splitlines(), [night.references.splitlines()])
    assert 0 < bleu["value"] == pytest.approx(expected.score)
    stored = json.loads((project.results / f"{bleu['run_id']}.json").read_bytes())
    checksum = hashlib.sha256(night.references.encode()).hexdigest()
    assert stored["corpus"]["checksums"]["test.target"] == checksum
