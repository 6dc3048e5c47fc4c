"""A scratch folder with small models in it. Tests render on a GPU where there is one."""

import json
import os
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import tessera
import tessera_native

SOURCE = Path(__file__).resolve().parents[2]
LAMP = SOURCE / "tests/cli/fixtures/lamp.pbrt"
SMALL = {"resolution": (32, 24), "spp": 2}
POSITIONS = np.array([[1, 0, 0], [-1, 0, 0], [0, 2, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1.5]])
INDICES = np.array(
    [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]]
)


def write_model(path, color=(0.8, 0.2, 0.1)):
    """A GLB of a gem that slides along x for a second."""
    keys = np.array([0, 1, 0, 0, 0, 1, 0, 0], "<f4")
    data = POSITIONS[INDICES].astype("<f4").tobytes() + keys.tobytes()
    accessors = [("VEC3", 24, 0), ("SCALAR", 2, 288), ("VEC3", 2, 296)]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "name": "gem"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorFactor": [*color, 1]}}],
        "animations": [
            {
                "name": "slide",
                "samplers": [{"input": 1, "output": 2}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": kind, "count": n, "byteOffset": start}
            for kind, n, start in accessors
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def gem_scene():
    scene = tessera.Scene()
    scene.add_instance(scene.add_mesh(POSITIONS, INDICES))
    return scene


class Workshop(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tessera python é ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        write_model("model.glb")

    def command(self, words):
        result = subprocess.run(
            [tessera_native.COMMAND, *words.split()], capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, 0, result.stderr)

    def start_python(self, program):
        Path("program.py").write_text(program)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, "-u", "program.py"], **pipes)
        self.addCleanup(process.kill)
        return process

    def run_python(self, program):
        """Returns what it printed. It must end well, and say nothing on stderr."""
        process = self.start_python(program)
        printed, complaints = process.communicate(timeout=300)
        self.assertEqual((process.returncode, complaints), (0, ""))
        return printed

    def assert_same(self, first, second):
        np.testing.assert_array_equal(first, second, strict=True)
