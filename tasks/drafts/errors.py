class FetchError(Exception):
    """An outside service did not deliver. The message says what to do about it."""
