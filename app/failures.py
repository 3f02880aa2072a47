"""Any failure as one plain message, for the command line and the window alike."""

from app.log import log_path
from app.outputs.output import OutputError
from models.errors import ModelError
from recognizer.errors import DataError
from sensors.errors import SourceError


def describe(error: Exception) -> str:
    """The one message that the user sees for a failure."""
    if isinstance(error, SourceError | ModelError | DataError | OutputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the free disk space."
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or work on fewer recordings at once."
    return (
        f"Unexpected {type(error).__name__}: {error}. Run `kinesic doctor` to check the installation. "
        f"The details are in {log_path()}."
    )
