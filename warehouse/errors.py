class WarehouseError(Exception):
    """The warehouse cannot be used. The message says what to do about it."""


class QueryError(Exception):
    """A user's query was refused or failed."""
