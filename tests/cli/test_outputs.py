"""What `render` and `info` write."""

import gzip
import json
import re

from harness import LAMP, RAW, SAIL, CommandTest, pfm_rows

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


class Images(CommandTest):
    def test_the_default_output_is_named_after_the_scene(self):
        self.render(*RAW, scene=self.write("my.lamp.PBRT.gz", gzip.compress(LAMP.read_bytes())))
        self.assertEqual(self.files(), ["my.lamp.PBRT.gz", "my.lamp.png"])

    def test_a_file_that_the_scene_reads_is_never_overwritten(self):
        self.render(*RAW, "--resolution", "8x4")
        before = self.read("lamp.png")
        self.assert_one_line(self.render("--env", "./lamp.png", status=2), "lamp.png: is an input")
        self.assertEqual(self.read("lamp.png"), before)

    def test_every_output_is_written_into_new_folders(self):
        self.render("-o", "a/b/c.png", "-o", "d/e.exr", "-o", "f.pfm", "--aov")
        self.assertTrue(self.read("a/b/c.png").startswith(b"\x89PNG"))
        self.assertTrue(self.read("f.pfm").startswith(b"PF\n48 32\n"))
        for layer in b"raw.R albedo.G normal.X depth.Z variance.B".split():
            self.assertIn(layer, self.read("d/e.exr"))
        self.assertNotIn(b"position.X", self.read("d/e.exr"))

    def test_a_gbuffer_film_puts_its_layers_in_an_exr(self):
        for film in ("rgb", "gbuffer"):
            self.write("film.pbrt", f'Film "{film}" WorldBegin LightSource "infinite"')
            self.render("--resolution", "8x8", "--strict", "-o", "a.exr", scene="film.pbrt")
            for layer in b"albedo.G normal.X depth.Z variance.B position.X uv.U".split():
                self.assertEqual(layer in self.read("a.exr"), film == "gbuffer")

    def test_every_sampling_option_changes_the_image(self):
        variants = (
            "", "--spp 5", "--seed 1", "--sampler independent", "--max-depth 0", "--max-depth 1",
            "--clamp 0.01", "--fov 30", "--look-at 0,3,-4,0,0,0,0,1,0", "--sky 0", "--env studio",
            "--env studio --env-rotate 90", "--env studio --env-scale 2", "--ground",
            "--transparent", "--denoise fft",
        )  # fmt: skip
        images = {self.image(*RAW, *flags.split()) for flags in variants}
        self.assertEqual(len(images), len(variants))

    def test_exposure_and_tone_map_change_png_alone(self):
        variants = ("", "--exposure -1", "--tonemap aces", "--tonemap neutral")
        linear, shown = set(), set()
        for flags in variants:
            linear.add(self.image(*RAW, "-o", "shown.png", *flags.split()))
            shown.add(self.read("shown.png"))
        self.assertEqual((len(linear), len(shown)), (1, len(variants)))

    def test_a_crop_is_that_part_of_the_frame(self):
        part = [row[3 * 12 : 3 * 36] for row in pfm_rows(self.image(*RAW))[16:32]]
        self.assertEqual(pfm_rows(self.image(*RAW, "--crop", "12,16,24,16")), part)
        for film in ('"float cropwindow" [0.25 0.75 0.5 1]', '"integer pixelbounds" [12 36 16 32]'):
            scene = self.write("cut.pbrt", LAMP.read_text().replace('"rgb" ', f'"rgb" {film} ', 1))
            self.assertEqual(pfm_rows(self.image(*RAW, scene=scene)), part)

    def test_auto_exposure_ignores_crop_spp_and_seed_and_follows_the_light(self):
        def stops(*flags, scene=LAMP):
            self.render("--exposure", "auto", "--stats", "s.json", *RAW, *flags, scene=scene)
            return self.json("s.json")["exposure"]

        self.assertEqual(stops(), stops("--crop", "0,0,4,4", "--spp", 1, "--seed", 7))
        dim = self.write(
            "dim.pbrt", LAMP.read_text().replace('"rgb" ', '"rgb" "float iso" 12.5 ', 1)
        )
        self.assertAlmostEqual(stops(scene=dim) - stops(), 3, delta=0.11)

    def test_the_flags_chosen_for_a_model_repeat_its_image(self):
        flags = ("--resolution", "32x24", "--spp", 2, *RAW)
        model = self.write("model.obj", TRIANGLE)
        chosen = re.search("chose (.*)", self.render(*flags, scene=model).stderr)[1]
        again = self.render(*flags, *chosen.split(), "-o", "again.png", scene=model)
        self.assertEqual((again.stderr, self.read("again.png")), ("", self.read("model.png")))


class Reports(CommandTest):
    def test_stats_describe_the_render(self):
        # Under a dome no pixel is background, so each sample of depth 0 takes exactly one ray.
        scene = self.write("dome.pbrt", LAMP.read_text() + 'Shape "sphere" "float radius" 50\n')
        flags = ("--spp", 3, "--max-depth", 0, "--tile", "16x32", "--stats", "s.json", *RAW)
        self.render(*flags, scene=scene)
        stats = self.json("s.json")
        expected = {
            "format": 1, "width": 48, "height": 32, "spp": 3, "triangles": 2, "rays": 48 * 32 * 3,
            "discarded_samples": 0, "passes": 1, "stopped_by": None, "ranks": 1,
        }  # fmt: skip
        self.assertEqual({key: stats[key] for key in expected}, expected)
        self.assertEqual(stats["schedule"]["tile"], [16, 32])
        self.assertGreater(stats["peak_device_bytes"], 0)
        seconds = stats["seconds"]
        self.assertLessEqual({"load", "bvh", "frame", "write"}, seconds.keys())
        self.assertGreaterEqual(seconds.pop("total"), sum(seconds.values()))

    def test_the_timeline_has_every_tile_on_a_named_row(self):
        self.render("--tile", 16, "--timeline", "t.json", "--stats", "s.json")
        timeline = self.json("t.json")
        self.assertEqual(timeline["metadata"]["format"], 1)
        spans = [event for event in timeline["traceEvents"] if event["ph"] == "X"]
        rows = {event["tid"] for event in timeline["traceEvents"] if event["name"] == "thread_name"}
        traced = {span["args"]["tile"] for span in spans if span["name"] == "trace"}
        self.assertEqual(len(traced), self.json("s.json")["schedule"]["tiles"])
        self.assertIn("filter", {span["name"] for span in spans})
        self.assertLessEqual({span["tid"] for span in spans}, rows)

    def test_info_lists_the_cpu(self):
        self.assertRegex(self.tessera("info").stdout, "(?m)^cpu ")
        self.assertEqual(
            json.loads(self.tessera("info", "--json").stdout)["devices"][-1]["id"], "cpu"
        )

    def test_info_describes_a_scene(self):
        scene = self.write("odd.pbrt", LAMP.read_text() + 'Shape "sphere" "float mass" 2\n')
        info = json.loads(self.tessera("info", scene, "--json").stdout)
        self.assertEqual((info["format"], info["triangles"], info["quadrics"]), (1, 2, 3))
        self.assertAlmostEqual(info["bounds"]["min"][0], -3, delta=0.01)
        self.assertEqual(info["cameras"][0]["fov"], 45)
        self.assertEqual(info["unsupported"][0]["place"], f"{scene}:16")
        self.assertRegex(self.tessera("info", scene).stdout, "(?s)Triangles +2\n.*mass")

    def test_info_lists_animations_and_variants(self):
        info = json.loads(self.tessera("info", SAIL, "--json").stdout)
        self.assertEqual(info["animations"], [{"name": "Drift", "seconds": 1}])
        self.assertEqual(info["variants"], ["Red", "Blue"])
        self.assertRegex(self.tessera("info", SAIL).stdout, '(?s)1 s, "Drift".*1 +"Blue"')
