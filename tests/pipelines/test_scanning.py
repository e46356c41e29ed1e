"""cudaftp and fringesrc in gst-launch lines and scripts, and what they say to bad input."""

import shutil
import sys

import cv2
import numpy as np
import pytest

import tracing
from fringes import grid, hill, peaks, render, rms, scan
from support import ROOT, launch, python_environment, quote, read_results, refusal, run

# GStreamer's codecs and the shell's tools are not ours to keep free of leaks.
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}


def source(frames, width=160, height=120):
    return (
        f"fringesrc num-buffers={frames} ! video/x-raw,width={width},height={height},framerate=1/1"
    )


def scan_clip(decoder, backend, folder):
    launch(
        f"filesrc location={quote(ROOT / 'tests/data/fringes.mp4')} ! {decoder}"
        f" ! cudaftp backend={backend} height-location={folder}/h.npy ! fakesink",
        env=QUIET,
    )
    x, y = grid((240, 320))
    # The last frame is at four seconds, when the peaks have turned once.
    truth = 6 * peaks((x - 159.5) / 40, (y - 119.5) / 40) / 8.1062
    assert rms(np.load(folder / "h.npy") - truth) < 0.03


def test_nv12_from_the_hardware_decoder(decoder, tmp_path):
    scan_clip("parsebin ! nvh264dec ! 'video/x-raw(memory:CUDAMemory)'", "cuda", tmp_path)


def test_no_frame_leaves_the_gpu_and_the_steady_state_allocates_nothing(trace):
    def costs(frames):
        events = trace(f"{source(frames, 320, 240)} ! cudaftp backend=cuda ! fakesink")
        downloads = [size for event, size in events if event == "download"]
        assert max(downloads, default=0) < 1000
        return tracing.count(events, "allocate", "cuEventCreate", "cuCtxSynchronize")

    assert costs(10) == costs(40)


@pytest.mark.parametrize(
    "properties, message",
    [
        ("period=1.9", "period: 1.9 is under 2 pixels"),
        (
            "reference-file=/no/such.png",
            'reference-file: cannot read an image from "/no/such.png"',
        ),
        ("reference-file=wide.png", "reference-file: the image is 65x48, but the stream is 64x48"),
        ("reference-file=blank.png", "reference-file: no fringes were detected"),
        ("zero-order=point", "zero-order: point needs a zero-order-point"),
        ("zero-order=point zero-order-point=64,0", "zero-order-point: 64,0 is outside"),
        ("zero-order-point=1", "zero-order-point: expected two numbers"),
        ("height-location=no/%d.npy", 'No such file or directory when writing "no/0.npy"'),
        ("height-location=full.npy", "height-location: No space left on device"),
        ("height-location=full.ply", "height-location: No space left on device"),
        ("height-location=h.png", "height-location: the name must end in .npy or .ply"),
        *[
            (f"height-location={name}", "height-location: the name may hold one placeholder")
            for name in ("%s.npy", "%n.npy", "%d%d.npy", "%.npy", "%*d.npy", "%99999999999d.npy")
        ],
    ],
)
def test_bad_values_are_errors(properties, message, tmp_path):
    cv2.imwrite(str(tmp_path / "wide.png"), render(np.zeros((48, 65))))
    cv2.imwrite(str(tmp_path / "blank.png"), np.zeros((48, 64), "u1"))
    for name in "full.npy", "full.ply":
        (tmp_path / name).symlink_to("/dev/full")
    assert message in refusal(f"cudaftp backend=cpu {properties}", cwd=tmp_path)


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("h.npy", ["h.npy"]),
        ("%03d.npy", ["000.npy", "001.npy"]),
        ("100%%s é%2u%%.ply", ["100%s é 0%.ply", "100%s é 1%.ply"]),
    ],
)
def test_names_of_height_maps(pattern, names, tmp_path):
    element = f"cudaftp backend=cpu height-location={quote(tmp_path / pattern)}"
    launch(f"{source(2)} ! {element} ! fakesink")
    assert sorted(path.name for path in tmp_path.iterdir()) == names


@pytest.mark.parametrize(
    "shape, properties", [((1, 1), ""), ((8, 8), ""), ((200, 47), "period=12 ideal-reference=true")]
)
def test_a_frame_too_small_for_fringes_is_invalid(shape, properties):
    ((maps, results),) = scan([properties], [render(np.zeros(shape))] * 2)
    assert maps.shape == (2, *shape) and np.isnan(maps).all()
    assert results[1]["problem"] == "the frame is too small to hold 4 fringes"


@pytest.mark.parametrize(
    "output, format",
    [
        ("color", "RGBA"),
        ("height", "GRAY16_LE"),
        ("phase", "GRAY8"),
        ("spectrum", "GRAY8"),
        ("confidence", "GRAY8"),
        ("overview", "RGBA"),
        ("reference", "GRAY16_LE"),
    ],
)
def test_the_output_sets_the_format(output, format):
    line = f"{source(1)} ! cudaftp backend=cpu output={output}"
    printed = launch(f"-v {line} ! videoconvert name=next ! fakesink").stdout
    (caps,) = (line for line in printed.splitlines() if "next.GstPad:sink: caps" in line)
    assert f"format=(string){format}" in caps
    launch(f"{line} ! video/x-raw,format=BGR ! fakesink", ok=False)


def test_the_demo_leaves_pictures_a_video_and_a_point_cloud(tmp_path):
    run([ROOT / "pipelines/ftp-demo", "num-buffers=16"], cwd=tmp_path, env=QUIET)
    folder = tmp_path / "demo-output"
    results = read_results(folder / "heights.jsonl")
    # The phase at the top is -16.
    assert len(results) == 16 and results[-1]["height-max"] == pytest.approx(47.9, rel=0.01)
    blue, green, red = cv2.imread(str(folder / "heights.jpg"))[240, 193]
    assert min(red, green) > 200 and blue < 80
    assert cv2.imread(str(folder / "fringes.jpg")).std() > 60
    assert (folder / "heights.mkv").stat().st_size > 8 * (folder / "heights.jpg").stat().st_size
    assert (folder / "surface.ply").stat().st_size > 12 * 0.99 * 640 * 480


def test_the_scan_script_with_a_simulated_rig(tmp_path):
    rig = {
        "CAMERA": source(2, 320, 240),
        "SCREEN": "fakesink",
        "PROJECTOR": "video/x-raw,format=GRAY8 ! multifilesink sync=true max-files=3 location=p%d",
        "PROJECTOR_WIDTH": "64",
        "PROJECTOR_HEIGHT": "2",
        "SETTLING_SECONDS": "1",
        **QUIET,
    }
    script = [ROOT / "pipelines/ftp-scan", "backend=cpu", "location=results.jsonl"]
    run(script, cwd=tmp_path, env=rig)
    assert read_results(tmp_path / "results.jsonl")[1]["height-max"] == pytest.approx(3, abs=0.05)
    shown = np.fromfile(max(tmp_path.glob("p*"), key=lambda path: path.stat().st_size), "u1")
    assert abs(shown - render(np.zeros((2, 64)), 16, noise=0).ravel().astype(int)).max() <= 1

    errors = run(script, cwd=tmp_path, env={**rig, "PROJECTOR": "nosuchsink"}, ok=False).stderr
    assert "Check PROJECTOR" in errors


# A software H.264 decoder comes with the system's GStreamer only.
if shutil.which("gst-launch-1.0").startswith(("/usr/bin/", "/bin/")):

    def test_h264_from_a_software_decoder(tmp_path):
        scan_clip("decodebin force-sw-decoders=true", "cpu", tmp_path)

    @pytest.mark.parametrize("kind, full", [("tiff", 65535), ("tiff", 255), ("bmp", 255)])
    def test_a_folder_of_frames_as_the_manual_reads_it(kind, full, tmp_path):
        phases = [top * hill((121, 163)) for top in (0, 2, 4)]
        for number, phase in enumerate(phases, 1):
            cv2.imwrite(str(tmp_path / f"{number}.{kind}"), render(phase, 7, noise=0, full=full))
        launch(
            f"multifilesrc location=%d.{kind} index=1 caps=image/{kind},framerate=30/1"
            f" ! avdec_{kind} ! videoconvert ! cudaftp backend=cpu height-location=%d.npy"
            " ! fakesink",
            cwd=tmp_path,
            env=QUIET,
        )
        assert rms([np.load(tmp_path / f"{i}.npy") for i in range(3)] - np.array(phases)) < 0.01


READER = """
import sys, gi, numpy as np
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init(None)
pipeline = Gst.parse_launch(sys.argv[1] + " ! appsink name=sink sync=false")
pipeline.set_state(Gst.State.PLAYING)
for _ in range(2):
    sample = pipeline.get_by_name("sink").emit("pull-sample")
buffer = sample.get_buffer()
results = buffer.get_custom_meta("GstCudaVisionMeta").get_structure()
result = results.get_value("ftp")
array = result.get_value("height-map")
heights = np.frombuffer(array.extract_dup(0, array.get_size()), np.float32)
np.save(sys.argv[2], heights.reshape(result.get_value("map-height"), result.get_value("map-width")))
array = result.get_value("confidence-map")
confidence = np.frombuffer(array.extract_dup(0, array.get_size()), np.float32)
print(np.median(confidence), confidence.nbytes)
pipeline.set_state(Gst.State.NULL)
"""


def test_python_reads_the_maps_from_the_meta(backend, tmp_path):
    element = f"cudaftp name=ftp backend={backend} roi=8,8,150,100"
    line = f"{source(2)} ! {element} height-location={tmp_path}/%d.npy"
    done = run(
        [sys.executable, "-c", READER, line, tmp_path / "meta.npy"], env=python_environment()
    )
    confidence, size = map(float, done.stdout.split())
    assert 0.99 < confidence < 1 and size == 4 * 150 * 100
    heights = np.load(tmp_path / "meta.npy")
    assert heights.shape == (100, 150) and np.nanmax(heights) > 2
    np.testing.assert_array_equal(heights, np.load(tmp_path / "1.npy"))
