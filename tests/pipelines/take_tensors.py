"""Takes the frames of pipelines as tensors of one library, and pickles their pixels.

take_tensors.py cupy|torch FILE PIPELINE...
"""

import gc
import importlib
import pickle
import sys
import weakref

import tensors

name, output, *pipelines = sys.argv[1:]
library = importlib.import_module(name)


def to_tensor(frame):
    if name == "cupy":
        tensor = library.asarray(frame)
        address = tensor.data.ptr
    else:
        tensor = library.as_tensor(frame, device="cuda")
        address = tensor.data_ptr()
    assert address == frame.__cuda_array_interface__["data"][0], "the frame was copied"
    return tensor


def to_host(tensor):
    return library.asnumpy(tensor) if name == "cupy" else tensor.cpu().numpy()


def read_after_the_pipeline(pipeline):
    """Only a view of each tensor is kept. A frame that went back to its pool would be reused."""
    watched, views = [], []
    for frame in tensors.frames(pipeline):
        watched.append(weakref.ref(frame))
        views.append(to_tensor(frame)[:])
    del frame
    gc.collect()
    assert all(frame() for frame in watched), "a tensor has let go of its frame"
    pixels = [to_host(view) for view in views]
    views.clear()
    gc.collect()
    assert not any(frame() for frame in watched), "a frame has outlived its tensors"
    return pixels


def read_late_on_another_stream(pipeline):
    """Each tensor is dropped while the kernel that reads it is still queued."""
    copies = []
    with library.cuda.stream(library.cuda.Stream()):
        for frame in tensors.frames(pipeline):
            library.cuda._sleep(10_000_000)
            copies.append(to_tensor(frame).clone())
    library.cuda.synchronize()
    return [to_host(copy) for copy in copies]


readers = [read_after_the_pipeline] + [read_late_on_another_stream] * (name == "torch")
with open(output, "wb") as file:
    pickle.dump([[read(pipeline) for read in readers] for pipeline in pipelines], file)
tensors.main([name, pipelines[0]])
