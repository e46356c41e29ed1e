"""The results file."""

import frames
from support import comma_locale, feed, launch, quote, read_results

SOURCE = "videotestsrc num-buffers=3 ! video/x-raw,format=GRAY8,framerate=25/1"


def test_an_element_is_named_after_its_factory(tmp_path):
    launch(f"videotestsrc num-buffers=1 ! cudastats backend=cpu location={tmp_path}/out ! fakesink")
    assert read_results(tmp_path / "out")[0]["element"] == "cudastats0"


def test_each_frame_has_a_line_with_the_common_fields(backend, tmp_path):
    (tmp_path / "out").write_text("old\n" * 1000)
    element = f"cudastats name=it backend={backend} measure=0 location={tmp_path}/out"
    launch(f"{SOURCE} ! {element} ! fakesink")
    assert read_results(tmp_path / "out") == [
        {
            "element": "it",
            "frame": frame,
            "timestamp": frame * 40_000_000,
            "stream-time": frame * 40_000_000,
            "running-time": frame * 40_000_000,
            "duration": 40_000_000,
            "backend": backend,
        }
        for frame in range(3)
    ]


def test_unknown_times_are_null(tmp_path):
    feed(
        f"cudastats backend=cpu location={tmp_path}/out ! fakesink",
        "GRAY8",
        [frames.noise("GRAY8", 4, 4)],
    )
    (result,) = read_results(tmp_path / "out")
    assert result["running-time"] is None and result["duration"] is None


def test_names_and_paths_stay_text(tmp_path):
    name, path = 'a "b" \\ é\t%s', tmp_path / "100%d é.jsonl"
    element = f"cudastats backend=cpu name={quote(name)} location={quote(path)}"
    launch(f"{SOURCE} ! {element} ! fakesink", env={"LC_ALL": "C.UTF-8"})
    assert read_results(path)[0]["element"] == name


def test_numbers_do_not_depend_on_the_locale(tmp_path):
    elements = (
        f"cudaconvolve backend=cpu kernel=0.5 ! cudastats backend=cpu location={tmp_path}/out"
    )
    picture = frames.flat("GRAY8", 1, 2, [[2, 4]])
    feed(f"{elements} ! fakesink", "GRAY8", [picture], env=comma_locale(tmp_path))
    assert read_results(tmp_path / "out")[0]["y-mean"] == 1.5
