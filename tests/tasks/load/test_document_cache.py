import multiprocessing
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from tasks.load import document_cache, parallel_reading
from tasks.load.document_cache import DocumentCache, DocumentFile, content_key, read_source
from tasks.load.parallel_reading import read_ahead, read_all

TABLE = "| | A | B | Avg. |\n|---|---|---|---|\n| Ours | {}.0 | 2.0 | 1.5 |\n"


@pytest.fixture
def stages(monkeypatch):
    """The stages that have run in this process."""
    ran = []

    def spy(name, stage):
        monkeypatch.setattr(document_cache, name, lambda *it: ran.append(name) or stage(*it))

    spy("read_document", document_cache.read_document)
    spy("extract_statements", document_cache.extract_statements)
    return ran


def test_each_stage_is_cached_by_content_and_by_its_own_version(lab, stages, monkeypatch):
    def rerun(path):
        stages.clear()
        statements = read_source(lab.project, path).statements
        assert [it.label for it in statements.summaries["Table 1"]] == ["Avg."]
        return stages

    both = ["read_document", "extract_statements"]
    path = lab.write("a.md", TABLE.format(1))
    assert rerun(path) == both
    assert rerun(Path(shutil.copy(path, lab.root / "b.md"))) == []
    monkeypatch.setattr(document_cache, "extract_version", lambda: "next")
    assert rerun(path) == ["extract_statements"]
    assert rerun(lab.write("a.md", TABLE.format(2))) == both
    monkeypatch.setattr(document_cache, "read_version", lambda: "next reader")
    assert rerun(path) == ["read_document"]
    for entry in lab.project.home.glob("documents/*.json"):
        entry.write_text("{ cut short")
    assert rerun(path) == both


def test_an_included_file_is_part_of_a_latex_paper(lab):
    main = lab.write("tex/main.tex", r"\input{results}")
    keys = {content_key(main), content_key(main.parent)}
    lab.write("tex/results.tex", "1.0")
    assert keys.isdisjoint({content_key(main), content_key(main.parent)})


def test_a_change_to_other_code_reads_no_paper_again(lab, stages, monkeypatch):
    lab.write("a.md", TABLE.format(1))
    lab.write("papers/a.yaml", "id: a\nsource: a.md")
    lab.check()
    monkeypatch.setattr("tasks.load.project.rules_digest", lambda: "the next release")
    assert (lab.check(), stages) == ("", ["read_document", "extract_statements"])


def test_workers_read_while_another_command_holds_the_writers_lock(lab, stages, monkeypatch):
    monkeypatch.setattr(parallel_reading, "_FEWEST_BYTES_FOR_WORKERS", 0)
    for at in range(3):
        lab.write(f"{at}.md", TABLE.format(at))
        lab.write(f"papers/{at}.yaml", f"id: p{at}\nsource: {at}.md")
    lab.project.home.mkdir(exist_ok=True)
    with FileLock(lab.project.warehouse.lock):
        read_ahead(lab.project)
    assert (lab.check(), stages) == ("", [])
    assert lab.column("select value from reported where column_label = 'A' order by 1") == [0, 1, 2]

    entries = set(lab.project.home.glob("documents/*.json"))
    lab.write("0.md", TABLE.format(9))
    read_ahead(lab.project)
    now = set(lab.project.home.glob("documents/*.json"))
    assert (len(now), len(now - entries)) == (len(entries), 2)


class Fatal(type(Path())):
    """Ends the worker that receives it, as a crash in a PDF library does."""

    def __reduce__(self):
        return os._exit, (1,)


def read_each(lab, paths):
    files = [DocumentFile(path, path.name, key) for key, path in paths.items()]
    return read_all(DocumentCache.of(lab.project), files)


def test_a_document_that_kills_its_worker_fails_alone(lab, monkeypatch):
    monkeypatch.setattr(parallel_reading, "_FEWEST_BYTES_FOR_WORKERS", 0)
    paths = {f"key{at}": lab.write(f"{at}.md", TABLE.format(at)) for at in range(3)}
    paths["key1"] = Fatal(paths["key1"])
    problems = dict(read_each(lab, paths))
    assert "1.md: Its reader crashed" in problems.pop("key1")
    assert problems == {"key0": None, "key2": None}


def test_an_interruption_does_not_wait_for_the_documents_in_hand(lab, monkeypatch):
    monkeypatch.setattr(parallel_reading, "_FEWEST_BYTES_FOR_WORKERS", 0)
    lab.write("quick.md", "Only words.")
    # Nobody writes to this pipe, so reading it never ends.
    os.mkfifo(lab.root / "endless.pdf")
    paths = {"a" * 16: lab.root / "quick.md", "b" * 16: lab.root / "endless.pdf"}
    reading = read_each(lab, paths)
    assert next(reading) == ("a" * 16, None)
    workers = multiprocessing.active_children()
    with pytest.raises(KeyboardInterrupt):
        reading.throw(KeyboardInterrupt)
    assert workers
    assert not any(it.is_alive() for it in workers)
