"""The failure that sources report to the user."""

MALFORMED_JSON = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What parsing JSON of the wrong shape, and picking numbers from it, can raise."""


class SourceError(Exception):
    """A camera or a recording cannot be used. The message names the cause and the next step."""
