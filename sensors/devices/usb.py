"""What Linux knows about plugged-in cameras. Their drivers give one error for every cause."""

import os
from collections.abc import Collection
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from shlex import quote
from typing import NamedTuple

DEVICE_LIST = Path("/sys/bus/usb/devices")
DEVICE_NODES = Path("/dev/bus/usb")
UDEV_RULE = "70-kinesic.rules"
USB3_MBIT_S = 5000


class UsbDevice(NamedTuple):
    permitted: bool
    usb3: bool


def find_usb(ids: Collection[str]) -> list[UsbDevice] | None:
    """The devices whose "vendor:product" is in `ids`, or None where the system does not list them."""
    if not DEVICE_LIST.is_dir():
        return None
    found = []
    for folder in sorted(DEVICE_LIST.iterdir()):
        with suppress(OSError, ValueError):  # an interface, or a device that was just unplugged
            vendor, product, bus, number, speed = (
                (folder / name).read_text().strip()
                for name in ("idVendor", "idProduct", "busnum", "devnum", "speed")
            )
            if f"{vendor}:{product}" in ids:
                node = DEVICE_NODES / f"{int(bus):03}" / f"{int(number):03}"
                found.append(UsbDevice(os.access(node, os.R_OK | os.W_OK), float(speed) >= USB3_MBIT_S))
    return found


def udev_command() -> str:
    rule = quote(str(files("resources") / UDEV_RULE))
    return f"sudo cp {rule} /etc/udev/rules.d/ && sudo udevadm control --reload"
