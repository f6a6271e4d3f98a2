import tempfile

import pytest


@pytest.fixture(autouse=True)
def own_card_locks(tmp_path, monkeypatch):
    """The locks are the machine's, and other tests, or a real night, may hold the same cards."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
