"""Every element on a machine whose NVIDIA driver is missing, or shows no GPU."""

import os

import pytest

from support import refusal
from test_inspect import ELEMENTS


@pytest.fixture(params=["unloadable", "no GPU"])
def without_gpu(request, tmp_path):
    """The environment, and the causes that the error may name."""
    # Other tests share the registry, and need the GPU's decoders to stay in it.
    environment = {"GST_REGISTRY_UPDATE": "no"}
    causes = ["(libcuda.so.1) could not be loaded", "built without CUDA"]
    if request.param == "no GPU":
        return {**environment, "CUDA_VISIBLE_DEVICES": ""}, [*causes, "the NVIDIA driver says: "]
    (tmp_path / "libcuda.so.1").touch()
    folders = filter(None, [str(tmp_path), os.environ.get("LD_LIBRARY_PATH")])
    return {**environment, "LD_LIBRARY_PATH": ":".join(folders)}, causes


@pytest.mark.parametrize("element", [name for name in ELEMENTS if name.startswith("cuda")])
def test_the_error_names_the_cause(element, without_gpu):
    environment, causes = without_gpu
    message = refusal(f"{element} backend=cuda", "GRAY8", env=environment)
    assert message.startswith("backend: cuda needs a usable GPU: ")
    assert any(cause in message for cause in causes)
