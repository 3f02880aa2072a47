import pytest

from sensors.devices import camera, usb


@pytest.fixture(autouse=True)
def quick_stalls(monkeypatch):
    monkeypatch.setattr(camera, "STALL_S", 0.3)


@pytest.fixture(autouse=True)
def plug_in(tmp_path, monkeypatch):
    """Linux's list of USB devices: absent until something is plugged in."""
    monkeypatch.setattr(usb, "DEVICE_LIST", tmp_path / "devices")
    monkeypatch.setattr(usb, "DEVICE_NODES", tmp_path / "nodes")

    def plug(usb_id, *, permitted=True, speed="5000"):
        folder = tmp_path / "devices" / "2-1"
        folder.mkdir(parents=True)
        (tmp_path / "devices" / "2-1_interface").mkdir()
        vendor, product = usb_id.split(":")
        facts = {"idVendor": vendor, "idProduct": product, "busnum": 2, "devnum": 13, "speed": speed}
        for name, value in facts.items():
            (folder / name).write_text(f"{value}\n")
        if permitted:  # root may open any file, so a forbidden node is played by a missing one
            (tmp_path / "nodes" / "002").mkdir(parents=True)
            (tmp_path / "nodes" / "002" / "013").touch()

    return plug
