"""The same kernel, as people type, paste and save it."""

import io

import numpy as np
import pytest

import frames
from support import process, quote, refusal

WEIGHTS = np.array([[1, -2, 0.5], [3, 4, 10]])


def saved(**options):
    text = io.StringIO()
    np.savetxt(text, WEIGHTS, **options)
    return text.getvalue()


def read_weights(setting):
    """An impulse brings the weights out, mirrored."""
    impulse = np.zeros((6, 7), "u1")
    impulse[3, 3] = 2
    element = f"cudaconvolve {setting} bias=100 anchor=0,0 border=zero"
    (got,) = process(element, "GRAY8", [impulse])
    return np.pad((got[3::-1, 3::-1] - 100.0) / 2, (0, 1))


def assert_reads_as(setting, weights):
    want = np.zeros((5, 5))
    want[: len(weights), : len(weights[0])] = weights
    frames.assert_within([read_weights(setting)], [want], 0)


SPELLINGS = {
    "one line": "1 -2 0.5; 3 4 10",
    "commas": "1,-2,.5;3,4,10;",
    "fraction": "+1, -2, 1/2\n3, 4, 1e1",
    "spreadsheet": "\ufeff1,-2,0.5\r\n3,4,10\r\n,,\r\n",
    "tabs": "1\t-2\t0.5\t\r\n\r\n3\t4\t10\t\r\n\t\t\t\r\n",
    "empty first column": ",1,-2,0.5\n,3,4,10\n",
    "quoted cells": '"1","-2","0.5"\n"3","4","10"\n',
    "web page": "1\t\u22122\t0.5\n3\t4\t10",
    "old mac": "1 -2 0.5\r3 4 10\r",
    "savetxt": saved(header="2 rows; 3 columns [v2]"),
    "savetxt csv": saved(delimiter=","),
    "python": "[[1, -2, 0.5],\n [3, 4, 10],\n]",
    "python tight": "[[1,-2,0.5],[3,4,10]]",
    "numpy print": str(WEIGHTS),
    "numpy repr": repr(WEIGHTS.astype("f4")),
    "numpy code": "k = np.array([[1, -2, 0.5],  # top\n  [3, 4, 10]], np.float32)",
    "numpy wrapped": "[[ 1. -2.\n   0.5]\n [ 3.  4.\n  10. ]]",
    "matlab": "h = [1 -2 0.5; 3 4 10]; % mine",
    "matlab tabs": "[1\t\t-2\t\t0.5\n 3\t\t4\t\t10]",
    "matlab lines": "[1, -2, 0.5;\n 3, 4, 10]",
    "matlab display": "h =\n\n    1.0000   -2.0000    0.5000\n    3.0000    4.0000   10.0000\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_gives_the_same_kernel(spelling, tmp_path):
    (tmp_path / "kernel").write_bytes(SPELLINGS[spelling].encode())
    assert_reads_as(f"kernel-file={tmp_path}/kernel", WEIGHTS)


@pytest.mark.parametrize(
    "text, weights",
    [
        ("1 -2 0.5; 3 4 10", WEIGHTS),
        ("[[1, -2, 0.5], [3, 4, 10]]", WEIGHTS),
        ("1;2;3", [[1], [2], [3]]),
        ("1,2;3,4", [[1, 2], [3, 4]]),
    ],
)
def test_the_property_gives_the_same_kernel(text, weights):
    assert_reads_as(f"kernel={quote(text)}", weights)


def test_a_vector_that_numpy_wraps_stays_one_row(tmp_path):
    (tmp_path / "kernel").write_text(np.array_repr(np.array([1.0, -2, 3, 4]), max_line_width=18))
    assert (tmp_path / "kernel").read_text().count("\n") == 1
    assert_reads_as(f"kernel-file={tmp_path}/kernel", [[1, -2, 3, 4]])


REFUSED = {
    "semicolons": ("1;2;1\n2;4;2\n", "; ends a row, but here it seems to separate numbers"),
    "one row of semicolons": ("1;2;1\n", "; ends a row"),
    "semicolons and decimal commas": ("0,1;0,2\n0,3;0,4\n", "separate numbers with decimal commas"),
    "decimal commas": ("1\t2\n0,25\t0,5\n", 'line 2: "0,5" may have decimal commas'),
    "a column of decimal commas": (
        "0,25\n1\n0,25\n",
        "line 1: the numbers may have decimal commas",
    ),
    "quoted decimal commas": ('"0,25","0,5"\n', 'line 1: "0,25" may have decimal commas'),
    "ragged": ("# top\n1 2 3\n\n4 5\n", "line 4: a row has 2 numbers, but the first row has 3"),
    "ragged brackets": ("[[1, 2],\n [3]]", "line 2: a row has 1 numbers"),
    "empty cell": ("1,,2\n3,,4\n", "line 1: a cell is empty"),
    "empty column": ("-1\t\t1\n-2\t\t2\n-1\t\t1\n", "line 1: a cell is empty"),
    "empty corners": ("1\t\n\t1\n", "line 2: the row does not start in the same column"),
    "nan": ("1 2\n3 nan\n", 'line 2: "nan" is not a finite number'),
    "overflow": ("1e999", "not a finite number"),
    "spreadsheet error": ("#DIV/0!,2\n3,4.5\n", 'line 1: "#DIV/0!" is not a number'),
    "spreadsheet gap": ("1\t#N/A\n3\t#N/A\n", 'line 1: "#N/A" is not a number'),
    "latin-1": ("1 \xb52".encode("latin-1"), "is not a number"),
    "title": ("my kernel\n1 2\n", 'line 1: "my" is not a number'),
    "percent": ("10% 20%", '"10%" is not a number'),
    "scaled": ("np.array([[1, 2], [3, 4]]) / 16", '"/" is not a number'),
    "transposed": ("[1 2 3]'", "is not a number"),
    "unclosed": ("[[1, 2], [3, 4]", "[ has no matching ]"),
    "three dimensions": ("[[[1]]]", "nested more than two levels deep"),
    "empty": ("# nothing\n", "there are no numbers"),
    "utf-16": ("1 2".encode("utf-16"), "save it as UTF-8"),
    "too wide": ("1 " * 256, "line 1: a row has more than 255 numbers"),
    "too tall": ("1\n" * 256, "line 256: there are more than 255 rows"),
    "too long": ("1 " * (3 << 20), "longer than 4 MB"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_doubtful_file_is_refused_with_its_cause(case, tmp_path):
    text, message = REFUSED[case]
    (tmp_path / "kernel").write_bytes(text if isinstance(text, bytes) else text.encode())
    error = refusal(f"cudaconvolve backend=cpu kernel-file={tmp_path}/kernel")
    assert error.startswith("kernel-file: ") and message in error


def test_the_largest_kernel_is_read(tmp_path):
    weights = np.zeros((255, 255))
    weights[127, 128] = weights[0, 0] = 0.5
    np.savetxt(tmp_path / "kernel", weights)
    (plane,) = frames.noise("GRAY8", 3, 8)
    got = process(f"cudaconvolve kernel-file={tmp_path}/kernel border=zero", "GRAY8", [plane])
    frames.assert_within(got, [np.rint(np.pad(plane[:, 1:], ((0, 0), (0, 1))) / 2)], 0)
