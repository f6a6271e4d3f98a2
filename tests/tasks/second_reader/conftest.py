import pytest

from tasks.project.second_reader import ENDPOINT_VARIABLE, KEY_VARIABLE
from tests.tasks.second_reader.support import stand_in


@pytest.fixture(autouse=True)
def no_key_of_the_developers(monkeypatch):
    for name in (ENDPOINT_VARIABLE, KEY_VARIABLE):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with stand_in() as running:
        yield running
