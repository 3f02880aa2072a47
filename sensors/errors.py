"""The failure that sources report to the user."""

MALFORMED_JSON = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What parsing JSON of the wrong shape, and picking numbers from it, can raise."""


class SourceError(Exception):
    """A camera or a recording cannot be used. The message names the cause and the next step."""


def explain(error: Exception, subject: str) -> str:
    """The message for any failure on a thread, which has nobody to raise it to."""
    if isinstance(error, SourceError):
        return str(error)
    cause = f"{type(error).__name__}: {error}"
    return f"{subject} failed with {cause}. Run `kinesic doctor` to check the installation."
