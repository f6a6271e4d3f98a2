class ExpectationCrashed(Exception):
    """An expectation could not be evaluated, which says nothing about the data."""


class CheckError(Exception):
    """A user's check is not one that can be run."""


RULE_ERRORS = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""What a rule raises on input that it did not foresee. That must not stop the other rules."""
