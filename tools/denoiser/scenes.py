"""Seeded training scenes as pbrt text: rooms and open sets, full of clutter. y is up."""

from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

import textures

SURFACES, SKIES = 42, 6
QUAD_UV = [0, 0, 1, 0, 1, 1, 0, 1]
FILTERS = [
    '"triangle" "float xradius" 1 "float yradius" 1',
    '"gaussian"',
    '"box"',
    '"mitchell"',
]


def numbers(values: ArrayLike) -> str:
    return " ".join(f"{value:.5g}" for value in np.ravel(values))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def group(*lines: str) -> str:
    return "\n".join(["AttributeBegin", *lines, "AttributeEnd"])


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


def smooth_grid(points: textures.Image) -> str:
    """A mesh with vertex normals, from (rows, columns, 3) points."""
    rows, columns, _ = points.shape
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1, None]
    indices = first + np.array([0, columns, 1, 1, columns, columns + 1])
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1)
    return (
        f'Shape "trianglemesh" "point3 P" [{numbers(points)}] "normal N" [{numbers(normals)}] '
        f'"point2 uv" [{numbers(uv)}] "integer indices" [{numbers(indices)}]'
    )


def vase(rng: Generator) -> str:
    height, turn = np.meshgrid(np.linspace(-1, 1, 14), np.linspace(0, 2 * np.pi, 21), indexing="ij")
    radius = 0.55 + 0.3 * np.sin(rng.uniform(1, 5) * height + rng.uniform(0, 6))
    radius[[0, -1]] = 0.001
    return smooth_grid(np.stack([radius * np.cos(turn), height, radius * np.sin(turn)], -1))


def cloth(rng: Generator) -> str:
    y, x = np.meshgrid(np.linspace(-1, 1, 8), np.linspace(-1, 1, 36), indexing="ij")
    folds = np.sin(rng.uniform(4, 16) * x + np.sin(2 * y + 3 * x)) * rng.uniform(0.03, 0.15)
    return smooth_grid(np.stack([x, y, folds], -1))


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


def shape(rng: Generator) -> str:
    """Something that about fills the cube from -1 to 1."""
    kind = rng.integers(11)
    if kind < 2:
        return 'Shape "sphere"'
    if kind < 4:
        return box([0, 0, 0], [1, 1, rng.choice([1, 0.03])])
    if kind < 5:
        return f'Rotate 90 1 0 0\nShape "cylinder" "float radius" {log_uniform(rng, 0.02, 0.8):.4f}'
    return [vase, cloth, slats, cabinet, table, foliage][kind - 5](rng)


class SceneWriter:
    """Draws one scene. The room is 2 `half` across, with its floor at y = 0."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.half = np.array([rng.uniform(2, 4), rng.uniform(1.2, 2), rng.uniform(2, 4)])
        self.target = np.array([0, rng.uniform(0.3, 1.4), 0]) + rng.uniform(
            -0.3, 0.3, 3
        ) * self.half * [1, 0, 1]
        turn = rng.uniform(0, 2 * np.pi)
        outward = np.array([np.cos(turn), 0, np.sin(turn)])
        self.eye = 0.92 * self.half * outward / np.abs(outward).max() + [
            0,
            rng.uniform(0.6, 2.2),
            0,
        ]
        self.declarations: list[str] = []
        self.textured = rng.choice([0, 0.3, 0.6])
        self.shiny = rng.choice([0.0, 0.15, 0.4, 0.6, 0.85])

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def texture(self, kind: str, scale: float) -> str:
        """Declares a texture, and returns its name."""
        name, repeat = f'"t{len(self.declarations)}"', log_uniform(self.rng, 0.5, 5)
        self.declarations.append(
            f'Texture {name} "{kind}" "imagemap" "string filename" "surface{self.rng.integers(SURFACES)}.pfm" '
            f'"float uscale" {repeat:.3f} "float vscale" {repeat:.3f} "float scale" {scale:.5f}'
        )
        return name

    def material(self, opaque: bool = False) -> str:
        rng = self.rng
        bump = ""
        reflectance = f'"rgb reflectance" [{numbers(textures.colour(rng))}]'
        if self.chance(self.textured):
            reflectance = '"texture reflectance" ' + self.texture("spectrum", 1)
        if self.chance(self.textured / 4):
            bump = '"texture displacement" ' + self.texture("float", log_uniform(rng, 0.001, 0.02))
        alpha = 0 if self.chance(0.3) else log_uniform(rng, 0.005, 0.4)
        rough = f'"float roughness" {alpha:.4f} "bool remaproughness" false'
        glossy = [
            f'"coateddiffuse" {reflectance} {rough}',
            f'"conductor" {reflectance} {rough}',
            f'"dielectric" {rough if self.chance(0.25) else ""}',
            '"thindielectric"',
            f'"diffusetransmission" {reflectance} "float scale" 0.7',
        ]
        shares = [0.85, 0.15, 0, 0, 0] if opaque else [0.48, 0.28, 0.17, 0.03, 0.04]
        kind = (
            glossy[rng.choice(len(glossy), p=shares)]
            if self.chance(self.shiny)
            else f'"diffuse" {reflectance}'
        )
        return f"Material {kind} {bump}"

    def anywhere(self) -> textures.Image:
        return np.asarray(self.half * (self.rng.uniform(-0.9, 0.9, 3) + np.array([0, 1, 0])))

    def glow(self, strength: float) -> str:
        hue = self.rng.uniform(0.3 if self.chance(0.3) else 0.8, 1, 3)
        return f"[{numbers(hue * strength * log_uniform(self.rng, 0.3, 3))}]"

    def camera(self) -> Iterable[str]:
        rng = self.rng
        lens = log_uniform(rng, 0.01, 0.1) if self.chance(0.15) else 0
        focus = np.linalg.norm(self.target - self.eye) * rng.uniform(0.6, 1.2)
        if self.chance(0.08):
            yield (
                f'MakeNamedMedium "fog" "string type" "homogeneous" "rgb sigma_a" [0.1 0.1 0.1] "rgb sigma_s" [1 1 1] '
                f'"float scale" {log_uniform(rng, 0.02, 0.2):.4f} "float g" {rng.uniform(0, 0.7):.2f}\nMediumInterface "fog" "fog"'
            )
        yield f"LookAt {numbers([self.eye, self.target, [rng.normal() * 0.08, 1, 0]])}"
        yield (
            f'Camera "perspective" "float fov" {log_uniform(rng, 14, 75):.2f} '
            f'"float lensradius" {lens:.4f} "float focaldistance" {focus:.3f}'
        )
        yield f"PixelFilter {FILTERS[rng.choice(len(FILTERS), p=[0.42, 0.35, 0.2, 0.03])]}"
        yield f'Integrator "volpath" "integer maxdepth" {rng.choice([1, 2, 5, 8, 16], p=[0.06, 0.06, 0.3, 0.38, 0.2])}'

    def room(self, window: bool) -> Iterable[str]:
        """Five slabs and, on the +x side, a sixth or the frame of a window."""
        x, y, z = self.half
        walls = self.material(opaque=True)
        for centre, half in (
            ([0, 2 * y, 0], [x, 0.05, z]),
            ([0, y, z], [x, y, 0.05]),
            ([0, y, -z], [x, y, 0.05]),
            ([-x, y, 0], [0.05, y, z]),
        ):
            yield group(
                walls if self.chance(0.6) else self.material(opaque=True), box(centre, half)
            )
        high, wide = self.rng.uniform(0.35, 0.9, 2) * window
        sills = [
            box([x, y + s * y * (1 + high) / 2, 0], [0.05, y * (1 - high) / 2, z]) for s in (-1, 1)
        ]
        jambs = [
            box([x, y, s * z * (1 + wide) / 2], [0.06, y, z * (1 - wide) / 2]) for s in (-1, 1)
        ]
        yield group(walls, *sills, *jambs)
        if window and self.chance(0.6):
            yield group(
                walls,
                *(
                    box([x, height, 0], [0.03, 0.015, z])
                    for height in np.arange(0, 2 * y, log_uniform(self.rng, 0.06, 0.4))
                ),
            )

    def daylight(self) -> Iterable[str]:
        rng = self.rng
        if self.chance(0.4):
            yield group(
                "Rotate -90 1 0 0",
                f'LightSource "infinite" "string filename" "sky{rng.integers(SKIES)}.pfm"',
            )
        else:
            yield f'LightSource "infinite" "rgb L" {self.glow(1)}'
        if self.chance(0.65):
            sun = numbers([1, rng.uniform(0.2, 1), rng.uniform(-0.7, 0.7)])
            yield f'LightSource "distant" "point3 from" [{sun}] "point3 to" [0 0 0] "rgb L" {self.glow(7)}'

    def lamp(self) -> str:
        rng = self.rng
        place, kind = self.anywhere(), rng.integers(8)
        if self.chance(0.3):  # Where the floor may reflect it towards the camera.
            place = np.clip(
                self.target + (self.target - self.eye) * [0.5, -1, 0.5] + 0.3 * rng.normal(size=3),
                self.half * [-0.9, 0.2, -0.9],
                self.half * [0.9, 1.8, 0.9],
            )
        if kind == 0:
            return f'LightSource "point" "point3 from" [{numbers(place)}] "rgb I" {self.glow(2)}'
        if kind == 1:
            return f'LightSource "spot" "point3 from" [{numbers(place)}] "point3 to" [{numbers(self.target)}] "rgb I" {self.glow(8)}'
        if kind < 4:
            radius = log_uniform(rng, 0.01, 0.25)
            shade = f'Rotate 90 1 0 0\nShape "cylinder" "float radius" {2 * radius:.3f} "float zmin" -0.2 "float zmax" 0.2'
            bulb = group(
                f'AreaLightSource "diffuse" "rgb L" {self.glow(0.6 / radius**2)}',
                f'Shape "sphere" "float radius" {radius:.4f}',
            )
            return group(f"Translate {numbers(place)}", bulb, shade if self.chance(0.3) else "")
        a, b = log_uniform(rng, 0.12, 1.2), log_uniform(rng, 0.12, 1.2)
        panel = np.array([[-a, 0, -b], [a, 0, -b], [a, 0, b], [-a, 0, b]])
        if kind < 7:
            place[1] = 2 * self.half[1] - 0.07
        else:
            place[0], panel = self.half[0] - 0.08, panel[::-1, [1, 0, 2]]
        return group(
            f'AreaLightSource "diffuse" "rgb L" {self.glow(1.2 / (a * b))}',
            'Material "diffuse" "rgb reflectance" [0 0 0]',
            quads(panel + place),
        )

    def clutter(self) -> Iterable[str]:
        rng = self.rng
        materials = [self.material() for _ in range(rng.integers(3, 14))]
        for _ in range(int(log_uniform(rng, 8, 70))):
            size = log_uniform(rng, 0.06, 0.75) * np.exp(rng.normal(size=3) * rng.choice([0, 0.35]))
            place = (
                self.target + rng.normal(size=3) * [1, 0.5, 1]
                if self.chance(0.6)
                else self.anywhere()
            )
            standing = self.chance(0.6)
            if standing:
                place[1] = size[1] + 0.052
            if np.linalg.norm(place - self.eye) > 2 * size.max() + 0.5:
                axis = [0, 1, 0] if standing or self.chance(0.5) else rng.normal(size=3)
                turn = rng.choice([0, 90, rng.uniform(0, 360)])
                pose = f"Translate {numbers(place)} Rotate {turn:.1f} {numbers(axis)} Scale {numbers(size)}"
                yield group(materials[rng.integers(len(materials))], pose, shape(rng))

    def world(self) -> Iterable[str]:
        indoors = self.chance(0.75)
        day = self.chance(0.35 if indoors else 0.6)
        yield group(
            self.material(opaque=True),
            box([0, 0, 0], self.half * [1, 0, 1] * (1 if indoors else 3) + 0.05),
        )
        if indoors:
            yield from self.room(window=day)
        if day:
            yield from self.daylight()
        if not day or self.chance(0.3):
            yield from (self.lamp() for _ in range(self.rng.choice([1, 1, 2, 3, 5, 12])))
        yield from self.clutter()

    def text(self) -> str:
        camera, world = list(self.camera()), list(self.world())
        return "\n".join([*camera, "WorldBegin", *self.declarations, *world, ""])


def write_scene(path: Path, rng: Generator) -> None:
    path.write_text(SceneWriter(rng).text())


def write_scenes(folder: Path, count: int, seed: int) -> list[Path]:
    rng = np.random.default_rng(seed)
    for index in range(SURFACES):
        textures.write_pfm(folder / f"surface{index}.pfm", textures.surface(rng, index))
    for index in range(SKIES):
        textures.write_pfm(folder / f"sky{index}.pfm", textures.sky(rng))
    paths = [folder / f"scene{index}.pbrt" for index in range(count)]
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_scene, paths, rng.spawn(count)))
    return paths
