class ExpectationCrashed(Exception):
    """An expectation could not be evaluated, which says nothing about the data."""


class CheckError(Exception):
    """A user's check is not one that can be run."""
