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


def use(library, loop, part):
    """Reads frames on the default stream, at a pace that their release keeps up with."""
    addresses = []
    for frame in itertools.islice(loop, FRAMES):
        addresses.append(part_of(frame, part).pointer)
        float(copy(library, part_of(frame, part)).max())
        time.sleep(0.005)
    return addresses


# PyTorch's allocator remembers a stream, so this one lives as long as the process.
STREAM = cupy.cuda.Stream(non_blocking=True)


@pytest.fixture
def loop(library, part):
    """With kernels loaded and pools filled, because CUDA may wait for the GPU to do that."""
    with contextlib.closing(cudavision.frames(PIPELINE)) as loop:
        kept = list(itertools.islice(loop, 4))
        with on(library, STREAM):
            copy(library, part_of(kept[0], part))
        STREAM.synchronize()
        kept.clear()
        use(library, loop, part)
        yield loop


@each_use
def test_frames_return_while_unrelated_work_goes_on(library, part, loop):
    with held_up(STREAM):
        addresses = use(library, loop, part)
        assert not STREAM.done, "the loop has waited for an unrelated stream"
    assert len(set(addresses)) < FRAMES // 2, "the memory has waited for an unrelated stream"


@each_use
def test_memory_is_not_reused_while_a_stream_has_yet_to_read_it(library, part, loop):
    array = part_of(next(loop), part)
    address, want = array.pointer, copy(library, array).tolist()
    with held_up(STREAM):
        with on(library, STREAM):
            late = copy(library, array)
        del array
        addresses = use(library, loop, part)
        assert not STREAM.done, "the loop has waited for the stream of a frame that it had dropped"
    assert address not in addresses
    assert late.tolist() == want
    assert address in use(library, loop, part), "the memory has not come back"


def test_cupy_may_drop_a_stream_before_its_tensor():
    tensors, streams = [], []
    for frame in itertools.islice(cudavision.frames(PIPELINE), 5):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            tensors.append(cupy.from_dlpack(frame))
        streams.append(stream.ptr)
        del stream
        gc.collect()
    assert len(set(streams)) == len(streams), "a stream was destroyed, and its handle used again"
    tensors.clear()
