"""Writes a fitted Denoiser as C: its weights, and its answers for the test of the C filter."""

import textwrap
from pathlib import Path

import torch
from model import HALO, Block, Denoiser, Layer, Stage
from torch import Tensor

DECIMALS = 4
ROW_MULTIPLE = 8
NOTICE = "/* Written by tools/denoiser/fit.py. Do not edit. */\n#pragma once\n"
EXAMPLE_WIDTH, EXAMPLE_HEIGHT, EXAMPLE_STEP = 45, 38, 7
EXAMPLE_SPP = (1, 16, 4096)


def floats(values: Tensor, style: str = ".7g") -> str:
    words = (f"{float(format(value, style))!r}f" for value in values.flatten().tolist())
    return "\n".join(textwrap.wrap(", ".join(words), 100, break_on_hyphens=False))


def layer_table(layer: Layer) -> Tensor:
    rows = torch.cat([layer.weight.T, layer.bias[None]])
    return torch.nn.functional.pad(rows, (0, -len(layer.bias) % ROW_MULTIPLE)).flatten()


def block_table(block: Block) -> Tensor:
    return torch.cat([layer_table(block.first), layer_table(block.second)])


def kernel_initialiser(row: Tensor) -> str:
    *pairs, log_peak = (floats(part) for part in row.split(2))
    return "{" + ", ".join(f"{{{pair}}}" for pair in pairs) + f", {log_peak}}}"


def stage_initialiser(stage: Stage, radius: int, kernels: Tensor) -> str:
    fields = {
        "kernels": ",\n".join(kernel_initialiser(row) for row in kernels),
        "tint": floats(stage.log_tint.exp()),
        "offer": floats(layer_table(stage.offer), f".{DECIMALS}f"),
        "choose": floats(block_table(stage.choose), f".{DECIMALS}f"),
    }
    return (
        f"{{\n.radius = {radius},\n"
        + "".join(f".{name} = {{\n{text}}},\n" for name, text in fields.items())
        + "}"
    )


def weights_header(model: Denoiser) -> str:
    offsets = torch.arange(-HALO, HALO + 1)
    log_peaks = -model.kernels.exponents(offsets, offsets[:, None]).logsumexp((2, 3))
    kernels = torch.cat([model.kernels.table(), log_peaks[..., None]], -1)
    stages = ",\n".join(map(stage_initialiser, model.stages, model.shape.radii, kernels))
    return (
        f'{NOTICE}\n#include "kernel/filter/network.h"\n\n/* clang-format off */\n'
        "TABLE float encode_weights[BLOCK_SIZE(DESCRIPTION_SIZE, DENOISE_STATE)] = {\n"
        f"{floats(block_table(model.encode), f'.{DECIMALS}f')}}};\n\n"
        "TABLE float forecast_weights[BLOCK_SIZE(OUTLOOK_SIZE, 1)] = {\n"
        f"{floats(block_table(model.forecast), f'.{DECIMALS}f')}}};\n\n"
        f"TABLE StageWeights stage_weights[DENOISE_STAGES] = {{\n{stages}}};\n"
    )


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
    tables = ",\n".join(f"{{{floats(row, '.5g')}}}" for row in rows)
    return (
        f"{NOTICE}\n/* clang-format off */\n"
        f"enum {{ EXAMPLE_WIDTH = {EXAMPLE_WIDTH}, EXAMPLE_HEIGHT = {EXAMPLE_HEIGHT}, "
        f"EXAMPLE_STEP = {EXAMPLE_STEP} }};\n"
        f"static const unsigned example_spp[] = {{{', '.join(map(str, EXAMPLE_SPP))}}};\n"
        f"static const float example_answers[][{rows[0].numel()}] = {{\n{tables}}};\n"
    )


@torch.no_grad()
def export(model: Denoiser, repository: Path) -> None:
    """Rounds the model's layers as the table does, so that the answers are the table's."""
    for layer in model.modules():
        if isinstance(layer, Layer):
            layer.weight.round_(decimals=DECIMALS)
            layer.bias.round_(decimals=DECIMALS)
    (repository / "src/kernel/filter/weights.h").write_text(weights_header(model))
    (repository / "tests/denoise/answers.h").write_text(answers_header(model))
