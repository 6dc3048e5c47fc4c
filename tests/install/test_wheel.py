"""What is committed installs with pip, and makes a wheel that needs neither clone nor system.

It builds once, for the CPU alone: the wheel that is repaired is the one that pip built and kept.
"""

import os
import shutil
import subprocess
import sys
import unittest

from installation import SOURCE, InstallationTest

SCENE = SOURCE / "scenes/materials.pbrt"
OPTIONS = ("--resolution", "48x32", "--spp", "4", "--device", "cpu")
HAS_ASSIMP = ("pkg-config", "--atleast-version=5.2", "assimp")
SAME_BITS = f"""
import numpy, tessera
frame = tessera.render(tessera.load({str(SCENE)!r}), resolution=(48, 32), spp=4, device="cpu")
written = numpy.fromfile("command.pfm", numpy.uint8)[-frame.color.nbytes:].view("<f4")
assert frame.color.std() > 0.01
assert numpy.array_equal(frame.color, written.reshape(32, 48, 3)[::-1])
print(open("/proc/self/maps").read())
"""


@unittest.skipUnless((SOURCE / ".git").exists(), "the source is not a git checkout")
@unittest.skipUnless(shutil.which("dpkg-query"), "licences come from Debian packages")
class Wheel(InstallationTest):
    def environment(self, name):
        """Returns its folder of programs. Pip runs from the first, which is quicker to make."""
        without_pip = ["--without-pip"] if name != "tools" else []
        self.run_command(sys.executable, "-m", "venv", *without_pip, name)
        return self.folder / name / "bin"

    def assert_gives_the_commands_bits(self, programs):
        """Returns the files that Python had mapped."""
        self.run_command(programs / "tessera", "render", SCENE, *OPTIONS, "-o", "command.pfm")
        return self.run_command(programs / "python", "-I", "-c", SAME_BITS)

    def assert_reads_through_its_own_assimp(self, programs):
        """The system has one too, so the wheel's is shown to be used by spoiling it."""
        (self.folder / "flag.off").write_text("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
        readers = (
            [programs / "tessera", "info", "flag.off"],
            [programs / "tessera", "batch", "flag.off", "--out", "flags", *OPTIONS],
            [programs / "python", "-I", "-c", "import tessera; tessera.load('flag.off')"],
        )
        carried = list(programs.parent.rglob("tessera_native/libassimp.so*"))
        self.assertEqual(len(carried), subprocess.run(HAS_ASSIMP, check=False).returncode == 0)
        for library in carried:
            for words in readers:
                self.run_command(*words)
            library.write_text("spoiled")
            shutil.rmtree(self.folder / "flags")
            for words in readers:
                self.assertRaisesRegex(AssertionError, "(?i)assimp", self.run_command, *words)

    def assert_has_its_libraries_licences(self, prefix):
        (listing,) = prefix.rglob("tessera_render-*/licenses/libraries.txt")
        packages = dict(line.split()[:2] for line in listing.read_text().splitlines())
        carried = {f"{path.name}:" for path in listing.parents[2].glob("tessera*/*.so.*")}
        self.assertEqual(set(packages), carried)
        for package in packages.values():
            self.assertRegex((listing.parent / package / "copyright").read_text(), "(?i)copyright")

    def test_the_git_url_and_the_repaired_wheel_give_the_commands_bits(self):
        tools = self.environment("tools")
        wanted = ("pip>=24", "auditwheel", "patchelf", "wheel")
        if subprocess.run([tools / "pip", "install", "--quiet", *wanted], check=False).returncode:
            self.skipTest("pip reaches no index")

        def pip_install(programs, requirement, **variables):
            words = ("--python", programs / "python", "install", "--cache-dir=cache", requirement)
            self.run_command(tools / "pip", *words, **variables)

        commit = self.run_command("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
        from_git = self.environment("from git")
        pip_install(from_git, f"git+{SOURCE.as_uri()}@{commit}", CMAKE_ARGS="-DTESSERA_CUDA=OFF")
        self.assert_gives_the_commands_bits(from_git)
        first = (self.folder / "command.pfm").read_bytes()

        (built,) = (self.folder / "cache").rglob("tessera_render-*-py3-none-linux_*.whl")
        path = f"{tools}:{os.environ['PATH']}"
        self.run_command(tools / "auditwheel", "repair", "--wheel-dir=bare", built, PATH=path)
        (bare,) = (self.folder / "bare").glob("*.whl")
        self.run_command(SOURCE / "packaging/add-licences", bare, "dist", PATH=path)
        (repaired,) = (self.folder / "dist").glob("tessera_render-*-py3-none-manylinux*.whl")
        from_wheel = self.environment("from wheel")
        pip_install(from_wheel, repaired)
        mapped = self.assert_gives_the_commands_bits(from_wheel)
        self.assertEqual((self.folder / "command.pfm").read_bytes(), first)
        self.assertRegex(mapped, r"from wheel/.*/libjansson")
        self.assertNotRegex(mapped, r"/usr/.*/lib(jansson|OpenEXR|tiff|stb)")
        self.assert_reads_through_its_own_assimp(from_wheel)
        self.assert_has_its_libraries_licences(from_wheel.parent)
        self.assertTrue(any(from_wheel.parent.rglob("tessera/py.typed")))
