"""Runs the built programs as a user would, in a folder that lasts for one test."""

import json
import os
import resource
import signal
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TESSERA = os.environ["TESSERA"]
FIXTURES = Path(__file__).resolve().parent / "fixtures"
LAMP = FIXTURES / "lamp.pbrt"
SAIL = FIXTURES / "sail.gltf"  # One triangle, with an animation and two variants.
ENDLESS = ("--spp", 2_000_000)
RAW = ("--denoise", "off")
PATIENCE = 120  # Seconds. Only a hang should reach it.


def limited(kind, size):
    """Keyword arguments that start a process under a resource limit."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def has_signal(pid, mask, number):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{mask}:")[1].split()[0], 16) >> (number - 1) & 1


def catches_stops(pid):
    """The handlers are set one at a time, so this asks for all but SIGHUP, which nohup keeps."""
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGXCPU)
    return all(has_signal(pid, "SigCgt", number) for number in stops)


def children(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return sorted(int(child) for task in tasks for child in task.read_text().split())


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, *words, launcher=(TESSERA,), **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [*launcher, *map(str, words)], cwd=self.folder, text=True, **(pipes | options)
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, err)
        return subprocess.CompletedProcess(process.args, status, out, err)

    def tessera(self, *words, status=0, **options):
        return self.finish(self.start(*words, **options), status)

    def start_render(self, *flags, scene=LAMP, **options):
        return self.start("render", scene, "--device", "cpu", *flags, **options)

    def render(self, *flags, status=0, **options):
        return self.finish(self.start_render(*flags, **options), status)

    def image(self, *flags, **options):
        """The bytes of a PFM file rendered with these flags."""
        self.render("-o", "image.pfm", *flags, **options)
        return self.read("image.pfm")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.folder / name).read_bytes()

    def json(self, name):
        return json.loads(self.read(name))

    def files(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def assert_one_line(self, done, *parts):
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)


class BatchTest(CommandTest):
    SMALL = ("--device", "cpu", "--resolution", "12x8", "--spp", 2, *RAW)

    def add_models(self, *names):
        for name in names:
            self.write(f"models/{name}", SAIL.read_bytes())

    def start_batch(self, *flags, inputs=("models",), out="out", **options):
        return self.start("batch", *inputs, "--out", out, *self.SMALL, *flags, **options)

    def batch(self, *flags, status=0, **options):
        return self.finish(self.start_batch(*flags, **options), status)

    def finished(self, out="out"):
        root = self.folder / out
        return sorted(str(path.parent.relative_to(root)) for path in root.rglob("transforms.json"))

    def report(self, out="out"):
        """Each scene's line, of which there must be one."""
        lines = [json.loads(line) for line in self.read(f"{out}/report.jsonl").splitlines()]
        by_model = {line["model"]: line for line in lines}
        self.assertEqual(len(by_model), len(lines))
        return by_model

    def failures(self):
        return {model: line["error"] for model, line in self.report().items() if line["error"]}

    def pictures(self, out="out"):
        """The bytes of every file below the scenes' folders."""
        root = self.folder / out
        files = (path for path in root.glob("*/**/*") if path.is_file())
        return {str(path.relative_to(root)): path.read_bytes() for path in files}


def pfm_rows(data):
    """Rows from the top, each a tuple of floats, three for a pixel."""
    _, size, _, values = data.split(b"\n", 3)
    width = int(size.split()[0])
    return list(struct.iter_unpack(f"<{3 * width}f", values))[::-1]
