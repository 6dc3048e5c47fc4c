"""The loss, the optimiser and the loop that fit a Denoiser."""

import time
from collections.abc import Callable

import torch
from model import DARK, Denoiser, Filtered, Sample
from torch import Tensor, nn
from training_set import Batch, TrainingSet

MOMENTUM = 0.93
WEIGHT_DECAY = 0.02
ADAM_SHARE = 0.4  # Of the learning rate.
WARM_UP_STEPS = 150
STEPS_BETWEEN_WAITS = 10
REPORTS = 10
LOSS_SCALE = 1024.0  # Keeps the gradients within the range of half precision.
BRIGHTNESS_WEIGHT = 6.0
BLOTCH_WEIGHT = 0.4
FORECAST_WEIGHT = 0.03  # Small, so that the picture comes first in the layers that they share.
PLANES_AND_PIXELS = (1, 2, 3)


def picture_loss(scattered: Tensor, light: Tensor, batch: Batch) -> Tensor:
    """The logarithm of each crop's relative squared error, so that all gains count alike.

    Errors of blocks, which show as blotches, count again, and so does that of the crop's mean.
    Weighing errors by the target alone would favour the pixels that its noise has darkened.
    """
    error, scale = light - batch.target, (light.detach() + batch.target) / 2
    typical = batch.spp**-0.75
    knee = 1 / (4 + 0.5 / typical)
    relative = error**2 / (scale**2 + DARK)
    squared = (4 * knee * ((1 + relative / knee) ** 0.25 - 1)).mean(PLANES_AND_PIXELS)

    def of_blocks(side: int) -> Tensor:
        errors, scales = (nn.functional.avg_pool2d(plane, side) for plane in (error, scale))
        return errors**2 / (scales**2 + DARK)

    brightness = batch.scattered.mean(PLANES_AND_PIXELS)
    drift = (scattered.mean(PLANES_AND_PIXELS) - brightness) / (brightness.abs() + 0.03)
    floor = 0.003 * typical.mean(PLANES_AND_PIXELS)
    coarse = of_blocks(16).mean(PLANES_AND_PIXELS) + BRIGHTNESS_WEIGHT * drift**2
    blotches = (of_blocks(4) + 0.1 * floor[:, None, None, None]).sqrt().mean(PLANES_AND_PIXELS)
    return ((squared + coarse + floor).log() + BLOTCH_WEIGHT * blotches.log()).mean()


def forecast_loss(forecast: Tensor, light: Tensor, batch: Batch) -> Tensor:
    """Poisson's likelihood, which is best when the forecast is the mean error, however skewed.

    The product of the gaps to two references holds none of their noise on average, and so may be
    negative. It is capped, or a few pixels on the rims of lamps would steer whole frames.
    """
    first, second = light.detach() - batch.references
    relative = first * second / (batch.target**2 + DARK)
    cap = 2 * batch.spp**-0.75
    error = relative.mean(1, keepdim=True).clamp(-cap, cap)
    scale = forecast.detach().mean(PLANES_AND_PIXELS) + error.mean(PLANES_AND_PIXELS).clamp(min=0)
    misfit = forecast - error * forecast.log()
    return (misfit.mean(PLANES_AND_PIXELS) / scale).mean()


@torch.compile
def losses(filtered: Filtered, batch: Batch) -> tuple[Tensor, Tensor]:
    light = filtered.scattered + Sample.of(batch.planes).direct
    picture = picture_loss(filtered.scattered, light, batch)
    return picture + FORECAST_WEIGHT * forecast_loss(filtered.error, light, batch), picture.detach()


def find_gradients(model: Denoiser, batch: Batch) -> Tensor:
    """Returns the picture's loss. The gradients are LOSS_SCALE times too large."""
    model.zero_grad()
    whole, picture = losses(model(batch.planes, batch.spp), batch)
    torch.autograd.backward(LOSS_SCALE * whole)
    return picture


def orthogonalised(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1."""
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x.float()


class Optimiser:
    """Muon (Jordan et al. 2024) for the layers' weights, and Adam for the rest."""

    def __init__(self, model: Denoiser, device: torch.device) -> None:
        self.rate, self.adam_rate = (torch.zeros((), device=device) for _ in range(2))
        self.matrices = [layer.weight for layer in model.layers()]
        self.others = [p for p in model.parameters() if all(p is not m for m in self.matrices)]
        rows, columns = map(max, zip(*(m.flatten(1).shape for m in self.matrices), strict=True))
        self.gradients = torch.zeros(len(self.matrices), rows, columns, device=device)
        self.momentum = torch.zeros_like(self.gradients)
        self.adam = torch.optim.Adam(
            self.others, self.adam_rate, (0.9, 0.98), fused=True, capturable=device.type == "cuda"
        )

    def set_rate(self, rate: float) -> None:
        self.rate.fill_(rate)
        self.adam_rate.fill_(ADAM_SHARE * rate)

    def unpadded(self, stack: Tensor) -> list[Tensor]:
        return [
            layer[: len(m), : m[0].numel()].view_as(m)
            for layer, m in zip(stack, self.matrices, strict=True)
        ]

    @torch.no_grad()
    def step(self) -> None:
        """All gradients are scaled to one length, and any that overflowed is dropped."""
        for slot, matrix in zip(self.unpadded(self.gradients), self.matrices, strict=True):
            assert matrix.grad is not None
            slot.copy_(matrix.grad)
        scale = 1 / self.gradients.norm()
        self.gradients.mul_(scale).nan_to_num_(0, 0, 0)
        for other in self.others:
            assert other.grad is not None
            other.grad.mul_(scale).nan_to_num_(0, 0, 0)
        self.adam.step()
        self.momentum.lerp_(self.gradients, 1 - MOMENTUM)
        updates = orthogonalised(self.gradients.lerp(self.momentum, MOMENTUM)) * self.rate
        kept = 1 - WEIGHT_DECAY * self.rate
        for matrix, update in zip(self.matrices, self.unpadded(updates), strict=True):
            matrix.mul_(kept).sub_(update)


def as_graph(step: Callable[[], None]) -> Callable[[], None]:
    """A step is a thousand small kernels, which only a CUDA graph launches fast enough."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
        step()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def train(model: Denoiser, data: TrainingSet, seconds: float, crops: int, rate: float) -> None:
    """The learning rate falls with the time that is left."""
    device = data.images.device
    optimiser = Optimiser(model, device)
    loss_sum = torch.zeros((), device=device)

    def step() -> None:
        loss_sum.add_(find_gradients(model, data.batch(crops)))
        optimiser.step()

    run = as_graph(step) if device.type == "cuda" else step
    start, steps = time.monotonic(), 0
    for report in range(1, REPORTS + 1):
        first, total = steps, 0.0
        loss_sum.zero_()
        while (done := (time.monotonic() - start) / seconds) < report / REPORTS:
            steps += STEPS_BETWEEN_WAITS
            optimiser.set_rate(rate * min(steps / WARM_UP_STEPS, 1 - done))
            for _ in range(STEPS_BETWEEN_WAITS):
                run()
            total = loss_sum.item()
        print(f"step {steps}: loss {total / max(steps - first, 1):.4f}", flush=True)
