"""Writes small glTF and OBJ models: a ball, each time with one more thing for a device to do."""

import base64
import copy
import json
import math
import struct
import zlib

RINGS, SECTORS = 12, 24
MAP = {"index": 0}
METAL = {"metallicFactor": 1, "roughnessFactor": 0.25}
GLASS = {
    "KHR_materials_transmission": {"transmissionFactor": 1},
    "KHR_materials_volume": {"thicknessFactor": 1},
}
CLEAR = {"baseColorFactor": [1, 1, 1, 1], "roughnessFactor": 0}


def ball():
    """Points on the unit sphere, their UVs, and triangles."""
    uvs = [(i / SECTORS, j / RINGS) for j in range(RINGS + 1) for i in range(SECTORS + 1)]
    points = [
        (
            math.sin(math.pi * v) * math.sin(math.tau * u),
            math.cos(math.pi * v),
            math.sin(math.pi * v) * math.cos(math.tau * u),
        )
        for u, v in uvs
    ]
    row = SECTORS + 1
    corners = [j * row + i for j in range(RINGS) for i in range(SECTORS)]
    faces = [f for k in corners for f in ((k, k + row, k + 1), (k + 1, k + row, k + row + 1))]
    return points, uvs, faces


def chequer_png():
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    texels = (b"\xff\x40\xc0\xff", b"\x20\xe0\xff\x00")
    rows = b"".join(b"\0" + b"".join(texels[(x + y) % 2] for x in range(8)) for y in range(8))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def add_accessor(model, rows, kind, code="f"):
    data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
    uri = "data:;base64," + base64.b64encode(data).decode()
    index = len(model["accessors"])
    model["buffers"].append({"byteLength": len(data), "uri": uri})
    model["bufferViews"].append({"buffer": index, "byteLength": len(data)})
    component = 5126 if code == "f" else 5123
    model["accessors"].append(
        {"bufferView": index, "componentType": component, "count": len(rows), "type": kind}
    )
    return index


def plain_model():
    points, uvs, faces = ball()
    model = {"asset": {"version": "2.0"}, "accessors": [], "buffers": [], "bufferViews": []}
    attributes = {
        "POSITION": add_accessor(model, points, "VEC3"),
        "NORMAL": 0,
        "TEXCOORD_0": add_accessor(model, uvs, "VEC2"),
        "TEXCOORD_1": add_accessor(model, [(v / 3, u / 3) for u, v in uvs], "VEC2"),
    }
    indices = add_accessor(model, [(k,) for face in faces for k in face], "SCALAR", "H")
    base = {"baseColorFactor": [0.6, 0.3, 0.1, 1], "metallicFactor": 0, "roughnessFactor": 0.5}
    return model | {
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": base}],
        "textures": [{"source": 0}],
        "images": [{"uri": "chequer.png"}],
    }


def dressed(model, base=(), extensions=(), **fields):
    model = copy.deepcopy(model)
    material = model["materials"][0]
    material["pbrMetallicRoughness"].update(base)
    material.setdefault("extensions", {}).update(extensions)
    material.update(fields)
    return model


def extended(model, name, **fields):
    return dressed(model, extensions={f"KHR_materials_{name}": fields})


def gltf_models():
    """Each by name, with the name of the one that it adds to."""
    plain = plain_model()
    metal = dressed(plain, METAL)
    glass = dressed(plain, CLEAR, GLASS)
    painted = copy.deepcopy(plain)
    painted["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 0
    twins = [{"mesh": 0, "scale": [x, 0.5, 0.5], "translation": [x, 0, 0]} for x in (-0.5, 0.5)]
    glowing = {"emissiveFactor": [1, 1, 1], "emissiveTexture": MAP}
    return {
        "plain": (plain, None),
        "textured": (dressed(plain, {"baseColorTexture": MAP}), "plain"),
        "cut-out": (dressed(plain, {"baseColorTexture": MAP}, alphaMode="MASK"), "textured"),
        "normal-map": (dressed(plain, normalTexture=MAP), "plain"),
        "painted": (painted, "plain"),
        "instanced": (plain | {"nodes": twins}, "plain"),
        "glowing": (dressed(plain, **glowing), "plain"),
        "second-uv": (
            dressed(plain, {"baseColorTexture": MAP | {"texCoord": 1}}, **glowing),
            "glowing",
        ),
        "unlit": (extended(plain, "unlit"), "plain"),
        "metal": (metal, "plain"),
        "glass": (glass, "plain"),
        "clearcoat": (extended(plain, "clearcoat", clearcoatFactor=1), "plain"),
        "sheen": (
            extended(plain, "sheen", sheenColorFactor=[0, 1, 1], sheenRoughnessFactor=0.5),
            "plain",
        ),
        "glossiness": (
            extended(plain, "pbrSpecularGlossiness", specularGlossinessTexture=MAP),
            "plain",
        ),
        "anisotropy": (extended(metal, "anisotropy", anisotropyStrength=0.8), "metal"),
        "iridescence": (
            extended(metal, "iridescence", iridescenceFactor=1, iridescenceIor=2),
            "metal",
        ),
        "translucent": (
            extended(plain, "diffuse_transmission", diffuseTransmissionFactor=0.7),
            "plain",
        ),
        "dispersion": (extended(glass, "dispersion", dispersion=10), "glass"),
    }


OBJ_MATERIALS = {
    "matte": ("Kd 0.2 0.5 0.7", None),
    "plastic": ("Kd 1 1 1\nKs 0.5 0.5 0.5\nNs 80\nmap_Kd chequer.png", "matte"),
    "bumpy": ("Kd 0.2 0.5 0.7\nmap_Bump -bm 60 chequer.png", "matte"),
    "solid-glass": ("illum 7\nNi 1.5\nNs 1000\nTf 1 0.5 0.5", "matte"),
}


def obj_text(library):
    points, uvs, faces = ball()
    lines = [f"mtllib {library}", "usemtl skin"]
    for (x, y, z), (u, v) in zip(points, uvs, strict=True):
        lines += [f"v {x:f} {y:f} {z:f}", f"vn {x:f} {y:f} {z:f}", f"vt {u:f} {1 - v:f}"]
    lines += ["f " + " ".join(f"{k + 1}/{k + 1}/{k + 1}" for k in face) for face in faces]
    return "\n".join(lines) + "\n"


def write_models(folder):
    """Maps the path of each model to that of the one it adds to, or to None."""
    (folder / "chequer.png").write_bytes(chequer_png())
    paths = {}
    for name, (model, before) in gltf_models().items():
        (folder / f"{name}.gltf").write_text(json.dumps(model))
        paths[folder / f"{name}.gltf"] = before and folder / f"{before}.gltf"
    for name, (statements, before) in OBJ_MATERIALS.items():
        (folder / f"{name}.mtl").write_text(f"newmtl skin\n{statements}\n")
        (folder / f"{name}.obj").write_text(obj_text(f"{name}.mtl"))
        paths[folder / f"{name}.obj"] = before and folder / f"{before}.obj"
    return paths
