"""Seeded shapes for training scenes, as pbrt text or as meshes."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

QUAD_UV = [0, 0, 1, 0, 1, 1, 0, 1]
Grid = NDArray[np.float64]  # Points, as (rows, columns, 3).


class Mesh(NamedTuple):
    points: NDArray[np.float64]
    normals: NDArray[np.float64]
    uv: NDArray[np.float64]
    indices: NDArray[np.int64]


def numbers(values: ArrayLike) -> str:
    return " ".join(f"{value:.5g}" for value in np.ravel(values))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def quads(corners: ArrayLike) -> str:
    count = np.size(corners) // 12
    indices = 4 * np.arange(count)[:, None] + [0, 1, 2, 0, 2, 3]
    return (
        f'Shape "trianglemesh" "point3 P" [{numbers(corners)}] '
        f'"point2 uv" [{numbers(QUAD_UV * count)}] "integer indices" [{numbers(indices)}]'
    )


def box(centre: ArrayLike, half: ArrayLike) -> str:
    face = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]])
    faces = [np.roll(side, axis, 1) for axis in range(3) for side in (face, -face[::-1])]
    return quads(np.array(faces) * np.asarray(half) + np.asarray(centre))


def grid_mesh(points: Grid) -> Mesh:
    rows, columns, _ = points.shape
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1, None]
    indices = first + np.array([0, columns, 1, 1, columns, columns + 1])
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uv.reshape(-1, 2), indices.ravel())


def smooth_grid(grid: Grid) -> str:
    points, normals, uv, indices = map(numbers, grid_mesh(grid))
    return (
        f'Shape "trianglemesh" "point3 P" [{points}] "normal N" [{normals}] '
        f'"point2 uv" [{uv}] "integer indices" [{indices}]'
    )


def vase(rng: Generator) -> Grid:
    height, turn = np.meshgrid(np.linspace(-1, 1, 14), np.linspace(0, 2 * np.pi, 21), indexing="ij")
    radius = 0.55 + 0.3 * np.sin(rng.uniform(1, 5) * height + rng.uniform(0, 6))
    radius[[0, -1]] = 0.001
    return np.stack([radius * np.cos(turn), height, radius * np.sin(turn)], -1)


def cloth(rng: Generator) -> Grid:
    y, x = np.meshgrid(np.linspace(-1, 1, 8), np.linspace(-1, 1, 36), indexing="ij")
    folds = np.sin(rng.uniform(4, 16) * x + np.sin(2 * y + 3 * x)) * rng.uniform(0.03, 0.15)
    return np.stack([x, y, folds], -1)


def rounded(rng: Generator) -> Grid:
    """A superquadric: a ball, a can, a box or a cushion, or a ring of such a section."""
    hole = rng.uniform(0.6, 0.95) if rng.random() < 0.25 else 0.0
    reach = np.pi if hole else 0.4999 * np.pi
    lift, turn = np.meshgrid(
        np.linspace(-reach, reach, 26), np.linspace(0, 2 * np.pi, 42), indexing="ij"
    )

    def outline(angle: Grid) -> Grid:
        power = rng.choice([2, 2, 4, 20])
        circle = np.stack([np.cos(angle), np.sin(angle)])
        return np.asarray(circle / (np.abs(circle) ** power).sum(0) ** (1 / power))

    (radius, y), (x, z) = (1 - hole) * outline(lift), outline(turn)
    return np.stack([(hole + radius) * x, y, (hole + radius) * z], -1)


def slats(rng: Generator) -> str:
    """Blinds, railings, shelves or stairs."""
    count = int(rng.integers(4, 14))
    half = np.array([1, rng.uniform(0.08, 0.7) / count, log_uniform(rng, 0.01, 0.4)])
    lean = rng.choice([0, 1])
    steps = "\n".join(box([0, y, lean * y], half) for y in np.linspace(-1, 1, count))
    return f"Rotate {rng.choice([0, 90])} 0 0 1\n{steps}"


def cabinet(rng: Generator) -> str:
    """A box with raised panels and handles: edges that only shading shows."""
    rows, columns = rng.integers(1, 4, 2)
    half = np.array([rng.uniform(0.8, 0.98) / columns, rng.uniform(0.8, 0.98) / rows, 0.63])
    centres = [
        [(2 * i + 1) / columns - 1, (2 * j + 1) / rows - 1, 0]
        for i in range(columns)
        for j in range(rows)
    ]
    parts = [box(centre, half) + "\n" + box(centre, [0.1, 0.015, 0.7]) for centre in centres]
    return "\n".join([box([0, 0, 0], [1, 1, 0.6]), *parts])


def table(rng: Generator) -> str:
    leg = rng.uniform(0.02, 0.08)
    legs = [box([x, -0.3, z], [leg, 0.7, leg]) for x in (-0.85, 0.85) for z in (-0.85, 0.85)]
    return "\n".join([box([0, 0.4, 0], [1, rng.uniform(0.02, 0.08), 1]), *legs])


def foliage(rng: Generator) -> str:
    count = int(rng.integers(20, 120))
    spans = rng.normal(size=(count, 2, 3)) * np.array([[0.2], [log_uniform(rng, 0.005, 0.08)]])
    return quads(
        rng.normal(size=(count, 1, 3)) * 0.4 + np.array([[-1, 0], [0, -1], [1, 0], [0, 1]]) @ spans
    )


def any_shape(rng: Generator) -> str:
    """Something that about fills the cube from -1 to 1."""
    kind = rng.integers(11)
    if kind < 2:
        return 'Shape "sphere"'
    if kind < 4:
        return box([0, 0, 0], [1, 1, rng.choice([1, 0.03])])
    if kind < 5:
        return f'Rotate 90 1 0 0\nShape "cylinder" "float radius" {log_uniform(rng, 0.02, 0.8):.4f}'
    if kind < 7:
        return smooth_grid([vase, cloth][kind - 5](rng))
    return [slats, cabinet, table, foliage][kind - 7](rng)


def any_mesh(rng: Generator) -> Mesh:
    """As `any_shape`."""
    return grid_mesh([rounded, rounded, rounded, vase, cloth][rng.integers(5)](rng))
