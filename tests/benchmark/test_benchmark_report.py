"""The benchmark's measuring and reporting steps. All figures here are made up."""

import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import opencv
import pytest
import tables
import targets
from results import SIZES, Results
from skimage.metrics import structural_similarity

from support import BUILD, CLIP, IN_BUNDLE, ROOT, python_environment
from support import run as run_program

GPU = "Test GPU"
PACED = {"streams": 140, "seconds": 60, "median_us": 100, "percentile_99_us": 200}
PAGES = "performance.md", "benchmarks.md"


def step(name, *arguments, build=BUILD):
    env = {**os.environ, "CUDAVISION_BUILD": str(build)}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [f"{ROOT}/tests", os.getenv("PYTHONPATH")]))
    command = [sys.executable, ROOT / f"tests/benchmark/{name}.py", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def kernel(name, size="4K", **figures):
    width, height = SIZES[size]
    usual = {"time": 10, "copy": 8, "npp": 4000, "device": GPU}
    return {"name": name, "width": width, "height": height, **usual, **figures}


def pipeline(case, gstreamer="1.28.3", **figures):
    width = targets.PIPELINES[case][2]
    usual = {"device": GPU, "backend": "cuda", "width": width, "height": width * 9 // 16}
    counts = {"streams": 16, "frames": 100000, "chain_mb": 40, "early_mb": 900, "late_mb": 900}
    return {"case": case, "gstreamer": gstreamer, **usual, **counts, "baseline": 1000, **figures}


def run_of(kernels=(), opencv=(), pipelines=()):
    return {"kernels": list(kernels), "opencv": list(opencv), "pipelines": list(pipelines)}


def network_run(ours=(), theirs=(), part="networks"):
    """As that part writes it. The arguments change every row of ours and of CV-CUDA."""
    rows = [kernel(t.name, t.size, launched=12, **dict(ours)) for t in targets.QUEUED[part]]
    peer = {"time": 30, "route": "fast", "differing": 0.16, "largest": 2, "device": "CV-CUDA 9"}
    pipelines = {
        "networks": [pipeline("tensors", rate=970), pipeline("batches", rate=790)],
        "cameras": [pipeline("watching", rate=970, chain_mb=101)],
        "inspection": [pipeline("inspection", rate=499, chain_mb=300)],
    }
    return {
        **run_of(pipelines=pipelines[part]),
        part: rows,
        "cvcuda": [{**row, **peer, **dict(theirs)} for row in rows],
    }


def whole_run():
    ftp = {"with_transfers": 20, "cpu": 5000, "largest_difference": 1e-6, "other_pixels": 0}
    rows = [kernel(target.name, size) for size in SIZES for target in targets.AT_EVERY_SIZE]
    more = ["Erosion 3, disc, RGB", "Size 5, fft", "Something new"]
    run = run_of(
        [*rows, *map(kernel, more), kernel("cudaftp", "1080p", memory_mb=7, **ftp)],
        [{**row, "time": 70000, "device": "Test CPU"} for row in rows],
        [pipeline("streams", rate=960)],
    )
    return {**run, "doubles": [{"name": f"k{n}", "per_pixel": n} for n in (0, 0.001, 0.25)]}


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "pictures").mkdir()
    for name in PAGES:
        shutil.copy(ROOT / "docs" / name, tmp_path)
    return tmp_path


def report(docs, *runs):
    for i, run in enumerate(runs):
        (docs / f"run {i}.json").write_text(json.dumps(run))
    return step("report", "--docs", docs, *(docs / f"run {i}.json" for i in range(len(runs))))


@pytest.mark.parametrize(
    "label, figures, status",
    [
        ("Median 3", {"npp": 60}, "met"),
        ("Median 3", {"npp": 59.9}, "short"),
        ("Median 3", {"npp": None}, "not judged"),
        ("NV12 to RGB", {"npp": 30, "copy": 7.7}, "met"),
        ("NV12 to RGB", {"npp": 29, "copy": 7.7}, "short"),
        ("NV12 to RGB", {"npp": None, "copy": 7.6}, "short"),
        ("CLAHE, noise", {"copy": 2, "npp": None}, "met"),
        ("CLAHE, noise", {"copy": 1.99, "npp": None}, "short"),
        ("1000 corners, block 5", {"npp": 9.9}, "short"),
        ("Best match of 64x64", {"size": "1080p", "npp": 20}, "met"),
        ("Best match of 64x64", {"size": "4K", "npp": 20}, "not judged"),
        ("cudaftp", {"size": "1080p", "time": 800}, "met"),
        ("cudaftp", {"size": "1080p", "time": 801}, "short"),
    ],
)
def test_a_kernel_is_held_to_its_target(label, figures, status):
    (target,) = (target for target in targets.KERNELS if target.label == label)
    verdicts = targets.judge_kernels(Results().add(run_of([kernel(target.name, **figures)])))
    assert verdicts[targets.KERNELS.index(target)].status == status


@pytest.mark.parametrize("cvcuda, ratio", [(30, "3.0x"), (9000, "400x")])
def test_the_speed_up_is_against_the_faster_peer(cvcuda, ratio):
    ours = kernel("Gaussian 15, GRAY8")
    shown = tables.kernel_targets(
        Results().add({**run_of([ours]), "cvcuda": [{**ours, "time": cvcuda}]})
    )
    assert f"| 4000 | {tables.number(cvcuda)} | | {ratio} | 2 copies |" in shown


def test_fftw_is_timed_on_the_padded_size_and_shown_beside_cudaftp():
    command = [sys.executable, ROOT / "tests/benchmark/fftw_peer.py", "96x80"]
    peer = json.loads(run_program(command, env=python_environment()).stdout)
    figures = {"cpu": 5e4, "largest_difference": 0, "other_pixels": 0, "memory_mb": 7}
    ours = kernel("cudaftp", "1080p", fft_size=[96, 80], **figures)
    shown = tables.profilometry(Results().add({**run_of([ours]), "fftw": [peer]}))
    assert peer["time"] > 0 and f"| 50.0 | {tables.milliseconds(peer['time'])} |" in shown


@pytest.mark.parametrize(
    "label, ours, cvcuda, status",
    [
        ("640x640 tensor, letterbox", {"npp": 60}, 20, "met"),
        ("640x640 tensor, letterbox", {"npp": 60}, 19.9, "short"),
        ("640x640 tensor, stretched", {"npp": 59.9}, 20, "short"),
        ("640x640 tensor, stretched", {"npp": 60}, None, "not judged"),
        ("64 regions to 224x224", {"copy": 6.6}, None, "short"),
        ("RGB to 1080p, area", {"npp": 10}, 10, "met"),
        ("RGB to 1080p, area", {"npp": 9.9}, 30, "short"),
        ("RGB to 1080p, linear", {"npp": 30}, 9.9, "short"),
        ("RGB to 1080p, lanczos", {"npp": 1}, 20, "met"),
        ("Hiding 16 regions, blur", {"copy": 4}, None, "met"),
        ("Drawing 16 regions", {"copy": 3.9}, None, "short"),
    ],
)
def test_a_row_for_networks_is_held_to_its_target(label, ours, cvcuda, status):
    verdicts = targets.judge_queued(Results().add(network_run(ours, {"time": cvcuda})), "networks")
    assert dict(zip((t.label for t in targets.NETWORKS), verdicts))[label].status == status


@pytest.mark.parametrize(
    "case, figures, status",
    [
        ("tensors", {"rate": 949}, "short"),
        ("batches", {"rate": 800}, "met"),
        ("batches", {"rate": 799}, "short"),
        ("batches", {"rate": 999, "baseline": None}, "not judged"),
        ("streams", {"rate": 950}, "met"),
        ("streams", {"rate": 949, "gstreamer": "1.22.0"}, "short"),
        ("streams", {"rate": 999, "streams": 4}, "not judged"),
        ("streams", {"rate": 999, "chain": "cudamedian"}, "not judged"),
        ("streams", {"rate": 999, "width": 426}, "not judged"),
        ("streams", {"error": "Timed out"}, "failed"),
        ("device-frames", {"rate": 20000}, "met"),
        ("device-frames", {"rate": 19999}, "short"),
        ("device-frames", {"rate": 9999, "gstreamer": "1.22.0"}, "not judged"),
        ("host-cores", {"streams": 64, "baseline": 1, "cores": 1.19}, "met"),
        ("host-cores", {"streams": 64, "baseline": 1, "cores": 1.21}, "short"),
        ("host-cores", {"streams": 63, "baseline": 1, "cores": 1}, "not judged"),
        ("latency", {**PACED, "late": 1000}, "met"),
        ("latency", {**PACED, "late": 1001}, "short"),
        ("latency", {**PACED, "late": 0, "seconds": 6}, "not judged"),
        ("round-trip", {"rate": 700}, "met"),
        ("round-trip", {"rate": 699}, "short"),
        ("round-trip", {"rate": 700, "backend": "cpu"}, "not judged"),
        ("conversion", {"rate": 1001}, "met"),
        ("conversion", {"rate": 1000}, "short"),
        ("conversion", {"rate": 1000, "baseline": None}, "not judged"),
        ("memory", {"chain_mb": 100}, "met"),
        ("memory", {"chain_mb": 101}, "short"),
        ("memory", {"late_mb": 902}, "short"),
        ("memory", {"frames": 5000}, "not judged"),
    ],
)
def test_a_pipeline_is_held_to_its_target(case, figures, status):
    assert targets.judge_pipeline(pipeline(case, **figures)).status == status


def test_rows_find_their_tables():
    rows = [
        kernel("Median 31, beside NPP", time=800, npp=700000),
        kernel("Median 31, GRAY8", time=801, npp=None),
        kernel("Median 31, RGB", time=99.96, copy=16, npp=None),
        kernel("Median 31, RGB", "8K", time=5),
        kernel("CLAHE, GRAY16, flat", npp=None),
        kernel("Something | new, RGB", npp=25),
        kernel("Resize to half, area, RGB"),
    ]
    made = tables.make_all(Results().add(run_of(rows)))
    assert made["medians"].splitlines()[2:] == [
        "| Copy | 8.0 | 16.0 |",
        "| Median 31 | 800 (700000) | 100 |",
    ]
    assert "conversion" not in made
    assert "| GRAY16, flat | 10.0 |" in made["equalisation"]
    assert made["measurement"].endswith(r"| Something \| new, RGB | 10.0 | 8.0 | 25.0 | 2.5x |")


def test_every_target_has_a_counterpart_in_opencv(monkeypatch):
    monkeypatch.setattr(opencv, "SECONDS", 0.002)
    assert all(opencv.measure(target.name, 96, 72)["time"] > 0 for target in targets.AT_EVERY_SIZE)


def test_the_ssim_that_is_timed_is_wangs():
    a, b = (opencv.picture(fill, 96, 72) for fill in ("natural", "flat"))
    want = structural_similarity(a, b, gaussian_weights=True, use_sample_covariance=False)
    assert opencv.ssim(a, b) == pytest.approx(want, abs=1e-4)


@pytest.mark.parametrize(
    "content, cause", [(None, "No such file"), ("{", "not a result"), ("[]", "not a result")]
)
def test_a_file_that_is_no_result_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "run.json").write_text(content)
    done = step("report", "--print-only", tmp_path / "run.json")
    assert done.returncode == 1 and "run.json" in done.stderr and cause in done.stderr


FAKE_CHECK = """#!{python}
import json, re, sys
given = dict(argument[2:].split("=", 1) for argument in sys.argv[2:5])
print(json.dumps({{"device": "Test GPU", "cuda": "13.0"}}))
names = "Median 3, GRAY8", "Median 3, RGB", "All error measures (NPP: PSNR alone)", "SSIM"
if "--queued" in sys.argv:
    names = {{"paint": ["Drawing 16 regions, NV12"]}}.get(sys.argv[-1]) or sys.exit("broken")
times = {{"time": 10, "launched": 12, "copy": 8, "npp": 50}}
for name in names:
    if re.search(given["match"], name):
        size = {{key: int(given[key]) for key in ("width", "height")}}
        print(json.dumps({{"name": name, **size, **times}}))
sys.exit("out of memory" if given["width"] == "7680" else None)
"""


def put_check(build):
    check = build / "tests/check/check"
    check.parent.mkdir(parents=True)
    check.write_text(FAKE_CHECK.format(python=sys.executable))
    check.chmod(0o755)


def test_measuring_keeps_the_rows_of_a_program_that_fails(tmp_path):
    put_check(tmp_path)
    options = "--parts=kernels", "--match=Median|error", f"--output={tmp_path}/run.json"
    done = step("measure", *options, build=tmp_path)
    assert done.returncode == 1 and "out of memory" in done.stderr
    assert (
        "| Median 3 | 10.0 | 8.0 | 50.0 | | | 5.0x | 6x NPP | 5.00x NPP | **short** |"
        in done.stdout
    )

    run = json.loads((tmp_path / "run.json").read_text())
    assert [row["height"] for row in run["kernels"]] == [1080] * 2 + [2160] * 3 + [4320] * 2
    assert [verdict["status"] for verdict in run["targets"]] == ["short", "met"]
    assert run["errors"] == ["check ended with status 1"]


def measure_networks(folder, *arguments, build=BUILD):
    options = "--parts=networks", "--timeout=600", f"--clip={CLIP}", f"--output={folder}/run.json"
    brief = "--streams=2", "--seconds=0.01"
    done = step("measure", *options, "--", *brief, *arguments, build=build)
    assert (folder / "run.json").exists(), done.stderr
    run = json.loads((folder / "run.json").read_text())
    assert [row["case"] for row in run["pipelines"]] == ["tensors", "batches"], done.stderr
    tensors, batches = run["pipelines"]
    assert tensors["rate"] > 0 and batches["rate"] > 0 and batches["width"] == 426
    assert batches["baseline"] == tensors["baseline"] > 0
    return run, done.stdout


# Neither a bundle nor conda-forge's GStreamer has a software decoder.
if run_program(["gst-inspect-1.0", "--exists", "openh264dec"], ok=None).returncode == 0:

    def test_the_part_for_networks_goes_on_after_a_failure(tmp_path):
        put_check(tmp_path)
        for folder in "gst", "tests/benchmark":
            (tmp_path / folder).symlink_to(BUILD / folder)
        run, printed = measure_networks(tmp_path, "--cpu", build=tmp_path)
        assert "check resize ended with status 1" in run["errors"]
        assert "| Drawing 16 regions, 1080p | 10.0 | 8.0 | 50.0 | | 2.5 copies | 1.25" in printed
        assert re.search(r"batches in Python.*With the CPU, 426x240: 2 streams: \d+", printed)


def test_the_part_for_networks_runs_on_the_gpu(decoder, tmp_path):
    run, _ = measure_networks(tmp_path)
    assert not run["errors"]
    assert all(Results().add(run).queued("networks", t.name, t.size) for t in targets.NETWORKS)


def test_the_part_for_cameras_runs_on_the_gpu(decoder, tmp_path):
    options = "--parts=cameras", "--timeout=600", f"--clip={CLIP}", f"--output={tmp_path}/run.json"
    done = step("measure", *options, "--", "--streams=2", "--seconds=0.01")
    assert done.returncode == 0, done.stderr
    results = Results().add(json.loads((tmp_path / "run.json").read_text()))
    assert all(results.queued("cameras", t.name, t.size) for t in targets.CAMERAS)
    assert [(row["case"], row["rate"] > 0) for row in results.pipelines.values()] == [
        ("watching", True)
    ]


def test_the_part_for_inspection_runs_on_the_gpu(decoder, tmp_path):
    options = "--parts=inspection", "--timeout=600", f"--output={tmp_path}/run.json"
    match = "--match=^Bayer to RGB,|^Warp, lens, RGB$|rigid, NV12"
    done = step("measure", *options, match, "--", "--seconds=0.01")
    assert done.returncode == 0, done.stderr
    results = Results().add(json.loads((tmp_path / "run.json").read_text()))
    assert sum(bool(results.queued("inspection", t.name, t.size)) for t in targets.INSPECTION) == 4
    assert [row["rate"] > 0 for row in results.pipelines.values()] == [True]


def test_the_real_pipelines_and_opencv_reach_the_tables(tmp_path):
    chosen = "--parts=opencv,pipelines", "--sizes=1080p", "--match=^Integral"
    brief = "--cpu", "--shrink=20", "--seconds=0.01", "--timeout=300", "conversion"
    done = step("measure", *chosen, f"--output={tmp_path}/run.json", "--", *brief)
    assert done.returncode == 0, done.stderr
    assert re.search(r"\| Integral( \|){7} [\d.]+ \|", done.stdout)
    assert re.search(r"With the CPU, 192x108: \d+ frames/s.*not judged", done.stdout)


@pytest.mark.parametrize(
    "option, cause",
    [
        ("--parts=pipelines", "need --clip"),
        ("--parts=kernel", "not a list out of"),
        ("--match=(", "--match"),
        ("--clip=missing.264", "no file missing.264"),
    ],
)
def test_bad_options_stop_the_run_before_it_starts(tmp_path, option, cause):
    done = step("measure", option, f"--output={tmp_path}/run.json")
    assert done.returncode == 2 and cause in done.stderr and not list(tmp_path.iterdir())


# A bundle has no manual.
if not IN_BUNDLE:

    def both_pages(docs):
        return "\f".join((docs / name).read_text() for name in PAGES)

    def without_tables(page):
        return re.sub(r"(<!-- [\w-]+ -->\n).*?<!-- end -->", r"\1", page, flags=re.S)

    def test_runs_are_merged_into_the_manual(docs):
        before = both_pages(docs)
        older = [pipeline("streams", "1.22.0", error="No | frames\n")]
        again = [kernel("SSIM", time=129, npp=None)]
        runs = whole_run(), *(network_run(part=part) for part in targets.QUEUED)
        done = report(docs, *runs, run_of(again, pipelines=older))
        assert done.returncode == 0, done.stderr

        page = both_pages(docs)
        assert without_tables(page) == without_tables(before)
        # Every table of both pages is printed, so none keeps old figures.
        for text in re.findall(r"<!-- [\w-]+ -->\n(.*?)<!-- end -->", page, flags=re.S):
            assert text.strip() and text.strip() in done.stdout
        assert "Measured on: Test GPU; Test CPU." in page
        assert "| `k0.25` | 0.25 |\n| The other 2 | 0.00 |" in page
        assert "97.0% of 1000 decoding alone; 101 MB each | **short** |" in page
        assert "499 parts/s; 300 MB | **short** |" in page
        assert "| SSIM | 129 | 8.0 | | | 70000 | | 16 copies | 16.12 copies | **short** |" in page
        assert "1.28.3 | 95% of decoding alone | 960 frames/s, 96.0% of 1000" in page
        assert r"1.22.0 | 95% of decoding alone | No \| frames | **failed** |" in page
        words = set(ElementTree.parse(docs / "pictures/speed.svg").getroot().itertext())
        assert {"Median 31", "OpenCV, CPU", "129", "400x", "7000x"} <= words

    def test_pipelines_alone_leave_the_other_tables(docs):
        before = both_pages(docs)
        assert report(docs, run_of(pipelines=[pipeline("round-trip", rate=712)])).returncode == 0
        page = both_pages(docs)
        assert "712 frames/s" in page and not (docs / "pictures/speed.svg").exists()
        assert page.split("## Sizes")[1] == before.split("## Sizes")[1]

    def test_the_part_for_networks_leaves_the_other_tables(docs):
        def others(page):
            return re.sub(r"<!-- network.*?<!-- end -->", "", page, flags=re.S)

        before = both_pages(docs)
        done = report(docs, network_run({"device": "Other GPU", "differing": 0, "largest": 0}))
        assert done.returncode == 0, done.stderr
        page = both_pages(docs)
        assert others(page) == others(before) and not (docs / "pictures/speed.svg").exists()
        assert "Measured on: Other GPU; CV-CUDA 9." in page
        assert "bicubic | 10.0 | 8.0 | 4000 | 30.0 | 2x CV-CUDA | 3.00x CV-CUDA | met |" in page
        assert "bicubic, RGB | 10.0 | 12.0 | 8.0 | 4000 | 0% | 30.0 | 16% (2) | fast |" in page
        assert "790 frames/s, 79.0% of 1000 decoding alone | **short** |" in page

    @pytest.mark.parametrize(
        "run, lost, cause",
        [
            ({**network_run(), "networks": network_run()["networks"][1:]}, "", 'no row "Tensor'),
            (run_of([kernel("SSIM")]), "", 'no row "Integral" at 4K'),
            (run_of(pipelines=[pipeline("memory", chain="cudastats")]), "", "`cudastats`"),
            (whole_run(), "<!-- sizes -->", "lacks <!-- sizes -->"),
            (whole_run(), "<!-- end -->", "lacks <!-- targets -->"),
        ],
    )
    def test_the_manual_is_not_spoilt(docs, run, lost, cause):
        before = both_pages(docs).replace(lost, "", 1)
        for name, page in zip(PAGES, before.split("\f")):
            (docs / name).write_text(page)
        done = report(docs, run)
        assert done.returncode == 1 and cause in done.stderr and both_pages(docs) == before

    @pytest.mark.parametrize("lost, kept", [PAGES, PAGES[::-1]])
    def test_a_missing_page_leaves_the_other(docs, lost, kept):
        (docs / lost).unlink()
        before = (docs / kept).read_text()
        done = report(docs, whole_run())
        assert done.returncode == 1 and f"there is no {docs / lost}" in done.stderr
        assert (docs / kept).read_text() == before
