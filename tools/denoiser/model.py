"""The denoiser's definition, which src/kernel/filter follows. See docs/denoiser.md.

Tensors are (planes, images, height, width). Convolutions wrap round, which only spoils the halo.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

HALO = 32
CEILING = 64.0  # Bounds what is transformed, so that float32 is enough.
DARK = 0.01  # Differences in light dimmer than this matter less and less.
QUIET = 0.003  # The least relative noise that the network tells from none.
SELF_WEIGHT = 0.01  # What a pixel adds to each of its own means, so that none is 0 / 0.
FITTED_SPP = 1024
NEIGHBOURS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
PIXEL_INPUTS = 16
INPUTS = PIXEL_INPUTS + 4 * len(NEIGHBOURS)
PROGRESS = 3
SUMMARY = PROGRESS + 6
OUTLOOK = PROGRESS + 4
LEAST_LOG_ERROR, MOST_LOG_ERROR = -20.0, 1.0


@dataclass(frozen=True)
class Shape:
    """The network's sizes. The radii, and 1 for the neighbours, add up to the halo."""

    radii: tuple[int, ...] = (2, 6, 13, 7, 3)
    heads: int = 8
    probes: int = 3
    state: int = 32
    hidden: int = 48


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
        return Sample(*torch.split(planes, [3, 1, 3, 3, 3, 1]))


def grey(colour: Tensor) -> Tensor:
    return colour.mean(-4, keepdim=True)


def level(colour: Tensor) -> Tensor:
    """A brightness that is safe to divide by."""
    return grey(colour).clamp(min=0) + DARK


def squash(x: Tensor) -> Tensor:
    return nn.functional.softsign(x)


def neighbours(plane: Tensor) -> Tensor:
    return torch.stack([plane.roll((-y, -x), (-2, -1)) for x, y in NEIGHBOURS])


def tones(colour: Tensor, floor: float) -> Tensor:
    """The logarithm of the brightness, and two of the hue."""
    r, g, b = (colour.clamp(min=0) + floor).log().split(1)
    return torch.cat([(r + g + b) / 6 + 0.7, r - g, b - g])


def bound(sample: Sample, spp: Tensor) -> tuple[Sample, Tensor]:
    """Cuts light to the ceiling. Returns the excess too, less any that looks like a firefly."""
    brightness = grey(sample.colour.abs()).clamp(min=CEILING)
    kept = CEILING / brightness
    agreed = torch.where(spp > 1, grey(sample.colour) - sample.noise.abs(), 0)
    others = neighbours(grey(sample.colour)).clamp(min=0)
    second = others.scatter(0, others.argmax(0, keepdim=True), 0.0).amax(0)
    trust = (4 * torch.maximum(agreed, second) / brightness).clamp(0, 1) ** 2
    bounded = sample._replace(colour=sample.colour * kept, noise=sample.noise * kept)
    return bounded, sample.colour * (1 - kept) * trust


def describe(sample: Sample, spp: Tensor) -> tuple[Tensor, Tensor]:
    """What the network is told of a pixel and of the eight round it, and the difference in
    light that noise alone would explain."""
    light, depth = level(sample.colour), sample.depth.abs()
    albedo = grey(sample.albedo).clamp(min=0)
    lights, albedos, depths = neighbours(light), neighbours(albedo), neighbours(depth)
    mean = (light + lights.sum(0)) / 9
    spread = ((sample.noise**2 + neighbours(sample.noise**2).sum(0)) / 9).sqrt()
    turns = ((neighbours(sample.normal) - sample.normal) ** 2).sum(1, keepdim=True).sqrt()
    contrast = 2 * spread + mean * 0.3 / spp.sqrt()
    gaps = [
        (lights - light) / contrast,
        10 * (albedos - albedo) / (albedos + albedo + 0.1),
        6 * turns,
        60 * (depths - depth) / (depths + depth + 0.01),
    ]
    own = [
        tones(sample.colour, DARK),
        tones(sample.albedo, 0.05),
        sample.normal.clamp(-1, 1),
        squash(10 * (1 - (sample.normal**2).sum(0, keepdim=True))),
        squash((depth + 0.01).log()),
        (sample.noise.abs() / light + QUIET).log() / 2 + 1.5,
        (spread / mean + QUIET).log() / 2 + 1,
        (light / mean).log(),
        squash(grey(sample.direct).clamp(min=0) / light),
        (spp.log() / 2 - 1.5).expand_as(light),
    ]
    return torch.cat([*own, squash(torch.cat(gaps, 1)).flatten(0, 1)]), contrast


def progress_of(sample: Sample, spp: Tensor, contrast: Tensor, estimate: Tensor) -> list[Tensor]:
    """Where the estimate stands, by itself and against the raw pixel."""
    light, raw_light = level(estimate), level(sample.colour)
    residual = (raw_light - light) / (raw_light + light) * spp.sqrt()
    surprise = torch.log1p((2 * (raw_light - light) / contrast) ** 2)
    return [light.log(), squash(residual), surprise]


def outlook(sample: Sample, spp: Tensor, contrast: Tensor, estimate: Tensor) -> Tensor:
    """What the forecast of error is told besides the state. Direct light is noisy at its edges."""
    light, direct = level(estimate), grey(sample.direct).clamp(min=0)
    whole = light + direct
    edge = (neighbours(direct) - direct).abs().mean(0)
    ratios = [contrast / light, edge / whole + QUIET, light / whole]
    return torch.cat(
        [
            *progress_of(sample, spp, contrast, estimate),
            *(ratio.log() / 2 + 1 for ratio in ratios),
            (spp.log() / 2 - 1.5).expand_as(light),
        ]
    )


class Layer(nn.Module):
    """An affine map of each pixel's planes."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, planes: Tensor) -> Tensor:
        flat = torch.addmm(self.bias[:, None], self.weight, planes.flatten(1))
        return flat.view(-1, *planes.shape[1:])


class Block(nn.Module):
    """Two layers with a rectifier between them."""

    def __init__(self, inputs: int, hidden: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.first, self.second = Layer(inputs, hidden, 1.4), Layer(hidden, outputs, gain)

    def forward(self, planes: Tensor) -> Tensor:
        return self.second.forward(self.first.forward(planes).relu())


class Kernels(nn.Module):
    """Gabor kernels: a Gaussian of any shape and centre, times a wave. Heads have no wave."""

    waves: Tensor
    radii: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        stages, heads, probes = len(shape.radii), shape.heads, shape.probes
        lines = heads - 2
        # Lengths are in radii: two round heads, lines in every direction, then the probes.
        sigmas = [[0.5, 0.5], [0.25, 0.25]] + [[0.6, 0.12]] * lines + [[0.35, 0.35]] * probes
        turns = [0, 0] + [i / lines for i in range(lines)] + [i / probes for i in range(probes)]
        offsets = torch.arange(stages)[:, None] % 2 * 0.5 / lines
        self.log_sigma = nn.Parameter(torch.tensor(sigmas).log().repeat(stages, 1, 1))
        self.angle = nn.Parameter(math.pi * (torch.tensor(turns) + offsets))
        self.centre = nn.Parameter(0.05 * torch.randn(stages, heads + probes, 2))
        has_wave = torch.arange(heads + probes) % 3 > 0
        self.frequency = nn.Parameter(3.0 * has_wave.repeat(stages, 1))
        self.register_buffer("waves", torch.arange(heads + probes) >= heads, persistent=False)
        self.register_buffer("radii", torch.tensor(shape.radii).float(), persistent=False)

    def table(self) -> Tensor:
        """In pixels: the centre, the two axes over their sigmas, and the wave's frequency."""
        radii = self.radii[:, None, None]
        along = torch.stack([self.angle.cos(), self.angle.sin()], -1)
        across = torch.stack([-along[..., 1], along[..., 0]], -1)
        sigma = self.log_sigma.exp() * radii + 0.15
        wave = along * (self.frequency * self.waves)[..., None] / radii
        axes = [along / sigma[..., :1], across / sigma[..., 1:]]
        return torch.cat([self.centre * radii, *axes, wave], -1)

    def exponents(self, x: Tensor, y: Tensor) -> Tensor:
        """The logarithms of the Gaussians at these offsets, with peaks of 0."""
        centre_x, centre_y, ux, uy, vx, vy = self.table()[..., :6, None, None].unbind(2)
        dx, dy = x - centre_x, y - centre_y
        exponent = -0.5 * ((ux * dx + uy * dy) ** 2 + (vx * dx + vy * dy) ** 2)
        outside = x * x + y * y > (self.radii * (self.radii + 1))[:, None, None, None]
        return exponent.masked_fill(outside, -math.inf)

    def spectra(self, height: int, width: int) -> Tensor:
        steps = [torch.arange(n, device=self.radii.device) for n in (height, width)]
        rows, x = ((step + len(step) // 2) % len(step) - len(step) // 2 for step in steps)
        exponent = self.exponents(x, rows[:, None])
        envelope = exponent.flatten(2).softmax(2).view_as(exponent)
        wave_x, wave_y = self.table()[..., 6:, None, None].unbind(2)
        phase = wave_x * x + wave_y * rows[:, None]
        kernels = torch.complex(envelope * phase.cos(), envelope * phase.sin())
        spectra: Tensor = torch.fft.fft2(kernels, norm="forward")
        return spectra


def convolve(planes: Tensor, spectra: Tensor) -> Tensor:
    """Takes (kernels, 2 n, ...). Each two real planes are transformed as a complex one."""
    pairs = torch.view_as_complex(planes.unflatten(1, (-1, 2)).movedim(2, -1).contiguous())
    result = torch.fft.ifft2(torch.fft.fft2(pairs) * spectra[:, None, None], norm="forward")
    return torch.view_as_real(result).movedim(-1, 2).flatten(1, 2)


class Stage(nn.Module):
    """Pixels offer their light to several weighted blurs, then choose among the results."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        heads, probes = shape.heads, shape.probes
        self.offers = [heads, 2 * probes, 1, 1]
        self.choices = [heads + 2, heads, 1, shape.state]
        self.offer = Layer(shape.state + SUMMARY, sum(self.offers), 0.5)
        evidence = shape.state + 3 * heads + 2 * probes + PROGRESS
        self.choose = Block(evidence, shape.hidden, sum(self.choices), 0.3)
        self.log_tint = nn.Parameter(torch.tensor([-2.5, 1.0]).repeat(heads)[:heads].clone())
        with torch.no_grad():
            self.offer.bias[-2] = -2.0
            self.choose.second.bias[heads : heads + 2] = torch.tensor([-1.0, -4.0])

    def forward(
        self,
        sample: Sample,
        spp: Tensor,
        contrast: Tensor,
        estimate: Tensor,
        state: Tensor,
        spectra: Tensor,
    ) -> tuple[Tensor, Tensor]:
        light, root_spp = level(estimate), spp.sqrt()
        albedo = sample.albedo.clamp(0, 1)
        progress = progress_of(sample, spp, contrast, estimate)
        summary = [*progress, albedo, sample.normal.clamp(-1, 1)]
        offers = self.offer.forward(torch.cat([state, *summary])).split(self.offers)
        weight, probe, rawness, sensitivity = offers

        heads, weight = len(weight), weight.sigmoid()[:, None]
        tint = albedo + self.log_tint.exp().view(-1, 1, 1, 1, 1)
        source = torch.lerp(estimate, sample.colour, rawness.sigmoid())
        offered = torch.cat([source / tint * weight, weight], 1)
        head_spectra, probe_spectra = spectra.split([heads, len(spectra) - heads])
        sums, support = convolve(offered, head_spectra).split([3, 1], 1)
        probed = convolve(probe.unflatten(0, (-1, 2)), probe_spectra).flatten(0, 1)

        total = support + SELF_WEIGHT
        change = (sums * tint - estimate * support) / total
        relative = change * (root_spp * (3 * squash(sensitivity)).exp() / light)
        distance = torch.log1p((relative * relative).sum(1))
        evidence = torch.stack([squash(relative.mean(1)), distance, total[:, 0].log()], 1)
        seen = torch.cat([state, evidence.flatten(0, 1), probed, *progress])
        scores, nudges, gain, update = self.choose.forward(seen).split(self.choices)

        scores = scores - nn.functional.pad(0.5 * distance, (0, 0, 0, 0, 0, 0, 0, 2))
        shares, kept, raw = scores.softmax(0).split([heads, 1, 1])
        blurred_share = 1 - kept - raw
        blurred = (shares[:, None] * change).sum(0) + blurred_share * estimate
        nudge = (squash(nudges)[:, None] * change).sum(0) * (0.25 * blurred_share)
        blurred = blurred + torch.maximum(nudge, -0.5 * blurred.abs())
        blurred = blurred * (1 + 3 * squash(gain) / (root_spp + 3))
        estimate = blurred + kept * estimate + raw * sample.colour
        return estimate, state + update


class Denoiser(nn.Module):
    """Describes each pixel, then refines an estimate of its light stage by stage."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.kernels = Kernels(shape)
        self.encode = Block(INPUTS, shape.hidden, shape.state, 1.0)
        self.stages = nn.ModuleList(Stage(shape) for _ in shape.radii)
        self.forecast = Block(shape.state + OUTLOOK, shape.hidden, 1, 0.1)

    def forward(self, planes: Tensor, spp: Tensor) -> tuple[Tensor, Tensor]:
        """The filtered image, and its expected relative squared error. `spp` is one plane."""
        sample, excess = bound(Sample.of(planes), spp)
        known_spp = spp.clamp(max=FITTED_SPP)
        description, contrast = describe(sample, known_spp)
        estimate, state = sample.colour, self.encode.forward(description)
        for stage, spectra in zip(
            self.stages, self.kernels.spectra(*planes.shape[-2:]), strict=True
        ):
            estimate, state = stage(sample, known_spp, contrast, estimate, state, spectra)
        only_background = (sample.depth == 0) & (grey(sample.direct) > 0)
        # Past what was fitted the filter fades, so that its bias falls as fast as the noise.
        strength = (known_spp / spp).sqrt() * ~only_background
        light = torch.lerp(sample.colour, estimate, strength) + excess + sample.direct

        seen = torch.cat([state, outlook(sample, known_spp, contrast, estimate.detach())])
        log_error = self.forecast.forward(seen) - 4 - 0.75 * known_spp.log()
        filtered_error = log_error.clamp(LEAST_LOG_ERROR, MOST_LOG_ERROR).exp()
        raw_error = sample.noise**2 / (grey(light.detach()).clamp(min=0) ** 2 + DARK)
        return light, torch.lerp(filtered_error, raw_error, (1 - (known_spp / spp).sqrt()) ** 2)

    @torch.no_grad()
    def frame(self, planes: Tensor, spp: int) -> Tensor:
        """A whole frame of (planes, height, width), mirrored at its border: light, then error."""
        rows, columns = (mirror(torch.arange(-HALO, n + HALO), n) for n in planes.shape[1:])
        padded = planes[:, None, rows[:, None], columns]
        result = torch.cat(self.forward(padded, planes.new_full((1, 1, 1, 1), spp)))
        return result[:, 0, HALO:-HALO, HALO:-HALO].clamp(min=0)


def mirror(index: Tensor, length: int) -> Tensor:
    folded = index % (2 * length)
    return torch.minimum(folded, 2 * length - 1 - folded)
