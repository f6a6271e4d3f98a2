class NightError(Exception):
    """The night cannot take place. The message says what to do about it."""
