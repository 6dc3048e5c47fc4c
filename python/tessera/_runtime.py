"""Handles, contexts and threads, and what becomes of them at Ctrl-C, at a fork and at exit."""

import atexit
import ctypes
import os
import re
import sys
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

import tessera_native

from . import _c, _errors, _values

Result = TypeVar("Result")

POLL_SECONDS = 0.05
EXIT_SECONDS = 10  # A thread may be held for ever in the caller's own iterator of scenes.
MOST_DEVICES = 64


class Handle:
    """Owns one reference to an object of the library. ctypes passes it as the pointer."""

    def __init__(self, kind: str, address: int) -> None:
        self._as_parameter_ = ctypes.c_void_p(address)
        self.release = getattr(_c.library, f"tessera_{kind}_release")
        self.process = os.getpid()

    def __del__(
        self,
        is_finalizing: Callable[[], bool] = sys.is_finalizing,
        getpid: Callable[[], int] = os.getpid,
    ) -> None:
        # Releasing may wait for the library's threads. A forked child has none of them, and at the
        # interpreter's end they can no longer log.
        if not is_finalizing() and self.process == getpid():
            self.release(self._as_parameter_)

    def __reduce__(self) -> NoReturn:
        raise TypeError("this lives in one process's renderer: pickle or copy its arrays instead")


def create(function: str, kind: str, *arguments: Any, path: str | None = None) -> Handle:
    return Handle(kind, _errors.call(function, *arguments, path=path))


@dataclass(frozen=True)
class Device:
    """A GPU, or the CPU."""

    id: str
    """As `device=` takes it."""
    name: str
    processors: int
    """Multiprocessors, or cores."""
    memory_bytes: int


def devices() -> list[Device]:
    """Lists the GPUs that can be used, and then the CPU."""
    infos = (_c.DeviceInfo * MOST_DEVICES)()
    return [
        Device(
            f"cuda:{info.index}" if _c.DEVICE_KINDS[info.kind] == "cuda" else "cpu",
            _errors.decode(info.name),
            info.processors,
            info.memory_bytes,
        )
        for info in infos[: _c.library.tessera_list_devices(infos, MOST_DEVICES)]
    ]


class ProcessState:
    """What a forked child must start afresh."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.contexts: dict[tuple[str, int, int], Handle] = {}
        self.frames: weakref.WeakSet[Handle] = weakref.WeakSet()
        self.threads: weakref.WeakSet[threading.Thread] = weakref.WeakSet()
        self.is_exiting = False


state = ProcessState()
log_function = _c.LogFunction(_errors.keep_message)


def context_for(device: object, threads: int = 0) -> Handle:
    """Contexts last as long as the process, so that a device starts once."""
    named = re.fullmatch(r"(auto|cpu|cuda)|cuda:(\d{1,4})", str(device))
    if not named:
        raise _values.refusal("device", "'auto', 'cpu', 'cuda' or 'cuda:N'", repr(device))
    key = kind, index, _ = named[1] or "cuda", int(named[2] or 0), threads
    with state.lock:
        if key not in state.contexts:
            if kind != "cpu" and (cufft := tessera_native.find_cufft()):
                with suppress(OSError):  # The library says so if a frame needs it.
                    ctypes.CDLL(str(cufft))
            desc = _c.ContextDesc(
                device=_c.DEVICE_KINDS.index(kind),
                device_index=index,
                threads=threads,
                log=log_function,
            )
            state.contexts[key] = create("context_create", "context", desc)
        return state.contexts[key]


def start(function: Callable[[], Result]) -> Future[Result]:
    """Runs it on a daemon thread, which an interrupted program does not wait for."""
    future: Future[Result] = Future()

    def run(future: Future[Result]) -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, args=(future,), name="tessera", daemon=True)
    with state.lock:
        thread.start()
        state.threads.add(thread)
    return future


def interruptibly(function: Callable[[], Result]) -> Result:
    """Runs a long call so that Ctrl-C ends the wait for it, and then delivers its warnings."""
    try:
        on_main = threading.current_thread() is threading.main_thread()
        return start(function).result() if on_main else function()
    finally:
        _errors.deliver_messages()


def submit(view: Handle, desc: _c.FrameDesc) -> Handle:
    frame = create("frame_submit", "frame", view, desc)
    with state.lock:
        state.frames.add(frame)
    return frame


def wait(frame: Handle) -> None:
    """Ctrl-C cancels the frame."""
    try:
        while not _c.library.tessera_frame_poll(frame, POLL_SECONDS):
            pass
    except BaseException:
        _c.library.tessera_frame_cancel(frame)
        raise
    _errors.call("frame_wait", frame)
    if failure := _c.library.tessera_frame_info(frame).contents.checkpoint_failure:
        _errors.warn(_errors.decode(failure.contents.message))
    _errors.deliver_messages()


@atexit.register
def come_to_rest() -> None:
    """CUDA's own exit handlers run next, and nothing may be using the device by then."""
    state.is_exiting = True
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        return  # Python ends by the signal, which runs none of them.
    with state.lock:
        threads = list(state.threads)
    deadline = time.monotonic() + EXIT_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    with state.lock:
        frames, contexts = list(state.frames), list(state.contexts.values())
    for frame in frames:
        _c.library.tessera_frame_cancel(frame)
    for frame in frames:
        _c.library.tessera_frame_wait(frame, None)
    for context in contexts:
        _c.library.tessera_context_device(context, None)


def start_afresh() -> None:
    vars(state).update(vars(ProcessState()))
    _errors.undelivered.clear()


os.register_at_fork(after_in_child=start_afresh)
