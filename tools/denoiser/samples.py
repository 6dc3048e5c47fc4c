"""Has tessera render the filter's inputs, through the program that dump_samples.c builds."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PLANES = 14
HALF_MAX = float(np.finfo(np.float16).max)


class Subject(NamedTuple):
    scene: Path
    environment: Path | None = None
    staging: str = "plain"  # One of those in dump_samples.c.


class Request(NamedTuple):
    subject: Subject
    width: int
    height: int
    seed: int
    spp: int


def as_half(image: NDArray[np.float32]) -> NDArray[np.float16]:
    return image.clip(-HALF_MAX, HALF_MAX).astype(np.float16)


class Renderer:
    """It keeps the last scene loaded."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout

    def render(self, request: Request) -> NDArray[np.float32]:
        """The samples, as (height, width, planes)."""
        scene, environment, staging = request.subject
        fields = map(str, [scene, environment or "-", staging, *request[1:]])
        self.requests.write("\t".join(fields).encode() + b"\n")
        self.requests.flush()
        size = 4 * request.width * request.height * PLANES
        reply = self.replies.read(size)
        if len(reply) < size:
            raise RuntimeError(f"{scene} could not be rendered")
        return np.frombuffer(reply, np.float32).reshape(request.height, request.width, PLANES)


@contextmanager
def renderer_of(program: Path) -> Iterator[Renderer]:
    pipe = subprocess.PIPE
    with subprocess.Popen([program.resolve()], stdin=pipe, stdout=pipe) as process:
        yield Renderer(process)
