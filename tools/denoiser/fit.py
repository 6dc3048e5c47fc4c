"""Fits the denoiser on scenes that it generates and has tessera render, and writes its weights.

    cmake --build build --target dump_samples
    python3 tools/denoiser/fit.py build/dump_samples

It needs numpy, Pillow and PyTorch, and for a useful result a GPU. Rebuild tessera afterwards.
"""

import argparse
import tempfile
import time
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import numpy as np
from takes import render_until

from scenes import write_shared_maps


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("program", type=Path, help="the built dump_samples")
    parser.add_argument("--render", type=float, default=120, help="seconds to render scenes for")
    parser.add_argument("--train", type=float, default=240, help="seconds to train for")
    parser.add_argument("--renderers", type=int, default=10, help="how many run at once")
    parser.add_argument("--crops", type=int, default=16, help="crops in each step")
    parser.add_argument("--rate", type=float, default=0.004, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--repository",
        type=Path,
        default=Path(__file__).resolve().parents[2],
        help="where to write",
    )
    return parser.parse_args()


def fit(options: argparse.Namespace, shares: list[Future[list[Path]]]) -> None:
    """PyTorch is loaded and the model compiled here, while the scenes are being rendered."""
    import torch
    from export import export
    from model import Denoiser
    from training import find_gradients, train
    from training_set import Batch, TrainingSet

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(options.seed)
    model = Denoiser().to(device)
    find_gradients(model, Batch.random(options.crops, device))
    data = TrainingSet([file for share in shares for file in share.result()], device)
    print(f"{len(data.spp)} scenes", flush=True)
    train(model, data, options.train, options.crops, options.rate)
    export(model, options.repository)


def main() -> None:
    options = parse_options()
    rng = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(options.renderers) as pool:
        write_shared_maps(Path(name), rng, pool)
        deadline = time.time() + options.render
        shares = [
            pool.submit(render_until, options.program, Path(name, f"scene{index}"), own, deadline)
            for index, own in enumerate(rng.spawn(options.renderers))
        ]
        fit(options, shares)


if __name__ == "__main__":
    main()
