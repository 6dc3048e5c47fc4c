"""What every way of installing must give."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
BUILD = Path(os.environ["BUILD"])
CMAKE = os.environ["CMAKE"]
CPACK = os.environ["CPACK"]
WIDTH, HEIGHT = 32, 24


class InstallationTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tessera-install-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_command(self, *words, **variables):
        """Runs it outside the checkout, and returns all that it printed."""
        result = subprocess.run(
            words,
            cwd=self.folder,
            env={**os.environ, **variables},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def assert_renders(self, program, scene):
        size = f"{WIDTH}x{HEIGHT}"
        options = ("--strict", "--spp", "2", "--resolution", size, "--device", "cpu")
        self.run_command(program, "render", scene, *options, "-o", "image.pfm")
        count = 3 * WIDTH * HEIGHT
        values = struct.unpack(f"<{count}f", (self.folder / "image.pfm").read_bytes()[-4 * count :])
        self.assertGreater(max(values) - min(values), 0.1, scene)

    def assert_installed(self, prefix):
        for name in ("man/man1/tessera.1", "bash-completion/completions/tessera"):
            self.assertIn("resolution", (prefix / "share" / name).read_text())
        self.assertTrue((prefix / "share/doc/tessera/README.md").is_file())
        self.assertTrue((prefix / "share/doc/tessera/docs/commands.md").is_file())
        self.assertTrue((prefix / "include/tessera/tessera.h").is_file())
        self.assertTrue(any(prefix.glob("lib*/**/libtessera.so.0")))
        self.assertEqual((prefix / "bin/tessera-mpi").exists(), (BUILD / "tessera-mpi").exists())
        scenes = sorted((prefix / "share/tessera/scenes").glob("*.pbrt"))
        self.assertIn("cornell-box.pbrt", [scene.name for scene in scenes])
        for scene in scenes:
            self.assert_renders(prefix / "bin/tessera", scene)
