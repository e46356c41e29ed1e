"""Times FFTW on all cores, for the two transforms of a cudaftp frame. Prints a row for each size.

    fftw_peer.py WIDTHxHEIGHT...

The sizes are the padded ones. FFTW is loaded here and nowhere else: the plugin does not use it.
"""

import ctypes
import json
import os
import statistics
import sys
import time

import numpy as np

MEASURE, BACKWARD = 0, 1
PLANNING_SECONDS, RUNS = 4, 21


def load():
    fftw = ctypes.CDLL("libfftw3f_omp.so.3")
    for name in "alloc_real", "plan_dft_r2c_2d", "plan_dft_2d":
        getattr(fftw, f"fftwf_{name}").restype = ctypes.POINTER(ctypes.c_float)
    fftw.fftwf_init_threads()
    fftw.fftwf_plan_with_nthreads(len(os.sched_getaffinity(0)))
    fftw.fftwf_set_timelimit(ctypes.c_double(PLANNING_SECONDS))
    return fftw


def microseconds(fftw, width, height):
    """Real to complex, and complex to complex in place."""
    shapes = (height, width), (height, width // 2 + 1, 2), (height, width, 2)
    pointers = [fftw.fftwf_alloc_real(ctypes.c_size_t(int(np.prod(shape)))) for shape in shapes]
    picture, spectrum, signal = map(np.ctypeslib.as_array, pointers, shapes)
    plans = (
        fftw.fftwf_plan_dft_r2c_2d(height, width, pointers[0], pointers[1], MEASURE),
        fftw.fftwf_plan_dft_2d(height, width, pointers[2], pointers[2], BACKWARD, MEASURE),
    )
    picture[:] = np.random.default_rng(0).random(picture.shape)
    times = []
    for _ in range(RUNS):
        signal[:] = picture[..., None]
        started = time.perf_counter()
        for plan in plans:
            fftw.fftwf_execute(plan)
        times.append(time.perf_counter() - started)
    sums = [*spectrum[0, 0], *signal[0, 0]] / picture.sum(dtype=float)
    np.testing.assert_allclose(sums, [1, 0, 1, 1], atol=1e-3)
    return 1e6 * statistics.median(times)


def main():
    fftw = load()
    for size in sys.argv[1:]:
        width, height = map(int, size.split("x"))
        row = {"fft_size": [width, height], "time": round(microseconds(fftw, width, height))}
        print(json.dumps({**row, "threads": len(os.sched_getaffinity(0))}), flush=True)


if __name__ == "__main__":
    main()
