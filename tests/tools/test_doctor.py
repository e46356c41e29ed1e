"""cudavision doctor, on machines that lack one thing or another."""

import json
import os
import subprocess
import sys

import pytest

import support

DRIVER = """
#include <string.h>
int cuDriverGetVersion (int *version) { *version = 11080; return 0; }
int cuInit (unsigned flags) { return INIT; }
int cuGetErrorString (int code, const char **text) { *text = "it is unwell"; return 0; }
int cuDeviceGetCount (int *count) { *count = 2; return 0; }
int cuDeviceGet (int *device, int index) { *device = index; return 0; }
int cuDeviceGetName (char *name, int n, int gpu) { strcpy (name, gpu ? "New" : "Old"); return 0; }
int cuDeviceGetAttribute (int *value, int which, int gpu) {
  *value = which == 75 ? 6 + 2 * gpu : 1;
  return 0;
}
"""


def run_doctor(*options, **env):
    # GLib warns of a plugin that does not load. Other tests need the registry as it is.
    own = {"G_DEBUG": "", "GST_REGISTRY_UPDATE": "yes" if "GST_REGISTRY" in env else "no"}
    command = [sys.executable, "-m", "cudavision", "doctor", *options]
    done = support.run(command, ok=None, env={**support.python_environment(), **own, **env})
    assert "Traceback" not in done.stderr, done.stderr
    return done


def doctor(**env):
    """The status, and what it found and advises, by name."""
    done = run_doctor("--json", **env)
    checks = json.loads(done.stdout)["checks"]
    return done.returncode, {check["name"]: (check["found"], check["remedy"]) for check in checks}


def first_on(variable, folder):
    return {variable: f"{folder}:{support.python_environment()[variable]}"}


def compile_library(path, source, *flags):
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", path, *flags]
    subprocess.run(command, input=source, text=True, check=True)


def only_plugins_of(folder):
    return {
        "GST_PLUGIN_PATH": str(folder),
        "GST_PLUGIN_SYSTEM_PATH": "",
        "GST_REGISTRY": str(folder / "registry"),
    }


def test_it_finds_the_gpu_and_its_decoders(decoder):
    status, checks = doctor()
    assert status == 0 and checks["GPU backend"][1] is None, checks
    assert "for CUDA 1" in checks["Driver"][0] and checks["Driver"][1] is None, checks
    assert "compute capability" in checks["GPU 0"][0] and checks["GPU 0"][1] is None, checks
    assert "libcufft" in checks["CUDA libraries"][0], checks
    for name in "NVIDIA decoders", "H.264 decoders":
        assert "nvh264dec" in checks[name][0], checks


def test_without_a_gpu_it_says_why_and_that_the_cpu_works():
    done = run_doctor(CUDA_VISIBLE_DEVICES="")
    lines = done.stdout.splitlines()
    assert done.returncode == 2 and "CPU only" in lines[-1], done.stdout
    assert "  CPU backend     works" in lines
    assert f"  Plugin          0.1.0, {support.BUILD}/gst/libgstcudavision.so" in lines
    assert any(line.startswith("  JPEG decoders") and "jpegdec" in line for line in lines)
    (place,) = (i for i, line in enumerate(lines) if line.startswith("! GPU backend"))
    assert "needs a usable GPU" in lines[place]
    assert "-> Build the plugin" in lines[place + 1] or "-> Mend the driver" in lines[place + 1]


# A bundle's host has no compiler, and needs no more processes.
if not support.IN_BUNDLE:

    def test_it_needs_no_pygobject_numpy_c_library_or_driver(tmp_path):
        for module in "gi", "numpy":
            (tmp_path / f"{module}.py").write_text("raise ImportError('not here')")
        for library in "libcuda.so.1", "libgstcudavision-1.0.so.0":
            (tmp_path / library).touch()
        env = {**first_on("PYTHONPATH", tmp_path), **first_on("LD_LIBRARY_PATH", tmp_path)}
        status, checks = doctor(**env)
        assert status == 1 and "python3-gi" in checks["GStreamer"][1]
        assert "LD_LIBRARY_PATH" in checks["C library"][1] and "--gpus all" in checks["Driver"][1]

    @pytest.mark.parametrize("works", [True, False])
    def test_it_reads_the_driver(works, tmp_path):
        compile_library(tmp_path / "libcuda.so.1", DRIVER, f"-DINIT={0 if works else 100}")
        (tmp_path / "gi.py").write_text("raise ImportError('The stand-in is too small for it')")
        env = {**first_on("PYTHONPATH", tmp_path), **first_on("LD_LIBRARY_PATH", tmp_path)}
        _, checks = doctor(**env, CUDA_VISIBLE_DEVICES="9")
        assert checks["Driver"][0] == f"{tmp_path}/libcuda.so.1, for CUDA 11.8"
        assert "525" in checks["Driver"][1]
        if works:
            assert checks["GPU 0"][0] == "Old, compute capability 6.1" and checks["GPU 0"][1]
            assert checks["GPU 1"] == ("New, compute capability 8.1", None)
        else:
            assert "it is unwell" in checks["GPU"][0] and 'which is "9"' in checks["GPU"][1]

    def test_it_names_the_packages_of_a_bare_gstreamer(tmp_path):
        status, checks = doctor(**only_plugins_of(tmp_path))
        assert status == 1 and "GST_PLUGIN_PATH" in checks["Plugin"][1]
        assert "gstreamer1.0-plugins-good" in checks["Stock elements"][1]
        assert checks["H.264 decoders"] == ("none", "Install gstreamer1.0-libav.")
        assert checks["NVIDIA decoders"][1] == "Install gstreamer1.0-plugins-bad."

    def test_it_finds_why_a_plugin_is_on_the_blacklist_and_when_that_is_out_of_date(tmp_path):
        plugins, libraries = tmp_path / "plugins", tmp_path / "libraries"
        plugins.mkdir(), libraries.mkdir()
        compile_library(libraries / "libneeded.so", "")
        # The real plugin comes with this one, which needs one more library.
        real = support.BUILD / "gst/libgstcudavision.so"
        linked = "-Wl,--no-as-needed", f"-L{libraries}", "-lneeded", real
        compile_library(plugins / real.name, "", *linked)
        env = only_plugins_of(plugins)

        status, checks = doctor(**env)
        assert status == 1 and "libneeded.so: cannot open" in checks["Plugin"][0]
        assert "Install that library" in checks["Plugin"][1]

        env |= first_on("LD_LIBRARY_PATH", f"{libraries}:{real.parent}")
        status, checks = doctor(**env)
        assert status == 1 and "blacklist" in checks["Plugin"][0]
        assert checks["Plugin"][1].startswith(f"Delete {plugins}/registry.")
        os.unlink(plugins / "registry")
        assert doctor(**env)[1]["Plugin"][1] is None
