"""Counts FP64 instructions with Nsight Compute, while 1080p frames go through every element.

Prints a line of JSON for each kernel, with the most that one of its launches took for each pixel.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
from opencv import picture
from results import SIZES

from support import launch_command

WIDTH, HEIGHT = SIZES["1080p"]
COUNTER = "smsp__inst_executed_pipe_fp64.sum"  # Of whole warps.
FRAMES = f"num-buffers=2 ! {{}},width={WIDTH},height={HEIGHT}"
PIPELINE = f"""
    videotestsrc {FRAMES.format("video/x-raw,format=NV12")}
    ! cudamedian ! cudadenoise ! cudahisteq mode=clahe ! cudaconvolve size=31 ! cudalevels gamma=2.2
    ! cudaalign mode=stabilize ! cudastats measure=basic+histogram+health ! cudamotion ! cudablobs
    ! cudamatch template-file=part.png score-map=true ! cudacorners subpixel=true ! cudadraw
    ! cudaredact method=blur areas=20,20,900,900 ! cudatensor ! cudaresize width=1900 method=lanczos
    ! cudaintegral output=threshold ! cudanv12convert ! video/x-raw,format=RGB ! fakesink
    videotestsrc {FRAMES.format("video/x-bayer")} ! cudadebayer gamma=2.2
    ! cudawarp points=60,40;1800,30;1900,1000;20,900 ! cudacompare name=c ! fakesink
    videotestsrc {FRAMES.format("video/x-raw,format=RGB")} ! c.reference
    fringesrc {FRAMES.format("video/x-raw")} ! cudaftp ! fakesink
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/part.png", picture("natural", 64, 64))
        options = f"--metrics={COUNTER}", "--cache-control=none", "--clock-control=none"
        command = ["ncu", *options, "--csv", "--log-file=counts.csv", *launch_command(PIPELINE)]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
        lines = Path(folder, "counts.csv").read_text().splitlines()
    if done.returncode:
        print(*(line for line in lines if line.startswith("==ERROR==")))
        sys.exit(done.returncode)

    most = {}
    for launch in csv.DictReader(line for line in lines if line.startswith('"')):
        name = re.search(r"(\w+)[<(]", launch["Kernel Name"])[1]
        count = 32 * float(launch["Metric Value"].replace(",", "")) / (WIDTH * HEIGHT)
        most[name] = max(count, most.get(name, 0))
    for name, count in most.items():
        print(json.dumps({"name": name, "per_pixel": count}))


if __name__ == "__main__":
    main()
