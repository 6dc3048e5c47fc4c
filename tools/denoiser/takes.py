"""Generates training scenes and renders each at many sample counts, for as long as it is given."""

import time
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from samples import Renderer, Request, Subject, as_half, renderer_of

from scenes import write_scene

SIDE = 160
# Each scene is rendered at one sample count from each band, and then twice as a reference.
SPP_BANDS = [
    (1, 1, 2, 3),
    (4, 6, 8, 8),
    (12, 16, 16),
    (24, 32, 48),
    (64, 96),
    (128, 192),
    (256, 384),
]
REFERENCE_SPP = {768: 0.72, 1536: 0.22, 4096: 0.06}
TAKES = len(SPP_BANDS) + 2
JUDGED_TAKE = 4


def is_usable(planes: NDArray[np.float32], spp: int) -> bool:
    """Whether enough of it is lit, and its references will be near enough to converged."""
    light = planes[..., :3].mean(2).clip(0)
    variance = np.mean((planes[..., 3] / (light + 0.1)) ** 2) * spp
    return bool((light > 0.01).mean() > 0.15 and variance < 30)


def render_takes(renderer: Renderer, subject: Subject, rng: Generator, file: Path) -> bool:
    """Saves their sample counts and then their planes, unless the scene is of no use."""
    reference = rng.choice(list(REFERENCE_SPP), p=list(REFERENCE_SPP.values()))
    counts = np.array([*(rng.choice(band) for band in SPP_BANDS), reference, reference])
    takes = {}
    for take in sorted(range(TAKES), key=lambda index: index != JUDGED_TAKE):
        request = Request(subject, SIDE, SIDE, int(rng.integers(1 << 30)), counts[take])
        planes = renderer.render(request)
        if take == JUDGED_TAKE and not is_usable(planes, counts[take]):
            return False
        takes[take] = as_half(planes)
    with file.open("wb") as stream:
        np.save(stream, counts)
        np.save(stream, np.stack([takes[take] for take in range(TAKES)]))
    return True


def render_until(program: Path, stem: Path, rng: Generator, deadline: float) -> list[Path]:
    """Returns the files of its scenes' takes. The scenes' maps must be beside `stem`."""
    files: list[Path] = []
    tried = 0
    with renderer_of(program) as renderer:
        while time.time() < deadline or not files:
            tried += 1
            name = stem.with_name(f"{stem.name}-{tried}")
            if render_takes(renderer, write_scene(name, rng), rng, name):
                files.append(name)
    return files
