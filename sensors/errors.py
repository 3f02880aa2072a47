"""The failure that sources report to the user."""


class SourceError(Exception):
    """A camera or a recording cannot be used. The message names the cause and the next step."""
