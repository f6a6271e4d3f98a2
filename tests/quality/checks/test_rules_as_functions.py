"""Rules and shared helpers that need no project."""

from datetime import date

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quality.checks.anachronistic_origin.history import period
from quality.checks.runner import built_in_names
from quality.checks.source_mismatch.typed_quotes import differs
from quality.wording import list_text
from tasks.resolve.names import author_keys

DATABASE = duckdb.connect()


def test_each_folder_defines_the_check_of_its_name():
    assert len(built_in_names()) >= 14
    for name in built_in_names():
        assert __import__(f"quality.checks.{name}", fromlist=["CHECK"]).CHECK.name == name


@given(st.lists(st.none() | st.just("Null") | st.text("a1 \t\n'\"\\,:=()[]{}→±.+-", max_size=4)))
def test_evidence_writes_a_list_as_earlier_releases_did(items):
    cast = DATABASE.execute("select [?::varchar[]]::varchar", [items]).fetchall()
    assert cast == [(list_text([items]),)]


@pytest.mark.parametrize(
    ("name", "parts"),
    [("Müller", ["muller"]), ("J. Mueller", ["muller"]), ("Łukasz O'Neil", ["lukasz", "oneil"])],
)
def test_spellings_of_a_name_have_the_same_parts(name, parts):
    assert author_keys(name) == parts


@pytest.mark.parametrize(
    ("stated", "arxiv", "earliest", "latest"),
    [
        (date(2019, 1, 1), None, date(2019, 1, 1), date(2019, 12, 31)),
        (date(2019, 1, 1), "1901.00001", date(2019, 1, 1), date(2019, 1, 31)),
        (None, "2002.04745", date(2020, 2, 1), date(2020, 2, 29)),
    ],
)
def test_a_date_may_stand_for_its_month_or_its_year(stated, arxiv, earliest, latest):
    assert period(stated, arxiv)[:2] == (earliest, latest)


@pytest.mark.parametrize(
    ("here", "there", "expected"),
    [("27.57", "27.58", True), ("27.6", "27.58", False), ("0.276", "27.6", None)],
)
def test_a_quotation_may_be_rounded_or_on_another_scale(here, there, expected):
    def cell(digits):
        tolerance = 0.5 / 10 ** len(digits.partition(".")[2])
        number = {"value": float(digits), "rounding_tolerance": tolerance}
        return {"status": "number", "unit": None, **number}

    assert differs(cell(here), cell(there)) is expected
