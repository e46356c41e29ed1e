"""Measures every video in a folder on a Ray cluster, and prints one line of JSON for each.

python3 pipelines/on_ray.py FOLDER

Every node needs the plugin, the package cudavision, and the folder at the same path.
"""

import json
import sys
from pathlib import Path

import ray  # type: ignore[import-not-found]

import cudavision


def measure(video: Path) -> dict[str, float]:
    source = f'uridecodebin uri="{video.as_uri()}" ! video/x-raw(ANY) ! videoconvert'
    frames = cudavision.frames(f"{source} ! video/x-raw(ANY),format=NV12 ! cudastats name=stats")
    means = [frame.results["stats"]["y-mean"] for frame in frames]
    return {"frames": len(means), "brightness": sum(means) / len(means)}


if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
    sys.exit(__doc__)
videos = sorted(path for path in Path(sys.argv[1]).resolve().rglob("*") if not path.is_dir())

output, sys.stdout = sys.stdout, sys.stderr  # Ray prints its own messages.
ray.init(address="auto")
# Two tasks share each GPU. Ray runs a task again if its worker dies, so tasks write nothing.
task = ray.remote(num_gpus=0.5, max_retries=3)(measure)
results = {video: task.remote(video) for video in videos}

status = 0
for video, result in results.items():
    try:
        outcome = ray.get(result)
    except ray.exceptions.RayError as error:
        outcome, status = {"error": str(getattr(error, "cause", error))}, 1
    print(json.dumps({"file": str(video), **outcome}), file=output, flush=True)
sys.exit(status)
