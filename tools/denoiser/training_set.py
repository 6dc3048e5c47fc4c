"""Renders of the training scenes, and random batches of crops from them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from model import Sample, grey, level
from samples import PLANES
from takes import SIDE, SPP_BANDS, TAKES
from torch import Tensor, nn

CROP = 128
CELL_SIDES = (4, 4, 4, 8)  # Of adaptive films.
# How often each take is the input. Most pictures are made with tens to hundreds of samples.
TAKE_ODDS = (3, 2, 4, 6, 8, 6, 4, 1, 1)
FIRST_ADAPTIVE_TAKE, QUIET_TAKE = 1, 5
ADAPTIVE_SHARE, QUIET_SHARE, DETAIL_SHARE, TEXTURE_SHARE = 0.5, 0.04, 0.1, 0.2


class Batch(NamedTuple):
    planes: Tensor
    spp: Tensor  # Of each pixel.
    target: Tensor
    scattered: Tensor  # The part of the target that is filtered.
    references: Tensor  # Two parts of the target, whose noise is independent.

    @staticmethod
    def random(size: int, device: torch.device) -> "Batch":
        """Has the shape of a real one, to compile with."""
        shapes = [(size, PLANES), (size, 1), (size, 3), (size, 3), (2, size, 3)]
        return Batch(*(1 + torch.rand(*shape, CROP, CROP, device=device) for shape in shapes))


def light_of(planes: Tensor) -> Tensor:
    """Scattered and direct, from planes that come last."""
    return torch.cat([planes[..., :3], planes[..., 4:7]], -1).float()


def chance(share: float, like: Tensor) -> Tensor:
    return torch.rand(len(like), 1, 1, 1, device=like.device) < share


def adaptive_steps(clean: Sample) -> Tensor:
    """How many takes up or down each pixel's cell goes. Noise and edges draw samples."""
    variance = (clean.noise / (level(clean.colour + clean.direct) + 0.1)) ** 2
    guides = torch.cat([clean.albedo, clean.normal], 1)
    edges = grey((guides - guides.roll((1, 1), (2, 3))) ** 2)
    signs = torch.cat([variance + 1e-6, edges + 3e-4], 1)
    choice = torch.randint(len(CELL_SIDES), (len(variance), 1, 1, 1), device=variance.device)
    steps = torch.zeros_like(variance)
    for index, side in enumerate(CELL_SIDES):
        need = grey(nn.functional.avg_pool2d(signs, side).log())
        need = 0.7 * (need - need.mean((2, 3), keepdim=True)) + 0.4 * torch.randn_like(need)
        steps += nn.functional.interpolate(need, scale_factor=side) * (choice == index)
    return steps.round().clamp(-3, 3).long()


def hidden_detail(clean: Sample) -> Tensor:
    """A factor on some crops' light that no guide shows, as from a caustic: another crop."""
    pattern = (2 * grey(clean.albedo).clamp(0, 1) + clean.normal[:, :1].clamp(-1, 1)).roll(1, 0)
    depth = torch.rand(len(pattern), 1, 1, 1, device=pattern.device) * chance(DETAIL_SHARE, pattern)
    return (depth * (pattern - pattern.mean((2, 3), keepdim=True))).exp()


def extra_texture(clean: Sample) -> Tensor:
    """A factor on some crops' light and albedo alike: another crop's albedo."""
    pattern = clean.albedo.clamp(0, 1).roll(2, 0).mT
    depth = torch.rand(len(pattern), 1, 1, 1, device=pattern.device)
    return 1 + depth * chance(TEXTURE_SHARE, pattern) * (pattern - 1)


def disguised(noisy: Sample, clean: Sample, spp: Tensor, lights: Tensor) -> Batch:
    """Re-exposes and recolours. `lights` holds the target's two parts, and then their mean."""
    size, device = len(spp), spp.device

    def shuffle() -> Tensor:
        return torch.rand(size, 3, 1, 1, device=device).argsort(1).expand(-1, -1, CROP, CROP)

    hues, axes = shuffle(), shuffle()
    signs, cast = torch.randn(2, size, 3, 1, 1, device=device)
    exposure, distance = (0.7 * torch.randn(2, size, 1, 1, 1, device=device)).exp()
    exposure = exposure * (0.2 * cast * chance(0.5, spp)).exp()
    texture = extra_texture(clean)
    lighting = exposure * texture * hidden_detail(clean)
    planes = [
        (noisy.colour * lighting).gather(1, hues),
        noisy.noise * grey(lighting),
        (noisy.direct * exposure).gather(1, hues),
        (noisy.albedo * texture).gather(1, hues),
        noisy.normal.gather(1, axes) * signs.sign(),
        noisy.depth * distance,
    ]
    scattered = lights[:, :, :3] * lighting
    whole = (scattered + lights[:, :, 3:] * exposure).gather(2, hues.expand_as(scattered))
    parts = (torch.cat(planes, 1), spp, whole[2], scattered[2].gather(1, hues), whole[:2])
    return Batch(*(part.clone(memory_format=torch.contiguous_format) for part in parts))


class TrainingSet:
    """Any take of a scene can be the input. Its target is the mean of all the others."""

    def __init__(self, files: Sequence[Path], device: torch.device) -> None:
        shape = (len(files), TAKES, SIDE, SIDE, PLANES)
        self.images = torch.empty(shape, dtype=torch.half, device=device)
        self.spp = torch.empty(len(files), TAKES, device=device)
        self.sums = torch.empty(len(files), SIDE, SIDE, 2, 6, device=device)  # Even and odd takes.

        def load(scene: int) -> None:
            with files[scene].open("rb") as stream:
                self.spp[scene], self.images[scene] = (
                    torch.from_numpy(np.load(stream)) for _ in range(2)
                )
            sums = light_of(self.images[scene]) * self.spp[scene, :, None, None, None]
            self.sums[scene] = torch.stack([sums[half::2].sum(0) for half in (0, 1)], 2)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(load, range(len(files))))
        self.counts = torch.stack([self.spp[:, half::2].sum(1) for half in (0, 1)], 1)
        self.lottery = torch.arange(TAKES).repeat_interleave(torch.tensor(TAKE_ODDS)).to(device)

    def batch(self, size: int) -> Batch:
        """Crops that are flipped and turned. Nothing waits for the host.

        Some are adaptive films, whose cells come from different takes. A few are quieter than any
        take could afford to be: their noise is scaled down, round a target that passes for exact.
        """
        device = self.images.device

        def draw(count: int) -> Tensor:
            return torch.randint(count, (size, 1, 1), device=device)

        def span() -> Tensor:
            steps = torch.arange(CROP, device=device)
            return draw(SIDE - CROP + 1) + torch.where(draw(2) > 0, steps, steps.flip(0))

        scene, turned = draw(len(self.spp)), draw(2) > 0
        across, down = span(), span().mT
        y, x = torch.where(turned, across, down), torch.where(turned, down, across)
        converged = self.images[:, len(SPP_BANDS)][scene, y, x].movedim(-1, 1).float()
        clean = Sample.of(converged)
        take = self.lottery[draw(len(self.lottery))][:, None]
        varied = (take + adaptive_steps(clean)).clamp(FIRST_ADAPTIVE_TAKE, TAKES - 1)
        is_adaptive = chance(ADAPTIVE_SHARE, take) & (take > FIRST_ADAPTIVE_TAKE)
        take = torch.where(is_adaptive, varied, take)
        is_quiet = chance(QUIET_SHARE, take)
        take = torch.where(is_quiet, QUIET_TAKE, take)[:, 0]

        planes, spp = self.images[scene, take, y, x], self.spp[scene, take]
        own = spp[..., None] * (take[..., None] % 2 == torch.arange(2, device=device))
        sums = self.sums[scene, y, x] - own[..., None] * light_of(planes)[..., None, :]
        counts = (self.counts[scene] - own)[..., None]
        mean = sums.sum(3, keepdim=True) / counts.sum(3, keepdim=True)
        lights = torch.cat([sums / counts, mean], 3).permute(3, 0, 4, 1, 2).contiguous()
        lights = torch.where(is_quiet, lights[2], lights)

        loudness = (-is_quiet.float() * (2 + 3 * torch.rand(size, 1, 1, 1, device=device))).exp()
        exact = [lights[2, :, :3], 0 * clean.noise, lights[2, :, 3:], *clean[3:]]
        noisy = torch.lerp(torch.cat(exact, 1), planes.movedim(-1, 1).float(), loudness)
        return disguised(Sample.of(noisy), clean, spp[:, None] / loudness**2, lights)
