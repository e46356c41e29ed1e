"""What the scripts install, and what Meson compiles for, on machines that stand-ins play."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import IN_BUNDLE, ROOT

__test__ = not IN_BUNDLE

CODES = {
    "11.8": "50 61 70 75 80 86 87 89 90",
    "12.0": "50 61 70 75 80 86 87 89 90",
    "12.8": "50 61 70 75 80 86 87 89 90 100 101 120",
    "13.0": "75 80 86 87 88 89 90 100 110 103 120 121",
}
TOOLKIT_PLAN = """\
Inst libnvidia-ml-dev (12.4.127~12.4.1-2 Debian:13.8/stable [amd64])
Inst nvidia-cuda-toolkit (12.4.131~12.4.1-2 Debian:13.8/stable [amd64])
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The system's programs without NVIDIA's, which a stand-in could replace but not hide."""
    folder = tmp_path_factory.mktemp("programs")
    for path in Path("/usr/bin").iterdir():
        if path.name not in ("nvcc", "nvidia-smi"):
            (folder / path.name).symlink_to(path)
    return folder


class Machine:
    def __init__(self, folder, programs):
        self.folder = folder
        self.toolkit = folder / "opt/cuda"
        self.environment = {
            "PATH": f"{folder}/bin:{programs}",
            "CUDAVISION_BUILD": str(folder / "build"),
        }

    def program(self, path, script):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/bash\n{script}\n")
        path.chmod(0o755)
        return path

    def driver(self, version, *capabilities):
        self.program(
            "bin/nvidia-smi",
            f"for gpu in {' '.join(capabilities)}; do"
            f" [[ $1 == *=compute_cap ]] && echo $gpu || echo {version}; done",
        )

    def nvcc(self, version, path="bin/nvcc"):
        return self.program(
            path,
            f"""case $1 in
            --version) echo "Cuda compilation tools, release {version}, V{version}.1" ;;
            --list-gpu-code) printf 'sm_%s\\n' {CODES[version]} ;;
            --dryrun) echo '#$ TOP={self.folder}' >&2 ;;
            esac""",
        )

    def run(self, *command):
        return subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )


class Distribution(Machine):
    """Whatever would change the system prints a line that starts with RAN."""

    def __init__(self, folder, programs):
        super().__init__(folder, programs)
        self.offer(gstreamer="1.24.2-1", toolkit="12.4.131~12.4.1-2")
        self.program("bin/sudo", 'exec "$@"')
        self.program("bin/dpkg-query", "echo installed")
        self.program("bin/ninja", "echo RAN ninja")
        self.program(
            "bin/meson",
            """echo RAN meson "${@:1:$#-2}"
            rm -rf "$CUDAVISION_BUILD"; mkdir "$CUDAVISION_BUILD"
            touch "$CUDAVISION_BUILD/build.ninja" """,
        )
        self.program(
            "bin/pip",
            f"""echo RAN pip "${{@: -1}}"
            umask 077
            mkdir -p "${{@: -2:1}}"/nvidia/cu13/{{bin,lib}} && cd "${{@: -2:1}}/nvidia/cu13" || exit
            touch lib/libcufft.so.12 lib/libcupti.so.13
            cp {self.nvcc("13.0", "wheel/nvcc")} bin""",
        )

    def offer(self, gstreamer="1.24.2-1", toolkit="(none)", plan=""):
        self.program(
            "bin/apt-cache",
            f"[[ $2 == nvidia-cuda-toolkit ]] && echo '  Candidate: {toolkit}'"
            f" || echo '  Candidate: {gstreamer}'",
        )
        self.program(
            "bin/apt-get",
            f"""case $* in
            *--simulate*) echo {shlex.quote(TOOLKIT_PLAN + plan)} ;;
            *--print-uris*) echo "Need to get 1911 MB of archives." ;;
            *nvidia-cuda-toolkit) echo RAN apt-get "$@"; cp {self.nvcc("12.0", "deb/nvcc")} bin ;;
            *) echo RAN apt-get "$@" ;;
            esac""",
        )

    def prepare(self, ok=True):
        done = self.run(
            "bash",
            "-euo",
            "pipefail",
            "-c",
            '. "$0"; own_toolkit=$1; nvcc_places=(nvcc); prepare',
            ROOT / "tools/setup.sh",
            self.toolkit,
        )
        assert ok == (done.returncode == 0), done.stdout
        return done.stdout


def actions(printed):
    return re.findall(r"(?m)^RAN (.*)", printed)


@pytest.fixture
def system(tmp_path, programs):
    return Distribution(tmp_path, programs)


def test_nothing_of_cuda_is_installed_without_a_driver(system):
    assert system.prepare() == "RAN meson setup\nRAN ninja\n"
    assert system.prepare() == "RAN ninja\n"


@pytest.mark.parametrize("old_nvcc", [False, True])
def test_a_recent_driver_gets_cuda_13_once(system, old_nvcc):
    system.driver("580.65.06", "6.1", "12.0")
    if old_nvcc:
        system.nvcc("11.8")
    printed = system.prepare()
    assert re.match(rf".*CUDA 13\.0 .* {system.toolkit}: \d+ MB to download", printed)
    pip, meson, _ = actions(printed)
    assert re.fullmatch(r"pip cuda-toolkit\[nvcc,.*cufft.*\]==13\.0\.\d", pip)
    assert meson == f"meson setup -Dnvcc={system.toolkit}/bin/nvcc"
    assert os.readlink(system.toolkit / "lib/libcufft.so") == "libcufft.so.12"
    assert all(path.stat().st_mode & 0o004 for path in system.toolkit.parent.rglob("*"))
    assert system.prepare() == "RAN ninja\n"


def test_a_build_whose_toolkit_is_too_new_is_set_up_again_with_another(system):
    system.driver("550.163.01", "8.9")
    system.nvcc("13.0")
    assert "needs NVIDIA driver 580" in system.prepare()
    assert not [action for action in actions(system.prepare()) if "meson" in action]

    earlier = system.nvcc("12.8", "cuda-12/nvcc")
    system.environment["PATH"] = f"{earlier.parent}:{system.environment['PATH']}"
    assert f"meson setup --wipe -Dnvcc={earlier}" in actions(system.prepare())
    assert not [action for action in actions(system.prepare()) if "meson" in action]


def test_a_build_for_the_cpu_is_set_up_again_when_a_driver_comes(system):
    system.prepare()
    system.driver("580.65.06", "7.5")
    assert f"meson setup --wipe -Dnvcc={system.toolkit}/bin/nvcc" in actions(system.prepare())
    assert system.prepare() == "RAN ninja\n"


def test_a_build_that_was_set_up_by_hand_gets_no_toolkit(system):
    system.driver("580.65.06", "7.5")
    system.run("meson", "setup", "-Dcuda=disabled", "build", ".")
    assert system.prepare() == "RAN ninja\n"


def test_a_failed_download_stops_and_leaves_nothing(system):
    system.driver("580.65.06", "8.9")
    system.program("bin/pip", "exit 1")
    printed = system.prepare(ok=False)
    assert "could not be downloaded" in printed
    assert not actions(printed) and not system.toolkit.parent.exists()


@pytest.mark.parametrize("plan", ["", "Inst libcuda1 (550.163.01-2 Debian:13.8/stable [amd64])"])
def test_an_older_driver_gets_the_toolkit_of_the_distribution(system, plan):
    system.driver("550.163.01", "8.6")
    system.offer(toolkit="12.4.131~12.4.1-2", plan=plan)
    assert re.search(
        r"toolkit 12\.4.*\nNeed to get 1911 MB.*\nRAN apt-get install .*--no-remove.*\n"
        rf"RAN meson setup -Dnvcc={system.folder}/bin/nvcc\n",
        system.prepare(),
    )


def assert_cpu_only(system, cause):
    printed = system.prepare()
    assert re.match(f"The elements will run on the CPU only: .*{cause}", printed)
    assert actions(printed) == ["meson setup", "ninja"]


@pytest.mark.parametrize(
    "plan",
    [
        "Remv nvidia-driver-570 [570.86.10-0ubuntu1]",
        "Inst libnvidia-compute-535 (535.183.01-0ubuntu1 Ubuntu:24.04/noble [amd64])",
        "Inst libcuda1 [570.86.10-1] (575.51.03-1 NVIDIA [amd64])",
        "Inst nvidia-installer-cleanup (20240109+1 Debian:13.8/stable [amd64])",
    ],
)
def test_apt_may_not_change_the_driver(system, plan):
    system.driver("570.86.10", "8.6")
    system.offer(toolkit="12.0.140~12.0.1-4build4", plan=plan)
    assert_cpu_only(system, rf"would change the driver .*\({plan.split()[1]}\)")


@pytest.mark.parametrize(
    "driver, capability, toolkit, cause",
    [
        ("520.61.05", "8.6", "12.0.140", "driver 520.61.05 is too old"),
        ("580.65.06", "7.0", "12.0.140", r"7\.0\) is older than Turing"),
        ("525.60.13", "7.5", "(none)", "multiverse.*non-free"),
        ("535.247.01", "7.5", "11.8.89~11.8.0-5", r"\(11\.8\.89\) is older than 12\.0"),
    ],
)
def test_a_machine_that_can_have_no_toolkit_is_told_why(system, driver, capability, toolkit, cause):
    system.driver(driver, capability)
    system.offer(toolkit=toolkit)
    assert_cpu_only(system, cause)


def test_a_driver_that_does_not_work_is_quoted(system):
    system.program("bin/nvidia-smi", "echo Driver/library version mismatch; exit 18")
    assert_cpu_only(system, "version mismatch")


@pytest.mark.parametrize(
    "driver, cuda, suits",
    [("575.51.03", "13.0", False), ("580.65.06", "13.0", True), ("525.60.13", "12.8", True)],
)
def test_a_toolkit_that_is_present_is_kept_and_compared_with_the_driver(
    system, driver, cuda, suits
):
    system.driver(driver, "8.9")
    nvcc = system.nvcc(cuda)
    printed = system.prepare()
    assert actions(printed) == [f"meson setup -Dnvcc={nvcc}", "ninja"]
    assert suits != (
        f"CUDA 13, which needs NVIDIA driver 580 or later, but this is {driver}" in printed
    )
    assert suits != ("CPU only" in printed)


@pytest.mark.parametrize("script", ["pipelines/demo", "tests/run", "tools/package"])
def test_an_old_system_is_told_so_before_anything_is_installed(system, script):
    system.offer(gstreamer="1.20.3-0ubuntu1.1")
    system.program("bin/dpkg-query", "exit 1")
    done = system.run(ROOT / script)
    assert done.returncode == 1 and not actions(done.stdout)
    assert "too old: it has GStreamer 1.20.3, and the plugin needs 1.22" in done.stdout


def test_a_script_builds_only_without_a_build_and_without_an_installed_plugin(system):
    checkout = system.folder / "checkout"
    for folder in "tools", "pipelines":
        shutil.copytree(ROOT / folder, checkout / folder)
    del system.environment["CUDAVISION_BUILD"]

    def start():
        script = (
            '. "$0"; own_toolkit=$1; nvcc_places=(nvcc); use_plugin; echo RAN "[$GST_PLUGIN_PATH]"'
        )
        helper = checkout / "pipelines/.lib/plugin.sh"
        return actions(system.run("bash", "-ec", script, helper, system.toolkit).stdout)

    system.program("bin/gst-inspect-1.0", "exit 0")
    assert start() == ["[]"]
    system.program("bin/gst-inspect-1.0", "exit 1")
    assert start() == ["meson setup", "ninja", f"[{checkout}/build/gst]"]
    for library in "libgstcudavision.so", "api/libgstcudavision-1.0.so.0":
        system.program(f"checkout/build/gst/{library}", "")
    assert start() == [f"[{checkout}/build/gst]"]
    system.driver("580.65.06", "7.5")
    assert f"meson setup --wipe -Dnvcc={system.toolkit}/bin/nvcc" in start()


@pytest.fixture
def builder(tmp_path, programs):
    """Has the real Meson, and libraries that are enough to be found."""
    machine = Machine(tmp_path, programs)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libcudart_static.a").write_text("!<arch>\n")
    machine.run("cc", "-shared", "-xc", "/dev/null", "-o", "lib/libcufft.so").check_returncode()
    return machine


def set_up(builder, *options):
    return builder.run("meson", "setup", "-Dtests=false", *options, "build", ROOT)


def targets(builder, file):
    """Such as "80:sm_90 80:compute_80", for native code and PTX from the source for 8.0."""
    rules = (builder.folder / "build/build.ninja").read_text()
    command = re.search(rf"COMMAND = .*/{file} .*", rules)[0]
    return " ".join(map(":".join, re.findall(r"arch=compute_(\d+),code=(\w+)", command)))


def test_all_has_every_generation_and_compiles_each_variant_of_a_source_once(builder):
    builder.nvcc("13.0")
    set_up(builder, "-Dgpu_archs=all").check_returncode()
    assert [targets(builder, file) for file in ("gray.cu", "few.cu")] == [
        "75:sm_75 75:sm_80 75:sm_90 75:sm_100 75:sm_120 75:compute_75",
        "75:sm_75 80:sm_80 90:sm_90 90:sm_100 90:sm_120 90:compute_90",
    ]


@pytest.mark.parametrize(
    "cuda, gpus, expected, warning",
    [
        ("12.0", ["8.9", "7.5", "8.9"], "89:sm_89 75:sm_75 89:compute_89", None),
        ("12.8", ["10.3"], "100:sm_100 100:compute_100", None),
        ("12.0", ["12.0"], "90:sm_90 90:compute_90", "no native code"),
        ("12.0", ["6.1", "8.6"], "86:sm_86 86:compute_86", "older than Turing"),
    ],
)
def test_auto_takes_the_nearest_code_that_nvcc_knows(builder, cuda, gpus, expected, warning):
    builder.nvcc(cuda)
    builder.driver("570.86.10", *gpus)
    printed = set_up(builder).stdout
    assert targets(builder, "few.cu") == expected
    assert re.findall("no native code|older than Turing", printed) == [warning] * bool(warning)


@pytest.mark.parametrize("cuda", ["auto", "enabled"])
def test_meson_says_that_cuda_11_is_too_old(builder, cuda):
    builder.nvcc("11.8")
    done = set_up(builder, f"-Dcuda={cuda}")
    assert "CUDA 11.8, which is too old" in done.stdout
    assert (done.returncode == 0) == ("cpu only" in done.stdout) == (cuda == "auto")
