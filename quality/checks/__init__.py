"""The built-in checks, one folder each, and the code that runs them and users' own.

A folder is named after its check, and its `__init__.py` defines `CHECK`, a `base.Check`. Nothing
else registers it. Its SQL files only join and screen rows; Python judges them and words the result.
"""

from quality.checks.runner import (
    built_in_names,
    outdated_suites,
    rerun_checks,
    run_checks,
    run_unaided_checks,
)

__all__ = ["built_in_names", "outdated_suites", "rerun_checks", "run_checks", "run_unaided_checks"]
