import tempfile

import pytest

from tests.tasks.runs.stand_in_cards import forget_cards, use_driver


@pytest.fixture(autouse=True)
def own_card_locks(tmp_path, monkeypatch):
    """The locks are the machine's, and other tests, or a real night, may hold the same cards."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture(autouse=True)
def no_driver(tmp_path_factory, monkeypatch):
    """The tests make up their cards, which a real driver would say are not there."""
    folder = tmp_path_factory.getbasetemp() / "no-driver"
    folder.mkdir(exist_ok=True)
    (folder / "libcuda.so.1").touch()
    use_driver(folder, monkeypatch)
    yield
    forget_cards()
