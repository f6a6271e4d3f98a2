"""Runs a suite on a data frame, through a Great Expectations checkpoint."""

import os
from typing import Any

os.environ["GX_ANALYTICS_ENABLED"] = "false"

import great_expectations as gx
import pandas as pd
from great_expectations.compatibility.pydantic import ValidationError
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.execution_engine import PandasExecutionEngine
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.expectations.row_conditions import PassThroughCondition

from quality.errors import SuiteError
from quality.suites.results import JsonObject, Validation
from quality.suites.row_conditions import require_plain_filter

# Only COMPLETE gives the position of every unexpected row.
_RESULT_FORMAT = {"result_format": "COMPLETE", "return_unexpected_index_query": False}


def new_context(**settings: Any) -> Any:
    """A data context in memory. It reads no configuration from files, and has no site."""
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
        **settings,
    )
    return gx.get_context(mode="ephemeral", project_config=config)


def run_checkpoint(suite: JsonObject, asset: str, frame: pd.DataFrame) -> Validation:
    """`suite` is in the library's JSON. Raises SuiteError if an expectation cannot be built."""
    expectations = [
        _expectation(position, given, list(frame.columns))
        for position, given in enumerate(suite["expectations"])
    ]
    context, name = new_context(), suite["name"]
    added = context.suites.add(
        gx.ExpectationSuite(name, expectations, meta=dict(suite["meta"]), notes=suite.get("notes"))
    )
    data = context.data_sources.add_pandas("warehouse").add_dataframe_asset(asset)
    definition = context.validation_definitions.add(
        gx.ValidationDefinition(
            name=name, data=data.add_batch_definition_whole_dataframe("all rows"), suite=added
        )
    )
    checkpoint = context.checkpoints.add(
        gx.Checkpoint(name=name, validation_definitions=[definition], result_format=_RESULT_FORMAT)
    )
    (outcome,) = checkpoint.run({"dataframe": frame}).run_results.values()

    # The library groups its results by column.
    positions = {it.id: position for position, it in enumerate(added.expectations)}
    outcome.results.sort(key=lambda it: positions[it.expectation_config.id])
    unexpected_rows = []
    for each in outcome.results:
        each.result.pop("unexpected_list", None)
        unexpected_rows.append([int(at) for at in each.result.pop("unexpected_index_list", ())])
    return Validation(added.to_json_dict(), outcome.to_json_dict(), unexpected_rows)


def _expectation(position: int, given: JsonObject, columns: list[str]) -> Any:
    """Given these itself, a suite would log and drop an expectation that it cannot build."""
    field = ("expectations", position, "kwargs")
    try:
        expectation = ExpectationConfiguration(**given).to_domain_obj()
        condition = getattr(expectation, "row_condition", None)
        if isinstance(condition, PassThroughCondition):
            require_plain_filter(condition.pass_through_filter, columns)
        elif condition is not None:
            clause = PandasExecutionEngine().condition_to_filter_clause(condition)
            require_plain_filter(clause, columns)
    except ValidationError as error:
        first = error.errors()[0]
        named = [it for it in first["loc"][:1] if it != "__root__"]
        raise SuiteError(f"{first['msg'].rstrip('.')}.", *field, *named) from None
    except SuiteError as error:
        raise SuiteError(error.message, *field, "row_condition") from None
    except Exception as error:
        # Its validators raise errors of many unrelated classes.
        raise SuiteError(str(error), *field) from None
    return expectation
