"""The denoiser's definition, which src/kernel/filter follows. See docs/denoiser.md.

Tensors are (images, planes, height, width). The layers work in half precision, and the light in
single. Functions are compiled one by one, so that those which recur are compiled once.
"""

import functools
import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

CEILING = 64.0  # Bounds what is transformed, so that float32 is enough.
DARK = 0.01  # Differences in light dimmer than this matter less and less.
ALBEDO_FLOOR = 0.05
FITTED_SPP = 4096
MOST_SCORE = 12.0
LEAST_LOG_ERROR, MOST_LOG_ERROR = -20.0, 1.0

SLAB = 32  # Layers have a multiple of this many planes.
WIDTHS = (32, 64, 96, 96)  # Of the U-Net's levels.
NEIGHBOURS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
RIGHT, BELOW = NEIGHBOURS.index((1, 0)), NEIGHBOURS.index((0, 1))
STRIDES = (1, 2, 4)  # Of a stage's gathers.
GATHER_CHOICES = len(NEIGHBOURS) + 2
TRAITS = 4
REVIEW_STRIDE = 3
EVEN_SPREAD = 1e-6  # The sum of a gather's squared relative differences, when each is about 0.04%.

BLOCK = 4  # The wide blurs work on means of this many pixels a side.
BLUR_RADIUS = 9  # In blocks.
SMOOTHING_HEADS = 5  # One more head restores brightness.
HEADS = SMOOTHING_HEADS + 1
SELF_WEIGHT = 0.01  # What a pixel adds to each of its own means, so that none is 0 / 0.


class Sample(NamedTuple):
    """The film's means, with light in units of the frame's white."""

    colour: Tensor  # Scattered light.
    noise: Tensor  # The grey of half the difference between the film's halves.
    direct: Tensor
    albedo: Tensor
    normal: Tensor
    depth: Tensor

    @staticmethod
    def of(planes: Tensor) -> "Sample":
        return Sample(*torch.split(planes, [3, 1, 3, 3, 3, 1], 1))


class Filtered(NamedTuple):
    scattered: Tensor
    error: Tensor  # The expected relative squared error.


def grey(colour: Tensor) -> Tensor:
    return colour.mean(1, keepdim=True)


def level(colour: Tensor) -> Tensor:
    """A brightness that is safe to divide by."""
    return grey(colour).clamp(min=0) + DARK


def squash(x: Tensor) -> Tensor:
    return nn.functional.softsign(x)


def compress(x: Tensor) -> Tensor:
    return x.abs().log1p().copysign(x)


def relative_gap(other: Tensor, own: Tensor, floor: float) -> Tensor:
    return (other - own) / (other + own + floor)


@functools.cache
def taps_at(stride: int, size: torch.Size, device: torch.device) -> Tensor:
    """The index of each pixel's eight neighbours, which stop at the border."""
    height, width = size[-2:]
    rows, columns = (torch.arange(n, device=device) for n in (height, width))
    cell = torch.arange(len(NEIGHBOURS), device=device)[:, None, None]
    cell = cell + (cell >= len(NEIGHBOURS) // 2)
    y = (rows[:, None] + stride * (cell // 3 - 1)).clamp(0, height - 1)
    return y * width + (columns + stride * (cell % 3 - 1)).clamp(0, width - 1)


def neighbours(planes: Tensor, taps: Tensor) -> Tensor:
    """As (images, planes, neighbours, height, width)."""
    index = taps.flatten().expand(*planes.shape[:2], -1)
    return planes.flatten(2).gather(2, index).view(*planes.shape[:2], *taps.shape)


def tones(colour: Tensor, floor: float) -> Tensor:
    """The logarithm of the brightness, and two of the hue."""
    r, g, b = (colour.clamp(min=0) + floor).log().split(1, 1)
    return torch.cat([(r + g + b) / 6 + 0.7, r - g, b - g], 1)


def spp_tone(spp: Tensor) -> Tensor:
    return spp.clamp(max=FITTED_SPP).log() / 2 - 2


def as_slab(planes: list[Tensor]) -> Tensor:
    return torch.cat(planes, 1).half().contiguous(memory_format=torch.channels_last)


@torch.compile
def bound(sample: Sample, spp: Tensor, taps: Tensor) -> tuple[Sample, Tensor]:
    """Brings all into range. Returns the light cut off too, less any that looks like a firefly."""
    brightness = grey(sample.colour.abs()).clamp(min=CEILING)
    kept = CEILING / brightness
    agreed = torch.where(spp > 1, grey(sample.colour) - sample.noise.abs(), 0)
    brightest = second = torch.zeros_like(kept)
    for other in neighbours(grey(sample.colour), taps).unbind(2):
        second, brightest = second.maximum(other.minimum(brightest)), brightest.maximum(other)
    trust = (4 * torch.maximum(agreed, second) / brightness).clamp(0, 1) ** 2
    bounded = Sample(
        sample.colour * kept,
        sample.noise * kept,
        grey(sample.direct).clamp(min=0),
        sample.albedo.clamp(0, 1),
        sample.normal.clamp(-1, 1),
        sample.depth.abs(),
    )
    return bounded, sample.colour * (1 - kept) * trust


@torch.compile
def describe(sample: Sample, spp: Tensor, taps: Tensor) -> tuple[Tensor, Tensor]:
    """What the U-Net is told of a pixel, and the difference in light that noise would explain."""

    def local_mean(planes: Tensor) -> Tensor:
        return (planes + neighbours(planes, taps).sum(2)) / (len(NEIGHBOURS) + 1)

    colour, noise, direct, _, normal, depth = sample
    light, albedo = level(colour), grey(sample.albedo)
    mean_colour, mean_albedo, mean_depth = map(local_mean, (colour, albedo, depth))
    mean = level(mean_colour)
    contrast = local_mean(noise**2).sqrt() + 0.2 * mean * spp.rsqrt()
    planes = [
        tones(colour, DARK),
        tones(sample.albedo, ALBEDO_FLOOR),
        normal,
        squash(10 * (1 - (normal**2).sum(1, keepdim=True))),
        squash((depth + 0.01).log()),
        compress(noise.abs() / contrast),
        (contrast / mean).log() / 2 + 1.5,
        (light / mean).log(),
        squash(direct / light),
        spp_tone(spp),
        compress((colour - mean_colour) / contrast),
        compress((albedo - mean_albedo) / (mean_albedo + ALBEDO_FLOOR) * mean / contrast),
        compress(20 * (normal - local_mean(normal))),
        compress(200 * relative_gap(depth, mean_depth, 0.01)),
    ]
    for side in (RIGHT, BELOW):
        lights, albedos, normals, depths = (
            neighbours(own, taps[side]) for own in (light, albedo, normal, depth)
        )
        planes += [
            compress((lights - light) / contrast),
            compress(20 * relative_gap(albedos, albedo, 2 * ALBEDO_FLOOR)),
            compress(10 * ((normals - normal) ** 2).sum(1, keepdim=True).sqrt()),
            compress(60 * relative_gap(depths, depth, 0.01)),
        ]
    return as_slab(planes), contrast


@torch.compile
def review(
    sample: Sample, spp: Tensor, contrast: Tensor, estimate: Tensor, near: Tensor, far: Tensor
) -> Tensor:
    """What the second network is told of the first estimate, and of what that has left out."""
    light, residual = level(estimate), sample.colour - estimate
    whole = light + sample.direct
    edge = (neighbours(sample.direct, near) - sample.direct[:, None]).abs().mean(2)
    planes = [
        tones(estimate, DARK),
        compress(residual / contrast),
        (level(sample.colour) / light).log(),
        (contrast / light).log() / 2 + 1.5,
        spp_tone(spp),
        compress(sample.noise.abs() / contrast),
        compress(30 * edge / whole) / 2,
        (light / whole).log() / 2,
        compress(2 * neighbours(residual, near).mean(2) / contrast),
        compress(2 * neighbours(grey(residual), far).mean(2) / contrast),
        compress(3 * (neighbours(light, near)[:, 0] - light) / contrast),
        compress(4 * spp.sqrt() * relative_gap(neighbours(light, far)[:, 0], light, 0)),
    ]
    return as_slab(planes)


def trusted(score: Tensor, sensitivity: Tensor, spp: Tensor, distance: Tensor) -> Tensor:
    """A weight. Real differences in light cut it more as samples grow, so the picture converges."""
    doubt = 1 + 0.1 * spp * (6 * squash(sensitivity)).exp() * distance
    return score.clamp(max=MOST_SCORE).exp() / doubt**2


@torch.compile
def gather(
    light: Tensor, albedo: Tensor, spp: Tensor, traits: Tensor, choices: Tensor, taps: Tensor
) -> tuple[Tensor, Tensor]:
    """A weighted mean of each pixel and eight others, over the same mean of their tints, and the
    spread of their light."""
    scores, sensitivity, gloss = choices.split([len(NEIGHBOURS), 1, 1], 1)
    floor = 0.01 + (gloss - 1).clamp(max=MOST_SCORE).exp()
    tint, tints = albedo + floor, neighbours(albedo, taps) + floor[:, None]
    lights = neighbours(light, taps)
    moved = lights * tint[:, :, None] / tints
    gaps = (moved - light[:, :, None]) / (level(moved) + level(light)[:, None])
    unlike = neighbours(traits, taps) - traits[:, :, None]
    scores = scores - unlike[:, 0] - 0.25 * (unlike[:, 1:] ** 2).sum(1)
    distances = (gaps**2).sum(1)
    weights = trusted(scores, sensitivity, spp, distances)[:, None]
    mean = (light + (weights * lights).sum(2)) * tint / (tint + (weights * tints).sum(2))
    return mean, distances.detach().sum(1, keepdim=True)


def refine(
    sample: Sample, spp: Tensor, estimate: Tensor, state: Tensor, slab: Tensor, training: bool
) -> Tensor:
    """A stage. Its gain makes up for light that the means leave out, such as that of fireflies.
    Outside training it fades where all of the pixels agree, since it has nothing to make up for."""
    sizes = [GATHER_CHOICES] * len(STRIDES) + [1, 1]
    *gathers, rawness, gain = as_planes(slab).split(sizes, 1)
    traits = as_planes(state[:, :TRAITS])
    light = torch.lerp(estimate, sample.colour, (rawness - 2).sigmoid())
    for stride, choices in zip(STRIDES, gathers, strict=True):
        taps = taps_at(stride, light.shape, light.device)
        light, spread = gather(light, sample.albedo, spp, traits, choices, taps)
    fade = 1 if training else spread / (spread + EVEN_SPREAD)
    return light * (1 + 3 * squash(gain / 4) / (spp.sqrt() + 3) * fade)


def as_planes(slab: Tensor) -> Tensor:
    return slab.to(torch.float32, memory_format=torch.contiguous_format)


class Layer(nn.Module):
    """A 3x3 convolution, with zeros beyond the border."""

    def __init__(self, inputs: int, outputs: int, rectifies: bool = True) -> None:
        super().__init__()
        self.rectifies = rectifies
        spread = (1.3 if rectifies else 0.1) / math.sqrt(9 * inputs)
        self.weight = nn.Parameter(spread * torch.randn(outputs, 3, 3, inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, planes: Tensor) -> Tensor:
        weight = self.weight.half().permute(0, 3, 1, 2)
        sums = nn.functional.conv2d(planes, weight, self.bias.half(), padding=1)
        return sums.relu() if self.rectifies else sums


def layer_pair(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(Layer(inputs, hidden), Layer(hidden, outputs))


class UNet(nn.Module):
    """Goes down by maxima of 2x2, and comes up by adding to what each level had."""

    def __init__(self) -> None:
        super().__init__()
        finer = (SLAB, *WIDTHS[:-1])
        pairs = list(zip(finer, WIDTHS, strict=True))
        self.down = nn.ModuleList(layer_pair(last, own, own) for last, own in pairs)
        self.up = nn.ModuleList(layer_pair(own, own, last) for last, own in pairs[-2::-1])
        self.choose = Layer(SLAB, SLAB, rectifies=False)

    @torch.compile
    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        kept: list[Tensor] = []
        for layers in self.down:
            planes = layers(nn.functional.max_pool2d(planes, 2, ceil_mode=True) if kept else planes)
            kept.append(planes)
        for layers, own in zip(self.up, kept[-2::-1], strict=True):
            coarse = nn.functional.interpolate(planes, scale_factor=2)
            planes = layers(own + coarse[..., : own.shape[2], : own.shape[3]])
        return planes, self.choose(planes)


class Reviewer(nn.Module):
    """Makes the choices of the second stage, and of the wide blurs."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = layer_pair(2 * SLAB, SLAB, SLAB)
        self.choose = Layer(SLAB, 2 * SLAB, rectifies=False)

    @torch.compile
    def forward(self, state: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        state = self.layers(torch.cat([state, seen], 1))
        return state, self.choose(state)


class WideBlurs(nn.Module):
    """Pixels offer light to several Gaussian blurs, then choose among the results.

    tessera convolves by FFT. On a small crop, matrices do the same sooner.
    """

    def __init__(self) -> None:
        super().__init__()
        sigmas = [[1, 1], [2, 2], [4, 4], [4, 0.6], [0.6, 4], [2, 2]]
        self.log_sigma = nn.Parameter(torch.tensor(sigmas).log())
        self.log_floor = nn.Parameter(torch.full((SMOOTHING_HEADS,), -2.5))

    def spreading(self, axis: int, length: int) -> Tensor:
        """From blocks to pixels, for each head: the blur, and then linear interpolation."""
        device = self.log_sigma.device
        sigma = self.log_sigma[:, axis, None, None].exp()

        def gaussian(offset: Tensor) -> Tensor:
            return (-0.5 * (offset / sigma) ** 2).exp() * (offset.abs() <= BLUR_RADIUS)

        total = gaussian(torch.arange(-BLUR_RADIUS, BLUR_RADIUS + 1, device=device)).sum(2, True)
        place = (torch.arange(length, device=device)[:, None] + 0.5) / BLOCK - 0.5
        offset = place.floor() - torch.arange(-(-length // BLOCK), device=device)
        return torch.lerp(gaussian(offset), gaussian(offset + 1), place - place.floor()) / total

    def blurred(self, offers: Tensor) -> Tensor:
        height, width = offers.shape[-2:]
        padded = nn.functional.pad(offers, (0, -width % BLOCK, 0, -height % BLOCK))
        blocks = padded.unflatten(-1, (-1, BLOCK)).unflatten(-3, (-1, BLOCK)).mean((-3, -1))
        down, across = self.spreading(1, height), self.spreading(0, width)
        return torch.einsum("hxj,nchyj->nchyx", across, down @ blocks)

    @torch.compile
    def forward(self, sample: Sample, spp: Tensor, estimate: Tensor, slab: Tensor) -> Filtered:
        sizes = [HEADS, SMOOTHING_HEADS, 1, 1, 1, 1]
        choices = slab[:, : sum(sizes)].float().split(sizes, 1)
        offered, scores, sensitivity, restoration, strength, forecast = choices
        own = estimate[:, :, None]
        tints = sample.albedo[:, :, None] + self.log_floor.exp()[:, None, None]
        guides = torch.cat([tints, own.clamp(min=0) + DARK], 2)
        lights = torch.cat([own.expand_as(tints), sample.colour[:, :, None] - own], 2)
        offers = torch.cat([lights, guides], 1) * offered.sigmoid()[:, None]
        sums, supports = self.blurred(offers).split(3, 1)
        totals = supports + SELF_WEIGHT * guides

        changes = (tints * sums[:, :, :-1] - own * supports[:, :, :-1]) / totals[:, :, :-1]
        distance = (changes**2).sum(1) / level(estimate) ** 2
        weights = trusted(scores - 2, sensitivity, spp, distance)[:, None]
        light = estimate + (weights * changes).sum(2) / (1 + weights.sum(2))
        shortfall = (sums[:, :, -1] / totals[:, :, -1]).clamp(min=-0.5)
        light = light + restoration.sigmoid() * shortfall * (light.clamp(min=0) + DARK)

        only_background = (sample.depth == 0) & (sample.direct > 0)
        light = torch.lerp(sample.colour, light, (strength + 3).sigmoid() * ~only_background)
        log_error = forecast - 4 - 0.75 * spp.log()
        return Filtered(light, log_error.clamp(LEAST_LOG_ERROR, MOST_LOG_ERROR).exp())


class Denoiser(nn.Module):
    """Its layers are declared in the order in which src/kernel/filter/steps.c lists them."""

    def __init__(self) -> None:
        super().__init__()
        self.unet, self.reviewer, self.wide = UNet(), Reviewer(), WideBlurs()

    def layers(self) -> list[Layer]:
        return [layer for layer in self.modules() if isinstance(layer, Layer)]

    def forward(self, planes: Tensor, spp: Tensor) -> Filtered:
        """`spp` is one plane. The result lacks the direct light."""
        near, far = (taps_at(stride, spp.shape, spp.device) for stride in (1, REVIEW_STRIDE))
        sample, excess = bound(Sample.of(planes), spp, near)
        description, contrast = describe(sample, spp, near)
        state, choices = self.unet(description)
        estimate = refine(sample, spp, sample.colour, state, choices, self.training)
        seen = review(sample, spp, contrast, estimate.detach(), near, far)
        state, choices = self.reviewer(state, seen)
        choices, wide_choices = choices.split(SLAB, 1)
        estimate = refine(sample, spp, estimate, state, choices, self.training)
        scattered, error = self.wide(sample, spp, estimate, wide_choices)
        if not self.training:
            # Past the fitted counts the forecast is too low, and the filter yields, most where it
            # does not expect to beat the noise.
            error = error * (spp / FITTED_SPP).clamp(1, 4).sqrt()
            over_noise = error * ((grey(estimate) + sample.direct) ** 2 + DARK) / contrast**2
            beyond = (spp / FITTED_SPP - 1).clamp(min=0)
            strength = 1 / (1 + beyond * (0.5 * over_noise**2 + 0.02))
            scattered = torch.lerp(sample.colour, scattered, strength)
        return Filtered(scattered + excess, error)

    @torch.no_grad()
    def frame(self, planes: Tensor, spp: int) -> Tensor:
        """A whole frame of (planes, height, width): its light, and then its error."""
        with torch.compiler.set_stance("force_eager"):
            scattered, error = self.forward(planes[None], torch.full_like(planes[None, :1], spp))
        return torch.cat([scattered + Sample.of(planes[None]).direct, error], 1)[0].clamp(min=0)
