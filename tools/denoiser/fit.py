"""Fits the denoiser on scenes that it generates and has tessera render, and writes its weights.

    cmake --build build --target dump_samples
    python3 tools/denoiser/fit.py build/dump_samples

It needs numpy, Pillow and PyTorch, and for the default sizes a GPU. Rebuild tessera afterwards.
"""

import argparse
import tempfile
from pathlib import Path

import torch
from export import export
from model import Denoiser, Shape
from samples import Subject, render, requests_for
from training import train
from training_set import TrainingSet

from scenes import write_scenes


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("program", type=Path, help="the built dump_samples")
    parser.add_argument("--scenes", type=int, default=288, help="how many scenes to generate")
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="scene files to add")
    parser.add_argument("--steps", type=int, default=16000)
    parser.add_argument("--crops", type=int, default=12, help="crops in each step")
    parser.add_argument("--rate", type=float, default=0.005, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--repository",
        type=Path,
        default=Path(__file__).resolve().parents[2],
        help="where to write",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_float32_matmul_precision("high")
    with tempfile.TemporaryDirectory() as name:
        scenes = write_scenes(Path(name), options.scenes, options.seed)
        scenes += map(Subject, options.also)
        requests = requests_for(scenes, Path(name), options.seed)
        render(options.program, requests)
        data = TrainingSet(requests, device)
    torch.manual_seed(options.seed)
    model = Denoiser(Shape()).to(device)
    train(model, data, options.steps, options.crops, options.rate)
    export(model.cpu(), options.repository)


if __name__ == "__main__":
    main()
