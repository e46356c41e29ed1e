"""Runs the main chain on a video, and saves its statistics and a before-and-after picture."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

import demo_clip
from cudavision._tools.elements import FILTERS

OUTPUT = Path("demo-output")
TO_NV12 = "cudanv12convert ! video/x-raw(ANY),format=NV12"
# The file comes in as standard input, so its name never passes through gst-launch's syntax. The
# two converters do nothing for 8-bit 4:2:0 from the hardware decoder.
DECODE = f"filesrc location=/dev/stdin ! decodebin ! video/x-raw(ANY) ! videoconvert ! {TO_NV12}"
CHAIN = (
    f"{FILTERS} ! cudastats location=stats.jsonl ! cudanv12convert ! video/x-raw,format=BGR"
    " ! filesink location=/dev/null"
)


def count_frames() -> int:
    statistics = OUTPUT / "stats.jsonl"
    return statistics.read_bytes().count(b"\n") if statistics.exists() else 0


def launch(video: Path, pipeline: str, show_progress: bool = False) -> str:
    """Returns all that gst-launch printed."""
    hardware_first = {"GST_PLUGIN_FEATURE_RANK": "nvh264dec:MAX,nvh265dec:MAX", "LC_ALL": "C.UTF-8"}
    with video.open("rb") as source, tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            ["gst-launch-1.0", "-v", *f"{DECODE} ! {pipeline}".split()],
            stdin=source,
            stdout=log,
            stderr=log,
            cwd=OUTPUT,
            env={**hardware_first, **os.environ, "LANGUAGE": "en"},
        )
        while process.returncode is None:
            try:
                process.wait(1)
            except subprocess.TimeoutExpired:
                # gst-launch can miss an error that comes this early, and wait for ever.
                if b"doesn't want to preroll" in os.pread(log.fileno(), 1 << 20, 0):
                    process.terminate()
                elif show_progress:
                    print(
                        f"  {count_frames()} frames",
                        end="\r" if sys.stdout.isatty() else "\n",
                        flush=True,
                    )
        log.seek(0)
        printed = log.read()
    if process.returncode:
        errors = re.findall(r"^(?:ERROR|WARNING): (?:from element \S+ )?(.*)", printed, re.M)
        errors = [error for error in errors if not error.startswith("Running on the CPU")]
        sys.exit("\n  ".join([f"Could not process {video}:", *dict.fromkeys(errors)]))
    return printed


def first_frame(video: Path, filters: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        frame = Path(folder, "frame.png")
        command = ["cudavision", "filter", str(video), f"{TO_NV12} ! {filters}", str(frame)]
        done = subprocess.run(command, capture_output=True, errors="replace")
        if done.returncode:
            sys.exit(done.stderr.strip())
        return Image.open(frame).convert("RGB")


def draw_comparison(video: Path) -> Path:
    """The first frame, as it goes in and as it comes out."""
    before, after = first_frame(video, "identity"), first_frame(video, FILTERS)
    sheet = Image.new("RGB", (2 * before.width + 8, before.height + 20), "white")
    for left, picture, title in (0, before, "Before"), (before.width + 8, after, "After"):
        sheet.paste(picture, (left, 20))
        ImageDraw.Draw(sheet).text((left + 4, 4), title, "black")
    path = OUTPUT / "before-after.png"
    sheet.save(path)
    return path


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
    (OUTPUT / "stats.jsonl").unlink(missing_ok=True)
    if len(sys.argv) > 1:
        video = Path(sys.argv[1])
    else:
        video = OUTPUT / "clip.mkv"
        print(f"Making {video}", flush=True)
        demo_clip.write(video)

    print(f"Running {CHAIN}", flush=True)
    printed = launch(video, CHAIN, show_progress=True)
    elapsed = re.search(r"ended after (\d+):(\d+):([\d.]+)", printed)
    frames = count_frames()
    if not elapsed or not frames:
        sys.exit(f"{video} has no video frames.")
    seconds = 3600 * int(elapsed[1]) + 60 * int(elapsed[2]) + float(elapsed[3])
    with (OUTPUT / "stats.jsonl").open() as statistics:
        backend = json.loads(statistics.readline())["backend"]
    why_cpu = re.search(r"Running on the CPU, which is much slower: (.*)", printed)
    decoder = re.search(
        r"GstDecodeBin:\w+/\w+:([\w-]+?)-?\d\.GstPad:src: caps = video/x-raw", printed
    )

    print(f"Backend:    {backend}" + (f" ({why_cpu[1]})" if why_cpu else ""))
    print(f"Decoder:    {decoder[1] if decoder else 'none needed'}")
    print(f"Speed:      {frames / seconds:.1f} frames/s over {frames} frames, decoding included")
    print(f"Picture:    {draw_comparison(video)}")
    print(f"Statistics: {OUTPUT / 'stats.jsonl'}")


if __name__ == "__main__":
    main()
