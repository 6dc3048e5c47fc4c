"""Help, version and the refusal of bad command lines."""

import os
import pty
import re

from harness import ENDLESS, FIXTURES, LAMP, SAIL, CommandTest

DOCS = FIXTURES.parents[2] / "docs"
OWN_PAGES = {"batch": "batch", "compare": "regression-testing", "regress": "regression-testing"}
BAD_VALUES = {
    "--spp": ["0", "-1", "1.5", "4x", "", "2097153", "99999999999999999999"],
    "--resolution": ["640", "0x4", "4x", "4x4x4", "40000x1", "32768x32768"],
    "--max-depth": ["-1", "10001"],
    "--seed": ["4294967296"],
    "--sampler": ["halton", "sob"],
    "--crop": ["1,2,3", "0,0,0,4", "-1,0,4,4", "40,0,9,4"],
    "--exposure": ["nan", "1,5"],
    "--clamp": ["0", "inf"],
    "--look-at": ["0,0,0,1,1,1"],
    "--fov": ["0", "180"],
    "--sky": ["-1"],
    "--device": ["gpu", "cuda:", "cuda:-1"],
    "--tile": ["15", "16x8"],
    "--block": ["48", "2048"],
    "--time-limit": ["0", "1m"],
    "--views": ["orbit", "orbit:0", "orbit:1.5", "orbit:4:91", "sphere:4:20", "ring:4", "a.txt"],
    "--time": ["x", "1:0:24", "0:1", "0:1:0", "all", "all:0"],
    "--distance": ["0"],
    "--layers": ["", "depth,colour"],
    "--background": ["pink", "#fff", "#12345g", ""],
    "--quality": ["0", "101"],
}


class Usage(CommandTest):
    def commands(self):
        listing = self.tessera("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return re.findall(r"^  (\w+)", listing, re.MULTILINE)

    def test_every_command_has_help_with_an_example(self):
        self.assertIn("render", self.commands())
        for command in self.commands():
            self.assertRegex(
                self.tessera(command, "--help").stdout, f"Example:\n  tessera {command}"
            )

    def test_the_reference_names_every_option(self):
        for command in self.commands():
            pages = {"commands", OWN_PAGES.get(command, "commands")}
            reference = "".join((DOCS / f"{page}.md").read_text() for page in pages)
            text = self.tessera(command, "--help").stdout
            for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE):
                self.assertTrue(re.search(f"{option}[ `]", reference), f"{command} {option}")

    def test_version_names_the_back_ends(self):
        self.assertRegex(self.tessera("--version").stdout, r"^tessera \d+\.\d+\.\d+ .*cpu")
        self.assertEqual(
            self.tessera("render", "--version").stdout, self.tessera("--version").stdout
        )

    def test_no_command_prints_usage_and_fails(self):
        self.assertIn("Usage:", self.tessera(status=2).stderr)

    def test_bad_usage_names_the_word_at_fault(self):
        for words, fault in [
            (["draw"], "draw"),
            (["render"], "SCENE"),
            (["render", LAMP, "second.pbrt"], "second.pbrt"),
            (["render", LAMP, "--samples", 4], "--samples"),
            (["render", LAMP, "--res", "4x4"], "--res"),
            (["render", LAMP, "-z"], "-z"),
            (["render", LAMP, "--spp"], "--spp takes N"),
            (["render", LAMP, "--strict=yes"], "--strict takes no value"),
            (["render", LAMP, "--sky", 1, "--env", "studio"], "--sky"),
            (["render", LAMP, "--aov"], ".exr"),
            (["render", LAMP, "-o", "a.gif"], "a.gif"),
            (["render", LAMP, "-o", "a.png", "--checkpoint", "a.png"], "a.png"),
            (["render", LAMP, "--ground", "--shadow"], "--shadow"),
            (["render", LAMP, "--camera", "side"], "--camera: "),
            (["render", SAIL, "--variant", "Green"], "--variant: "),
            (["render", SAIL, "--time", 0, "--animation", "Spin"], "--animation: "),
            (["render", SAIL, "--animation", "Drift"], "--time"),
            (["batch", SAIL], "--out"),
            (["batch", SAIL, "--out", "out", "--shard", "2/2"], "--shard"),
            (["batch", SAIL, "--out", "out", "--format", "gif"], "--format"),
            (["batch", SAIL, "--out", "out", "--aov"], "--format"),
            (["batch", SAIL, "--out", "out", "--poses", "a.json"], "--poses"),
            (["batch", "@missing.txt", "--out", "out"], "missing.txt"),
            (["batch", ".", "--out", "out"], "no scene"),
            (["render", "missing.pbrt"], "missing.pbrt"),
        ]:
            with self.subTest(words):
                self.assert_one_line(self.tessera(*words, status=2), fault)
        self.assertEqual(self.files(), [])

    def test_a_bad_value_names_its_option(self):
        for option, values in BAD_VALUES.items():
            for value in values:
                with self.subTest(option=option, value=value):
                    self.assert_one_line(self.render(option, value, status=2), option, value)

    def test_spelling_and_order_do_not_change_the_image(self):
        usual = self.image("--resolution", "20x10", "--sampler", "independent", "--denoise", "off")
        self.tessera(
            "render", "--resolution=20X10", "--sampler", "Independent", "--denoise=OFF", LAMP,
            "--device", "CPU", "--output", "é 2.PFM",
        )  # fmt: skip
        self.assertEqual(self.read("é 2.PFM"), usual)

    def test_quiet_leaves_only_warnings(self):
        scene = self.write("odd.pbrt", LAMP.read_text() + 'Shape "sphere" "float mass" 2\n')
        done = self.tessera("--quiet", "render", scene)
        self.assertEqual(done.stdout, "")
        self.assert_one_line(done, "odd.pbrt:16: warning:", "mass")
        self.assert_one_line(self.render("--strict", scene=scene, status=2), "odd.pbrt:16:")

    def test_strict_covers_the_environment(self):
        self.write("sky.pfm", b"PF\n2 1\n-1\n" + b"\0\0\x80\x3f" * 5 + b"\0\0\x80\x7f")
        self.assert_one_line(self.render("--env", "sky.pfm"), "sky.pfm: warning:")
        done = self.render("--env", "sky.pfm", "--strict", status=2)
        self.assert_one_line(done, "sky.pfm: ", "--strict")

    def open_terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def on_terminal(self, *flags, **environment):
        reader, writer = self.open_terminal()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
        self.render(*flags, stderr=writer, env=environment, status=2 if "--bad" in flags else 0)
        return os.read(reader, 1 << 16).decode()

    def test_colour_needs_a_terminal_and_respects_no_color(self):
        self.assertIn("\033[", self.on_terminal("--bad"))
        self.assertNotIn("\033[", self.on_terminal("--bad", NO_COLOR="1"))
        self.assertNotIn("\033[", self.render("--bad", status=2).stderr)

    def test_progress_shows_the_time_left_on_a_terminal(self):
        shown = self.on_terminal(*ENDLESS, "--denoise", "off", "--time-limit", 1, "--threads", 1)
        self.assertRegex(shown, r"\d+% +\d:\d\d:\d\d left")

    def test_a_batch_shows_its_count_and_the_time_left(self):
        reader, writer = self.open_terminal()
        scenes = [self.write(f"{name}.pbrt", LAMP.read_text()) for name in "ab"]
        flags = ("--device", "cpu", *ENDLESS, "--denoise", "off", "--time-limit", 0.5)
        self.tessera("batch", *scenes, "--out", "out", *flags, stderr=writer)
        self.assertRegex(os.read(reader, 1 << 16).decode(), r"1 of 2 .* 50% +\d:\d\d:\d\d left")
