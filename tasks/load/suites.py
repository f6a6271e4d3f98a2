"""Reads a file of a project's expectations/ folder, without importing Great Expectations.

A suite may have come with a clone. So only the expectations that look at nothing but the view's
rows are let through, and quality/suites/row_conditions.py vets their conditions.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, NoReturn

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from quality.errors import SuiteError
from quality.suites.user_suites import ABOUT_WHICH_COLUMNS_EXIST
from quality.suites.views import VIEWS
from tasks.load.checks import name_fault
from tasks.load.file_rows import FileRows
from tasks.project.problems import FieldPath, InputError, Problem, paste_error_hint, suggest
from warehouse.reader import Reader
from warehouse.rows.sources import UserCheckRow

MAX_SUITE_BYTES = 2**20
MAX_EXPECTATIONS = 500

_OF_A_COLUMN = """
    distinct_values_to_be_in_set distinct_values_to_contain_set distinct_values_to_equal_set
    kl_divergence_to_be_less_than max_to_be_between mean_to_be_between median_to_be_between
    min_to_be_between most_common_value_to_be_in_set pair_values_a_to_be_greater_than_b
    pair_values_to_be_equal pair_values_to_be_in_set proportion_of_non_null_values_to_be_between
    proportion_of_unique_values_to_be_between quantile_values_to_be_between stdev_to_be_between
    sum_to_be_between type_to_be unique_value_count_to_be_between value_lengths_to_be_between
    value_lengths_to_equal value_z_scores_to_be_less_than values_to_be_between
    values_to_be_dateutil_parseable values_to_be_decreasing values_to_be_in_set
    values_to_be_in_type_list values_to_be_increasing values_to_be_json_parseable values_to_be_null
    values_to_be_of_type values_to_be_unique values_to_match_json_schema values_to_match_regex
    values_to_match_regex_list values_to_match_strftime_format values_to_not_be_in_set
    values_to_not_be_null values_to_not_be_outliers values_to_not_match_regex
    values_to_not_match_regex_list
"""
SUPPORTED = (
    *(f"expect_column_{it}" for it in _OF_A_COLUMN.split()),
    *ABOUT_WHICH_COLUMNS_EXIST,
    "expect_compound_columns_to_be_unique",
    "expect_multicolumn_sum_to_equal",
    "expect_multicolumn_values_to_be_equal",
    "expect_select_column_values_to_be_unique_within_record",
    "expect_table_row_count_to_be_between",
    "expect_table_row_count_to_equal",
)
NEED_SQL = (
    "expect_column_values_to_match_like_pattern",
    "expect_column_values_to_match_like_pattern_list",
    "expect_column_values_to_not_match_like_pattern",
    "expect_column_values_to_not_match_like_pattern_list",
    "expect_query_results_to_match_comparison",
    "expect_table_row_count_to_equal_other_table",
    "unexpected_rows_expectation",
)
# These say how another context ran it. Here the checkpoint decides.
_IGNORED_KWARGS = ("batch_id", "catch_exceptions", "id", "rendered_content", "result_format")


class _Expectation(BaseModel):
    """An expectation as the library writes it."""

    model_config = ConfigDict(extra="forbid")

    type: str
    kwargs: dict[str, Any] = {}
    description: str | None = None
    severity: Literal["critical", "warning", "info"] = "critical"
    notes: str | list[str] | None = None
    meta: dict[str, Any] | None = None
    id: Any = Field(None, exclude=True)
    rendered_content: Any = Field(None, exclude=True)
    expectation_context: Any = Field(None, exclude=True)


class _Suite(BaseModel):
    """A suite as the library writes it. Its `name` is not used: a check is named after its file."""

    expectations: list[_Expectation] = Field(max_length=MAX_EXPECTATIONS)
    meta: dict[str, Any] | None = None
    notes: str | list[str] | None = None
    suite_parameters: dict[str, Any] | None = None


def user_suite_rows(reader: Reader, queries: Collection[str], text: str, name: str) -> FileRows:
    """`queries` are the names of the files in checks/. Raises InputError."""
    check_name = Path(name).stem
    try:
        if fault := name_fault(check_name):
            raise SuiteError(fault)
        if check_name in queries:
            raise SuiteError(f"checks/ has a check named {check_name} too. Rename one of them.")
        suite = _parsed(text, name)
        view = _view(suite)
        columns = reader.connection.sql(f"from main.{view}").columns
        for position, each in enumerate(suite.expectations):
            field = ("expectations", position)
            _require_supported(each.type, (*field, "type"))
            each.kwargs = _kwargs(each, suite.suite_parameters or {}, (*field, "kwargs"))
            if each.type not in ABOUT_WHICH_COLUMNS_EXIST:
                _require_columns(each.kwargs, view, columns, (*field, "kwargs"))
    except SuiteError as error:
        raise InputError(Problem(error.message, name, field=error.field)) from None
    definition = suite.model_dump(include={"expectations", "notes"})
    definition |= {"name": check_name, "meta": {"view": view}}
    file_rows = FileRows(check_name)
    file_rows.add(UserCheckRow(check_name=check_name, query=f"from {view}", suite=definition))
    return file_rows


def _parsed(text: str, name: str) -> _Suite:
    try:
        parsed = json.loads(text, parse_constant=_refuse_constant, object_pairs_hook=_no_key_twice)
        # An escape for half of a character is valid JSON, but is not text that can be stored.
        json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode()
        if not isinstance(parsed, dict):
            raise SuiteError("It is not a suite. Save what `suite.to_json_dict()` gives, as JSON.")
        return _Suite.model_validate(parsed)
    except json.JSONDecodeError as error:
        hint = paste_error_hint(text) or ""
        message = f"It is not valid JSON: {error.msg}. {hint}".strip()
        raise InputError(Problem(message, name, error.lineno)) from None
    except ValidationError as error:
        first = error.errors()[0]
        message = f"{first['msg']}."
        if first["type"] == "missing" and "expectation_type" in first["input"]:
            message = "This is the format of Great Expectations 0. Save the suite with version 1."
        raise SuiteError(message, *first["loc"][:3]) from None
    except (ValueError, RecursionError) as error:
        raise SuiteError(f"It is not valid JSON: {error}.") from None


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number in JSON. Leave that argument out")


def _no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Otherwise the last would silently win, as after a careless merge."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f'"{key}" is given twice in one object')
        members[key] = value
    return members


def _view(suite: _Suite) -> str:
    view = (suite.meta or {}).get("view")
    if view is None:
        raise SuiteError('Name the view to validate, as in {"view": "reported"}.', "meta")
    if not isinstance(view, str) or view not in VIEWS:
        raise SuiteError(f'There is no view "{view}". {suggest(str(view), VIEWS)}', "meta", "view")
    return view


def _require_supported(kind: str, field: FieldPath) -> None:
    if kind in NEED_SQL:
        message = f"{kind} needs a SQL data source. Write it as a query in checks/ instead."
        raise SuiteError(message, *field)
    if kind not in SUPPORTED:
        raise SuiteError(f'There is no expectation "{kind}". {suggest(kind, SUPPORTED)}', *field)


def _kwargs(given: _Expectation, parameters: dict[str, Any], field: FieldPath) -> dict[str, Any]:
    """With suite parameters filled in, so that what is vetted is what runs."""
    kwargs = {}
    for key, value in given.kwargs.items():
        if isinstance(value, dict) and "$PARAMETER" in value:
            wanted = str(value["$PARAMETER"])
            if wanted not in parameters:
                raise SuiteError(f'The suite\'s `suite_parameters` has no "{wanted}".', *field, key)
            value = parameters[wanted]
        text = json.dumps(value)
        if '"$PARAMETER":' in text:
            raise SuiteError("A suite parameter can only stand for a whole argument.", *field, key)
        # The jsonschema library fetches what a reference names, from a file or another host.
        if key == "json_schema" and any(
            f'"{it}":' in text for it in ("$ref", "$dynamicRef", "$recursiveRef")
        ):
            raise SuiteError("A schema cannot have references. Write them out.", *field, key)
        if key == "windows" and value:
            raise SuiteError("Windows need GX Cloud, which remeasure does not use.", *field, key)
        if key not in _IGNORED_KWARGS:
            kwargs[key] = value
    return kwargs


def _require_columns(kwargs: dict[str, Any], view: str, known: list[str], field: FieldPath) -> None:
    for key in ("column", "column_A", "column_B", "column_list"):
        named = kwargs.get(key, [])
        for column in named if isinstance(named, list) else [named]:
            if column not in known:
                message = f'{view} has no column "{column}". {suggest(str(column), known)}'
                raise SuiteError(message, *field, key)
