"""cudacompare in playbin's bins, which pick their own input pad."""

import cv2
import pytest

import frames
from support import feed, launch, quote, read_results

# GStreamer's playback elements are not ours to keep free of leaks.
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture
def play(tmp_path):
    """Plays three flat frames, which lie 1, 2 and 3 above g.png."""
    cv2.imwrite(str(tmp_path / "g.png"), frames.flat("GRAY8", 48, 64, [100])[0])
    pictures = [frames.flat("GRAY8", 48, 64, [level]) for level in (101, 102, 103)]
    recorder = "queue ! rawvideoparse use-sink-caps=true ! matroskamux ! filesink location=clip.mkv"
    feed(recorder, "GRAY8", pictures, cwd=tmp_path, env=QUIET)

    def run(place, description, **options):
        sink = "" if place == "video-sink" else "video-sink=fakesink"
        return launch(
            f"playbin uri={(tmp_path / 'clip.mkv').as_uri()} flags=video {sink}"
            f" {place}={quote(description)}",
            cwd=tmp_path,
            env=QUIET,
            timeout=60,
            **options,
        )

    return run


@pytest.mark.parametrize(
    "place, description",
    [
        ("video-filter", "{compare}"),
        ("video-filter", "{median} ! {compare}"),
        ("video-filter", "{compare} ! {median}"),
        ("video-filter", "{median} ! {compare} ! cudacompare {backend} reference-file=g.png"),
        ("video-sink", "{compare} ! fakesink"),
        ("video-sink", "{median} ! {compare} ! fakesink"),
    ],
)
def test_every_frame_is_compared_with_the_file(play, place, description, backend, tmp_path):
    compare = f"cudacompare backend={backend} reference-file=g.png location=out"
    median = f"cudamedian backend={backend}"
    play(place, description.format(compare=compare, median=median, backend=f"backend={backend}"))
    assert [result["y-mse"] for result in read_results(tmp_path / "out")] == [1, 4, 9]


def test_a_missing_reference_is_an_error(play):
    done = play("video-filter", "cudamedian backend=cpu ! cudacompare backend=cpu", ok=False)
    assert "There is nothing to compare with" in done.stderr
