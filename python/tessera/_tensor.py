"""Lends a frame's memory through DLPack, and keeps it from later frames while it is in use."""

import ctypes
import functools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import ResourceError
from ._runtime import Handle

DLPACK_CPU, DLPACK_CUDA = 1, 2
LEGACY_STREAM, PER_THREAD_STREAM = 1, 2
EVENT_DISABLE_TIMING = 2
NOT_READY = 600
MOST_RETURNING_LOANS = 32


class TensorHead(ctypes.Structure):
    """The start of a DLManagedTensor."""

    _fields_ = (("data", c_void_p), ("device_type", c_int), ("device_id", c_int))


capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Gpu:
    """Holds frames until the work that their borrowers had queued on them has ended.

    A borrower drops its tensor as soon as that work is queued, and must not be made to wait then.
    """

    def __init__(self, index: int) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.lock = threading.Lock()
        self.returning: deque[tuple[c_void_p, Handle]] = deque()
        self.context, device = c_void_p(), c_int()
        self.call("cuDeviceGet", byref(device), index)
        self.call("cuDevicePrimaryCtxRetain", byref(self.context), device)

    def call(self, name: str, *arguments: object) -> bool:
        """False if an event is not ready."""
        result = getattr(self.driver, name)(*arguments)
        if result not in (0, NOT_READY):
            raise ResourceError(f"{name} failed with CUDA error {result}")
        return bool(result == 0)

    @contextmanager
    def current(self) -> Iterator[None]:
        self.call("cuCtxPushCurrent_v2", self.context)
        try:
            yield
        finally:
            self.call("cuCtxPopCurrent_v2", byref(c_void_p()))

    def take_back(self, frame: Handle, stream: int) -> None:
        event = c_void_p()
        with self.current():
            self.call("cuEventCreate", byref(event), EVENT_DISABLE_TIMING)
            self.call("cuEventRecord", event, c_void_p(stream))
            self.returning.append((event, frame))
            # The garbage collector can bring a thread here while it is here already.
            if self.lock.acquire(blocking=False):
                try:
                    self.release_finished()
                finally:
                    self.lock.release()

    def release_finished(self) -> None:
        while self.returning:
            must_wait = len(self.returning) > MOST_RETURNING_LOANS
            event = self.returning[0][0]
            if not self.call("cuEventSynchronize" if must_wait else "cuEventQuery", event):
                return
            self.call("cuEventDestroy_v2", event)
            self.returning.popleft()


gpu_at = functools.cache(Gpu)


class Loan:
    """What numpy keeps as the base of an array over a frame's memory."""

    def __init__(self, frame: Handle, pixels: _c.Pixels, stream: int | None = None) -> None:
        self.gpu = None
        self.frame, self.stream = frame, stream
        self.__array_interface__ = {
            "version": 3,
            "typestr": "<f4",
            "shape": shape_of(pixels),
            "data": (pixels.values, False),
        }
        if stream is not None:
            self.gpu = gpu_at(pixels.device_index)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.gpu and self.stream and not is_finalizing() and self.frame.process == os.getpid():
            self.gpu.take_back(self.frame, self.stream)


def shape_of(pixels: _c.Pixels) -> tuple[int, ...]:
    sides = (pixels.height, pixels.width)
    return sides if pixels.channels == 1 else (*sides, pixels.channels)


def borrow(frame: Handle, pixels: _c.Pixels, stream: int | None = None) -> NDArray[np.float32]:
    return np.asarray(Loan(frame, pixels, stream))


class Tensor:
    """A float32 layer where it was rendered, which `torch.from_dlpack` takes with no copy.

    Rendering has ended, so any stream may read it. Its memory goes to later frames once the frame
    and every borrower are gone, and the stream that borrowed it has done what was queued by then.
    """

    shape: tuple[int, ...]
    """Height and width, and channels if there are several."""
    device: str
    """Either "cpu" or "cuda:N"."""

    def __init__(self, frame: Handle, pixels: _c.Pixels) -> None:
        self._frame, self._pixels = frame, pixels
        self.shape = shape_of(pixels)
        self.device = "cpu" if pixels.device_index < 0 else f"cuda:{pixels.device_index}"

    def __repr__(self) -> str:
        return f"<tessera.Tensor of shape {self.shape} on {self.device}>"

    def __dlpack_device__(self) -> tuple[int, int]:
        index = self._pixels.device_index
        return (DLPACK_CPU, 0) if index < 0 else (DLPACK_CUDA, index)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        device = self.__dlpack_device__()
        if self.device == "cpu":
            return borrow(self._frame, self._pixels).__dlpack__(**options)
        if options.get("copy") or tuple(options.get("dl_device") or device) != device:
            raise BufferError("a layer is only lent where it lies: Frame.layer copies to the host")
        # The legacy stream also waits for each thread's own, and any thread may drop the tensor.
        if stream is None or stream <= PER_THREAD_STREAM:
            stream = LEGACY_STREAM
        # numpy's capsule has a deleter in C, which is safe on any thread and at the interpreter's
        # end. numpy never reads the memory, so only the device needs to be put right.
        capsule = borrow(self._frame, self._pixels, stream).__dlpack__()
        head = TensorHead.from_address(capsule_pointer(capsule, b"dltensor"))
        head.device_type, head.device_id = device
        return capsule
