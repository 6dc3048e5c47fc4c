"""Seeded, tiling images that give training scenes their textures, bumps and skies."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL.Image import fromarray

Image = NDArray[np.float64]
SIDE = 256
Y, X = np.mgrid[:SIDE, :SIDE] / SIDE


def clouds(rng: Generator, stretch: float = 1.0) -> Image:
    """Fractal noise in 0 to 1, with grain along x when `stretch` is above 1."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], stretch * np.fft.rfftfreq(SIDE)) + 2 / SIDE
    spectrum = np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) / frequency ** rng.uniform(0.7, 1.9)
    field = np.fft.irfft2(spectrum)
    return np.asarray(0.5 + 0.22 * (field - field.mean()) / field.std()).clip(0, 1)


def wood(rng: Generator) -> Image:
    grain = clouds(rng, rng.uniform(4, 25))
    boards = int(rng.integers(1, 9))
    return np.asarray(0.65 * grain + 0.35 * rng.random(boards)[(Y * boards).astype(int)])


def tiles(rng: Generator) -> Image:
    rows, columns = rng.integers(2, 10, 2)
    row = (Y * rows).astype(int)
    x = (X + rng.choice([0, 0.5]) * row / columns) % 1 * columns
    grout = np.minimum(x % 1 / columns, Y * rows % 1 / rows) < rng.uniform(0.004, 0.015)
    faces = 0.5 + 0.25 * rng.random((rows, columns))[row, x.astype(int)] + 0.25 * clouds(rng)
    return np.where(grout, 0.0, faces)


def marble(rng: Generator) -> Image:
    return np.asarray(np.abs(np.sin(rng.uniform(3, 12) * clouds(rng))) ** 0.4)


def stripes(rng: Generator) -> Image:
    across, down = rng.integers(1, 16), rng.integers(0, 16)
    wave = np.sin(2 * np.pi * across * X) * np.cos(2 * np.pi * down * Y)
    return np.asarray(0.5 + wave * rng.choice([0.5, 8])).clip(0, 1)


def blots(rng: Generator) -> Image:
    return np.asarray(np.floor(clouds(rng) * 4) / 4)


def weave(rng: Generator) -> Image:
    threads = 2 * np.pi * rng.integers(12, 64)
    cloth = np.sin(threads * X + 3 * clouds(rng)) * np.sin(threads * Y + 3 * clouds(rng))
    return np.asarray(0.25 + 0.25 * cloth + 0.5 * clouds(rng))


def leaves(rng: Generator) -> Image:
    """Discs and bars of all sizes that hide one another, which is how photographs are made up."""
    image, power = clouds(rng), rng.choice([2, 8])
    for size in np.sort(0.008 / rng.uniform(0.03, 1, 120))[::-1]:
        x, y = (np.abs((axis + rng.random()) % 1 - 0.5) for axis in (X, Y))
        image[(x * rng.uniform(0.3, 2)) ** power + y**power < size**power] = rng.random()
    return np.asarray(0.8 * image + 0.2 * clouds(rng))


PATTERNS: list[Callable[[Generator], Image]] = [
    *(clouds, wood, tiles, marble, wood),
    *(stripes, blots, weave, leaves, clouds),
]


def colour(rng: Generator) -> Image:
    """A reflectance: more often pale or neutral than vivid, and sometimes nearly black."""
    brightness = rng.choice(
        [rng.uniform(0.6, 0.92), rng.uniform(0.15, 0.7), rng.uniform(0.01, 0.15)],
        p=[0.45, 0.4, 0.15],
    )
    hue = rng.random(3) ** rng.choice([0.0, 0.1, 0.1, 0.4, 1.8])
    return np.asarray(brightness * hue / hue.max())


def surface(rng: Generator, index: int) -> Image:
    pattern = PATTERNS[index % len(PATTERNS)](rng)[..., None]
    light = colour(rng)
    dark = colour(rng) if rng.random() < 0.3 else light * rng.uniform(0.05, 0.8)
    stain = colour(rng) * leaves(rng)[..., None] * (rng.random() < 0.15)
    return np.maximum(dark + (light - dark) * pattern, stain)


def normal_map(rng: Generator, index: int) -> Image:
    height = PATTERNS[index % len(PATTERNS)](rng)
    slopes = np.stack([np.roll(height, 1, axis) - height for axis in (1, 0)], -1)
    normals = np.dstack([0.3 * slopes / slopes.std(), np.ones_like(height)])
    return np.asarray(0.5 + 0.5 * normals / np.linalg.norm(normals, axis=2, keepdims=True))


def finish_map(rng: Generator, index: int) -> Image:
    """As glTF has it: roughness in green, and metal in blue."""
    roughness = 0.35 + 0.65 * PATTERNS[index % len(PATTERNS)](rng)
    return np.dstack([roughness, roughness, blots(rng) > rng.choice([-1, 0.3])])


def sky(rng: Generator) -> Image:
    """An equal-area map with clouds and a few bright patches."""
    image = np.exp(3 * clouds(rng) - 2)[..., None] * rng.uniform(0.6, 1, 3)
    for _ in range(rng.integers(4)):
        radius = rng.uniform(0.008, 0.08)
        image[np.hypot(X - rng.uniform(0.3, 0.7), Y - rng.uniform(0.3, 0.7)) < radius] = (
            0.2 / radius**2
        )
    return np.asarray(image)


def panorama(rng: Generator) -> Image:
    """A sky as photographs have it: of many colours, and with much of its light in a few lamps."""
    hues = np.dstack([clouds(rng) for _ in range(3)]) - 0.5
    shade = np.exp(rng.uniform(0, 6) * (clouds(rng)[..., None] - 0.5) + rng.uniform(0, 2) * hues)
    return np.asarray(sky(rng) * shade)


def write_png(path: Path, image: Image) -> None:
    fromarray((255 * image.clip(0, 1)).round().astype(np.uint8)).save(path)


def write_pfm(path: Path, image: Image) -> None:
    height, width, _ = image.shape
    path.write_bytes(f"PF\n{width} {height}\n-1\n".encode() + image.astype("<f4").tobytes())
