class NightError(Exception):
    """The night cannot take place. The message says what to do about it."""


class AnotherNightError(NightError):
    """The project's one night is under way."""
