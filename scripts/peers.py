"""What the comparisons with Mitsuba share: running tessera, and measuring noise and agreement."""

import argparse
import json
import math
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float64]

CONVERTER = Path(__file__).resolve().parent.parent / "tools/peers/pbrt_to_mitsuba.py"
NOISE_BLOCK = 4  # Means of this many pixels a side hardly depend on the pixel filter.
GAP_BLOCK = 16
NOISE_DARK_FLOOR = 0.01
NOISE_SHARE_KEPT = 0.999  # So that a few fireflies do not decide.


class SceneError(Exception):
    """One scene cannot be measured; the others still can."""


class Run(NamedTuple):
    render: float
    process: float
    image: Image
    details: dict[str, Any]


def execute(*command: object) -> tuple[str, float]:
    """What the command printed, and the seconds it took."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    seconds, output = time.perf_counter() - start, done.stdout + done.stderr
    if done.returncode:
        raise SceneError(f"{words[0]} ended with status {done.returncode}:\n{output.strip()}")
    return output, seconds


def read_pfm(path: Path) -> Image:
    with path.open("rb") as file:
        file.readline()
        width, height = map(int, file.readline().split())
        layout = "<f4" if float(file.readline()) < 0 else ">f4"
        return np.frombuffer(file.read(), layout).reshape(height, width, 3)[::-1].astype(np.float64)


def block_means(image: Image, side: int = NOISE_BLOCK) -> Image:
    rows, columns = image.shape[0] // side, image.shape[1] // side
    blocks = image[: rows * side, : columns * side]
    return np.asarray(blocks.reshape(rows, side, columns, side, 3).mean((1, 3)))


def finite_blocks(errors: Image) -> Image:
    kept = errors[np.isfinite(errors)]
    if kept.size <= errors.size / 2:
        raise SceneError("most of an image is not finite")
    return kept


def gap(first: Image, second: Image) -> float:
    side = min(GAP_BLOCK, *first.shape[:2])
    first, second = block_means(first, side), block_means(second, side)
    return math.sqrt(finite_blocks((first - second) ** 2 / (second**2 + NOISE_DARK_FLOOR)).mean())


def noise(first: Image, second: Image) -> float:
    """The relative variance of one image's block means, estimated from two seeds."""
    first, second = block_means(first), block_means(second)
    middle = (first + second) / 2
    errors = np.sort(
        finite_blocks(((first - middle) ** 2 / (middle**2 + NOISE_DARK_FLOOR)).mean(2))
    )
    variance = 2 * float(errors[: int(NOISE_SHARE_KEPT * errors.size)].mean())
    if not variance > 0:
        raise SceneError(f"two seeds gave a noise of {variance}")
    return variance


def run_tessera(options: argparse.Namespace, scene: Path, image: Path, seed: int) -> Run:
    stats_path = image.with_suffix(".json")
    command = [options.tessera, "render", scene, "--quiet", "--device", options.device]
    command += ["--spp", options.spp, "--seed", seed, "--denoise", "off"]
    if options.resolution:
        command += ["--resolution", "{}x{}".format(*options.resolution)]
    _, process = execute(*command, "-o", image, "--stats", stats_path)
    stats = json.loads(stats_path.read_text())
    render = stats["seconds"]["frame"]
    details = {"device": stats["device"], "rays_per_second": stats["rays"] / render}
    return Run(render, process, read_pfm(image), details)


def convert(source: Path, target: Path) -> None:
    # Mitsuba is fastest with a box filter, and with no medium that it can do without.
    execute(sys.executable, CONVERTER, source, target, "--ignore-media", "--box-filter")


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return value


def resolution(text: str) -> tuple[int, int]:
    width, height = text.lower().split("x")
    return count(width), count(height)
