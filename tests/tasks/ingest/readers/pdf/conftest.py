import pytest

from tests.tasks.ingest.readers.pdf.pages import Page


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path)
