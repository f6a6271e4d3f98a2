import gzip
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tasks.project.corpora.bible_texts import aligned_clauses
from tasks.project.corpora.catalogue import CATALOGUE, NamedCorpus
from tasks.project.corpora.preparation import identify_corpus, prepare_corpus
from tasks.project.problems import InputError
from tasks.project.studies import CorpusChoice
from tests.tasks.runs.support import attempt, runs_of

FOLDER = {"path": "data", "source": "de", "target": "en"}
TEXT = "".join(f"line {number} of the text\n" for number in range(100))


def write_corpus(lab, dev="dev", encode=str.encode, suffix=""):
    for split in ("train", dev, "test"):
        for language in ("de", "en"):
            text = f"{split[0] == 't'} ä {language} x\n\nstray\rreturn {split == 'train'} y z\n"
            lab.write(f"data/{split}.{language}{suffix}", "").write_bytes(encode(text))


def identify(lab, choice=FOLDER, as_text=True):
    return identify_corpus(
        CorpusChoice.model_validate(choice), lab.project, "studies/s.yaml", as_text
    )


def prepared(lab, choice=FOLDER):
    return prepare_corpus(identify(lab, choice), lab.project)


def text_of(corpus, split, side="target"):
    return Path(corpus["files"][split][side]).read_bytes().decode()


@pytest.mark.parametrize(
    "saved",
    [
        {"encode": lambda text: gzip.compress(text.encode()), "suffix": ".gz"},
        {"encode": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), "suffix": ".txt"},
        {"encode": lambda text: text.removesuffix("\n").encode(), "dev": "valid"},
    ],
)
def test_one_text_saved_in_other_ways_is_the_same_corpus(new_lab, saved):
    clean, other = new_lab(), new_lab()
    write_corpus(clean)
    write_corpus(other, **saved)
    assert identify(other)["checksums"] == identify(clean)["checksums"]
    assert text_of(prepared(other), "dev") == "False ä en x\n\nstray\rreturn False y z\n"


def test_test_segments_that_stand_in_the_training_data_are_counted(lab):
    write_corpus(lab)
    assert prepared(lab)["test_overlap"] == 1


def test_an_edit_changes_the_checksum_and_is_noticed_between_plan_and_run(lab):
    write_corpus(lab)
    planned = identify(lab)
    lab.write("data/test.en", "a\nb\nc\n")
    assert identify(lab)["checksums"] != planned["checksums"]
    with pytest.raises(InputError, match=r"test\.en is not the expected text"):
        prepare_corpus(planned, lab.project)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("train.en", b"one\ntwo\n", "train.de has 3 lines, but train.en has 2"),
        ("dev.de", b"", "dev.de is empty"),
        ("test.de", "ä\n\n\n".encode("latin-1"), "test.de is not UTF-8"),
        ("test.de", None, "has no test.de or test.de.gz. It holds dev.de, dev.en"),
    ],
)
def test_a_faulty_folder_is_refused(lab, name, content, expected):
    write_corpus(lab)
    path = lab.root / "data" / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(InputError, match=expected):
        identify(lab)


def test_a_single_text_is_cut_in_order(lab):
    lab.write("data/input.txt", TEXT)
    corpus = prepared(lab, {"path": "data"})
    parts = [text_of(corpus, split) for split in ("train", "dev", "test")]
    assert ([part.count("\n") for part in parts], "".join(parts)) == ([90, 5, 5], TEXT)


def test_a_command_may_have_any_folder(lab):
    lab.write("images/cats/1.png", "a cat")
    before = identify(lab, {"path": "images"}, as_text=False)
    assert prepare_corpus(before, lab.project)["path"] == str(lab.root / "images")
    lab.write("images/cats/2.png", "another")
    assert identify(lab, {"path": "images"}, as_text=False)["checksums"] != before["checksums"]


@pytest.mark.parametrize(("name", "pairs"), [("verses", 8113), ("wycliffe-kjv", 31462)])
def test_the_bible_corpora_arrive_with_the_install(lab, name, pairs):
    corpus = prepared(lab, name)
    assert text_of(corpus, "train", "source").count("\n") == pairs
    assert corpus["test_overlap"] == 0


def test_clauses_are_paired_by_spelling_and_not_by_order():
    source = "And he bigan to teche hem, and `the wellis of watris. Amen."
    target = "And the [fountains] of waters; And he began to teach them, Amen."
    assert aligned_clauses(source, target) == [
        ("And he bigan to teche hem,", "And he began to teach them,"),
        ("and the wellis of watris.", "And the fountains of waters;"),
    ]
    assert aligned_clauses(source, "You slander your own mother's son.") == []
    assert aligned_clauses(source, "") == []


@pytest.mark.parametrize("name", ["multi30k-de-en", "ted-gl-en-cmu", "tinyshakespeare"])
def test_named_corpora_match_their_checksums_in_a_local_folder(lab, shared, name, monkeypatch):
    monkeypatch.delattr("tasks.project.corpora.preparation._download")
    lab.write("remeasure.toml", f"corpora = '{shared / 'corpora'}'")
    assert text_of(prepared(lab, name), "test").count("\n") >= 1000


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Makes `remote` a named corpus on a loopback server. Gives its file and the requests."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def do_GET(self):
            if not (tmp_path / "busy").exists():
                return super().do_GET()
            (tmp_path / "busy").unlink()
            return self.send_error(503)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/text.gz"
        checksum = hashlib.sha256(TEXT.encode()).hexdigest()
        remote = NamedCorpus(None, None, {"whole": checksum}, {"whole": url})
        monkeypatch.setitem(CATALOGUE, "remote", remote)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "text.gz", requests
        server.shutdown()


def test_a_named_corpus_is_downloaded_once_and_only_for_a_run(lab, served):
    file, requests = served
    file.write_bytes(gzip.compress(TEXT.encode()))
    identify(lab, "remote")
    assert requests == []
    for _ in range(2):
        assert text_of(prepared(lab, "remote"), "train").startswith("line 0 ")
    assert requests == ["/text.gz"]


def test_a_failed_or_wrong_download_is_refused_and_not_kept(lab, served):
    file, _ = served
    with pytest.raises(InputError, match=r"cannot be downloaded.*Set `corpora`"):
        prepared(lab, "remote")
    file.write_bytes(gzip.compress(b"something else\n"))
    with pytest.raises(InputError, match="checksum differs"):
        prepared(lab, "remote")
    file.write_bytes(gzip.compress(TEXT.encode()))
    assert text_of(prepared(lab, "remote"), "test").count("\n") == 5


def test_a_download_is_tried_again_if_the_server_was_busy_and_not_if_it_refused(lab, served):
    file, requests = served
    (run,) = runs_of(lab, "finish()", "corpus: remote\nseeds: 1")
    assert (attempt(lab, run, delays=[0]).state, len(requests)) == ("crashed", 1)
    file.write_bytes(gzip.compress(TEXT.encode()))
    file.with_name("busy").touch()
    assert (attempt(lab, run, delays=[0]).state, len(requests)) == ("finished", 3)
