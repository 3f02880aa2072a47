"""Each check looks at one thing that Kinesic needs, and says how to fix it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from app.log import describe_installation, log_path
from app.settings import load_settings, settings_path
from recognizer.errors import DataError
from sensors.catalog import CAMERAS
from sensors.devices.camera import Camera
from sensors.devices.usb import find_usb, udev_command
from sensors.errors import SourceError

RULE_FOLDERS = (Path("/etc/udev/rules.d"), Path("/usr/lib/udev/rules.d"), Path("/lib/udev/rules.d"))
WINDOW_OPENGL = (2, 1)
DEPTH_ENGINE_OPENGL = (4, 4)
PROBE_TIMEOUT_S = 30


class Finding(NamedTuple):
    state: Literal["ok", "--", "FIX"]
    """`--` marks what is absent but optional."""
    subject: str
    detail: str
    fix: str = ""


def examine() -> Iterator[Finding]:
    yield Finding("ok", "Kinesic", describe_installation())
    yield Finding("ok", "Log", str(log_path()))
    checks: dict[str, Callable[[], Finding]] = {
        camera.title: partial(check_camera, camera) for camera in CAMERAS
    }
    if sys.platform == "linux":
        checks["udev rule"] = check_udev_rule
    checks |= {"OpenGL": check_opengl, "GPU": check_gpu, "Models": check_models, "Settings": check_settings}
    findings = []
    for subject, check in checks.items():
        try:
            findings.append(check())
        except Exception as error:  # a broken installation is just what this command is run on
            detail = f"{type(error).__name__}: {error}"
            findings.append(Finding("FIX", subject, detail, "Install Kinesic again: see docs/install.md."))
        yield findings[-1]
    yield next_step(findings)


def check_settings() -> Finding:
    try:
        load_settings()
    except DataError as error:
        return Finding("FIX", "Settings", "cannot be used", str(error))
    return Finding("ok", "Settings", str(settings_path()))


def next_step(findings: list[Finding]) -> Finding:
    if broken := [finding.subject for finding in findings if finding.state == "FIX"]:
        return Finding("FIX", "Next", f"see to {', '.join(broken)} above, then run `kinesic doctor` again")
    working = {finding.subject for finding in findings if finding.state == "ok"}
    kind = next((camera.kind for camera in CAMERAS if camera.title in working), "virtual")
    return Finding("ok", "Next", f"run `kinesic {kind}`")


def check_camera(camera: type[Camera]) -> Finding:
    """Goes as far as it can: driver, device, and a first frame."""
    plugged_in = bool(find_usb(camera.usb_ids))
    try:
        count = camera.count()
    except SourceError as error:
        if plugged_in:
            return Finding("FIX", camera.title, "plugged in, but its SDK is not usable", str(error))
        return Finding("--", camera.title, "no usable SDK, which only this camera needs", str(error))
    if not count and not plugged_in:
        advice = "To use one, connect both its power supply and its USB cable."
        return Finding("--", camera.title, f"{camera.module} is installed; no device is plugged in", advice)
    try:
        with closing(camera().frames()) as frames:
            lens = next(frames).calibration
    except SourceError as error:
        return Finding("FIX", camera.title, "plugged in, but it delivers no depth", str(error))
    return Finding("ok", camera.title, f"{count} plugged in; it delivers {lens.width}x{lens.height} depth")


def check_udev_rule() -> Finding:
    fix = f"Run `{udev_command()}`, then plug the camera in again."
    devices = [device for camera in CAMERAS for device in find_usb(camera.usb_ids) or []]
    if not all(device.permitted for device in devices):
        return Finding("FIX", "udev rule", "a camera is plugged in that you may not use", fix)
    if devices:
        return Finding("ok", "udev rule", "you may use every camera that is plugged in")
    for folder in RULE_FOLDERS:
        with suppress(OSError):
            if rule := next(folder.glob("*kinesic*.rules"), None):
                return Finding("ok", "udev rule", f"installed as {rule}")
    return Finding("--", "udev rule", "not installed; a camera needs it, or its own SDK's", fix)


def check_opengl() -> Finding:
    linux = sys.platform == "linux"
    if linux and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        fix = "The window and a live Azure Kinect need a desktop session. Other commands work without one."
        return Finding("--", "OpenGL", "there is no display", fix)
    fix = "Install or update the graphics driver" + (
        ", and the system libraries (`make run` does)." if linux else "."
    )
    probe = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("opengl_probe.py"))],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PROBE_TIMEOUT_S,
    )
    if probe.returncode:
        lines = probe.stderr.strip().splitlines() or ["Qt does not start"]
        return Finding("FIX", "OpenGL", lines[-1 if lines[0].startswith("Traceback") else 0], fix)
    major, minor, renderer = probe.stdout.strip().splitlines()[-1].split(maxsplit=2)
    found, detail = (int(major), int(minor)), f"{major}.{minor}, {renderer}"
    if found < WINDOW_OPENGL:
        return Finding("FIX", "OpenGL", f"{detail}: too old for the window", fix)
    if linux and found < DEPTH_ENGINE_OPENGL:
        return Finding(
            "--", "OpenGL", f"{detail}: enough for the window, but a live Azure Kinect needs 4.4", fix
        )
    return Finding("ok", "OpenGL", detail)


def check_gpu() -> Finding:
    import torch

    if torch.cuda.is_available():
        return Finding("ok", "GPU", f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    if not shutil.which("nvidia-smi"):
        return Finding(
            "--", "GPU", f"no NVIDIA GPU, so torch {torch.__version__} uses the CPU, which is enough"
        )
    if torch.version.cuda is None:
        fix = "To use the GPU, install a CUDA build of torch: see docs/install.md."
        return Finding(
            "--", "GPU", f"an NVIDIA driver is installed, but torch {torch.__version__} has no CUDA", fix
        )
    fix = f"To use the GPU, update the NVIDIA driver to one that supports CUDA {torch.version.cuda}."
    return Finding("--", "GPU", f"torch {torch.__version__} cannot reach the GPU", fix)


def check_models() -> Finding:
    from models.model_file import load_model, shipped_models

    names = shipped_models()
    if not names:
        return Finding("FIX", "Models", "none is installed", "Install Kinesic again: see docs/install.md.")
    for name in names:
        load_model(name)
    return Finding("ok", "Models", ", ".join(names))
