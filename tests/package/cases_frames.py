"""Pictures, results and arrays on the backend that $BACKEND names. test_package.py runs these."""

import gc
import importlib
import json
import math
import os
import threading

import cv2
import numpy as np
import pytest

import cudavision
import frames

BACKEND = os.environ["BACKEND"]
ON_GPU = BACKEND == "cuda"
LIBRARIES = ["cupy", "torch"] if ON_GPU else ["numpy"]
HEIGHT, WIDTH = 46, 70


@pytest.fixture(params=LIBRARIES)
def library(request):
    return importlib.import_module(request.param)


@pytest.fixture
def feed(tmp_path):
    def run(elements, format, pictures, then=None):
        data = [frames.pack(format, picture) for picture in pictures]
        (tmp_path / "in").write_bytes(b"".join(data))
        height, width = pictures[0][0].shape
        return cudavision.frames(
            f"filesrc location={tmp_path}/in blocksize={len(data[0])}"
            f" ! video/x-raw,format={format},width={width},height={height},framerate=25/1"
            f" ! {elements}",
            then,
        )

    return run


def to_host(tensor):
    if hasattr(tensor, "cpu"):
        return tensor.cpu().numpy()
    return tensor.get() if hasattr(tensor, "get") else tensor


def address_of(tensor):
    if hasattr(tensor, "data_ptr"):
        return tensor.data_ptr()
    return tensor.data.ptr if hasattr(tensor, "get") else tensor.ctypes.data


def read(library, array):
    tensor = library.from_dlpack(array)
    assert array.__dlpack_device__() == (2 if ON_GPU else 1, 0)
    assert address_of(tensor) == array.pointer, "the array was copied"
    values = to_host(tensor)
    assert (values.shape, values.dtype.name) == (array.shape, array.dtype)
    return values


# Makes a new frame on the backend, with the same picture.
COPY = f'cudaconvolve backend={BACKEND} kernel="0,0,0;0,1,0;0,0,0"'


@pytest.mark.parametrize("format", ["RGB", "BGR", "RGBA", "RGBP", "Y444", "GRAY8", "GRAY16_LE"])
def test_tensors_keep_their_pictures(library, format, feed):
    """Only views are kept. A frame that went back to its pool would be overwritten."""
    pictures = [frames.noise(format, HEIGHT, WIDTH, seed) for seed in range(12)]
    views = [library.from_dlpack(frame)[:] for frame in feed(COPY, format, pictures)]
    gc.collect()
    want = np.array(pictures)
    if format not in ("RGBP", "Y444"):
        want = want[:, :: -1 if format == "BGR" else 1].transpose(0, 2, 3, 1).squeeze()
    np.testing.assert_array_equal([to_host(view) for view in views], want)


def test_subsampled_pictures_come_in_planes(library, feed):
    y, u, v = picture = frames.noise("NV12", HEIGHT + 1, WIDTH + 1)
    (frame,) = feed(COPY, "NV12", [picture])
    np.testing.assert_array_equal(read(library, frame.plane(0)), y)
    np.testing.assert_array_equal(read(library, frame.plane(1)), np.dstack([u, v]))
    with pytest.raises(BufferError, match="NV12 is not one array"):
        frame.__dlpack__()
    with pytest.raises(BufferError, match="NV12 has 2 plane"):
        frame.plane(2)


@pytest.mark.parametrize("format", ["RGB16", "GRAY16_BE", "v210", "BGR10A2_LE"])
def test_packed_bits_are_refused(format):
    (frame,) = cudavision.frames(f"videotestsrc num-buffers=1 ! video/x-raw,format={format}")
    with pytest.raises(BufferError, match=f"{format} do not form an array"):
        frame.plane(0)


@pytest.mark.parametrize("memory", ["", "(memory:CUDAMemory)"][: 1 + ON_GPU])
def test_the_picture_is_cropped_also_where_videocrop_leaves_that_to_then(memory):
    source = (
        f"videotestsrc num-buffers=1 pattern=circular ! {COPY} ! video/x-raw{memory},format=RGBA"
    )
    (whole,) = cudavision.frames(source)
    (part,) = cudavision.frames(f"{source} ! videocrop left=6 top=4", f"{COPY} ! fakesink")
    np.testing.assert_array_equal(on_host(part), on_host(whole)[4:, 6:])


class Request:
    """A consumer's request, whichever protocol this NumPy speaks."""

    def __init__(self, array, **options):
        self.array, self.options = array, options

    def __dlpack__(self, **ignored):
        return self.array.__dlpack__(**self.options)

    def __dlpack_device__(self):
        return 1, 0


def on_host(array, **options):
    return np.from_dlpack(Request(array, dl_device=(1, 0), **options))


def test_results_equal_the_json(feed, tmp_path):
    elements = (
        f"cudastats name=a backend={BACKEND} measure=basic+histogram location={tmp_path}/a"
        f" ! cudaintegral name=b backend={BACKEND} location={tmp_path}/b"
    )
    (frame,) = feed(elements, "NV12", [frames.flat("NV12", HEIGHT, WIDTH, [7, 8, 9])])
    assert frame.results == {name: json.loads((tmp_path / name).read_text()) for name in "ab"}
    assert [type(frame.results["a"][name]) for name in ("y-mean", "y-max")] == [float, int]


def test_results_keep_infinity_and_nan():
    source = "videotestsrc num-buffers=1 pattern=ball ! video/x-raw,format=GRAY8,width=64,height=48"
    (frame,) = cudavision.frames(
        f"{source} ! it.reference {source} ! cudacompare name=it backend={BACKEND}"
        " measure=error+ms-ssim"
    )
    assert frame.results["it"]["y-psnr"] == math.inf
    assert math.isnan(frame.results["it"]["y-ms-ssim"])


@pytest.mark.parametrize("format, bits", [("GRAY8", 32), ("GRAY16_LE", 64)])
def test_integrals(library, format, bits, feed):
    (plane,) = picture = frames.noise(format, 257, 260)
    (frame,) = feed(f"cudaintegral name=it backend={BACKEND}", format, [picture])
    sums, squares = cv2.integral2(plane.astype(float), sdepth=cv2.CV_64F, sqdepth=cv2.CV_64F)
    assert frame.array("it").dtype == f"uint{bits}"
    np.testing.assert_array_equal(read(library, frame.array("it")), sums)
    np.testing.assert_array_equal(read(library, frame.array("it", "squared-integral")), squares)


def test_scores_and_regions_of_matches(library, feed, tmp_path):
    (plane,) = picture = frames.noise("GRAY8", HEIGHT, WIDTH)
    cv2.imwrite(str(tmp_path / "part.png"), plane[10:20, 30:45])
    element = (
        f"cudamatch name=it backend={BACKEND} template-file={tmp_path}/part.png score-map=true"
    )
    (frame,) = feed(element, "GRAY8", [picture])
    want = cv2.matchTemplate(plane, plane[10:20, 30:45], cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(read(library, frame.array("it")), want, atol=1e-4)
    assert [region[:5] for region in frame.regions] == [(30, 10, 15, 10, "match")]


def test_heights(library, tmp_path):
    _, frame = cudavision.frames(
        "fringesrc num-buffers=2 ! video/x-raw,width=160,height=120,framerate=1/1"
        f" ! cudaftp name=it backend={BACKEND} roi=8,8,150,100 height-location={tmp_path}/%d.npy"
    )
    np.testing.assert_array_equal(read(library, frame.array("it")), np.load(tmp_path / "1.npy"))


@pytest.mark.parametrize("options", ["", "type=float16 layout=nhwc", "type=uint8 order=gray"])
def test_tensors(library, options, feed, tmp_path):
    pictures = [frames.noise("NV12", HEIGHT, WIDTH, seed) for seed in range(12)]
    element = f"cudatensor name=net backend={BACKEND} width=32 height=24 {options}"
    loop = feed(f"{element} tensor-location={tmp_path}/%d.npy", "NV12", pictures)
    for index, array in enumerate([frame.array("net") for frame in loop]):
        np.testing.assert_array_equal(read(library, array), np.load(tmp_path / f"{index}.npy"))
    assert index == 11


def test_no_region_gives_an_empty_tensor(library, feed):
    element = f"cudatensor name=net backend={BACKEND} width=32 height=24 regions=person"
    (frame,) = feed(element, "NV12", [frames.noise("NV12", HEIGHT, WIDTH)])
    assert frame.array("net").device == (0 if ON_GPU else None)
    assert to_host(library.from_dlpack(frame.array("net", "tensor"))).shape == (0, 3, 24, 32)


@pytest.mark.parametrize("options", ["", "fit=stretch", "fit=crop", "roi=100,20,200,180"])
def test_a_box_found_in_the_tensor_lands_on_its_object(options, feed):
    plane = np.zeros((200, 400), np.uint8)
    plane[60:100, 160:240] = 255
    element = f"cudatensor name=net backend={BACKEND} width=100 height=100 fill=0 {options}"
    (frame,) = feed(element, "GRAY8", [[plane]])
    box = cv2.boundingRect((on_host(frame.array("net"))[0, 0] > 0.5).astype(np.uint8))
    assert frame.from_tensor("net", box) == pytest.approx((160, 60, 80, 40), abs=1e-6)


def test_what_is_missing_is_named(feed):
    elements = f"cudastats name=a backend={BACKEND} ! cudaintegral name=b backend={BACKEND}"
    (frame,) = feed(elements, "GRAY8", [frames.noise("GRAY8", HEIGHT, WIDTH)])
    for arguments, message in [
        (["net"], 'no result of "net". It has: a, b'),
        (["a"], '"a" has no array'),
        (["b", "map-x"], 'no array "map-x". It has: integral, squared-integral'),
    ]:
        with pytest.raises(LookupError, match=message):
            frame.array(*arguments)
    with pytest.raises(LookupError, match='cudatensor named "a"'):
        frame.from_tensor("a", (0, 0, 1, 1))


def test_both_protocols_and_requests_for_the_host(library, feed):
    (plane,) = picture = frames.noise("GRAY8", HEIGHT, WIDTH)
    (frame,) = feed(COPY, "GRAY8", [picture])
    assert '"dltensor"' in repr(frame.__dlpack__(max_version=(0, 8)))
    assert '"dltensor_versioned"' in repr(frame.__dlpack__(max_version=(1, 1)))

    old = Request(frame)
    old.__dlpack_device__ = frame.__dlpack_device__
    np.testing.assert_array_equal(to_host(library.from_dlpack(old)), plane)
    copy = on_host(frame, copy=True)
    np.testing.assert_array_equal(copy, plane)
    assert copy.ctypes.data != on_host(frame).ctypes.data
    with pytest.raises(BufferError):
        frame.__dlpack__(dl_device=(2, 7))


def test_memory_returns_from_any_thread_and_from_unused_capsules(library):
    source = "videotestsrc num-buffers=300 ! video/x-raw,format=RGB,width=640,height=480"
    addresses = set()
    for frame in cudavision.frames(f"{source} ! {COPY}"):
        frame.__dlpack__(), frame.__dlpack__(max_version=(1, 0))
        tensors = [library.from_dlpack(frame)]
        addresses.add(address_of(tensors[0]))
        thread = threading.Thread(target=tensors.clear)
        thread.start()
        thread.join()
    assert len(addresses) < 100
