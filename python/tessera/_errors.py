"""The library's errors as exceptions, and its messages as warnings."""

import logging
import os
import re
import sys
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from . import _c

# Where a descriptor's field and the keyword that sets it differ.
KEYWORDS = {
    "confine_to": "confine",
    "device_index": "device",
    "environment": "env",
    "environment_rotation": "env_rotate",
    "environment_scale": "env_scale",
    "for_checkpoints": "checkpoint",
    "no_denoise": "denoise",
    "studio": "env",
    "tone_map": "tonemap",
    "transform_count": "transforms",
    "triangle_count": "indices",
    "vertex_count": "positions",
    **dict.fromkeys(("width", "height"), "resolution"),
    **dict.fromkeys(("tile_width", "tile_height"), "tile"),
    **dict.fromkeys(("view_count", "elevation", "poses_path"), "views"),
    **dict.fromkeys(("times", "time_from", "time_to", "frames_per_second"), "time"),
}


class TesseraError(Exception):
    """What the library refused or failed to do."""

    file: str | None = None
    """The file at fault, if there is one."""
    line: int | None = None
    """The line in that file, if it has lines."""
    keyword: str | None = None
    """The keyword that is at fault, or that would help."""


class InputError(TesseraError, ValueError):
    """A file, an array or an option is wrong, or past a limit."""


class ResourceError(TesseraError, RuntimeError):
    """The device, the memory or the disk failed."""


class OutOfMemoryError(ResourceError, MemoryError):
    """The host or the device lacks room for this job. A smaller one may run."""


class TesseraWarning(UserWarning):
    """Something in a scene was ignored or replaced, or a picture may not be what was meant."""


def decode(text: bytes | None) -> str:
    return os.fsdecode(text or b"")


def keyword_of(field: bytes | None) -> str | None:
    name = decode(field)
    return KEYWORDS.get(name, name) or None


def exception_from(error: _c.Error, path: str | None = None) -> TesseraError:
    """`path` is a file that the call named, which need not exist."""
    message, keyword = decode(error.message), keyword_of(error.field)
    kind: type[TesseraError] = InputError if error.status == _c.BAD_INPUT else ResourceError
    kind = OutOfMemoryError if error.out_of_memory else kind
    exception = kind(f"{message} ({keyword}=)" if keyword else message)
    exception.keyword = keyword
    for place in re.finditer(r"(?::(\d+))?: ", message):
        file = message[: place.start()]
        if place[1] or file == path or os.access(file, os.F_OK):
            exception.file, exception.line = file, int(place[1]) if place[1] else None
            break
    return exception


def call(name: str, *arguments: Any, path: str | None = None) -> Any:
    """Calls a function that takes an error last, and raises that if it fails."""
    process = os.getpid()
    is_inherited = any(getattr(argument, "process", process) != process for argument in arguments)
    if is_inherited and not name.startswith("scene_"):  # It would wait for the parent's threads.
        raise InputError("a forked child can use its parent's scenes, but not its views or frames")
    error = _c.Error()
    result = getattr(_c.library, f"tessera_{name}")(*arguments, error)
    if not result:
        raise exception_from(error, path)
    return result


@contextmanager
def blaming(keyword: str, stand_in: str = "") -> Iterator[None]:
    """For an array that the library knows by other fields, or as the file `stand_in`."""
    try:
        yield
    except InputError as error:
        if stand_in and error.file != stand_in:
            raise
        message = str(error).removeprefix(f"{stand_in}: ").removesuffix(f" ({error.keyword}=)")
        error.args, error.file, error.keyword = (f"{message} ({keyword}=)",), None, keyword
        raise


# The library logs on its own threads, where a warning could neither raise nor name a caller.
undelivered: deque[tuple[int, str]] = deque()


def keep_message(_: object, pointer: Any) -> None:
    message = pointer.contents
    text = ": ".join(decode(part) for part in (message.place, message.text) if part)
    if message.count > 1:
        text += f" ({message.count} times)"
    if keyword := keyword_of(message.field):
        text += f" ({keyword}=)"
    undelivered.append((message.level, text))


def warn(text: str) -> None:
    """Blames the nearest caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, TesseraWarning, stacklevel=level)


def deliver_messages() -> None:
    messages = []
    with suppress(IndexError):
        while True:
            messages.append(undelivered.popleft())
    for level, text in messages:
        if level == _c.LOG_WARNING:
            warn(text)
        else:
            logging.getLogger("tessera").info("%s", text)
