import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PACKAGES = ("app", "recognizer", "sensors", "models", "resources")


@pytest.fixture(scope="module")
def sizes(tmp_path_factory):
    """Of each file in the wheel, unpacked."""
    (wheel,) = WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path_factory.mktemp("wheel")), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        return {Path(entry.filename): entry.file_size for entry in archive.infolist()}


def test_the_wheel_holds_the_code_the_resources_and_the_licence_and_no_more(sizes):
    wanted = {path for package in PACKAGES for path in (ROOT / package).rglob("*.py")}
    wanted |= {path for path in (ROOT / "resources").rglob("*.*") if "__pycache__" not in path.parts}
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    about = Path(f"kinesic-{version}.dist-info")
    assert {ROOT / path for path in sizes if not path.is_relative_to(about)} == wanted
    assert about / "licenses" / "LICENSE" in sizes


def test_the_shipped_models_total_under_20_mb(sizes):
    models = {path.name: size for path, size in sizes.items() if path.parent == Path("resources/models")}
    assert {"gestures.kinesic", "interactions.kinesic", "japanese.kinesic"} <= set(models)
    assert sum(models.values()) < 20_000_000
