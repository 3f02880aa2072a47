"""The list of zones, shown in place of the scores while they are edited."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from app.window.panels.parts import Text, button, column, row
from app.window.state.workspace import Workspace
from app.window.state.zone_plan import ZonePlan

_HELP = (
    "Only people in a zone are recognised. With no zones, everybody is.\n\n"
    "Drag on the floor to draw a zone, inside one to move it, or at a corner to resize it. "
    "Drag with the right button to turn the view.\n\n"
    "Zones are remembered for this camera."
)


class ZonesPanel(QFrame):
    def __init__(self, workspace: Workspace, on_done: Callable[[], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self._names: list[str] | None = None
        self.list = QListWidget()
        self.list.currentRowChanged.connect(self._select)
        self.list.itemChanged.connect(self._renamed)
        self.add_button = button("Add", lambda: self._edit(ZonePlan.add))
        self.rename_button = button("Rename", self.rename, "Or double-click the zone")
        self.delete_button = button("Delete", self.delete, "Or press Delete")
        buttons = QFrame()
        row(buttons, self.add_button, self.rename_button, self.delete_button)
        heading, advice = Text("Zones", "heading"), Text(_HELP, "muted", wrap=True)
        column(self, heading, advice, self.list, buttons, button("Done", on_done), margins=(14, 12))

    def refresh(self) -> None:
        feed = self._workspace.feed
        names, selected = (
            ([zone.name for zone in feed.zones.zones], feed.zones.selected) if feed else ([], None)
        )
        self.list.blockSignals(True)
        if names != self._names:
            self._names = names
            self.list.clear()
            for name in names:
                item = QListWidgetItem(name, self.list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.list.setCurrentRow(-1 if selected is None else selected)
        self.list.blockSignals(False)
        self.add_button.setEnabled(feed is not None)
        self.rename_button.setEnabled(selected is not None)
        self.delete_button.setEnabled(selected is not None)

    def rename(self) -> None:
        self.refresh()
        if item := self.list.currentItem():
            self.list.editItem(item)

    def delete(self) -> None:
        if self.isVisible():
            self._edit(ZonePlan.delete_selected)

    def _select(self, index: int) -> None:
        if feed := self._workspace.feed:
            feed.zones.selected = index if 0 <= index < len(feed.zones.zones) else None

    def _renamed(self, item: QListWidgetItem) -> None:
        self._edit(lambda plan: plan.rename(self.list.row(item), item.text()))
        self._names = None  # a refused name must not stay in the list

    def _edit(self, edit: Callable[[ZonePlan], None]) -> None:
        if feed := self._workspace.feed:
            with self._workspace.notices.reporting():
                edit(feed.zones)
