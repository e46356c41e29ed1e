"""The results of one or more runs. Times are in microseconds, and rates in frames per second."""

from dataclasses import dataclass, field

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160), "8K": (7680, 4320)}
PARTS = ("kernels", "opencv", "pipelines", "networks", "cameras", "inspection", "doubles")


def release(row):
    return tuple(map(int, row["gstreamer"].split(".")[:2]))


@dataclass
class Results:
    """Every row names the `device` that it ran on. A later row replaces its earlier self."""

    kernels: dict = field(default_factory=dict)  # By name and size.
    opencv: dict = field(default_factory=dict)
    pipelines: dict = field(default_factory=dict)  # By case and GStreamer release.
    networks: dict = field(default_factory=dict)  # As the kernels, but timed without launching.
    cameras: dict = field(default_factory=dict)  # The same.
    inspection: dict = field(default_factory=dict)  # The same.
    cvcuda: dict = field(default_factory=dict)
    doubles: dict = field(default_factory=dict)  # FP64 instructions for a pixel, by kernel.
    fftw: dict = field(default_factory=dict)  # Times, by the size of the transforms.

    def add(self, run):
        for rows, new in (
            (self.kernels, run["kernels"]),
            (self.opencv, run["opencv"]),
            (self.networks, run.get("networks", [])),
            (self.cameras, run.get("cameras", [])),
            (self.inspection, run.get("inspection", [])),
            (self.cvcuda, run.get("cvcuda", [])),
        ):
            rows.update({(row["name"], (row["width"], row["height"])): row for row in new})
        self.pipelines.update({(row["case"], release(row)): row for row in run["pipelines"]})
        self.doubles.update({row["name"]: row["per_pixel"] for row in run.get("doubles", [])})
        self.fftw.update({tuple(row["fft_size"]): row["time"] for row in run.get("fftw", [])})
        return self

    def kernel(self, name, size):
        return self.queued("kernels", name, size)

    def queued(self, part, name, size):
        """Our row in a part, with CV-CUDA's time."""
        row, peer = (rows.get((name, SIZES[size]), {}) for rows in (vars(self)[part], self.cvcuda))
        return row and {**row, "cvcuda": peer.get("time")}

    def opencv_time(self, name, size):
        return self.opencv.get((name, SIZES[size]), {}).get("time")
