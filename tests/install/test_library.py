"""The installed examples build outside the checkout, in each way that a program can link."""

import os
import shlex

from installation import BUILD, CMAKE, InstallationTest

SCENE = """LookAt 0 0 4  0 0 0  0 1 0
Camera "perspective"
Film "rgb" "integer xresolution" 32 "integer yresolution" 24
WorldBegin
LightSource "distant"
Shape "sphere"
LightSource "infinite" "rgb L" [0.1 0.2 0.3]
"""


class Library(InstallationTest):
    def setUp(self):
        super().setUp()
        self.run_command(CMAKE, "--install", BUILD, "--prefix", self.folder / "first place")
        self.prefix = (self.folder / "first place").rename(self.folder / "second place")
        self.examples = self.prefix / "share/tessera/examples"
        (self.libraries,) = (path.parent for path in self.prefix.glob("lib*/**/libtessera.a"))
        (self.folder / "ball.pbrt").write_text(SCENE)

    def flags(self, *options):
        search = str(self.libraries / "pkgconfig")
        return shlex.split(
            self.run_command("pkg-config", *options, "tessera", PKG_CONFIG_PATH=search)
        )

    def assert_gives_the_commands_picture(self, program, is_shared):
        dynamic = self.run_command("readelf", "--dynamic", program)
        self.assertEqual("[libtessera.so.0]" in dynamic, is_shared)
        search = os.pathsep.join([str(self.libraries), os.environ.get("LD_LIBRARY_PATH", "")])
        self.run_command(program, "ball.pbrt", "example.png", LD_LIBRARY_PATH=search)
        self.run_command(self.prefix / "bin/tessera", "render", "ball.pbrt", "-o", "command.png")
        pictures = [(self.folder / name).read_bytes() for name in ("example.png", "command.png")]
        self.assertEqual(*pictures)

    def test_pkg_config(self):
        shared = self.flags("--cflags", "--libs")
        static = self.flags("--cflags", "--libs", "--static")
        static[static.index("-ltessera")] = "-l:libtessera.a"
        for flags in shared, static:
            for name in "render_file", "render_orbit":
                source = self.examples / f"{name}.c"
                self.run_command(
                    os.environ["CC"], "-std=c11", "-Wall", "-Werror", source, *flags, "-o", name
                )
            self.assert_gives_the_commands_picture("./render_file", flags is shared)
        self.run_command("./render_orbit", "orbit")
        pictures = {path.read_bytes() for path in (self.folder / "orbit").glob("00[0-7].png")}
        self.assertEqual(len(pictures), 8)

    def test_cmake(self):
        for target in "tessera::tessera", "tessera::static":
            options = (f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DTESSERA_LIBRARY={target}")
            self.run_command(CMAKE, "-S", self.examples, "-B", "build", *options)
            self.run_command(CMAKE, "--build", "build")
            self.assert_gives_the_commands_picture("build/render_file", "static" not in target)

    def test_the_header_is_also_c99_and_cpp(self):
        (self.folder / "version.c").write_text(
            "#include <tessera/tessera.h>\nint main(void) { return !tessera_version(); }\n"
        )
        flags = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", *self.flags("--cflags", "--libs"))
        self.run_command(os.environ["CC"], "-std=c99", "version.c", *flags)
        self.run_command(os.environ["CXX"], "-std=c++11", "-xc++", "version.c", *flags)
