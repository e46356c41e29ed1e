"""Says what driver, GPU, GStreamer and codecs it finds, and what to do about any that are missing.

The status is 0 if the elements work on the GPU, 2 if only on the CPU, and 1 if they do not work.
"""

import argparse
import ctypes
import dataclasses
import os
import shutil
import sys
from collections.abc import Iterator
from typing import Any

from .._gstreamer import gstreamer, typelib
from .._library import NAME, library
from .runner import Failure, cause_of, parse, print_json

PLUGIN_FILE = "libgstcudavision.so"
OLDEST_GSTREAMER, OLDEST_CUDA, OLDEST_GPU = (1, 22), 12000, (7, 5)
CAPABILITY_ATTRIBUTES = 75, 76
TRIAL = (
    "videotestsrc num-buffers=1 pattern=circular ! video/x-raw,format=NV12,width=320,height=240"
    " ! cudamedian backend={0} ! cudastats backend={0} ! fakesink"
)
# The driver may first have to compile the kernels.
TRIAL_SECONDS = 120
TRIAL_REMEDIES = {
    "built without CUDA": "Build the plugin again, with nvcc on the PATH and -Dcuda=enabled.",
    "built for GStreamer": "Build the plugin again, against this GStreamer.",
    "no kernel image": "Build the plugin again, with this GPU in -Dgpu_archs.",
    "unsupported toolchain": "Update the driver, or build with this GPU in -Dgpu_archs.",
    "insufficient": "Update the driver: CUDA 12 needs 525, and CUDA 13 needs 580.",
    "out of memory": "Free some of the GPU's memory. nvidia-smi shows what uses it.",
    "NVIDIA driver": "Mend the driver first, as said above.",
}
# The elements that the tools use, by the Debian package that has them.
STOCK = {
    "gstreamer1.0-plugins-base": "decodebin videoconvert videoscale videotestsrc",
    "gstreamer1.0-plugins-good": "capssetter matroskademux matroskamux qtdemux rtspsrc v4l2src",
    "gstreamer1.0-plugins-bad": "h264parse h265parse",
    "gstreamer1.0-x": "ximagesink",
}
# The caps, and the packages with a decoder and with an encoder for the CPU.
CODECS = {
    "H.264": ("video/x-h264", "gstreamer1.0-libav", "gstreamer1.0-plugins-ugly"),
    "HEVC": ("video/x-h265", "gstreamer1.0-libav", "gstreamer1.0-plugins-bad"),
    "AV1": ("video/x-av1", "gstreamer1.0-plugins-bad", "gstreamer1.0-plugins-bad"),
    "VP9": ("video/x-vp9", "gstreamer1.0-plugins-good", "gstreamer1.0-plugins-good"),
    "JPEG": ("image/jpeg", "gstreamer1.0-plugins-good", "gstreamer1.0-plugins-good"),
}
NEEDED = {"C library", "CPU backend", "Video typelib"}
VERDICTS = {
    0: "The elements work on the GPU.",
    1: "The tools cannot work yet.",
    2: "The elements work on the CPU only, which is much slower.",
}


@dataclasses.dataclass
class Finding:
    name: str
    found: str
    remedy: str | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def loaded_file(name: str) -> str | None:
    """The library of this process whose name starts so."""
    with open("/proc/self/maps", errors="replace") as maps:
        paths = (line.split(maxsplit=5)[-1].rstrip("\n") for line in maps)
        return next((path for path in paths if os.path.basename(path).startswith(name)), None)


def load_error(name: str) -> str | None:
    try:
        ctypes.CDLL(name)
    except OSError as error:
        return str(error)
    return None


def check_driver() -> Iterator[Finding]:
    if error := load_error("libcuda.so.1"):
        remedy = "Install NVIDIA's driver, 525 or later. Start a container with --gpus all."
        yield Finding("Driver", error, remedy)
        return
    cuda, number = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()

    def call(function: str, *arguments: object) -> None:
        if code := cuda[function](*arguments):
            text = ctypes.c_char_p()
            cuda.cuGetErrorString(code, ctypes.byref(text))
            raise Failure(text.value.decode() if text.value else f"CUDA error {code}")

    def ask(function: str, *arguments: object) -> int:
        call(function, ctypes.byref(number), *arguments)
        return number.value

    try:
        version = ask("cuDriverGetVersion")
        found = f"{loaded_file('libcuda.so')}, for CUDA {version // 1000}.{version % 1000 // 10}"
        yield Finding(
            "Driver", found, "Update it to 525 or later." if version < OLDEST_CUDA else None
        )
        call("cuInit", 0)
        for index in range(ask("cuDeviceGetCount")):
            device, name = ask("cuDeviceGet", index), ctypes.create_string_buffer(256)
            call("cuDeviceGetName", name, len(name), device)
            major, minor = (ask("cuDeviceGetAttribute", a, device) for a in CAPABILITY_ATTRIBUTES)
            yield Finding(
                f"GPU {index}",
                f"{name.value.decode()}, compute capability {major}.{minor}",
                "Use a GPU of 7.5 (Turing) or later." if (major, minor) < OLDEST_GPU else None,
            )
    except Failure as error:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        remedy = "See what nvidia-smi says. Restart the machine after an update of the driver."
        if visible is not None:
            remedy = f'Check CUDA_VISIBLE_DEVICES, which is "{visible}". {remedy}'
        yield Finding("GPU", f"the driver says: {error}", remedy)


def check_library() -> Finding:
    try:
        library()
    except ImportError as error:
        return Finding("C library", load_error(NAME) or "of another version", f"{error}.")
    return Finding("C library", str(loaded_file(NAME)))


def check_gstreamer() -> Finding:
    try:
        Gst = gstreamer()
    except ImportError as error:
        remedy = f"{error}."
        if sys.prefix != sys.base_prefix:
            remedy += " A virtual environment sees them only if made with --system-site-packages."
        found = f"out of the reach of {sys.executable}, so no plugin was checked"
        return Finding("GStreamer", found, remedy)
    version = tuple(Gst.version())[:3]
    found = f"{'.'.join(map(str, version))}, {loaded_file('libgstreamer-1.0')}"
    too_old = version < OLDEST_GSTREAMER
    return Finding("GStreamer", found, "Install 1.22 or later." if too_old else None)


def forget_plugins() -> str:
    """GStreamer remembers what a plugin could not do, also after the cause is gone."""
    registry = os.environ.get("GST_REGISTRY_1_0") or os.environ.get("GST_REGISTRY")
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return f"Delete {registry or f'{cache}/gstreamer-1.0/registry.*.bin'}."


def check_plugin() -> Finding:
    Gst = gstreamer()
    plugins = Gst.Registry.get().get_plugin_list()
    ours = [plugin for plugin in plugins if (plugin.get_filename() or "").endswith(PLUGIN_FILE)]
    if not ours:
        remedy = f"Install it, or add the folder of {PLUGIN_FILE} to GST_PLUGIN_PATH."
        return Finding("Plugin", "not in GStreamer's folders", remedy)

    path = ours[0].get_filename()
    if error := load_error(path):
        remedy = "Build it again on this machine."
        if "cannot open shared object" in error:
            remedy = "Install that library, or add its folder to LD_LIBRARY_PATH."
        return Finding("Plugin", f"{path} does not load: {error}", f"{remedy} {forget_plugins()}")
    if not Gst.ElementFactory.find("cudamedian"):
        remedy = f"{forget_plugins()} If it stays so, build it against this GStreamer."
        return Finding("Plugin", f"{path} is on GStreamer's blacklist", remedy)
    return Finding("Plugin", f"{ours[0].get_version()}, {path}")


def try_backend(backend: str) -> tuple[Any, ...]:
    """What the elements measure on one frame."""
    Gst, pipeline = gstreamer(), parse(TRIAL.format(backend))
    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.ERROR
    for _ in range(TRIAL_SECONDS):
        if message := pipeline.get_bus().timed_pop_filtered(Gst.SECOND, wanted):
            pipeline.set_state(Gst.State.NULL)
            if message.type == Gst.MessageType.ERROR:
                raise Failure(cause_of(message))
            return tuple(map(message.get_structure().get_value, ("y-sum", "y-min", "y-max")))
    raise Failure(f"No frame came for {TRIAL_SECONDS} s.")


def check_backends() -> Iterator[Finding]:
    try:
        expected = try_backend("cpu")
    except Failure as error:
        yield Finding("CPU backend", str(error), "Install gstreamer1.0-plugins-base.")
        return
    yield Finding("CPU backend", "works")
    try:
        if (measured := try_backend("cuda")) != expected:
            raise Failure(f"It measures {measured} where the CPU measures {expected}.")
        yield Finding("GPU backend", "works, and agrees with the CPU")
    except Failure as error:
        remedies = (remedy for sign, remedy in TRIAL_REMEDIES.items() if sign in str(error))
        yield Finding("GPU backend", str(error), next(remedies, "See the page Troubleshooting."))


def check_typelib() -> Finding:
    try:
        typelib("GstVideo")
    except ImportError:
        return Finding("Video typelib", "none", "Install gir1.2-gst-plugins-base-1.0.")
    return Finding("Video typelib", "found")


def check_stock_elements() -> Finding:
    find = gstreamer().ElementFactory.find
    missing = {name: p for p, names in STOCK.items() for name in names.split() if not find(name)}
    if not missing:
        return Finding("Stock elements", "all that the tools use")
    packages = " ".join(dict.fromkeys(missing.values()))
    return Finding("Stock elements", f"no {', '.join(missing)}", f"Install {packages}.")


def check_codecs(role: str, driver_library: str) -> Iterator[Finding]:
    """`role` is decoder or encoder. The elements are in the order in which GStreamer picks them."""
    Gst, decodes = gstreamer(), role == "decoder"
    Factory = Gst.ElementFactory
    kind = Gst.ELEMENT_FACTORY_TYPE_DECODER if decodes else Gst.ELEMENT_FACTORY_TYPE_ENCODER
    factories = [
        factory
        for factory in Factory.list_get_elements(kind, Gst.Rank.MARGINAL if decodes else 0)
        if {"Video", "Image"} & set(factory.get_metadata("klass").split("/"))
    ]
    factories.sort(key=lambda factory: (-factory.get_rank(), factory.get_name()))
    side = Gst.PadDirection.SINK if decodes else Gst.PadDirection.SRC
    for codec, (caps, *packages) in CODECS.items():
        suitable = Factory.list_filter(factories, Gst.Caps.from_string(caps), side, False)
        names = ", ".join(factory.get_name() for factory in suitable)
        remedy = None if names else f"Install {packages[not decodes]}."
        yield Finding(f"{codec} {role}s", names or "none", remedy)

    name = f"NVIDIA {role}s"
    if ours := [f.get_name() for f in factories if f.get_plugin_name() == "nvcodec"]:
        yield Finding(name, ", ".join(ours))
    elif not Gst.Registry.get().find_plugin("nvcodec"):
        yield Finding(name, "no plugin nvcodec", "Install gstreamer1.0-plugins-bad.")
    elif error := load_error(driver_library):
        remedy = "It comes with the driver. Give a container NVIDIA_DRIVER_CAPABILITIES=all."
        yield Finding(name, error, remedy)
    else:
        remedy = (
            f"Some GPUs have none. If this one has, GStreamer must look again. {forget_plugins()}"
        )
        yield Finding(name, "none", remedy)


def check_all() -> Iterator[Finding]:
    yield from check_driver()
    yield (found := check_gstreamer())
    yield check_library()
    if not found.remedy:
        yield (found := check_plugin())
        if not found.remedy:
            yield Finding("CUDA libraries", loaded_file("libcufft") or "none in this build")
            yield from check_backends()
        yield check_typelib()
        yield check_stock_elements()
        yield from check_codecs("decoder", "libnvcuvid.so.1")
        yield from check_codecs("encoder", "libnvidia-encode.so.1")
    path = shutil.which("parallel")
    yield Finding("GNU parallel", path or "none", None if path else "For batch, install parallel.")


def run(options: argparse.Namespace) -> int:
    findings = []
    # Each is printed at once, so that the last line shows where a broken driver hangs.
    for finding in check_all():
        findings.append(finding)
        if not options.json:
            print(f"{'!' if finding.remedy else ' '} {finding.name:<16}{finding.found}", flush=True)
            if finding.remedy:
                print(f"{'':18}-> {finding.remedy}", flush=True)

    good = {finding.name for finding in findings if not finding.remedy}
    status = 1 if not good >= NEEDED else 0 if "GPU backend" in good else 2
    if options.json:
        print_json({"verdict": VERDICTS[status], "checks": list(map(dataclasses.asdict, findings))})
    else:
        print(f"\n{VERDICTS[status]}")
    return status
