"""Files that ship with Kinesic: trained models, icon, theme, gesture scripts, the udev rule."""

from pathlib import Path

FOLDER = Path(__file__).parent
