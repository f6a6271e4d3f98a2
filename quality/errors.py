class ExpectationCrashed(Exception):
    """An expectation could not be evaluated, which says nothing about the data."""
