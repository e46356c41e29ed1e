"""What waits for what on the GPU. test_package.py runs these."""

import contextlib
import gc
import itertools
import time

import cupy
import numpy as np
import pytest
import torch

import cudavision

PIPELINE = (
    "videotestsrc pattern=ball ! video/x-raw,format=NV12,width=320,height=240"
    " ! cudanv12convert backend=cuda ! video/x-raw(memory:CUDAMemory),format=RGB"
    " ! cudatensor name=net backend=cuda width=64 height=64"
)
FRAMES = 40
# It gives up after about ten seconds, so that a wait for it is a failure and not a hang.
SPIN = cupy.RawKernel(
    """extern "C" __global__ void spin(unsigned long long flag) {
      for (long long end = clock64() + 20000000000LL; !*(volatile int *) flag && clock64() < end;);
    }""",
    "spin",
)

each_use = pytest.mark.parametrize(
    "library, part",
    [(library, part) for library in (torch, cupy) for part in ("array", "picture")],
    ids=lambda value: getattr(value, "__name__", value),
)


@contextlib.contextmanager
def held_up(stream):
    memory = cupy.cuda.alloc_pinned_memory(4)
    flag = np.frombuffer(memory, np.int32, 1)
    flag[0] = 0
    with stream:
        SPIN((1,), (1,), (np.uint64(memory.ptr),))
    try:
        yield
    finally:
        flag[0] = 1
        stream.synchronize()


def on(library, stream):
    return torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)) if library is torch else stream


def part_of(frame, part):
    return frame.array("net") if part == "array" else frame.plane(0)


def copy(library, array):
    """Queues a read, and drops the tensor."""
    return library.from_dlpack(array) + 0


def use(library, loop, part, held=False):
    """Reads frames on the default stream, at a pace that their release keeps up with."""
    addresses = []

    def check(step):
        assert not (held and STREAM.done), f"{step} has waited for the stream, after {addresses}"

    check("what came before the loop")
    for frame in itertools.islice(loop, FRAMES):
        check("the pipeline, or dropping a frame,")
        array = part_of(frame, part)
        addresses.append(hex(array.pointer))
        check("mapping the array")
        result = copy(library, array)
        check("from_dlpack, the launch or dropping the tensor")
        float(result.max())
        check("the default stream")
        del array, result
        time.sleep(0.005)
    return addresses


# PyTorch's allocator remembers a stream, so this one lives as long as the process.
STREAM = cupy.cuda.Stream(non_blocking=True)


@pytest.fixture(scope="module")
def running():
    """One for all cases: freeing a pipeline waits for the whole GPU, and many streams would have to
    share the hardware's queues."""
    with cudavision.frames(PIPELINE) as loop:
        yield loop


@pytest.fixture
def loop(running, library, part):
    """With kernels loaded and pools filled, because CUDA may wait for the GPU to do that."""
    gc.collect()
    # More than a case holds at once, and fewer than the allocator keeps without a cudaFree.
    kept = list(itertools.islice(running, 6))
    with on(library, STREAM):
        copy(library, part_of(kept[0], part))
    STREAM.synchronize()
    time.sleep(0.05)  # The pipeline runs ahead.
    kept.clear()
    use(library, running, part)
    return running


@each_use
def test_frames_return_while_unrelated_work_goes_on(library, part, loop):
    with held_up(STREAM):
        addresses = use(library, loop, part, held=True)
    assert len(set(addresses)) < FRAMES // 2, f"the memory was not used again: {addresses}"


@each_use
def test_memory_is_not_reused_while_a_stream_has_yet_to_read_it(library, part, loop):
    array = part_of(next(loop), part)
    address, want = hex(array.pointer), copy(library, array).tolist()
    with held_up(STREAM):
        with on(library, STREAM):
            late = copy(library, array)
        del array
        addresses = use(library, loop, part, held=True)
    assert address not in addresses, f"{address} was used again too early: {addresses}"
    np.testing.assert_array_equal(late.tolist(), want)
    addresses = use(library, loop, part)
    assert address in addresses, f"{address} has not come back: {addresses}"


def test_cupy_may_drop_a_stream_before_its_tensor():
    tensors, streams = [], []
    for frame in itertools.islice(cudavision.frames(PIPELINE), 5):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            tensors.append(cupy.from_dlpack(frame))
        streams.append(stream.ptr)
        del stream
        gc.collect()
    assert len(set(streams)) == len(streams), f"a destroyed stream's handle came again: {streams}"
    tensors.clear()
