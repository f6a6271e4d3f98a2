"""Cards for a machine that has none: a driver, and a torch whose kernels fail as told."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from uuid import UUID

import pytest

from tasks.runs import cards, devices

# It does the probe's arithmetic only in name. tests/models/ runs that with the real torch.
_TORCH = """\
import json, os
class Tensor:
    relu = sum = __matmul__ = lambda self, *_: self
    item = lambda self: 1024
class autograd:
    grad = lambda *_: [Tensor()]
def ones(*_, device, **__):
    failure = json.loads(os.environ["STAND_IN_FAILURES"]).get(os.environ["CUDA_VISIBLE_DEVICES"][4])
    if failure == "crash":
        os.kill(os.getpid(), 9)
    if failure:
        raise RuntimeError(failure)
    return Tensor()
"""


def uuid(letter):
    return f"{'MIG' if letter.isupper() else 'GPU'}-{UUID(letter * 32)}"


def build_driver(folder):
    if not shutil.which("cc"):
        pytest.skip("The stand-in for NVIDIA's driver needs a C compiler.")
    source = Path(__file__).with_name("stand_in_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "libcuda.so.1", source], check=True)
    (folder / "torch.py").write_text(_TORCH)
    return folder


def use_driver(folder, monkeypatch):
    """Only child processes load it, since this one has already read LD_LIBRARY_PATH."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=os.pathsep)
    for name in ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"):
        monkeypatch.delenv(name, raising=False)
    forget_cards()


def install_cards(folder, monkeypatch, letters, **failures):
    """`failures` has torch's error for each card on which its kernels fail."""
    use_driver(folder, monkeypatch)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setenv("STAND_IN_CARDS", letters)
    monkeypatch.setenv("STAND_IN_FAILURES", json.dumps(failures))


def forget_cards():
    cards._ask_driver.cache_clear()
    cards._kernel_failure.cache_clear()
    devices._skipped.clear()
