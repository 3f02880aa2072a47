import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from recognizer.errors import DataError
from recognizer.sessions.importers import msr_action3d, png, utd_mhad
from recognizer.sessions.importers.clips import import_clips
from recognizer.sessions.labels import Span
from recognizer.sessions.session import find_sessions
from sensors.mkv.reader import Recording

CAMERA = (50.0, 51.0, 7.5, 5.5)


def published(frames=3, seed=0):
    return np.random.default_rng(seed).integers(0, 4000, (240, 320, frames), np.uint16)


def images(session):
    return np.stack([frame.depth_mm for frame in session.frames()], axis=2)


def test_utd_mhad_is_unmirrored_and_labelled(tmp_path):
    (tmp_path / "Depth").mkdir()
    for seed, name in enumerate(["a10_s2_t1", "a1_s7_t4"]):
        savemat(tmp_path / "Depth" / f"{name}_depth.mat", {"d_depth": published(seed=seed)})
    assert len(utd_mhad.find_clips(tmp_path / "Depth")) == 2
    assert import_clips(utd_mhad.find_clips(tmp_path), tmp_path / "out") == (2, 0, [])
    circle, swipe = find_sessions([tmp_path / "out"])
    assert circle.spans == [Span(0, 0.1, "circle_counterclockwise", "2")]
    assert swipe.spans == [Span(0, 0.1, "swipe_left", "7")]
    np.testing.assert_array_equal(images(circle), published()[:, ::-1])


def test_msr_action3d_gives_the_same_millimetres_from_bin_and_mat(tmp_path):
    savemat(tmp_path / "a20_s02_e01_sdepth.mat", {"depth": published()})
    words = np.r_[3, 320, 240, published().transpose(2, 0, 1).ravel()]
    words.astype("<i4").tofile(tmp_path / "a20_s02_e02_sdepth.bin")
    for clip in msr_action3d.find_clips(tmp_path):
        import_clips([clip], tmp_path / "out")
    sessions = find_sessions([tmp_path / "out"])
    assert [session.spans for session in sessions] == [[Span(0, 0.2, "pick_up_and_throw", "2")]] * 2
    for session in sessions:
        np.testing.assert_array_equal(images(session), published()[:, ::-1] * 5)


@pytest.mark.parametrize("name", ["a01_s01_e01_sdepth.bin", "a01_s01_e01_sdepth.mat"])
@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", np.int32([2**30, 320, 240]).tobytes()])
def test_a_damaged_clip_is_reported_and_leaves_nothing(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    written, _, (problem,) = import_clips(msr_action3d.find_clips(tmp_path), tmp_path / "out")
    assert written == 0
    assert name in problem
    assert not list((tmp_path / "out").iterdir())


def test_an_import_resumes_and_overwrites_only_when_asked(tmp_path):
    for name in ["a1_s1_t1", "a2_s1_t1"]:
        savemat(tmp_path / f"{name}_depth.mat", {"d_depth": published()})
    clips, out = utd_mhad.find_clips(tmp_path), tmp_path / "out"
    import_clips(clips[:1], out)
    edited = "start,end,label,person\n0,0.05,mine,1\n"
    (out / "a1_s1_t1.labels.csv").write_text(edited)
    (out / "a2_s1_t1.mkv.part").write_bytes(b"interrupted")
    assert import_clips(clips, out) == (1, 1, [])
    assert [session.spans[0].label for session in find_sessions([out])] == ["mine", "swipe_right"]
    assert import_clips(clips[:1], out, overwrite=True) == (1, 0, [])
    assert find_sessions([out])[0].spans[0].label == "swipe_left"
    assert len(list(out.iterdir())) == 4


@pytest.mark.parametrize(
    "stems", [["d2", "d10", "d100"], ["7.25", "7.5", "10.0"], ["a.1.9", "a.1.10", "a.2.0"]]
)
def test_png_images_keep_their_order_side_and_camera(tmp_path, stems):
    (tmp_path / "hall").mkdir()
    depths = np.random.default_rng(0).integers(0, 65536, (3, 12, 16), np.uint16)
    for stem, depth in zip(stems, depths, strict=True):
        Image.fromarray(depth).save(tmp_path / "hall" / f"{stem}.png")
    import_clips(png.find_clips(tmp_path / "hall", CAMERA, 5), tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["hall.mkv"]
    with Recording(tmp_path / "out" / "hall.mkv") as recording:
        np.testing.assert_array_equal([frame.depth_mm for frame in recording.frames()], depths)
        np.testing.assert_allclose(recording.times_s, [0, 0.2, 0.4])
        lens = recording.calibration
    assert (lens.fx, lens.fy, lens.cx, lens.cy) == CAMERA


@pytest.mark.parametrize(
    ("second", "message"),
    [(np.ones((12, 16), np.uint8), "not a 16-bit"), (np.ones((6, 8), np.uint16), "not the size of 1.png")],
)
def test_png_images_that_do_not_belong_are_named(tmp_path, second, message):
    Image.fromarray(np.ones((12, 16), np.uint16)).save(tmp_path / "1.png")
    Image.fromarray(second).save(tmp_path / "2.png")
    (problem,) = import_clips(png.find_clips(tmp_path, CAMERA, 30), tmp_path / "out").problems
    assert f"2.png is {message}" in problem
    assert not list((tmp_path / "out").iterdir())


def test_the_wrong_folder_is_refused(tmp_path):
    with pytest.raises(DataError, match="no file named like a1_s1_t1"):
        utd_mhad.find_clips(tmp_path)
    with pytest.raises(DataError, match="no PNG images"):
        png.find_clips(tmp_path, CAMERA, 30)


def test_a_real_right_handed_wave_is_on_the_left_of_the_image(data):
    depth_mm = utd_mhad.read_depth(data / "utd-mhad" / "Depth" / "a3_s5_t1_depth.mat")
    body_rows, body_columns = np.nonzero(depth_mm[0])
    above_the_head = np.nonzero(depth_mm[:, : body_rows.min() - 3])[2]
    assert above_the_head.mean() < body_columns.mean() - 5
