"""Moved to new_files.py and app/settings.py."""

from app.settings import recordings_folder
from app.window.state.new_files import MODEL_SUFFIX, new_recording_path

__all__ = ["MODEL_SUFFIX", "new_recording_path", "recordings_folder"]
