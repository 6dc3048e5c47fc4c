"""test_devices.py TESSERA cpu|cuda

With `cuda`, the GPU must draw each model of the showroom as the CPU does. With `cpu`, what each
model adds must change its picture by more than that comparison allows, so that it can fail.
"""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from showroom import write_models

SKIPPED = 77
SIDE, BLOCK = 24, 3
TOLERANCE = 0.01  # Both take the same samples, and differ where rounding turns a path.
VIEW = ("--look-at", "0,1,4,0,0,0,0,1,0", "--fov", "26", "--env", "studio")
FRAME = ("--resolution", f"{SIDE}x{SIDE}", "--spp", "16", "--denoise", "off")


def render(tessera, model, device):
    output = model.with_suffix(".pfm")
    command = [tessera, "render", model, "--device", device, "-o", output, *VIEW, *FRAME]
    return subprocess.run(command, capture_output=True, text=True, check=False), output


def block_sums(tessera, model, device):
    done, output = render(tessera, model, device)
    if done.returncode != 0:
        sys.exit(f"{model.name} on {device}: {done.stderr}")
    values = struct.unpack(f"<{3 * SIDE * SIDE}f", output.read_bytes().split(b"\n", 3)[3])
    sums = {}
    for index, value in enumerate(values):
        y, x = divmod(index // 3, SIDE)
        key = (y // BLOCK, x // BLOCK, index % 3)
        sums[key] = sums.get(key, 0) + value
    return sums


def difference(picture, reference):
    return sum(abs(picture[key] - reference[key]) for key in reference) / sum(reference.values())


def has_gpu(tessera, model):
    done, _ = render(tessera, model, "cuda")
    if done.returncode == 0:
        return True
    chosen, _ = render(
        tessera, model, "auto"
    )  # It takes a GPU if there is one, and then fails too.
    return chosen.returncode != 0


def main(tessera, device, folder):
    models = write_models(folder)
    if device == "cuda" and not has_gpu(tessera, next(iter(models))):
        return SKIPPED
    on_cpu = {model: block_sums(tessera, model, "cpu") for model in models}
    failures = 0
    for model, before in models.items():
        if device == "cuda":
            amount = difference(block_sums(tessera, model, "cuda"), on_cpu[model])
            passed = amount < TOLERANCE
        elif before:
            amount = difference(on_cpu[model], on_cpu[before])
            passed = amount > 2 * TOLERANCE
        else:
            continue
        print(f"{'ok  ' if passed else 'FAIL'} {model.name}: differs by {amount:.2%}")
        failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1], sys.argv[2], Path(scratch)))
