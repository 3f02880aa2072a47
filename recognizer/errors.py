"""The failure that sessions, training and evaluation report to the user."""


class DataError(Exception):
    """Sessions, labels or a data set cannot be used. The message names the cause and the next step."""
