"""Measures the filter against Intel Open Image Denoise, given the same colour, albedo and normal.

    PYTHONPATH=build/python python3 tools/denoiser/compare.py scenes.json work LIBRARY

scenes.json holds each scene's keywords for `tessera.render`, with its path as "file":

    {"kitchen": {"file": "kitchen/scene-v4.pbrt", "resolution": "640x360"}}
"""

import argparse
import ctypes
import json
from pathlib import Path
from typing import Any

import numpy as np
import tessera
from numpy.typing import NDArray

Image = NDArray[np.float32]
INPUTS: tuple[tessera.Layer, ...] = ("raw", "guide_albedo", "guide_normal")
CONVERGED_SPP, CONVERGED_SEED = 16384, 99
OIDN_CPU, OIDN_FLOAT3 = 1, 3


def relative_mse(image: Image, truth: Image) -> float:
    """Leaves out the worst 0.1% of pixels, so that one firefly does not decide."""
    errors = np.sort(((image - truth) ** 2 / (truth**2 + 0.01)).mean(2), axis=None)
    return float(errors[: int(0.999 * errors.size)].mean())


def open_image_denoise(library: ctypes.CDLL, colour: Image, albedo: Image, normal: Image) -> Image:
    library.oidnNewDevice.restype = library.oidnNewFilter.restype = ctypes.c_void_p
    device = ctypes.c_void_p(library.oidnNewDevice(OIDN_CPU))
    library.oidnCommitDevice(device)
    task = ctypes.c_void_p(library.oidnNewFilter(device, b"RT"))
    output = np.zeros_like(colour)
    images = {
        b"color": colour.clip(0),
        b"albedo": albedo.clip(0, 1),
        b"normal": normal,
        b"output": output,
    }
    for name, image in images.items():
        layout = map(ctypes.c_size_t, (image.shape[1], image.shape[0], 0, 0, 0))
        library.oidnSetSharedFilterImage(
            task, name, ctypes.c_void_p(image.ctypes.data), OIDN_FLOAT3, *layout
        )
    library.oidnSetFilterBool(task, b"hdr", True)
    library.oidnCommitFilter(task)
    library.oidnExecuteFilter(task)
    message = ctypes.c_char_p()
    if library.oidnGetDeviceError(device, ctypes.byref(message)):
        raise RuntimeError(f"Open Image Denoise: {(message.value or b'').decode()}")
    library.oidnReleaseFilter(task)
    library.oidnReleaseDevice(device)
    return output


def converged(scene: tessera.Scene, keywords: dict[str, Any], kept: Path) -> Image:
    if not kept.exists():
        settings: dict[str, Any] = {"spp": CONVERGED_SPP, "seed": CONVERGED_SEED, "denoise": False}
        np.save(kept, tessera.render(scene, **keywords | settings).color)
    return np.asarray(np.load(kept))


def figures(frame: tessera.Frame, truth: Image, library: ctypes.CDLL) -> list[str]:
    raw, albedo, normal = (frame.layer(name).astype(np.float32) for name in INPUTS)
    images = [frame.color, open_image_denoise(library, raw, albedo, normal)]
    gains = [relative_mse(raw, truth) / relative_mse(image, truth) for image in images]
    flips = [tessera.compare(image, truth, range="low").mean_flip for image in images]
    return [
        *(f"{gain:.1f}" for gain in gains),
        f"{gains[0] / gains[1]:.2f}",
        *(f"{flip:.4f}" for flip in flips),
        *(f"{image.mean() / truth.mean() - 1:+.1%}" for image in (frame.color, raw)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("scenes", type=Path)
    parser.add_argument("work", type=Path, help="the folder that keeps the converged images")
    parser.add_argument("library", help="Open Image Denoise's shared library")
    parser.add_argument("--spp", type=int, nargs="+", default=[16])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    library = ctypes.CDLL(options.library)
    print("| Scene | spp | Gain | OIDN's | Ratio | FLIP | OIDN's | Brightness | Raw |")
    print("|---|" + "--:|" * 8)
    for name, keywords in json.loads(options.scenes.read_text()).items():
        scene = tessera.load(keywords.pop("file"))
        truth = converged(scene, keywords, options.work / f"{name}.npy")
        for spp in options.spp:
            frame = tessera.render(scene, spp=spp, layers=INPUTS, **keywords)
            cells = [name, str(spp), *figures(frame, truth, library)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
