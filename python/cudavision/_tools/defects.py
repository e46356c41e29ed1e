"""The verdicts of `inspect --align`, and the marked pictures of the parts that fail."""

import argparse
import os
import queue
from collections.abc import Iterator
from typing import Any

from .._gstreamer import gstreamer
from .filter import abort
from .outputs import output
from .pictures import save_picture
from .runner import TICK_SECONDS, Failure, Job, quoted
from .tolerance import Tolerance

Part = dict[str, Any]
GAP, LINE = 4, 2  # In pixels, around a defect.
MARKING = (
    "queue ! identity name=gate ! cudanv12convert ! video/x-raw,format=RGB"
    " ! cudaredact name=marker method=fill fill=255,0,0 regions=none"
    " ! fakesink name=saver async=false signal-handoffs=true"
)


def elements(options: argparse.Namespace, golden: str, compare: str) -> str:
    return (
        f"cudaalign name=align reference-file={golden} match-brightness=true"
        f" max-shift={options.max_shift} max-angle={options.max_angle}"
        f" min-score={options.min_score} ! tee name=aligned"
        f" ! {compare} slack={options.slack} output=difference"
        f" ! cudablobs name=blobs min-area={options.min_area} ! fakesink aligned. ! {MARKING}"
    )


def list_defects(result: Any, tolerance: Tolerance) -> list[dict[str, int]]:
    names = "x", "y", "width", "height", "area", "max"
    lists = (result.get_array(name)[1] for name in names)
    columns = ([values.get_nth(i) for i in range(values.n_values)] for values in lists)
    return [
        {**dict(zip(names[:-1], row)), "worst": tolerance.in_levels(row[-1])}
        for row in zip(*columns)
    ]


def outline(x: int, y: int, width: int, height: int) -> Iterator[str]:
    """Four of cudaredact's areas, along the inside of a rectangle."""
    for top in y, y + height - LINE:
        yield f"{x},{top},{width},{LINE}"
    for left in x, x + width - LINE:
        yield f"{left},{y},{LINE},{height}"


class Marker:
    """Each aligned frame waits at `gate` for its verdict. Only those that fail go on."""

    def __init__(self, options: argparse.Namespace, job: Job) -> None:
        self.options, self.job = options, job
        self.verdicts: queue.SimpleQueue[Part | None] = queue.SimpleQueue()
        self.part: Part = {}
        job["gate"].get_static_pad("sink").add_probe(gstreamer().PadProbeType.BUFFER, self._admit)
        job["saver"].connect("handoff", self._save)

    def _await_verdict(self, pad: Any) -> Part | None:
        while pad.is_active():
            try:
                return self.verdicts.get(timeout=TICK_SECONDS)
            except queue.Empty:
                continue
        return None

    def _admit(self, pad: Any, probe: Any) -> Any:
        self.part = self._await_verdict(pad) or {}
        if not self.part:
            return gstreamer().PadProbeReturn.DROP
        fields, grow = pad.get_current_caps().get_structure(0), GAP + LINE
        boxes = [
            (d["x"] - grow, d["y"] - grow, d["width"] + 2 * grow, d["height"] + 2 * grow)
            for d in self.part["defects"]
        ] or [(0, 0, fields.get_int("width")[1], fields.get_int("height")[1])]
        self.job["marker"].set_property("areas", ";".join(a for b in boxes for a in outline(*b)))
        return gstreamer().PadProbeReturn.OK

    def _save(self, sink: Any, buffer: Any, pad: Any) -> None:
        folder, name = self.options.marked, os.path.basename(self.options.input)
        path = os.path.join(folder, f"{name}-{self.part['frame']:06}.png")
        try:
            os.makedirs(folder, exist_ok=True)
            with output(path, "picture", (self.options.golden, self.options.input)) as target:
                save_picture(sink, target, "png", path)
            self.part["picture"] = path
        except OSError as error:
            abort(self.job, Failure(f"Cannot write {quoted(path)}: {error.strerror}."))
        except Failure as failure:
            abort(self.job, failure)


class Defects:
    """`faults` has the parts that fail."""

    def __init__(self, options: argparse.Namespace, job: Job) -> None:
        self.options, self.marker = options, Marker(options, job)
        self.tolerance = Tolerance(options, job["blobs"], "threshold")
        Tolerance(options, job["compare"], "tolerance")
        self.poses: dict[int, Part] = {}
        self.faults: list[Part] = []

    def add(self, result: Any) -> None:
        frame = result.get_uint64("frame")[1]
        if result.has_name("cudaalign"):
            names = "aligned", "ambiguous", "score", "coverage", "gain", "x", "y", "angle"
            self.poses[frame] = {name: result.get_value(name) for name in names}
        elif result.has_name("cudablobs"):
            part = {"frame": frame, **self.poses.pop(frame), "total": 0, "defects": []}
            if part["aligned"]:
                part["total"] = result.get_int("total")[1]
                part["defects"] = list_defects(result, self.tolerance)
            part["problem"] = self._problem_of(part)
            fails = part["problem"] or self._is_too_much(part)
            self.faults += [part] if fails else []
            self.marker.verdicts.put(part if fails else None)

    def _problem_of(self, part: Part) -> str | None:
        """Aligning hides these, so no defect would show them."""
        if not part["aligned"]:
            return f"the part cannot be aligned; its score is {part['score']:.2f}"
        if part["coverage"] < self.options.min_coverage:
            return f"the frame shows only {part['coverage']:.0%} of the golden picture"
        if max(part["gain"], 1 / part["gain"]) > self.options.max_gain:
            return f"the part has {1 / part['gain']:.0%} of the golden picture's contrast"
        return None

    def _is_too_much(self, part: Part) -> bool:
        """Those that are not listed have an area too, so such a part never passes."""
        area = sum(defect["area"] for defect in part["defects"])
        return bool(area > self.options.allowed or part["total"] > len(part["defects"]))

    def lines(self) -> Iterator[str]:
        line = (
            "a defect of {area} pixels at {x},{y}, {width}x{height} in size, off by up to {worst}"
        )
        for part in self.faults:
            start = f"Frame {part['frame']}:"
            if part["problem"]:
                yield f"{start} {part['problem']}"
            yield from (f"{start} {line.format(**defect)}" for defect in part["defects"])
            if more := part["total"] - len(part["defects"]):
                yield f"{start} {more} smaller defects are not listed"
            yield f"{start} marked in {quoted(part['picture'])}"
