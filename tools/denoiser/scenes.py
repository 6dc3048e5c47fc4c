"""Seeded training scenes as pbrt text: rooms and open sets, full of clutter. y is up."""

from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import textures
from models import MAPS, ModelWriter, write_maps
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from samples import Subject
from shapes import any_shape, box, log_uniform, numbers, quads

Point = NDArray[np.float64]
SURFACES, SKIES, PANORAMAS = 140, 12, 40
MODEL_SHARE = 0.25
STAGINGS = {"plain": 0.35, "ground": 0.2, "transparent": 0.33, "matte": 0.12}
WALL = 0.05  # Half of a wall's thickness.
FILTERS = {
    '"triangle" "float xradius" 1 "float yradius" 1': 0.42,
    '"gaussian"': 0.35,
    '"box"': 0.2,
    '"mitchell"': 0.03,
}
DEPTHS = {"1": 0.05, "2": 0.06, "5": 0.34, "8": 0.35, "16": 0.2}


def group(*lines: str) -> str:
    return "\n".join(["AttributeBegin", *lines, "AttributeEnd"])


def typed(declaration: str, values: ArrayLike) -> str:
    return f' "{declaration}" [{numbers(values)}]'


def roughness(alpha: float) -> str:
    return typed("float roughness", alpha) + ' "bool remaproughness" false'


def unit(vector: Point) -> Point:
    return np.asarray(vector / np.linalg.norm(vector))


class SceneWriter:
    """Draws one scene. The room is 2 `half` across, with its floor at y = 0."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.half: Point = rng.uniform([2, 1.2, 2], [4, 2, 4])
        self.target: Point = rng.uniform([-0.3, 0.2, -0.3], [0.3, 0.9, 0.3]) * self.half
        outward = rng.normal(size=3) * [1, 0, 1]
        self.eye: Point = 0.92 * self.half * outward / np.abs(outward).max()
        self.eye[1] = rng.uniform(0.6, 2.2)
        self.textured = rng.choice([0, 0.3, 0.6])
        self.shiny = rng.choice([0, 0.15, 0.4, 0.6, 0.85])
        self.declarations: list[str] = []

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def pick(self, shares: dict[str, float]) -> str:
        return str(self.rng.choice(list(shares), p=list(shares.values())))

    def anywhere(self) -> Point:
        return np.asarray(self.half * self.rng.uniform([-0.9, 0.1, -0.9], [0.9, 1.9, 0.9]))

    def glow(self, name: str, strength: float) -> str:
        hue = self.rng.uniform(0.3 if self.chance(0.3) else 0.8, 1, 3)
        return typed(f"rgb {name}", hue * strength * log_uniform(self.rng, 0.3, 3))

    def texture(self, kind: str, scale: float) -> str:
        """Declares a texture, and returns its name."""
        name, repeat = f'"t{len(self.declarations)}"', log_uniform(self.rng, 0.5, 5)
        file = f'"string filename" "surface{self.rng.integers(SURFACES)}.pfm"'
        mapping = typed("float uscale", repeat) + typed("float vscale", repeat)
        self.declarations.append(
            f'Texture {name} "{kind}" "imagemap" {file}{mapping}{typed("float scale", scale)}'
        )
        return name

    def material(self, opaque: bool = False) -> str:
        colour, bump = typed("rgb reflectance", textures.colour(self.rng)), ""
        if self.chance(self.textured):
            colour = ' "texture reflectance" ' + self.texture("spectrum", 1)
        if self.chance(self.textured / 4):
            height = log_uniform(self.rng, 0.001, 0.02)
            bump = ' "texture displacement" ' + self.texture("float", height)
        rough = roughness(0 if self.chance(0.3) else log_uniform(self.rng, 0.005, 0.4))
        glossy = {f'"coateddiffuse"{colour}{rough}': 0.85, f'"conductor"{colour}{rough}': 0.15}
        clear = {
            '"dielectric"': 0.4,
            f'"dielectric"{rough}': 0.15,
            '"thindielectric"': 0.08,
            f'"conductor"{colour}{rough}': 0.27,
            f'"diffusetransmission"{colour} "float scale" 0.7': 0.1,
        }
        kind = self.pick(glossy if opaque or self.chance(0.55) else clear)
        return "Material " + (kind if self.chance(self.shiny) else f'"diffuse"{colour}') + bump

    def camera(self) -> Iterable[str]:
        rng = self.rng
        if self.chance(0.05):
            fog = typed("rgb sigma_a", [0.1] * 3) + typed("float g", rng.uniform(0, 0.7))
            fog += typed("float scale", log_uniform(rng, 0.02, 0.2))
            yield f'MakeNamedMedium "fog" "string type" "homogeneous"{fog}'
            yield 'MediumInterface "fog" "fog"'
        lens = typed("float fov", log_uniform(rng, 11, 70))
        if self.chance(0.13):
            focus = np.linalg.norm(self.target - self.eye) * rng.uniform(0.6, 1.2)
            lens += typed("float lensradius", log_uniform(rng, 0.01, 0.2))
            lens += typed("float focaldistance", focus)
        yield f"LookAt {numbers([*self.eye, *self.target, 0.08 * rng.normal(), 1, 0])}"
        yield f'Camera "perspective"{lens}'
        yield f"PixelFilter {self.pick(FILTERS)}"
        yield f'Integrator "volpath" "integer maxdepth" {self.pick(DEPTHS)}'

    def room(self, window: bool) -> Iterable[str]:
        """A ceiling and four walls, of which the one at +x may frame a window with blinds."""
        x, y, z = self.half
        paint = self.material(opaque=True)
        slabs = [box([0, y, side * z], [x, y, WALL]) for side in (-1, 1)]
        for slab in [*slabs, box([0, 2 * y, 0], [x, WALL, z]), box([-x, y, 0], [WALL, y, z])]:
            yield group(paint if self.chance(0.6) else self.material(opaque=True), slab)
        sill, jamb = (1 - window * self.rng.uniform(0.35, 0.9, 2)) / 2 * [y, z]
        for side in (-1, 1):
            yield group(paint, box([x, y + side * (y - sill), 0], [WALL, sill, z]))
            yield group(paint, box([x, y, side * (z - jamb)], [1.2 * WALL, y, jamb]))
        if window and self.chance(0.6):
            heights = np.arange(0, 2 * y, log_uniform(self.rng, 0.06, 0.4))
            yield group(paint, *(box([x, height, 0], [0.03, 0.015, z]) for height in heights))

    def daylight(self) -> Iterable[str]:
        clouds = f' "string filename" "sky{self.rng.integers(SKIES)}.pfm"'
        sky = clouds if self.chance(0.4) else self.glow("L", 1)
        yield group("Rotate -90 1 0 0", f'LightSource "infinite"{sky}')
        if self.chance(0.65):
            sun = typed("point3 from", self.rng.uniform([1, 0.2, -0.7], [1, 1, 0.7]))
            yield f'LightSource "distant"{sun} "point3 to" [0 0 0]{self.glow("L", 7)}'

    def emitter(self, strength: float, shape: str) -> str:
        black = 'Material "diffuse" "rgb reflectance" [0 0 0]'
        return group('AreaLightSource "diffuse"' + self.glow("L", strength), black, shape)

    def bulb(self, place: Point, shaded: bool) -> str:
        radius = log_uniform(self.rng, 0.015, 0.35)
        ball = self.emitter(0.6 / radius**2, 'Shape "sphere"' + typed("float radius", radius))
        shade = f'Rotate 90 1 0 0 Scale {numbers([2 * radius] * 3)} Shape "cylinder"'
        return group(f"Translate {numbers(place)}", ball, shade if shaded else "")

    def panel(self, place: Point) -> str:
        """On the ceiling, or standing in for a window."""
        a, b = (log_uniform(self.rng, 0.12, 1.2) for _ in range(2))
        corners = np.array([[-a, 0, -b], [a, 0, -b], [a, 0, b], [-a, 0, b]])
        if self.chance(0.6):
            place[1] = 2 * self.half[1] - 1.5 * WALL
        else:
            place[0], corners = self.half[0] - 1.5 * WALL, corners[::-1, [1, 0, 2]]
        return self.emitter(1.2 / (a * b), quads(corners + place))

    def hidden_lamp(self, place: Point) -> str:
        """Behind a screen, so that nearly all of its light has bounced and the noise is severe."""
        side = self.rng.choice([-1, 1])
        place[2] = side * (self.half[2] - 0.3)
        reach = self.half * [self.rng.uniform(0.6, 0.95), 1, 0] + [0, 0, WALL]
        screen = box([0, self.half[1], side * (self.half[2] - 0.6)], reach)
        place[0] *= 0.5
        return group(self.material(opaque=True), screen, self.bulb(place, shaded=False))

    def lamp(self) -> str:
        place = self.anywhere()
        if self.chance(0.08):
            return self.hidden_lamp(place)
        if self.chance(0.55):
            return self.panel(place)
        if self.chance(0.55):
            return self.bulb(place, shaded=self.chance(0.3))
        origin = typed("point3 from", place)
        if self.chance(0.5):
            return f'LightSource "point"{origin}{self.glow("I", 2)}'
        return f'LightSource "spot"{origin}{typed("point3 to", self.target)}{self.glow("I", 8)}'

    def highlights(self) -> Iterable[str]:
        """Bulbs, and polished plates that are turned to show them to the camera."""
        rng = self.rng
        bulbs = [self.anywhere() for _ in range(rng.integers(1, 4))]
        yield from (self.bulb(place, shaded=False) for place in bulbs)
        for _ in range(rng.integers(2, 7)):
            place = self.target + 0.5 * rng.normal(size=3)
            normal = unit(unit(self.eye - place) + unit(bulbs[rng.integers(len(bulbs))] - place))
            pose = f"Translate {numbers(place)} Rotate 180 {numbers(normal + np.eye(3)[2])}"
            kind = self.pick({'"conductor"': 0.6, '"coateddiffuse"': 0.4})
            finish = roughness(log_uniform(rng, 0.005, 0.3))
            finish += typed("rgb reflectance", textures.colour(rng))
            plate = box([0, 0, 0], rng.uniform([0.3, 0.1, 0.01], [1, 0.5, 0.05]))
            yield group(f"Material {kind}{finish}", pose, plate)

    def clutter(self) -> Iterable[str]:
        rng = self.rng
        materials = [self.material() for _ in range(rng.integers(3, 14))]
        for _ in range(int(log_uniform(rng, 8, 90))):
            size = log_uniform(rng, 0.06, 0.75) * np.exp(rng.normal(size=3) * rng.choice([0, 0.35]))
            near_target = self.target + rng.normal(size=3) * [1, 0.5, 1]
            place = near_target if self.chance(0.6) else self.anywhere()
            axis = rng.normal(size=3) if self.chance(0.2) else np.eye(3)[1]
            if self.chance(0.6):
                place[1] = size[1] + 1.05 * WALL
            if np.linalg.norm(place - self.eye) > 2 * size.max() + 0.8:
                turn = numbers([rng.choice([0, 90, rng.uniform(0, 360)]), *axis])
                pose = f"Translate {numbers(place)} Rotate {turn} Scale {numbers(size)}"
                yield group(materials[rng.integers(len(materials))], pose, any_shape(rng))

    def world(self) -> Iterable[str]:
        indoors = self.chance(0.72)
        day = self.chance(0.3 if indoors else 0.55)
        floor = self.half * [1, 0, 1] * (1 if indoors else 3) + WALL
        yield group(self.material(opaque=True), box([0, 0, 0], floor))
        if indoors:
            yield from self.room(window=day)
        if day:
            yield from self.daylight()
        elif self.chance(0.12 if indoors else 0.6):
            yield from self.highlights()
        if not day or self.chance(0.3):
            yield from (self.lamp() for _ in range(self.rng.choice([1, 1, 1, 2, 3, 5, 12])))
        yield from self.clutter()

    def text(self) -> str:
        camera, world = list(self.camera()), list(self.world())
        return "\n".join([*camera, "WorldBegin", *self.declarations, *world, ""])


def write_scene(stem: Path, rng: Generator) -> Subject:
    """Some are models instead, under a panorama or in the studio."""
    if rng.random() > MODEL_SHARE:
        subject = Subject(stem.with_suffix(".pbrt"))
        subject.scene.write_text(SceneWriter(rng).text())
        return subject
    panorama = stem.with_name(f"panorama{rng.integers(PANORAMAS)}.pfm")
    subject = Subject(
        stem.with_suffix(".gltf"),
        panorama if rng.random() < 0.7 else None,
        str(rng.choice(list(STAGINGS), p=list(STAGINGS.values()))),
    )
    subject.scene.write_text(ModelWriter(rng).text())
    return subject


def write_shared_map(folder: Path, kind: str, index: int, rng: Generator) -> None:
    if kind == "model":
        write_maps(folder, index, rng)
    elif kind == "surface":
        textures.write_pfm(folder / f"surface{index}.pfm", textures.surface(rng, index))
    else:
        draw = textures.sky if kind == "sky" else textures.panorama
        textures.write_pfm(folder / f"{kind}{index}.pfm", draw(rng))


def write_shared_maps(folder: Path, rng: Generator, pool: Executor) -> None:
    """The images that the scenes in `folder` choose from."""
    counts = {"surface": SURFACES, "sky": SKIES, "panorama": PANORAMAS, "model": MAPS}
    writes = [
        pool.submit(write_shared_map, folder, kind, index, own)
        for kind, count in counts.items()
        for index, own in enumerate(rng.spawn(count))
    ]
    for write in writes:
        write.result()
