"""tessera bench, from outside."""

import csv
import json
import os
import re
import signal
from xml.etree import ElementTree

from harness import ENDLESS, FIXTURES, LAMP, RAW, CommandTest

SMALL = ("--device", "cpu", "--resolution", "48x32", "--spp", 2, "--runs", 3)
TILES = ("--tile", "16,32x16")
FORMAT_1 = FIXTURES / "bench-format-1.json"


class Bench(CommandTest):
    def bench(self, *flags, **options):
        return self.tessera("bench", LAMP, *SMALL, *flags, **options)

    def baseline(self, seconds):
        """The stored format 1 file, as if every run had taken this long."""
        stored = json.loads(FORMAT_1.read_text())
        for configuration in stored["configurations"]:
            configuration["run_seconds"] = [seconds] * 3
        return self.write("baseline.json", json.dumps(stored))

    def test_every_combination_is_timed_and_reported(self):
        reports = ("--json", "new/b.json", "--csv", "b.csv", "--html", "b.html")
        done = self.bench(*RAW, "--tile", "16, 32x16", "--threads", "1,2,3", *reports)
        self.assertRegex(done.stdout, r"\nUse: --tile \w+ --threads \d\n$")

        configurations = self.json("new/b.json")["configurations"]
        self.assertEqual(configurations[-1]["flags"], "--tile 32x16 --threads 3")
        self.assertEqual([len(each["run_seconds"]) for each in configurations], [3] * 6)
        self.assertEqual(len({each["image_hash"] for each in configurations}), 1)
        for each in configurations:
            self.assertEqual(each["frame_seconds"], sorted(each["run_seconds"])[1])

        rows = list(csv.DictReader(self.read("b.csv").decode().splitlines()))
        self.assertEqual([row["threads"] for row in rows], ["1", "2", "3"] * 2)
        self.assertEqual([row["verdict"] for row in rows].count("best"), 1)

        page = self.read("b.html").decode()
        self.assertNotRegex(page, "src=|href=|<script")
        charts = [ElementTree.fromstring(svg) for svg in re.findall("(?s)<svg.*?</svg>", page)]
        self.assertEqual(len(charts), 3)
        self.assertEqual(len(charts[0].findall("{*}g")), 6)

    def test_the_hash_follows_the_image(self):
        def image_hash(seed):
            self.bench(*RAW, *TILES, "--seed", seed, "--json", "b.json")
            return self.json("b.json")["configurations"][0]["image_hash"]

        self.assertNotEqual(image_hash(1), image_hash(2))

    def test_hidden_time_comes_from_runs_without_overlap(self):
        self.bench("--tile", 16, "--runs", 1, "--json", "b.json")
        (only,) = self.json("b.json")["configurations"]
        gap = only["run_seconds_without_overlap"][0] - only["run_seconds"][0]
        self.assertAlmostEqual(only["hidden_seconds"], gap)

    def test_the_standard_sweep_starts_with_the_default_and_can_write_the_image(self):
        self.bench(*RAW, "--json", "b.json", "-o", "best.pfm")
        flags = [each["flags"] for each in self.json("b.json")["configurations"]]
        self.assertEqual(flags[0], "")
        self.assertGreater(len(flags), 3)
        self.assertEqual(self.read("best.pfm"), self.image(*RAW, *SMALL[2:6]))

    def test_an_adaptive_frame_is_timed_and_counted_as_render_traces_it(self):
        job = (LAMP, *SMALL[:4], *RAW)
        for flags in ("--adaptive", "--spp", 40), ("--noise", 0.05):
            with self.subTest(flags[0]):
                self.tessera("render", *job, *flags, "-o", "a.pfm", "--stats", "s.json")
                self.tessera("bench", *job, *flags, "--tile", 16, "--runs", 1, "--json", "b.json")
                (only,) = self.json("b.json")["configurations"]
                spp = only["samples_per_second"] * only["frame_seconds"] / (48 * 32)
                self.assertAlmostEqual(spp, self.json("s.json")["mean_spp"], 3)

    def test_only_a_slowdown_fails_against_a_baseline(self):
        self.bench(*RAW, *TILES, "--baseline", self.baseline(1000))
        # One run has no spread, so no noise on this machine can excuse the gap.
        done = self.bench(*RAW, *TILES, "--runs", 1, "--baseline", self.baseline(1e-9), status=1)
        self.assert_one_line(done, "baseline.json", "2 of 2")

    def test_a_baseline_that_cannot_be_compared_is_refused(self):
        for flags, cause in [
            ((*TILES, "--baseline", FORMAT_1), "denoise"),
            ((*RAW, *TILES, "--spp", 3, "--baseline", FORMAT_1), "spp is 2"),
            ((*RAW, *TILES, "--adaptive", "--baseline", FORMAT_1), "not adaptive"),
            ((*RAW, "--tile", 24, "--baseline", FORMAT_1), "none of these"),
            ((*RAW, *TILES, "--baseline", self.baseline(-1)), "run_seconds"),
            (("--baseline", self.write("list.json", "[]")), "not a file that"),
            (("--baseline", self.write("next.json", '{"format": 2}')), "newer"),
        ]:
            with self.subTest(cause):
                self.assert_one_line(self.bench(*flags, status=2), cause)

    def test_a_baseline_holds_the_sampling_the_background_and_the_light(self):
        job = (*RAW, "--tile", 16, "--runs", 1)
        self.bench(*job, "--json", "plain.json")
        for key, *flags in [
            ("adaptive", "--adaptive"),
            ("guide", "--guide", "off"),
            ("transparent", "--transparent"),
            ("transparent", "--background", "white"),
            ("env", "--env", "studio"),
            ("sky", "--sky", 0),
            ("no_lights", "--no-lights"),
        ]:
            with self.subTest(flags[0]):
                done = self.bench(*job, *flags, "--baseline", "plain.json", status=2)
                self.assertIn(f"its {key} is", done.stderr)

        job += ("--noise", 0.05, "--sky", 0.3, "--env-rotate", 33.3, "--env-scale", 0.7)
        self.bench(*job, "--json", "lit.json")
        stored = self.json("lit.json")
        stored["configurations"][0]["run_seconds"] = [1000]
        self.bench(*job, "--baseline", self.write("lit.json", json.dumps(stored)))

    def test_a_bad_list_is_refused_before_the_scene_is_read(self):
        many = ",".join(map(str, range(1, 65)))
        for flags, cause in [
            (("--tile", "16,,32"), "empty item"),
            (("--streams", "1,"), "empty item"),
            (("--tile", "64,8"), "--tile '8'"),
            (("--block", "64,48"), "multiple of 32"),
            (("--launch", "single,warp"), "single|threads|device"),
            (("--streams", many, "--threads", many, "--overlap", "on,off"), "more than 4096"),
        ]:
            with self.subTest(cause):
                self.assert_one_line(self.tessera("bench", "absent.pbrt", *flags, status=2), cause)

    def test_the_page_explains_every_column(self):
        self.bench(*TILES, "--runs", 1, "--html", "b.html")
        page = self.read("b.html").decode()
        headings = [each.replace("<br>", " ") for each in re.findall("<th[^>]*>(.*?)</th>", page)]
        self.assertGreater(len(headings), 8)
        self.assertEqual(headings, re.findall("<dt>(.*?)</dt>", page))
        self.assertIn("What was left out", page)

    def test_no_report_replaces_an_input_or_another_report(self):
        part = self.write("part.pbrt", 'Shape "sphere"')
        scene = self.write("whole.pbrt", 'WorldBegin Include "part.pbrt"')
        baseline = self.baseline(1000)
        for flags in [
            ("--csv", scene),
            ("--csv", "part.pbrt"),
            ("--html", "./part.pbrt"),
            ("--timeline", part),
            ("--json", baseline, "--baseline", baseline),
            ("--json", "b.txt", "--csv", "b.txt"),
        ]:
            with self.subTest(flags):
                self.assert_one_line(self.tessera("bench", scene, *SMALL, *flags, status=2))
        done = self.tessera("bench", LAMP, scene, *SMALL, *RAW, "--csv", part, status=2)
        self.assert_one_line(done, "is an input")
        self.assertEqual(self.read("part.pbrt"), b'Shape "sphere"')

    def test_views_of_several_scenes_are_timed_as_one_job(self):
        reports = ("--json", "b.json", "--html", "b.html", "--timeline", "t.json")
        done = self.tessera("bench", LAMP, LAMP, *SMALL, *RAW, "--views", "orbit:3", *reports)
        self.assertRegex(done.stdout, r"The renderer is idle for \d+% of the job")
        report = self.json("b.json")
        self.assertEqual((report["job"]["scenes"], report["job"]["frames_each"]), (2, 3))
        overlapped, serial = report["configurations"]
        self.assertEqual(serial["flags"], "--overlap off")
        self.assertEqual(overlapped["image_hash"], serial["image_hash"])
        self.assertAlmostEqual(serial["frames_per_second"] * serial["frame_seconds"], 6)
        self.assertGreater(serial["write_seconds"], 0)
        self.assertIn(">host 0<", self.read("b.html").decode())
        stages = {event["name"] for event in self.json("t.json")["traceEvents"]}
        self.assertLessEqual({"load", "compile", "trace", "write"}, stages)

    def test_a_signal_leaves_no_pictures_and_no_report(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        for number, flags in ((signal.SIGINT, ()), (signal.SIGTERM, TILES)):
            job = self.start(
                "bench", LAMP, *SMALL, *RAW, *ENDLESS, *flags, "--views", "orbit:2",
                "--json", "b.json", env=os.environ | {"TMPDIR": str(scratch)},
            )  # fmt: skip
            self.wait_until(lambda: self.files("scratch"))
            job.send_signal(number)
            self.finish(job, 128 + number)
            self.assertEqual((self.files(), self.files("scratch")), (["scratch"], []))

    def test_many_frames_are_not_compared_with_one(self):
        done = self.bench(*RAW, *TILES, "--views", "orbit:2", "--baseline", FORMAT_1, status=2)
        self.assert_one_line(done, "one frame, and not many")
