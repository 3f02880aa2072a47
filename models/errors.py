"""The failure that models report to the user."""


class ModelError(Exception):
    """A model cannot be used. The message names the cause and the next step."""
