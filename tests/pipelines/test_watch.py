"""pipelines/watch, with real RTSP servers."""

import json
import signal

import pytest
from cameras import CUDAVISION, ESCAPED_PASSWORD, JPEG, PATIENCE, application, picture, server

import support
from support import ROOT

__test__ = not support.IN_BUNDLE

WATCH = *CUDAVISION, "watch"
QUICK = "--interval", "0.1", "--patience", "2"
SCENES = {
    "ok": picture("pattern=snow"),
    "dark": picture("pattern=black"),
    "frozen": picture("pattern=checkers-8"),
    "blurred": picture("pattern=snow", size=(4, 4))
    + " ! videoscale ! video/x-raw,width=320,height=240",
}


def reports(watch, camera):
    lines = map(json.loads, watch.printed().split("\n")[:-1])
    return [line for line in lines if line["camera"] == camera]


def states(watch, camera):
    return [line["state"] for line in reports(watch, camera)]


def wait_for_state(watch, camera, state):
    watch.wait_until(lambda: states(watch, camera)[-1:] == [state])


def test_each_camera_gets_its_own_alarm_beside_others_that_fail(tmp_path):
    mounts = {f"/locked/{state}": f"{scene} ! {JPEG}" for state, scene in SCENES.items()}
    with server(mounts) as cameras, server({}) as hung:
        hung.send_signal(signal.SIGSTOP)
        url = cameras.url.replace("//", f"//me:{ESCAPED_PASSWORD}@")
        broken = [hung.url, tmp_path / 'a "b" ! c', f"{url}/none"]
        addresses = [*broken, *(url + path for path in mounts)]
        options = *QUICK, "--timeout", str(10 * PATIENCE)
        with application(ROOT / "pipelines/watch", *options, *addresses) as watch:
            watch.wait_until(lambda: all(states(watch, camera) for camera in range(2, 8)))
            watch.interrupt()

    want = [[], ["offline"], ["offline"], *([state] for state in SCENES)]
    assert [states(watch, camera) for camera in range(1, 8)] == want
    (device,), (dark,) = reports(watch, 2), reports(watch, 5)
    assert device["address"] == str(broken[1]) and str(broken[1]) in device["reason"]
    assert dark["dark-fraction"] == 1 and dark["address"].startswith("rtsp://***@127.0.0.1:")
    assert "cr%40et" not in watch.everything()


def test_alarms_follow_a_camera_that_hangs_and_restarts():
    program = *WATCH, *QUICK, "--timeout", "3"
    with (
        server({"/a": f"{SCENES['dark']} ! {JPEG}"}) as first,
        application(*program, first.url + "/a") as watch,
    ):
        wait_for_state(watch, 1, "dark")
        first.send_signal(signal.SIGSTOP)
        wait_for_state(watch, 1, "offline")
        assert reports(watch, 1)[-1]["reason"] == "No frame came for 3 s."
        first.kill()
        first.wait()
        with server({"/a": f"{SCENES['ok']} ! {JPEG}"}, first.port):
            wait_for_state(watch, 1, "ok")
            watch.interrupt()


def test_motion_is_reported_where_it_is_not_ignored():
    ball = picture("pattern=ball")
    mounts = {"/ball": f"{ball} ! {JPEG}", "/wall": f"{SCENES['frozen']} ! {JPEG}"}
    with server(mounts) as cameras:
        program = *WATCH, *QUICK, "--motion", cameras.url + "/ball", cameras.url + "/wall"
        with application(*program) as watch, application(*program, "--ignore=0,0,999,999") as blind:
            watch.wait_until(lambda: "moving" in states(watch, 1) and states(watch, 2))
            blind.wait_until(lambda: states(blind, 1))
            cameras.kill()
            for each in watch, blind:
                wait_for_state(each, 1, "offline")
                each.interrupt()
    assert [state for state in states(watch, 1) if state in ("moving", "still")][-1] == "still"
    boxes = next(line["boxes"] for line in reports(watch, 1) if line["state"] == "moving")
    assert any(20 < width < 100 and 20 < height < 100 for _, _, width, height in boxes)
    assert "moving" not in states(watch, 2) + states(blind, 1)


def test_areas_that_cannot_be_read_are_named(tmp_path):
    with application(*WATCH, "--motion", "--ignore=1,2,3", tmp_path / "none") as watch:
        assert watch.wait(PATIENCE) == 1 and "ignore: " in watch.printed(1)


def test_a_list_saved_on_windows_can_be_pasted_among_the_options(tmp_path):
    door, yard = f"{tmp_path}/door", f"{tmp_path}/yärd"
    with application(*WATCH, f"\ufeff{door}\r", "\r", *QUICK, f"{yard}\r") as watch:
        watch.wait_until(lambda: states(watch, 1) and states(watch, 2))
        watch.interrupt()
    assert [reports(watch, camera)[0]["address"] for camera in (1, 2)] == [door, yard]


def test_alarms_that_cannot_be_written_are_an_error(tmp_path):
    with application("sh", "-c", 'exec "$@" >/dev/full', "sh", *WATCH, tmp_path / "none") as watch:
        assert watch.wait(PATIENCE) == 1
    assert watch.printed(1).endswith("Cannot write the alarms: No space left on device.\n")


@pytest.mark.parametrize(
    "argument, cause",
    [
        ("--dark=95", "--dark: must be from 0 to 1"),
        ("--min-area=9", "need --motion"),
        ("--frozen=nan", "--frozen: must be from 0"),
        (f"--patience={10**20}", "--patience: must be from 1"),
        (b"/dev/vid\xe9o", "UTF-8"),
    ],
)
def test_a_bad_argument_is_named(argument, cause, tmp_path):
    with application(*WATCH, tmp_path / "none", argument) as watch:
        assert watch.wait(PATIENCE) == 2 and cause in watch.printed(1)
