"""Seeded training models as glTF: heaps of textured parts, as people download them. y is up."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
import textures
from numpy.random import Generator
from numpy.typing import NDArray
from shapes import Mesh, any_mesh, log_uniform

Json = dict[str, Any]
MAPS = 50  # Of each kind.
FLOAT, UNSIGNED_INT = 5126, 5125


def write_maps(folder: Path, index: int, rng: Generator) -> None:
    textures.write_png(folder / f"colour{index}.png", textures.surface(rng, index) ** (1 / 2.2))
    textures.write_png(folder / f"normal{index}.png", textures.normal_map(rng, index))
    textures.write_png(folder / f"finish{index}.png", textures.finish_map(rng, index))


class ModelWriter:
    """Draws one model, about 2 across, and a camera that is close to it."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.buffer = bytearray()
        self.lists: dict[str, list[Json]] = {}
        self.extensions = {"KHR_texture_transform"}

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def add(self, kind: str, item: Json) -> int:
        self.lists.setdefault(kind, []).append(item)
        return len(self.lists[kind]) - 1

    def texture(self, kind: str) -> Json:
        image = self.add("images", {"uri": f"{kind}{self.rng.integers(MAPS)}.png"})
        tiling = {"scale": [log_uniform(self.rng, 0.3, 4)] * 2}
        index = self.add("textures", {"source": image})
        return {"index": index, "extensions": {"KHR_texture_transform": tiling}}

    def material(self) -> int:
        rng = self.rng
        kind = rng.choice(
            ["plastic", "metal", "cloth", "glass", "lacquer"], p=[0.3, 0.25, 0.2, 0.13, 0.12]
        )
        base: Json = {
            "metallicFactor": float(kind == "metal"),
            "roughnessFactor": rng.uniform(0.6, 1) if kind == "cloth" else rng.uniform(0.08, 0.9),
        }
        material: Json = {"pbrMetallicRoughness": base, "doubleSided": True}
        lobes: dict[str, Json] = {}
        if kind == "glass":
            base["roughnessFactor"] = 0.0 if self.chance(0.6) else rng.uniform(0.05, 0.4)
            base["baseColorFactor"] = [*rng.uniform(0.7, 1, 3), 1]
            lobes["transmission"] = {"transmissionFactor": 1}
            lobes["volume"] = {"thicknessFactor": float(self.chance(0.5))}
        elif self.chance(0.65):
            base["baseColorTexture"] = self.texture("colour")
        else:
            base["baseColorFactor"] = [*textures.colour(rng), 1]
        if kind == "cloth":
            lobes["sheen"] = {
                "sheenColorFactor": list(textures.colour(rng)),
                "sheenRoughnessFactor": rng.uniform(0.3, 0.9),
            }
        if kind == "lacquer":
            lobes["clearcoat"] = {
                "clearcoatFactor": 1,
                "clearcoatRoughnessFactor": log_uniform(rng, 0.02, 0.3),
            }
        if self.chance(0.4):
            base["metallicRoughnessTexture"] = self.texture("finish")
        if self.chance(0.2 if kind == "glass" else 0.6):
            material["normalTexture"] = self.texture("normal") | {"scale": rng.uniform(0.1, 1)}
        material["extensions"] = {f"KHR_materials_{name}": lobe for name, lobe in lobes.items()}
        self.extensions.update(material["extensions"])
        return self.add("materials", material)

    def accessor(self, values: NDArray[Any]) -> int:
        is_index = values.dtype.kind == "i"
        rows = values.astype("<u4" if is_index else "<f4").reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": rows.nbytes}
        self.buffer += rows.tobytes()
        accessor = {
            "bufferView": self.add("bufferViews", view),
            "componentType": UNSIGNED_INT if is_index else FLOAT,
            "type": "SCALAR" if is_index else f"VEC{rows.shape[1]}",
            "count": len(rows),
            "min": rows.min(0).tolist(),
            "max": rows.max(0).tolist(),
        }
        return self.add("accessors", accessor)

    def part(self, mesh: Mesh, material: int, size: float) -> None:
        arrays = {"POSITION": mesh.points, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uv}
        primitive = {
            "attributes": {name: self.accessor(values) for name, values in arrays.items()},
            "indices": self.accessor(mesh.indices),
            "material": material,
        }
        turn = self.rng.normal(size=4) * ([1, 1, 1, 1] if self.chance(0.4) else [0, 1, 0, 1])
        node = {
            "mesh": self.add("meshes", {"primitives": [primitive]}),
            "translation": list(self.rng.uniform(-1, 1, 3) * (1.1 - size)),
            "rotation": list(turn / np.linalg.norm(turn)),
            "scale": list(size * np.exp(-np.abs(self.rng.normal(size=3)) * 0.5)),
        }
        self.add("nodes", node)

    def camera(self) -> None:
        pitch, distance = -self.rng.uniform(0.05, 0.7), self.rng.uniform(2.5, 4)
        lens = {"yfov": log_uniform(self.rng, 0.5, 2.2) / distance, "znear": 0.01}
        node = {
            "camera": self.add("cameras", {"type": "perspective", "perspective": lens}),
            "translation": [0, -distance * np.sin(pitch), distance * np.cos(pitch)],
            "rotation": [np.sin(pitch / 2), 0, 0, np.cos(pitch / 2)],
        }
        self.add("nodes", node)

    def text(self) -> str:
        rng = self.rng
        materials = [self.material() for _ in range(rng.integers(2, 7))]
        for index in range(int(log_uniform(rng, 3, 30))):
            size = rng.uniform(0.6, 1) if index < 2 else log_uniform(rng, 0.12, 0.7)
            self.part(any_mesh(rng), materials[index % len(materials)], size)
        self.camera()
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
        self.add("buffers", {"uri": uri, "byteLength": len(self.buffer)})
        self.add("scenes", {"nodes": list(range(len(self.lists["nodes"])))})
        header = {"asset": {"version": "2.0"}, "extensionsUsed": sorted(self.extensions)}
        return json.dumps(header | self.lists)
