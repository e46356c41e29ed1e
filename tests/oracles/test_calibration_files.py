"""cudawarp's calibration files, as OpenCV and ROS write them and as people edit them."""

import re

import cv2
import numpy as np
import pytest

import frames
import support
from warping import lens_map, sample

CAMERA = np.array([[50.5, 0, 31.25], [0, 51, 24.5], [0, 0, 1]])
PLUMB_BOB = [-0.28, 0.07, 0.002, -1e-05, 0.01]
RATIONAL = [*PLUMB_BOB, 0.1, 0.02, 0.003]
FISHEYE = [-0.04, 0.03, -0.02, 0.004]


def by_opencv(distortion, suffix=".yml", flags=0, **more):
    """With the keys of OpenCV's calibration sample."""
    file = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY | flags)
    entries = {"calibration_time": "Mon 1 o'clock", "image_width": 64, "image_height": 48, **more}
    entries |= {"camera_matrix": CAMERA, "distortion_coefficients": np.array(distortion)}
    file.writeComment("flags: +fix_k4")
    for key, value in {**entries, "image_points": np.ones((9, 54, 2), "f4")}.items():
        file.write(key, value)
    return file.releaseAndGetString()


def by_ros(model, distortion, columns=None):
    return f"""image_width: 64
image_height: 48
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [50.5 ,  0.  , 31.25,
          0.  , 51.  , 24.5 ,
          0.  ,  0.  ,  1.  ]
distortion_model: {model}
distortion_coefficients:
  rows: 1
  cols: {columns or len(distortion)}
  data: {distortion}
projection_matrix:
  rows: 3
  cols: 4
  data: [40, 0, 30, 0, 0, 40, 20, 0, 0, 0, 1, 0]
"""


# OpenCV 5.1 has another head, real truth values, and arrays of one dimension.
OPENCV_5 = """%YAML 1.2
---
image_width: 64
image_height: 48
fisheye_model: true
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 50.5, 0., 31.25, 0., 51., 24.5, 0., 0., 1. ]
distortion_coefficients: !!opencv-nd-matrix
   sizes: [ 4 ]
   dt: d
   data: [ -0.040000000000000001, 0.029999999999999999, -0.02,
       0.0040000000000000001 ]
"""
ROS = by_ros("plumb_bob", PLUMB_BOB)
GOOD = {
    "opencv": (by_opencv(PLUMB_BOB), PLUMB_BOB),
    "opencv-14": (by_opencv(RATIONAL + [0] * 6), RATIONAL),
    "opencv-tutorial": (by_opencv(PLUMB_BOB, fisheye_model=0), PLUMB_BOB),
    "opencv-fisheye": (by_opencv(FISHEYE, fisheye_model=1), FISHEYE),
    "opencv-python-true": (by_opencv(FISHEYE, fisheye_model=True), FISHEYE),
    "opencv-5": (OPENCV_5, FISHEYE),
    "notepad": ("\ufeff" + by_opencv(PLUMB_BOB).replace("\n", "\r\n"), PLUMB_BOB),
    "ros": (ROS, PLUMB_BOB),
    "ros-rational": (by_ros("rational_polynomial", RATIONAL), RATIONAL),
    "ros-rational-old": (by_ros("rational_polynomial", RATIONAL, 5), RATIONAL),
    "ros-equidistant": (by_ros("equidistant", FISHEYE), FISHEYE),
    "ros-camera-model": (
        by_ros("equidistant", FISHEYE).replace("distortion_m", "camera_m"),
        FISHEYE,
    ),
    "pasted": ("```yaml\n" + ROS.replace(" ", "\xa0", 9) + "```\n", PLUMB_BOB),
    "utf-16": (ROS.encode("utf-16"), PLUMB_BOB),
    "typed": (
        f"Image_Width: '64'\nimage_height: 48.0 # px\ncameraMatrix: {CAMERA.tolist()}\n"
        f"dist_coeffs: {str(PLUMB_BOB).replace('-0.28', '−.28')}",
        PLUMB_BOB,
    ),
}
BOMB = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
BAD = {
    "empty": ("", "the key camera_matrix is missing"),
    "no-size": (ROS.replace("image_height", "#"), "the key image_height is missing; add the size"),
    "no-data": (
        ROS.replace("data: [-", "dada: [-"),
        "distortion_coefficients: line 11: the key data",
    ),
    "large": (ROS + "#" * (1 << 20), "the text is longer than 1 MB"),
    "deep": ("a: " + "[" * 500000, "line 1: values are nested more than 16"),
    "bomb": (BOMB + ROS, r"line 2: aliases such as \*a0"),
    "xml": (by_opencv(PLUMB_BOB, ".xml"), "this is XML"),
    "base64": (by_opencv(PLUMB_BOB, flags=cv2.FILE_STORAGE_BASE64), "camera_matrix: .* in binary"),
    "picture": (b"\x89PNG\r\n", "not plain text"),
    "prism": (by_opencv(RATIONAL + [0.1] * 4), "distortion_coefficients: the thin prism"),
    "nan": (by_opencv([np.nan] * 5), 'distortion_coefficients: .*".Nan" is not one finite'),
    "model": (by_ros("omni", FISHEYE), 'distortion_model: "omni" is not'),
    "both": (ROS + "fisheye_model: 1", "fisheye_model contradicts"),
    "twice": (ROS + "image_width: 32", "image_width: line 19: the key is also on line 1"),
    "lost": (ROS.replace("0.07, ", ""), "distortion_coefficients: .* data has 4 numbers"),
    "comma": (ROS.replace("50.5", "50,5"), "camera_matrix: .* decimal comma"),
    "tab": (ROS.replace("  cols", "\tcols"), "camera_matrix: line 6 .* not tabs"),
}


def save(folder, content):
    path = folder / "lens.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return f"cudawarp calibration-file={path}"


def assert_undistorts(element, distortion, camera=CAMERA, size=(64, 48)):
    picture = frames.noise("GRAY8", *size[::-1])
    model = "fisheye" if distortion is FISHEYE else "standard"
    want = sample(picture[0], lens_map(model, camera, distortion, *size))
    frames.assert_within(support.process(element, "GRAY8", picture), [want], 0.55)


@pytest.mark.parametrize("name", GOOD)
def test_a_file_gives_opencvs_map(name, tmp_path):
    assert_undistorts(save(tmp_path, GOOD[name][0]), GOOD[name][1])


def test_the_lens_property_is_for_a_file_that_names_no_model(tmp_path):
    assert_undistorts(save(tmp_path, by_opencv(FISHEYE)) + " lens=fisheye", FISHEYE)


@pytest.mark.parametrize("size", [(192, 144), (43, 32)])
def test_a_file_is_scaled_to_frames_of_its_shape(size, tmp_path):
    x, y = size[0] / 64, size[1] / 48
    scaling = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    assert_undistorts(save(tmp_path, ROS), PLUMB_BOB, scaling @ CAMERA, size)


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_the_cause(name, tmp_path):
    content, cause = BAD[name]
    message = support.refusal(save(tmp_path, content) + " backend=cpu")
    assert re.match(f'calibration-file: ".*lens.yaml": {cause}', message)


@pytest.mark.parametrize(
    "content, settings, message",
    [
        (
            ROS.replace("48", "36"),
            "",
            "calibration-file: it was made at 64x36, and the 64x48 frames",
        ),
        (ROS, "lens=fisheye", "lens: calibration-file is for the standard model"),
        (ROS, "distortion=0,0,0,0", "distortion: calibration-file is set too"),
    ],
    ids=["shape", "model", "distortion"],
)
def test_a_file_must_suit_the_frames_and_the_settings(content, settings, message, tmp_path):
    assert support.refusal(f"{save(tmp_path, content)} backend=cpu {settings}").startswith(message)
