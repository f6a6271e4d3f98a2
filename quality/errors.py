class ExpectationCrashed(Exception):
    """An expectation could not be evaluated, which says nothing about the data."""


class CheckError(Exception):
    """A check cannot be run, or its results cannot be right."""


class SuiteError(Exception):
    """A user's suite cannot be run. `field` is the place of the fault in its JSON."""

    def __init__(self, message: str, *field: str | int) -> None:
        super().__init__(message, *field)
        self.message, self.field = message, field

    def __str__(self) -> str:
        place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in self.field)
        return f"{place.removeprefix('.')}: {self.message}" if place else self.message


RULE_ERRORS = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""What a rule raises on input that it did not foresee. That must not stop the other rules."""
