"""Writes a fitted Denoiser's weights, and its answers for the test of the C filter."""

import textwrap
from pathlib import Path

import numpy as np
import torch
from model import SLAB, Denoiser
from torch import Tensor

NOTICE = "/* Written by tools/denoiser/fit.py. Do not edit. */\n#pragma once\n"
EXAMPLE_WIDTH, EXAMPLE_HEIGHT, EXAMPLE_STEP = 45, 38, 7
EXAMPLE_SPP = (1, 16, 16384)


def stored_parts(model: Denoiser) -> list[Tensor]:
    """Views of the parameters, in the order of `DenoiseWeights` in src/kernel/filter/network.h."""
    taps = [
        layer.weight.unflatten(3, (-1, SLAB)).unflatten(0, (-1, SLAB)).permute(0, 4, 2, 3, 1, 5)
        for layer in model.layers()
    ]
    biases = [layer.bias for layer in model.layers()]
    return [*taps, *biases, model.wide.log_sigma, model.wide.log_floor]


@torch.no_grad()
def write_weights(model: Denoiser, path: Path) -> None:
    torch.cat([part.flatten() for part in stored_parts(model)]).half().cpu().numpy().tofile(path)


@torch.no_grad()
def read_weights(path: Path) -> Denoiser:
    model = Denoiser().eval()
    parts = stored_parts(model)
    values = torch.from_numpy(np.fromfile(path, np.float16)).split([p.numel() for p in parts])
    for part, stored in zip(parts, values, strict=True):
        part.copy_(stored.view_as(part))
    return model


def floats(values: Tensor) -> str:
    words = (f"{float(format(value, '.5g'))!r}f" for value in values.flatten().tolist())
    return "\n".join(textwrap.wrap(", ".join(words), 100, break_on_hyphens=False))


def example_planes(spp: int) -> Tensor:
    """The film that tests/denoise/test_denoise_exact.c makes too: edges, noise and highlights."""
    y, x, c = torch.meshgrid(*map(torch.arange, (EXAMPLE_HEIGHT, EXAMPLE_WIDTH, 3)), indexing="ij")
    side = 2 * x + y > 60
    albedo = (1 + (x // 9 + y // 7 + c) % 3) / 4
    light = albedo * torch.where(side, 1.0, 0.125) + 500.0 * ((x // 3 == 10) & (y // 3 == 4))
    even, odd = (light * ((x * x * 7 + y * y * 13 + x * y * k + c) % 17) / 8 for k in (3, 5))
    odd = odd if spp > 1 else even
    normal = torch.where(side, c == 0, c == 2).float()
    noise, depth = (even - odd).mean(2, keepdim=True) / 2, 1 + x[..., :1] / 64
    return torch.cat([(even + odd) / 2, noise, 2.0 * (y == 30), albedo, normal, depth], 2).movedim(
        2, 0
    )


def answers_header(model: Denoiser) -> str:
    frames = (model.frame(example_planes(spp), spp).movedim(0, 2) for spp in EXAMPLE_SPP)
    rows = [frame.flatten(0, 1)[::EXAMPLE_STEP] for frame in frames]
    tables = ",\n".join(f"{{{floats(row)}}}" for row in rows)
    return (
        f"{NOTICE}\n/* clang-format off */\n"
        f"enum {{ EXAMPLE_WIDTH = {EXAMPLE_WIDTH}, EXAMPLE_HEIGHT = {EXAMPLE_HEIGHT}, "
        f"EXAMPLE_STEP = {EXAMPLE_STEP} }};\n"
        f"static const unsigned example_spp[] = {{{', '.join(map(str, EXAMPLE_SPP))}}};\n"
        f"static const float example_answers[][{rows[0].numel()}] = {{\n{tables}}};\n"
    )


def export(model: Denoiser, repository: Path) -> None:
    """The answers are those of the weights as they were rounded."""
    weights = repository / "src/kernel/filter/weights.bin"
    write_weights(model, weights)
    (repository / "tests/denoise/answers.h").write_text(answers_header(read_weights(weights)))
