from app.settings import recordings_folder
from app.window.state.shelf import Shelf
from recognizer.sessions.labels import Span, labels_path, write_labels
from recognizer.sessions.session import find_sessions
from tests.formats.answers import FILES


def test_the_shelf_lists_the_sessions_that_the_command_line_finds():
    folder = recordings_folder()
    folder.mkdir(parents=True)
    for name in ("plain.mkv", "LOUD.MKV", "._plain.mkv"):
        (folder / name).write_bytes((FILES / "v1-uncompressed.mkv").read_bytes())
        write_labels(labels_path(folder / name), [Span(0.0, 0.1, "wave", "1")])
    shelf = Shelf()
    shelf.look()
    listed = {entry.path.name for entry in shelf.chosen}
    assert listed == {session.path.name for session in find_sessions([folder])} == {"plain.mkv", "LOUD.MKV"}
