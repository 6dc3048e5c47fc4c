"""The loss, the optimiser and the loop that fit a Denoiser."""

from collections.abc import Callable

import torch
from model import DARK, Denoiser, Layer
from torch import Tensor, nn
from training_set import Batch, TrainingSet

MOMENTUM = 0.92
WEIGHT_DECAY = 0.08
WARM_UP_STEPS = 40
BRIGHTNESS_WEIGHT = 3.0
FORECAST_WEIGHT = 0.04  # Small, so that the picture comes first in the layers that they share.


def picture_loss(light: Tensor, batch: Batch) -> Tensor:
    """The logarithm of each crop's relative squared error, so that all gains count alike.

    Errors of blocks, which show as blotches, count again, and so does that of the crop's mean.
    """
    shown = batch.references.mean(0)
    error = light - shown
    drift = error.mean((0, 2, 3)) / (shown.mean((0, 2, 3)).abs() + 0.03)
    total = BRIGHTNESS_WEIGHT * drift**2
    for side, weight in ((1, 1.0), (4, 0.5), (4, 1.5)):  # Blocks of 1, 4 and 16 pixels a side.
        error, shown = (nn.functional.avg_pool2d(plane, side) for plane in (error, shown))
        relative = error**2 / (shown**2 + 0.012)
        total = total + weight * ((1 + 4 * relative) ** 0.25 - 1).mean((0, 2, 3))
    return (total + 0.008 * (batch.spp**-0.75).mean((0, 2, 3))).log().mean()


def forecast_loss(forecast: Tensor, light: Tensor, batch: Batch) -> Tensor:
    """Poisson's likelihood, which is best when the forecast is the mean error, however skewed.

    The product of the gaps to two references holds none of their noise on average, and so may be
    negative. It is capped, or a few pixels on the rims of lamps would steer whole frames.
    """
    first, second = light.detach() - batch.references
    relative = first * second / (batch.references.mean(0) ** 2 + DARK)
    cap = 2 * batch.spp**-0.75
    error = relative.mean(0, keepdim=True).clamp(-cap, cap)
    scale = forecast.detach().mean((0, 2, 3)) + error.mean((0, 2, 3)).clamp(min=0)
    misfit = forecast - error * forecast.log()
    return (misfit.mean((0, 2, 3)) / scale).mean()


def orthogonalised(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x


class Optimiser:
    """Muon (Jordan et al. 2024) for the layers' weights, and Adam for the rest."""

    def __init__(self, model: Denoiser, device: torch.device) -> None:
        self.rate = torch.zeros((), device=device)
        self.matrices = [layer.weight for layer in model.modules() if isinstance(layer, Layer)]
        side = max(max(matrix.shape) for matrix in self.matrices)
        self.gradients = torch.zeros(len(self.matrices), side, side, device=device)
        self.momentum = torch.zeros_like(self.gradients)
        others = [p for p in model.parameters() if all(p is not m for m in self.matrices)]
        self.adam = torch.optim.Adam(
            others, self.rate, (0.9, 0.98), fused=True, capturable=device.type == "cuda"
        )

    def unpadded(self, stack: Tensor) -> list[Tensor]:
        return [
            layer[: m.shape[0], : m.shape[1]] for layer, m in zip(stack, self.matrices, strict=True)
        ]

    @torch.no_grad()
    def step(self) -> None:
        self.adam.step()
        for slot, matrix in zip(self.unpadded(self.gradients), self.matrices, strict=True):
            assert matrix.grad is not None
            slot.copy_(matrix.grad)
        self.momentum.lerp_(self.gradients, 1 - MOMENTUM)
        updates = orthogonalised(self.gradients.lerp(self.momentum, MOMENTUM)) * (2 * self.rate)
        for matrix, update in zip(self.matrices, self.unpadded(updates), strict=True):
            matrix.mul_(1 - WEIGHT_DECAY * self.rate).sub_(update)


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


def train(model: Denoiser, data: TrainingSet, steps: int, crops: int, rate: float) -> None:
    device = data.images.device
    optimiser = Optimiser(model, device)
    recent_loss = torch.zeros((), device=device)

    def step() -> None:
        model.zero_grad()
        batch = data.batch(crops)
        light, forecast = model(batch.planes, batch.spp)
        loss = picture_loss(light, batch)
        torch.autograd.backward(loss + FORECAST_WEIGHT * forecast_loss(forecast, light, batch))
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        recent_loss.lerp_(loss.detach(), min(1.0, 20 / steps))

    run = as_graph(step) if device.type == "cuda" else step
    for index in range(1, steps + 1):
        optimiser.rate.fill_(rate * min(index / WARM_UP_STEPS, 1.01 - index / steps))
        run()
        if index % max(1, steps // 5) == 0:
            print(f"step {index}: loss {recent_loss.item():.4f}", flush=True)
