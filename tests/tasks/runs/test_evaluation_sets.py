"""Test sets by name, from a server of the test's own, and from a user's files."""

import hashlib
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tasks.project.corpora.evaluation_sets import TEST_SETS, NamedTestSet, identify_test_set
from tasks.project.corpora.preparation import prepare_corpus
from tasks.project.problems import InputError
from tasks.project.studies import CorpusChoice

TEXT = "sentence\tlabel\nfine\t1\n"


def prepared(lab, choice):
    corpus = identify_test_set(CorpusChoice.model_validate(choice), lab.project, "studies/s.yaml")
    files = prepare_corpus(corpus, lab.project)["files"]["test"]
    return {part: Path(path).read_text(encoding="utf-8") for part, path in files.items()}


@pytest.fixture
def publish(tmp_path, monkeypatch):
    (tmp_path / "right.tsv").write_text(TEXT)
    (tmp_path / "wrong.tsv").write_text("other\n")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("set/dev.tsv", TEXT.replace("\n", "\r\n"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()

        def at(*names):
            urls = tuple(f"http://127.0.0.1:{server.server_port}/{name}" for name in names)
            checksum = hashlib.sha256(TEXT.encode()).hexdigest()
            monkeypatch.setitem(TEST_SETS, "own", NamedTestSet("", "dev", "a.tsv", checksum, urls))

        yield at
        server.shutdown()


@pytest.mark.parametrize("names", [["all.zip#set/dev.tsv"], ["gone.tsv", "wrong.tsv", "right.tsv"]])
def test_a_set_comes_from_the_first_address_that_has_its_checksum(lab, publish, names):
    publish(*names)
    assert prepared(lab, "own") == {"examples": TEXT}


def test_other_text_is_refused(lab, publish):
    publish("wrong.tsv", "all.zip#missing")
    with pytest.raises(InputError, match=r"wrong\.tsv is not the expected text"):
        prepared(lab, "own")


def test_a_folder_needs_only_its_test_files(lab):
    lab.write("data/news.src.en", "one\n")
    lab.write("data/news.ref.de", "eins\n")
    choice = {"path": "data", "source": "en", "target": "de"}
    assert prepared(lab, choice) == {"source": "one\n", "target": "eins\n"}
    lab.write("data/other.en", "two\n")
    with pytest.raises(InputError, match=r"needs a test\.en, or one file"):
        prepared(lab, choice)


@pytest.mark.parametrize(("name", "lines"), [("sst2", 873), ("lambada", 5153)])
def test_the_named_sets_match_their_checksums_in_a_local_folder(lab, shared, name, lines):
    assert (shared / "evaluation" / name).is_dir()
    lab.write("remeasure.toml", f"corpora = '{shared / 'evaluation'}'")
    assert prepared(lab, name)["examples"].count("\n") == lines
