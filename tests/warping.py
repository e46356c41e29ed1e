"""OpenCV's maps, SciPy's interpolation on them, and cudawarp's settings for the same."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from support import quote

MODES = {"constant": "grid-constant", "replicate": "nearest", "reflect101": "mirror"}


def numbers(array):
    return quote(np.asarray(array, float).tolist())


def matrix_map(matrix, width, height):
    """The source x and y of each output pixel, for a matrix from the input to the output."""
    y, x = np.mgrid[:height, :width]
    inverse = np.linalg.inv(np.vstack([matrix, [0, 0, 1]])[:3])
    points = np.tensordot(inverse, [x, y, np.ones_like(x)], 1)
    return points[:2] / points[2]


def lens_map(model, camera, distortion, width, height, zoom=1, matrix=None):
    new = camera * [[zoom, 1, 1], [1, zoom, 1], [1, 1, 1]]
    make = (cv2.fisheye if model == "fisheye" else cv2).initUndistortRectifyMap
    # OpenCV inverts the product of its new camera and its rotation, which may be any matrix.
    turn = np.eye(3) if matrix is None else np.linalg.inv(new) @ matrix @ new
    return make(camera, np.array(distortion, float), turn, new, (width, height), cv2.CV_32FC1)


def sample(plane, positions, border="constant", fill=0, order=1):
    x, y = positions
    return map_coordinates(plane.astype(float), [y, x], order=order, mode=MODES[border], cval=fill)
