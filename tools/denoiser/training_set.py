"""Noisy and converged renders of the training scenes, and random batches of crops from them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from model import DARK, Sample, grey, level, mirror
from samples import REFERENCES, SIDE, Request
from torch import Tensor

CROP = 96
BEYOND_BORDER = 12  # Crops reach this far into the mirrored border, which users see too.
CELL = 16  # Of an adaptive film.


class Batch(NamedTuple):
    planes: Tensor
    spp: Tensor  # Of each pixel.
    references: Tensor  # Two, whose noise is independent.


def is_usable(reference: Sample) -> bool:
    """Whether enough of it is lit, and it is near enough to converged."""
    light = level(reference.colour)
    lit = (light > 2 * DARK).float().mean()
    noise = (reference.noise / (light + 0.1)).square().mean().sqrt()
    return bool(lit > 0.15 and noise < 0.15)


def hidden_detail(clean: Sample, chosen: Tensor) -> Tensor:
    """A factor on the light that no guide shows, as from a caustic: another crop, and grain."""
    pattern = (2 * grey(clean.albedo).clamp(0, 1) + clean.normal[:1].clamp(-1, 1)).roll(1, 1)
    depth, grain = torch.rand(2, *chosen.shape, device=chosen.device)
    pattern = depth * (pattern - pattern.mean((2, 3), keepdim=True))
    return ((pattern + 0.4 * grain**3 * torch.randn_like(pattern)) * chosen).exp()


class TrainingSet:
    def __init__(self, scenes: Sequence[Sequence[Request]], device: torch.device) -> None:
        images, counts = [], []
        for requests in scenes:
            takes = torch.stack(
                [torch.from_numpy(request.read()[1]).to(device) for request in requests]
            )
            if is_usable(Sample.of(takes[0, None].movedim(-1, 0))):
                images.append(takes)
                counts.append([request.spp for request in requests])
        self.images = torch.stack(images)  # (scenes, takes, height, width, planes)
        self.spp = torch.tensor(counts, device=device).float()

    def batch(self, size: int) -> Batch:
        """Crops that are flipped, turned, re-exposed and recoloured. Nothing waits for the host.

        One in four is an adaptive film: some of its cells come from the next sample count up.
        """
        device = self.images.device
        scenes, takes = self.spp.shape

        def draw(low: int, high: int) -> Tensor:
            return torch.randint(low, high, (size, 1, 1), device=device)

        def span() -> Tensor:
            steps = torch.arange(CROP, device=device)
            start = draw(-BEYOND_BORDER, SIDE - CROP + BEYOND_BORDER + 1)
            return mirror(start + torch.where(draw(0, 2) > 0, steps, steps.flip(0)), SIDE)

        scene, take, turned = draw(0, scenes), draw(REFERENCES, takes), draw(0, 2) > 0
        across, down = span(), span().transpose(1, 2)
        y, x = torch.where(turned, across, down), torch.where(turned, down, across)
        cells = -(-SIDE // CELL)
        is_raised = torch.rand(size, cells, cells, device=device) < 0.5
        crop = torch.arange(size, device=device)[:, None, None]
        raised = is_raised[crop, y // CELL, x // CELL] & (draw(0, 4) == 0)
        has_detail = (self.spp[scene, take] >= 32) & (draw(0, 4) == 0)
        take = (take + raised).clamp(max=takes - 1)
        noisy = Sample.of(self.images[scene, take, y, x].movedim(-1, 0))
        cleans = [
            Sample.of(self.images[:, index][scene, y, x].movedim(-1, 0))
            for index in range(REFERENCES)
        ]

        def shuffle() -> Tensor:
            return torch.rand(3, size, 1, 1, device=device).argsort(0).expand(-1, -1, CROP, CROP)

        hues, axes = shuffle(), shuffle()
        signs = torch.randn(3, size, 1, 1, device=device).sign()
        exposure, distance = (0.6 * torch.randn(2, 1, size, 1, 1, device=device)).exp()
        spp = self.spp[scene, take][None]
        lighting = exposure * hidden_detail(cleans[0], has_detail[None])
        planes = [
            noisy.colour.gather(0, hues) * lighting,
            noisy.noise * lighting,
            noisy.direct.gather(0, hues) * exposure,
            noisy.albedo.gather(0, hues),
            noisy.normal.gather(0, axes) * signs,
            noisy.depth * distance,
        ]
        references = [(c.colour * lighting + c.direct * exposure).gather(0, hues) for c in cleans]
        return Batch(torch.cat(planes), spp, torch.stack(references))
