"""Measures the filter against Intel Open Image Denoise, given the same colour, albedo and normal.

    python3 tools/denoiser/compare.py render build work kitchen/scene-v4.pbrt:640x360 ...
    python3 tools/denoiser/compare.py score work /path/to/libOpenImageDenoise.so.2

The steps may run on different machines. A scene is named after its folder.
"""

import argparse
import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from samples import Request, Subject, render

Image = NDArray[np.float32]
SPP = (16, 512)
CONVERGED_SPP, CONVERGED_SEED = 8192, 99
HALF_MAX = float(np.finfo(np.float16).max)
OIDN_CPU, OIDN_FLOAT3 = 1, 3


def relative_mse(image: Image, truth: Image) -> float:
    """Leaves out the worst 0.1% of pixels, so that one firefly does not decide."""
    errors = np.sort(((image - truth) ** 2 / (truth**2 + 0.01)).mean(2), axis=None)
    return float(errors[: int(0.999 * errors.size)].mean())


def tessera_image(build: Path, request: Request, denoise: str) -> Image:
    output = request.output.with_suffix(".pfm")
    options = (
        f"--resolution {request.width}x{request.height} --spp {request.spp} --seed {request.seed}"
    )
    subprocess.run(
        [
            build / "tessera",
            "render",
            request.subject.scene,
            "-o",
            output,
            "--quiet",
            "--denoise",
            denoise,
            *options.split(),
        ],
        check=True,
    )
    values = np.fromfile(
        output, "<f4", offset=output.stat().st_size - 12 * request.width * request.height
    )
    return values.reshape(request.height, request.width, 3)[::-1]


def as_half(image: Image) -> NDArray[np.float16]:
    return image.clip(-HALF_MAX, HALF_MAX).astype(np.float16)


def render_scene(build: Path, work: Path, scene: str, scratch: Path) -> None:
    """Keeps the converged image, the noisy inputs, and the filter's error and brightness."""
    path, size = scene.rsplit(":", 1)
    width, height = map(int, size.split("x"))
    subject = Subject(Path(path))
    base = Request(subject, scratch / "converged", width, height, CONVERGED_SEED, CONVERGED_SPP)
    truth = tessera_image(build, base, "off")
    requests = [base._replace(output=scratch / str(spp), seed=0, spp=spp) for spp in SPP]
    render(build / "dump_samples", [requests])
    inputs, figures = [], []
    for request in requests:
        white, planes = request.read()
        colour, _, direct, albedo, normal, _ = np.split(planes, [3, 4, 7, 10, 13], 2)
        inputs.append([(colour + direct) * white, albedo, normal])
        filtered = tessera_image(build, request, "fft")
        figures.append([relative_mse(filtered, truth), filtered.mean() / truth.mean()])
    kept = work / f"{Path(path).resolve().parent.name}.npz"
    np.savez_compressed(
        kept, truth=as_half(truth), inputs=as_half(np.array(inputs)), figures=figures
    )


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
        raise RuntimeError(message.value)
    library.oidnReleaseFilter(task)
    library.oidnReleaseDevice(device)
    return output


def score(work: Path, library: ctypes.CDLL) -> None:
    print("| Scene | spp | Gain | OIDN's gain | Ratio | Brightness |\n|---|--:|--:|--:|--:|--:|")
    for path in sorted(work.glob("*.npz")):
        kept = np.load(path)
        truth, takes = (kept[name].astype(np.float32, order="C") for name in ("truth", "inputs"))
        for spp, inputs, (error, brightness) in zip(SPP, takes, kept["figures"], strict=True):
            raw = relative_mse(inputs[0], truth)
            peer = relative_mse(open_image_denoise(library, *inputs), truth)
            gains = f"{raw / error:.1f} | {raw / peer:.1f} | {peer / error:.2f}"
            print(f"| {path.stem} | {spp} | {gains} | {brightness - 1:+.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    steps = parser.add_subparsers(dest="step", required=True)
    rendering, scoring = steps.add_parser("render"), steps.add_parser("score")
    rendering.add_argument("build", type=Path, help="the folder of tessera and dump_samples")
    for step in (rendering, scoring):
        step.add_argument("work", type=Path, help="the folder that carries renders between steps")
    rendering.add_argument("scenes", nargs="+", metavar="SCENE:WxH")
    scoring.add_argument("library", help="Open Image Denoise's shared library")
    options = parser.parse_args()
    if options.step == "score":
        score(options.work, ctypes.CDLL(options.library))
        return
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for scene in options.scenes:
            render_scene(options.build, options.work, scene, Path(scratch))


if __name__ == "__main__":
    main()
