"""Renders stored validations as Data Docs that need no other host.

Great Expectations' page renderers decide what the pages say. Its HTML templates are replaced by
those in templates/, since they load scripts from seven hosts and print cells' text as HTML.
"""

import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

import jinja2
from great_expectations import ExpectationSuite
from great_expectations.core.expectation_validation_result import (
    expectationSuiteValidationResultSchema,
)
from great_expectations.render.renderer import (
    ExpectationSuitePageRenderer,
    ValidationResultsPageRenderer,
)
from markdown_it import MarkdownIt
from markupsafe import Markup

from quality.suites.checkpoint import new_context
from quality.suites.results import JsonObject
from warehouse.reader import Reader, Row

_VALIDATIONS = """
    select validations.*, count(*) filter (results.success) as met, count(position) as expectations
    from internal.validations
    left join internal.expectation_results as results using (suite, asset)
    group by all order by validations.success, is_gate, suite, asset
"""
_PLACEHOLDER = re.compile(r"\$\{?(\w+)\}?")
_MARKDOWN = MarkdownIt("js-default").disable("image")


def render_pages(reader: Reader, problems: list[str]) -> Iterator[tuple[str, str]]:
    """The file name and the HTML of each page. The index lists `problems` too."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("quality.suites"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["pieces"] = _pieces
    templates.filters["markdown"] = lambda text: Markup(_MARKDOWN.render(str(text)))
    # The library's renderers look for a current context.
    new_context()

    validations = reader.rows(_VALIDATIONS)
    for row in (it for it in validations if it["result_json"]):
        # Only a gate can have several assets. The prefix keeps a suite named `index` apart.
        name = f"{row['suite']}.{row['asset'].split()[0]}" if row["is_gate"] else row["suite"]
        row["pages"] = {"Validation result": f"result-{name}.html", "Suite": f"suite-{name}.html"}
        for file, document in zip(row["pages"].values(), _documents(row), strict=True):
            yield file, templates.get_template("page.html").render(document, of=row, file=file)
    index = templates.get_template("index.html")
    yield "index.html", index.render(validations=validations, problems=problems)


def _documents(validation: Row) -> tuple[JsonObject, JsonObject]:
    result, suite = json.loads(validation["result_json"]), json.loads(validation["suite_json"])
    result["meta"]["batch_spec"]["data_asset_name"] = validation["asset"]
    for found in (it["result"] for it in result["results"]):
        # The renderer names rows only from the complete lists, which are not stored.
        if names := found.get("partial_unexpected_index_list"):
            found["unexpected_index_list"] = names
            found["unexpected_list"] = found.get("partial_unexpected_list")
        # It takes any count for one of rows, and fails on a count of distinct values.
        if "unexpected_count" in found and "element_count" not in found:
            found["unexpected_count"] = 0
    with warnings.catch_warnings(action="ignore"):
        result_page = ValidationResultsPageRenderer().render(
            expectationSuiteValidationResultSchema.load(result)
        )
        suite_page = ExpectationSuitePageRenderer().render(ExpectationSuite(**suite))
    return result_page.to_json_dict(), suite_page.to_json_dict()


def _pieces(string_template: JsonObject) -> Iterator[tuple[Any, list[str]]]:
    """A template's words and parameters in order, each with the classes that it is shown in."""
    parameters, styling = string_template.get("params") or {}, string_template.get("styling") or {}
    text, done = string_template.get("template", "").strip(), 0
    for found in _PLACEHOLDER.finditer(text):
        if (name := found[1]) in parameters:
            style = styling.get("params", {}).get(name, styling.get("default", {}))
            yield text[done : found.start()], []
            yield "" if name == "html_success_icon" else parameters[name], style.get("classes", [])
            done = found.end()
    yield text[done:], []
