"""Has tessera render the filter's inputs, through the program that dump_samples.c builds."""

import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PLANES = 14
PROCESSES = 4  # So that some load scenes while others trace.

SIDE = 160  # Of a training image.
# Two references tell an image's error from their own noise.
REFERENCES, REFERENCE_SPP = 2, 1536
# Each scene is rendered at one sample count from each of these.
SPP_BANDS = [
    (1, 1, 2, 3),
    (4, 6, 8, 12),
    (12, 16, 16, 24),
    (24, 32, 48, 64),
    (64, 96, 128),
    (192, 256, 256, 512, 1024),
]


class Subject(NamedTuple):
    scene: Path
    environment: Path | None = None
    staging: str = "plain"  # One of those in dump_samples.c.


class Request(NamedTuple):
    subject: Subject
    output: Path
    width: int
    height: int
    seed: int
    spp: int

    def line(self) -> str:
        scene, environment, staging = self.subject
        return "\t".join(map(str, [scene, environment or "-", staging, *self[1:]])) + "\n"

    def read(self) -> tuple[float, NDArray[np.float32]]:
        """The frame's white, and its samples as (height, width, planes)."""
        values = np.fromfile(self.output, np.float32)
        return float(values[0]), values[1:].reshape(self.height, self.width, PLANES)


def requests_for(scenes: Sequence[Subject], folder: Path, seed: int) -> list[list[Request]]:
    """For each scene the references, then the noisy renders, all with seeds of their own."""
    rng = np.random.default_rng(seed)
    requests = []
    for index, scene in enumerate(scenes):
        counts = [REFERENCE_SPP] * REFERENCES + [int(rng.choice(band)) for band in SPP_BANDS]
        seeds = rng.integers(1 << 30, size=len(counts)).tolist()
        takes = zip(seeds, counts, strict=True)
        requests.append([Request(scene, folder / f"{index}-{t[0]}", SIDE, SIDE, *t) for t in takes])
    return requests


def render(program: Path, scenes: Sequence[Sequence[Request]]) -> None:
    """Takes the requests of each scene together, so that it is loaded once."""

    def run(share: int) -> None:
        lines = (request.line() for scene in scenes[share::PROCESSES] for request in scene)
        subprocess.run([program.resolve()], input="".join(lines), text=True, check=True)

    with ThreadPoolExecutor(PROCESSES) as pool:
        list(pool.map(run, range(min(PROCESSES, len(scenes)))))
