"""Time limits, signals and checkpoints: each leaves the image of an unbroken render."""

import math
import shutil
import signal
import statistics

from harness import ENDLESS, FIXTURES, LAMP, RAW, CommandTest, catches_stops, has_signal, pfm_rows

CHECKPOINT = ("--checkpoint", "film")
SMALL = ("--resolution", "8x6", *RAW)


class Stopping(CommandTest):
    def assert_whole(self, done, cause):
        stats = self.json("s.json")
        self.assertEqual(stats["stopped_by"], cause)
        self.assertIn(f" {stats['spp']} spp of 2000000", done.stderr)
        self.assertEqual(self.read("early.pfm"), self.image("--spp", stats["spp"]))

    def test_a_time_limit_leaves_a_whole_denoised_image(self):
        for seconds in (0.001, 0.2):
            done = self.render(
                *ENDLESS, "--time-limit", seconds, "-o", "early.pfm", "--stats", "s.json"
            )
            self.assert_whole(done, "time-limit")

    def test_a_signal_leaves_a_whole_denoised_image_and_the_shells_status(self):
        saving = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGXCPU)
        for number, flags in ((signal.SIGINT, ()), *((number, CHECKPOINT) for number in saving)):
            (self.folder / "film").unlink(missing_ok=True)
            process = self.start_render(*ENDLESS, *flags, "-o", "early.pfm", "--stats", "s.json")
            self.wait_until(lambda pid=process.pid: catches_stops(pid))
            process.send_signal(number)
            self.wait_until(lambda pid=process.pid: not has_signal(pid, "ShdPnd", signal.SIGINT))
            process.send_signal(number)  # As `timeout` does.
            self.assert_whole(self.finish(process, 128 + number), "signal")
        reached = self.json("s.json")["spp"]
        self.render(*CHECKPOINT, "--spp", reached + 1, "--stats", "s.json")
        self.assertEqual(self.json("s.json")["resumed_spp"], reached)

    def test_under_nohup_a_hang_up_is_still_ignored(self):
        process = self.start_render(
            *ENDLESS, *SMALL, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
        )
        self.wait_until(lambda: catches_stops(process.pid))
        self.assertTrue(has_signal(process.pid, "SigIgn", signal.SIGHUP))
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)

    def test_a_later_interrupt_ends_the_process_at_once(self):
        process = self.start_render("--resolution", "2000x2000", "--threads", 1, *ENDLESS)
        self.wait_until(lambda: catches_stops(process.pid))
        self.wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
        self.finish(process, -signal.SIGINT)
        self.assertEqual(self.files(), [])


class Checkpoints(CommandTest):
    def test_going_on_gives_the_bits_of_one_run(self):
        self.render(*CHECKPOINT, "--spp", 3, *RAW, "--tile", 16)
        self.assertEqual(self.image(*CHECKPOINT, "--spp", 7, *RAW), self.image("--spp", 7, *RAW))
        self.assertEqual(self.image(*CHECKPOINT, "--spp", 8), self.image("--spp", 8))

    def test_a_crop_goes_on_too(self):
        crop = ("--crop", "5,7,20,9", *RAW)
        self.render(*CHECKPOINT, "--spp", 1, *crop)
        self.assertEqual(self.image(*CHECKPOINT, *crop), self.image(*crop))

    def test_a_finished_checkpoint_traces_nothing_and_loses_nothing(self):
        first, saved = self.image(*CHECKPOINT, *SMALL), self.read("film")
        done = self.render(*CHECKPOINT, *SMALL, "--spp", 2, "-o", "again.pfm", "--stats", "s.json")
        self.assert_one_line(done, "already holds 4 spp")
        self.assertEqual((self.json("s.json")["rays"], self.json("s.json")["spp"]), (0, 4))
        self.assertEqual((self.read("again.pfm"), self.read("film")), (first, saved))

    def test_it_is_saved_at_intervals_and_debris_is_cleared(self):
        process = self.start_render(*ENDLESS, *SMALL, *CHECKPOINT, "--checkpoint-interval", 0.02)
        self.wait_until((self.folder / "film").exists)
        process.kill()
        self.finish(process, -signal.SIGKILL)
        self.write("film.1.part", "left by a killed process")
        self.write("film.notes.part", "the user's")
        self.render(*SMALL, *CHECKPOINT, "--spp", 1, "--stats", "s.json")
        self.assertGreater(self.json("s.json")["resumed_spp"], 0)
        self.assertEqual(self.files(), ["film", "film.notes.part", "lamp.png", "s.json"])

    def assert_refused(self, cause, *flags, scene=LAMP):
        saved = self.read("film")
        done = self.render(*CHECKPOINT, *SMALL, "-o", "new.png", *flags, scene=scene, status=2)
        self.assert_one_line(done, "film: ", cause)
        self.assertEqual(self.read("film"), saved)
        self.assertNotIn("new.png", self.files())

    def test_other_options_are_refused(self):
        self.render(*CHECKPOINT, *SMALL)
        for flags in (
            "--seed 1", "--sampler independent", "--max-depth 2", "--clamp 5", "--transparent",
            "--resolution 6x8", "--crop 0,0,4,4", "--fov 44", "--look-at 0,3,-4,0,0,0,0,1,0",
            "--sky 0", "--env studio", "--env-rotate 5", "--env-scale 2", "--ground",
        ):  # fmt: skip
            with self.subTest(flags):
                self.assert_refused("other options", *flags.split())

    def test_a_change_to_any_file_is_refused_but_a_move_is_not(self):
        scenes = {
            "a.pbrt": LAMP.read_text()
            + 'Include "b.pbrt"\nShape "plymesh" "string filename" "c.ply"\n',
            "b.pbrt": 'Texture "t" "spectrum" "imagemap" "string filename" "d.pfm"\n'
            'Material "diffuse" "texture reflectance" "t"\nTranslate 0 0 1\n',
            "c.ply": "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
            "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
            "0 0 0\n0 1 0\n0 0 1\n3 0 1 2\n",
            "d.pfm": "Pf\n1 1\n-1\n0 1?",
            "e.obj": "mtllib f.mtl\nusemtl m\nv 0 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n",
            "f.mtl": "newmtl m\nKd 0 0 1\n",
        }
        for name, text in scenes.items():
            self.write(name, text)
        for scene, parts in (("a.pbrt", list(scenes)[:4]), ("e.obj", list(scenes)[4:])):
            self.render(*CHECKPOINT, *SMALL, "--spp", 1, scene=scene)
            for name in parts:
                with self.subTest(name):
                    self.write(
                        name, scenes[name].replace("0 1", "0 2", 1).replace("[0 2 2", "[0 1 3")
                    )
                    self.assert_refused("another scene", "--quiet", scene=scene)
                    self.write(name, scenes[name])
            moved = (self.folder / scene).rename(self.folder / f"renamed {scene}")
            self.render(*CHECKPOINT, *SMALL, "--spp", 2, scene=moved)
            (self.folder / "film").unlink()

    def test_a_damaged_or_foreign_file_is_refused_and_left_alone(self):
        self.render(*CHECKPOINT, *SMALL)
        good = self.read("film")
        for content, cause in (
            (b"", "not a tessera checkpoint"),
            (LAMP.read_bytes(), "not a tessera checkpoint"),
            (good[:-1], "cut short"),
            (good[:-1] + bytes([good[-1] ^ 1]), "checksum"),
            (good[:8] + b"\3" + good[9:], "format 3"),
        ):
            self.write("film", content)
            self.assert_refused(cause)

    def test_format_1_goes_on_with_the_scene_as_it_was_staged(self):
        for name in (
            "far.obj", "far.pbrt", "far.gltf", "wide.gltf", "clear.gltf", "animated.gltf",
            "fallbacks.gltf",
        ):  # fmt: skip
            with self.subTest(name):
                words = ("render", FIXTURES / "format1" / name, "--device", "cpu", *RAW)
                words += ("--resolution", "4x4", *CHECKPOINT, "-o", "a.pfm", "--stats", "s.json")
                shutil.copy(FIXTURES / "format1" / f"{name}.checkpoint", self.folder / "film")
                for held in (4, 6):  # The second time, it has been saved as format 2.
                    done = self.finish(self.start(*words, "--spp", held + 2))
                    self.assertEqual(self.json("s.json")["resumed_spp"], held)
                    self.assertEqual("left far from the origin" in done.stderr, "far" in name)
                    self.assertIn("begun by version 0.1", done.stderr)
                (self.folder / "film").unlink()
                for _ in range(2):
                    self.assertNotIn("left far", self.finish(self.start(*words, "--spp", 1)).stderr)

    def test_format_1_goes_on_without_motion_or_a_lens(self):
        scene = FIXTURES / "format1" / "blurred.pbrt"
        flags = (*CHECKPOINT, *RAW, "--resolution", "4x4", "-o", "a.pfm", "--stats", "s.json")
        shutil.copy(f"{scene}.checkpoint", self.folder / "film")
        for held in (4, 8):  # The second time, it has been saved as format 2.
            done = self.render(*flags, "--spp", held + 4, scene=scene)
            self.assertEqual(self.json("s.json")["resumed_spp"], held)
            self.assertIn("motion keeps the stand-in", done.stderr)
            self.assertIn("realistic camera keeps the stand-in", done.stderr)
            self.assertEqual(pfm_rows(self.read("a.pfm")), [(0,) * 6 + (1,) * 6] * 4)
        (self.folder / "film").unlink()
        self.assertEqual(self.render(*flags, "--spp", 4, "--quiet", scene=scene).stderr, "")
        self.assertLess(max(map(max, pfm_rows(self.read("a.pfm")))), 0.01)

    def test_format_1_goes_on_with_unfiltered_bumps(self):
        scene = FIXTURES / "format1" / "bumped.pbrt"
        shutil.copy(f"{scene}.checkpoint", self.folder / "film")
        image = self.image(*CHECKPOINT, *RAW, "--resolution", "4x4", "--spp", 256, scene=scene)
        mean = statistics.fmean(map(statistics.fmean, pfm_rows(image)))
        self.assertAlmostEqual(mean, (1 - 64 * 0.0005) ** 2 * 0.5 / math.pi, delta=0.003)

    def test_format_1_that_cannot_go_on_says_why(self):
        for name, flags, cause in (
            ("hidden.gltf", (), "Upgrading from 0.1"),
            ("animated.gltf", ("--time", 1), "at rest"),
        ):
            with self.subTest(name):
                scene = FIXTURES / "format1" / name
                shutil.copy(f"{scene}.checkpoint", self.folder / "film")
                done = self.render(
                    *CHECKPOINT, "--resolution", "4x4", "--quiet", *flags, scene=scene, status=2
                )
                self.assert_one_line(done, cause)

    def test_format_1_with_a_smaller_halo_round_its_crop_is_still_read(self):
        shutil.copy(FIXTURES / "format1-crop.checkpoint", self.folder / "film")
        crop = ("--resolution", "48x1", "--crop", "0,0,4,1", "--stats", "s.json")
        for resumed, spp in ((2, 3), (3, 4)):
            self.image(*CHECKPOINT, *crop, "--spp", spp)
            self.assertEqual(self.json("s.json")["resumed_spp"], resumed)

    def test_format_1_is_still_read(self):
        shutil.copy(FIXTURES / "format1.checkpoint", self.folder / "film")
        rows = pfm_rows(self.image(*CHECKPOINT, *SMALL, "--max-depth", 5))
        for row, wanted in zip(
            rows, pfm_rows((FIXTURES / "format1.pfm").read_bytes()), strict=True
        ):
            for value, wanted_value in zip(row, wanted, strict=True):
                self.assertAlmostEqual(value, wanted_value, delta=1e-6)
        self.render(*CHECKPOINT, *SMALL, "--spp", 6, "--stats", "s.json")
        self.assertEqual((self.json("s.json")["resumed_spp"], self.json("s.json")["spp"]), (4, 6))
