"""A suite that cannot be run, or that would do more than read its view, is a named error."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from great_expectations.expectations.registry import list_registered_expectation_implementations

from quality.errors import SuiteError
from quality.suites import user_suites
from quality.suites.row_conditions import require_plain_filter
from quality.suites.time_limit import call_with_time_limit
from tasks.load.suites import NEED_SQL, SUPPORTED
from tests.quality.suites.support import tickets

FILE = "expectations/own.json"


def suite(kind="expect_column_values_to_be_between", view="reported", parameters=None, **kwargs):
    kwargs = {"column": "value"} | (kwargs or {"max_value": 77})
    expectations = [{"type": kind, "kwargs": kwargs}]
    meta = {"view": view}
    return json.dumps({"expectations": expectations, "meta": meta, "suite_parameters": parameters})


def where(condition, **more):
    return suite(max_value=77, row_condition=condition, **more)


def comparison(column, parameter):
    column = {"name": column}
    return {"type": "comparison", "column": column, "operator": "==", "parameter": parameter}


@pytest.fixture(scope="module")
def repaired(new_lab):
    """A project with an open ticket, which a suite that ran would now resolve."""
    lab = new_lab()
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write(FILE, suite())
    lab.check()
    lab.edit("papers/vision.yaml", "78.4", "76.9")
    return lab


def errors_of(lab, text, status):
    lab.write(FILE, text)
    finished = lab.command("check")
    assert finished.status == status
    assert list(tickets(lab).values()) == ["open"]
    (error,) = lab.column("select detail from coverage where outcome = 'error'")
    assert error.startswith(FILE)
    assert FILE in finished.err
    return error


SCHEMA = {"kind": "expect_column_values_to_match_json_schema", "column": "text"}
REFERENCE = {"$ref": "schema.json"}
NOT_LOADED = {
    "json:2: It is not valid JSON": "{\n",
    "It is not a suite": "[]",
    "given twice": '{"meta": {}, "meta": {}}',
    "NaN is not a number": suite(max_value=float("nan")),
    "limit of 1 MB": "x" * 2**21,
    "Great Expectations 0": '{"expectations": [{"expectation_type": "x", "kwargs": {}}]}',
    "meta: Name the view": suite(view=None),
    'no view "reportd". Did you mean "reported"': suite(view="reportd"),
    'no view "internal.cells"': suite(view="internal.cells"),
    'kwargs.column: reported has no column "valeu". Did you mean "value"': suite(column="valeu"),
    'Did you mean "expect_column_values_to_be_null"': suite("expect_column_values_to_be_nul"),
    "Write it as a query in checks/": suite("unexpected_rows_expectation"),
    'has no "top"': suite(max_value={"$PARAMETER": "top"}),
    "json_schema: A schema cannot have references": suite(**SCHEMA, json_schema=REFERENCE),
    "cannot have references": suite(
        **SCHEMA, json_schema={"$PARAMETER": "it"}, parameters={"it": {"not": REFERENCE}}
    ),
}
NOT_RUN = {
    "kwargs.max_valeu: extra fields not permitted": suite(max_value=1, max_valeu=1),
    "kwargs.mostly": suite(max_value=1, mostly=2),
    "expect_column_values_to_be_between crashed": suite(column="text", max_value=1),
    'row_condition: The view has no column "metrc"': where(comparison("metrc", "bleu")),
}


@pytest.mark.parametrize("words", [*NOT_LOADED, *NOT_RUN])
def test_a_broken_suite_is_a_named_error_that_closes_nothing(repaired, words):
    text, status = (NOT_LOADED[words], 2) if words in NOT_LOADED else (NOT_RUN[words], 1)
    assert words in errors_of(repaired, text, status)


def test_a_row_condition_cannot_run_code_in_any_of_its_forms(repaired, tmp_path):
    code = f"value.to_csv({str(tmp_path / 'written')!r})"
    passed_through = {"type": "pass_through", "pass_through_filter": code}
    for text in (
        where(code, condition_parser="pandas"),
        where(passed_through),
        where({"$PARAMETER": "it"}, parameters={"it": passed_through}),
        where({"type": "and", "conditions": [passed_through, passed_through]}),
        where(comparison(f"value` > 0 or {code} or `value", 1)),
    ):
        assert "expectations[0].kwargs" in errors_of(repaired, text, 1)
    assert not list(tmp_path.iterdir())


def test_a_suite_that_never_ends_is_stopped(repaired, monkeypatch):
    monkeypatch.setattr(user_suites, "MAX_SECONDS", 0.5)
    endless = r"(.*)*(.*)*(.*)*\1\2\3!"
    text = suite("expect_column_values_to_match_regex", column="cell_id", regex=endless)
    assert "ran for more than 0.5 seconds" in errors_of(repaired, text, 1)


def test_the_time_limit_holds_off_the_main_thread_and_a_dead_child_is_an_error():
    with ThreadPoolExecutor() as threads, pytest.raises(TimeoutError):
        threads.submit(call_with_time_limit, signal.pause, 0.05).result()
    with pytest.raises(ChildProcessError):
        call_with_time_limit(partial(signal.raise_signal, signal.SIGKILL), 60)


def test_status_lists_a_suite_that_was_skipped(vision):
    vision.write(FILE, "{")
    assert vision.command("check").status == 2
    finished = vision.command("status")
    assert f"{FILE}:1: It is not valid JSON" in finished.out + finished.err


def test_a_name_belongs_to_one_check(vision):
    vision.write(FILE, suite())
    vision.write("expectations/within_noise.json", suite())
    assert "within_noise.json: within_noise is a built-in check" in vision.check()
    vision.write("checks/own.sql", "select 'a' as subject, 'b' as message where false")
    assert f"{FILE}: checks/ has a check named own too" in vision.check()
    assert list(tickets(vision).values()) == ["open"]


@pytest.mark.parametrize(
    "text",
    [
        "(metric == 'bleu') & ~(value < -1) | value.isnull()",
        "metric not in ['a@b', \"it's\"] and 0 < value <= 1",
        " metric.isin(('a', 'b')) or value.between(1, 2)",
    ],
)
def test_plain_filters_are_let_through(text):
    require_plain_filter(text, ["metric", "value"])


@pytest.mark.parametrize(
    "text",
    [
        "@pd",
        "value.__class__ == 1",
        "value.isin",
        "value.isin(metric.apply(print))",
        "value.isin.isin()",
        "metric[0] == 'a'",
        "metric * 10 == 'a'",
        "f'{value}' == 'a'",
        "metric == '''\nvalue\n'''",
        "metric == '`'",
        "(" * 1000,
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(SuiteError):
        require_plain_filter(text, ["metric", "value"])


def test_each_expectation_of_the_library_is_either_supported_or_explained():
    assert {*SUPPORTED, *NEED_SQL} == set(list_registered_expectation_implementations())
