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


class Request(NamedTuple):
    scene: Path
    output: Path
    width: int
    height: int
    seed: int
    spp: int

    def read(self) -> tuple[float, NDArray[np.float32]]:
        """The frame's white, and its samples as (height, width, planes)."""
        values = np.fromfile(self.output, np.float32)
        return float(values[0]), values[1:].reshape(self.height, self.width, PLANES)


def render(program: Path, scenes: Sequence[Sequence[Request]]) -> None:
    """Takes the requests of each scene together, so that it is loaded once."""

    def run(share: int) -> None:
        lines = (
            "\t".join(map(str, request)) for scene in scenes[share::PROCESSES] for request in scene
        )
        subprocess.run(
            [program], input="".join(f"{line}\n" for line in lines), text=True, check=True
        )

    with ThreadPoolExecutor(PROCESSES) as pool:
        list(pool.map(run, range(min(PROCESSES, len(scenes)))))
