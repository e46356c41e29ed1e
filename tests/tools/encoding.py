"""Videos that FFmpeg makes, and what its psnr filter says of them."""

import functools
import re
import shlex
import subprocess

import support

SOURCE = "-f lavfi -i testsrc2=s=128x96:r=30:d=2"
# Every GStreamer that the tests meet decodes VP9, but not all decode H.264.
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8"
LOSSLESS, LOSSY = f"{VP9} -lossless 1", f"{VP9} -crf 40 -b:v 0"


@functools.cache
def has_element(name):
    quiet = {"ASAN_OPTIONS": "detect_leaks=0"}
    return not support.run(["gst-inspect-1.0", "--exists", name], ok=None, env=quiet).returncode


def ffmpeg(folder, arguments):
    command = ["ffmpeg", "-nostdin", "-y", *shlex.split(arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def make(folder, inputs, outputs):
    """`outputs` has the options for each file's name. One process makes them all."""
    ffmpeg(folder, " ".join([inputs, *(f"{how} {name}" for name, how in outputs.items())]))


def psnrs(folder, original, pairs):
    """`pairs` has for each encode the filters for it and for the original. Frames then pair in
    order."""
    inputs = " ".join(f"-i {name}" for name in [original, *pairs])
    order = "settb=1,setpts=N"
    graph = ";".join(
        f"[{i}:v]{theirs},{order}[a{i}];[0:v]{ours},{order}[b{i}];[a{i}][b{i}]psnr@{i}=shortest=1"
        for i, (theirs, ours) in enumerate(pairs.values(), 1)
    )
    log = ffmpeg(folder, f'{inputs} -filter_complex "{graph}" -f null -')
    lines = dict(re.findall(r"\[psnr@(\d+) @ \w+\] PSNR (.*) min", log))
    return {
        name: {
            f"{key.replace('average', 'combined')}-psnr-overall": float(value)
            for key, value in re.findall(r"(\w+):(\S+)", lines[str(i)])
        }
        for i, name in enumerate(pairs, 1)
    }
