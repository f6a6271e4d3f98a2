"""Files give the same rows whether one process reads them or several."""

import os
from functools import partial

import pytest

from tasks.load import batches
from tasks.load.batches import read_batch
from tasks.load.file_rows import FileRows, Source
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary

VOCABULARY = "metrics: {wobble: {spellings: [sway]}}"


def rows(number, vocabulary, parent, fatal):
    if number == 3:
        raise InputError("It is unreadable.")
    if number == fatal and os.getpid() != parent:
        os._exit(1)
    file_rows = FileRows(f"file{number}")
    file_rows.notice(vocabulary.metric_name("sway"), str(number), str(os.getpid() == parent))
    return file_rows


@pytest.mark.parametrize("fatal", [None, 6], ids=["all live", "a worker dies"])
def test_workers_give_every_row_in_order_by_the_projects_vocabulary(monkeypatch, fatal):
    monkeypatch.setattr(batches, "_SECONDS_OF_SAMPLE", -1)
    monkeypatch.setattr(batches, "_SECONDS_FOR_WORKERS", -1)
    monkeypatch.setattr(batches, "worker_count", lambda jobs: min(jobs, 2))
    vocabulary = Vocabulary(parse_yaml(VOCABULARY, "vocabulary.yaml"))
    files = [Source(str(it), partial(rows, it, vocabulary, os.getpid(), fatal)) for it in range(8)]
    heard = []

    batch = read_batch(files, True, heard.append)

    notices = batch.frames(batch.files)["notices"]
    assert notices["source_id"].to_list() == notices["subject"].to_list() == list("0124567")
    assert set(notices["topic"]) == {"wobble"}
    assert notices["detail"][-1] == str(fatal is not None)
    assert batch.problems == {"3": "It is unreadable."}
    assert heard[-1] == 8
