"""Asks NVIDIA's driver for the UUIDs of the cards that this process can see, and prints them.

It runs as a script, because the driver reads CUDA_VISIBLE_DEVICES once in a process. It does not
use torch, so that a card which only a user's own trainer can use still has its UUID.
"""

import ctypes
import os
import sys
from uuid import UUID

NO_DRIVER = os.EX_UNAVAILABLE
"""The exit status on a machine that has no driver to ask."""

# From cuda.h. The stub is the library that CUDA's toolkit has for linking without a driver.
_ERROR_STUB_LIBRARY, _ERROR_NO_DEVICE = 34, 100


def main() -> None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        sys.exit(NO_DRIVER)
    status = driver.cuInit(0)
    if status == _ERROR_STUB_LIBRARY:
        sys.exit(NO_DRIVER)
    if status == _ERROR_NO_DEVICE:
        return
    _require_success(driver, status)
    count, device = ctypes.c_int(), ctypes.c_int()
    _require_success(driver, driver.cuDeviceGetCount(ctypes.byref(count)))
    for number in range(count.value):
        _require_success(driver, driver.cuDeviceGet(ctypes.byref(device), number))
        # For a MIG instance, the first version gives the whole card's UUID and the second its own.
        whole = _uuid(driver, "cuDeviceGetUuid", device)
        own = _uuid(driver, "cuDeviceGetUuid_v2", device) or whole
        print(f"{'MIG' if whole and own != whole else 'GPU'}-{own}")


def _uuid(driver: ctypes.CDLL, function: str, device: ctypes.c_int) -> UUID | None:
    if not hasattr(driver, function):
        return None
    answer = ctypes.create_string_buffer(16)
    _require_success(driver, driver[function](answer, device))
    return UUID(bytes=answer.raw)


def _require_success(driver: ctypes.CDLL, status: int) -> None:
    if status:
        text = ctypes.c_char_p()
        driver.cuGetErrorString(status, ctypes.byref(text))
        sys.exit(text.value.decode() if text.value else f"CUDA error {status}")


if __name__ == "__main__":
    main()
