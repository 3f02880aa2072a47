import sys

import numpy as np
import open3d
import pytest
from scipy.spatial import KDTree

from recognizer.errors import DataError
from recognizer.sessions.importers import clouds
from recognizer.sessions.importers.clips import import_clips
from recognizer.sessions.labels import Span
from recognizer.sessions.session import find_sessions


def lopsided(distance_m=2.0):
    """A sloping plate, up and to the right of the axis, on the raster of a camera with f = 200."""
    row, column = np.mgrid[-50:10, -5:45].reshape(2, -1)
    z = distance_m + 0.002 * column
    return np.c_[column * z / 200, row * z / 200, z]


def write(path, points, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    assert open3d.io.write_point_cloud(path, cloud, **options)


def imported(tmp_path, y_up=False):
    assert not import_clips(clouds.find_clips(tmp_path / "in", 10, y_up), tmp_path / "out").problems
    return find_sessions([tmp_path / "out"])


@pytest.mark.parametrize(
    ("suffix", "options", "axes", "y_up"),
    [
        ("ply", {}, (1, 1, 1), False),
        ("ply", {"write_ascii": True}, (-1, -1, 1), True),
        ("pcd", {"compressed": True}, (1000, 1000, 1000), False),
        ("pcd", {"write_ascii": True}, (1, -1, -1), False),
    ],
)
def test_clouds_come_back_in_place_and_in_order(tmp_path, suffix, options, axes, y_up):
    for number, distance_m in [(2, 2.0), (10, 2.5)]:
        points = np.r_[lopsided(distance_m), [[0, 0, 0]]] * axes
        write(tmp_path / "in" / "Wave" / "a" / f"f{number}.{suffix}", points, **options)
    (session,) = imported(tmp_path, y_up)
    assert session.spans == [Span(0, 0.2, "wave", "")]
    for frame, distance_m in zip(session.frames(), (2.0, 2.5), strict=True):
        assert len(frame.cloud()) > 0.9 * len(lopsided())
        assert KDTree(lopsided(distance_m)).query(frame.cloud())[0].max() < 0.012


def test_scattered_points_leave_few_holes(tmp_path):
    points = np.c_[np.random.default_rng(0).uniform(-0.5, 0.5, (8000, 2)), np.full(8000, 2.0)]
    write(tmp_path / "in" / "02" / "wave" / "a" / "1.ply", points)
    (session,) = imported(tmp_path)
    depth_mm = next(session.frames()).depth_mm
    rows, columns = np.nonzero(depth_mm)
    assert (depth_mm[rows.min() + 1 : rows.max(), columns.min() + 1 : columns.max()] > 0).mean() > 0.9
    assert len(rows) > 2000
    assert session.spans[0].person == "2"


def test_an_empty_frame_keeps_its_place(tmp_path):
    write(tmp_path / "in" / "wave" / "a" / "2.ply", lopsided())
    (tmp_path / "in" / "wave" / "a" / "1.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 0\nend_header\n"
    )
    (session,) = imported(tmp_path)
    assert [frame.depth_mm.any() for frame in session.frames()] == [False, True]


@pytest.mark.parametrize("suffix", ["ply", "pcd"])
@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_that_is_cut_off_is_named(tmp_path, suffix, text, kept):
    path = tmp_path / f"1.{suffix}"
    write(path, lopsided(), write_ascii=text)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(DataError, match=f"1.{suffix} is cut off"):
        clouds.read_cloud(path, False)


def test_a_damaged_take_costs_no_other(tmp_path):
    for take in "ab":
        write(tmp_path / "in" / "wave" / take / "1.ply", lopsided())
    (tmp_path / "in" / "wave" / "a" / "1.ply").write_bytes(b"ply")
    written, _, (problem,) = import_clips(clouds.find_clips(tmp_path / "in", 10), tmp_path / "out")
    assert (written, "1.ply is cut off" in problem) == (1, True)


def test_a_header_that_claims_too_much_is_refused(tmp_path):
    (tmp_path / "1.ply").write_text(
        "ply\nformat binary_little_endian 1.0\nelement vertex 9000000000\nend_header\n"
    )
    with pytest.raises(DataError, match="over 5,000,000 points"):
        clouds.read_cloud(tmp_path / "1.ply", False)


def test_without_open3ds_system_libraries_they_are_named(tmp_path, monkeypatch):
    write(tmp_path / "wave" / "a" / "1.ply", lopsided())
    monkeypatch.setitem(sys.modules, "open3d", None)
    with pytest.raises(DataError, match="libegl1"):
        clouds.find_clips(tmp_path, 30)


def test_frames_outside_a_label_and_a_take_are_refused(tmp_path):
    write(tmp_path / "wave" / "1.ply", lopsided())
    with pytest.raises(DataError, match="LABEL"):
        clouds.find_clips(tmp_path, 30)
