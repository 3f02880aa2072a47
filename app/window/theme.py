"""The dark theme and the icon."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import resources
from app.window.state.palette import Rgb

STAGE = QColor("#0b0e13")
PANEL = QColor("#141920")
RAISED = QColor("#1d242e")
LINE = QColor("#2b3441")
FAINT = QColor("#586475")
MUTED = QColor("#94a0b1")
TEXT = QColor("#e8edf4")
ACCENT = QColor("#4ddbc7")
ALARM = QColor("#ff7b7b")
ZONE = QColor("#f2dc8c")


def colour(rgb: Rgb, opacity: float = 1.0) -> QColor:
    return QColor.fromRgbF(*rgb, opacity)


def icon() -> QIcon:
    return QIcon(str(resources.FOLDER / "icon.svg"))


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    palette = QPalette(RAISED, PANEL)
    palette.setColor(QPalette.ColorRole.Base, STAGE)
    palette.setColor(QPalette.ColorRole.Highlight, ACCENT.darker(240))
    palette.setColor(QPalette.ColorRole.HighlightedText, TEXT)
    palette.setColor(QPalette.ColorRole.PlaceholderText, MUTED)
    for role in (QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText, QPalette.ColorRole.WindowText):
        palette.setColor(role, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, role, FAINT)
    application.setPalette(palette)
    font = application.font()
    font.setPixelSize(13)
    application.setFont(font)
    colours = {
        "raised": RAISED,
        "line": LINE,
        "faint": FAINT,
        "muted": MUTED,
        "text": TEXT,
        "accent": ACCENT,
        "alarm": ALARM,
    }
    sheet = Template((resources.FOLDER / "theme.qss").read_text(encoding="utf-8"))
    names = {name: value.name() for name, value in colours.items()}
    application.setStyleSheet(
        sheet.substitute(names, arrow=(resources.FOLDER / "theme-arrow.svg").as_posix())
    )
    application.setWindowIcon(icon())
