"""`render` with many views and times: names, layers, poses, reports and stopping."""

import signal

from harness import ENDLESS, RAW, SAIL, CommandTest, catches_stops, pfm_rows

SMALL = ("--resolution", "12x8", "--spp", 2, *RAW)
THREE = ["000", "001", "002"]


class Sequences(CommandTest):
    def sail(self, *flags, **options):
        return self.render(*SMALL, *flags, scene=SAIL, **options)

    def test_every_view_is_drawn_at_every_time(self):
        self.sail(
            "--views", "orbit:3", "--time", "all:2", "-o", "a/{time}/{view}.pfm",
            "-o", "b/{frame}.pfm", "--poses", "a/poses.json",
        )  # fmt: skip
        names = [f"{time}/{view}.pfm" for time in THREE[:2] for view in THREE]
        frames = self.json("a/poses.json")["frames"]
        self.assertEqual([frame["file_path"] for frame in frames], names)
        self.assertEqual([frame["time"] for frame in frames], [0, 0, 0, 0.5, 0.5, 0.5])
        pictures = [self.read(f"a/{name}") for name in names]
        self.assertEqual(pictures, [self.read(f"b/{name}") for name in self.files("b")])
        self.assertEqual(len(set(pictures)), 6)

    def test_default_names_tell_frames_apart(self):
        self.sail("--views", "sphere:2")
        self.sail("--time", "0:1:1")
        self.assertEqual(self.files(), ["sail_000.png", "sail_001.png"])

    def test_frames_that_would_share_a_name_are_refused(self):
        many = ("--views", "orbit:2", "--time", "0:1:2")
        for flags, cause in (
            (("-o", "a.png"), "{view} and {time}"),
            (("-o", "{view}.png"), "put {time}"),
            (("-o", "{frame}.png", "--checkpoint", "film"), "film: "),
            (("-o", "{view}{time}.png", "-o", "{time}{view}.png"), "two outputs"),
            (("-o", "{frame}.png", "--poses", "003.png"), "two outputs"),
            (("-o", "{frame}.exr", "-o", "{frame}_depth.exr", "--layers", "depth"), "two outputs"),
        ):
            with self.subTest(flags):
                self.assert_one_line(self.sail(*many, *flags, status=2), cause)
        self.assertEqual(self.files(), [])

    def test_poses_that_are_read_are_not_overwritten(self):
        self.sail("--views", "orbit:2", "--poses", "poses.json")
        done = self.sail("--views", "poses.json", "--poses", "./poses.json", status=2)
        self.assert_one_line(done, "is an input")

    def test_layers_lie_beside_the_first_image(self):
        self.sail(
            "-o", "a/b.c.png", "-o", "d.exr", "--layers", "Depth, object", "--layer-format", "npy",
            "--poses", "poses.json", "--poses-format", "nerf",
        )  # fmt: skip
        self.assertEqual(self.files("a"), ["b.c.png", "b.c_depth.npy", "b.c_object.npy"])
        frame = self.json("poses.json")["frames"][0]
        self.assertEqual(frame["file_path"], "a/b.c")
        self.assertEqual(frame["depth_file_path"], "a/b.c_depth.npy")

    def test_a_variant_changes_the_colour(self):
        def red_minus_blue(*flags):
            rows = pfm_rows(self.image(*SMALL, "--transparent", *flags, scene=SAIL))
            return sum(sum(row[0::3]) - sum(row[2::3]) for row in rows)

        self.assertGreater(red_minus_blue(), 0)
        self.assertLess(red_minus_blue("--variant", "Blue"), 0)

    def test_confinement_is_asked_for(self):
        self.write("outside.pbrt", "")
        scene = self.write("inner/a.pbrt", 'WorldBegin\nInclude "../outside.pbrt"\n')
        self.render(*SMALL, scene=scene)
        done = self.render(*SMALL, "--confine", scene=scene, status=2)
        self.assert_one_line(done, "outside.pbrt", "--no-confine")

    def spans(self, *flags):
        self.sail("--views", "orbit:6", "--timeline", "t.json", "--stats", "s.json", *flags)
        return [event for event in self.json("t.json")["traceEvents"] if event["ph"] == "X"]

    def test_reports_cover_every_frame_and_host_stage(self):
        spans, stats = self.spans(), self.json("s.json")
        names = [span["name"] for span in spans]
        counts = {stage: names.count(stage) for stage in ("load", "compile", "prepare", "write")}
        self.assertEqual(counts, {"load": 1, "compile": 1, "prepare": 6, "write": 6})
        traces = [span for span in spans if span["name"] == "trace"]
        self.assertEqual({span["args"]["frame"] for span in traces}, set(range(6)))
        compiled = next(span["ts"] + span["dur"] for span in spans if span["name"] == "compile")
        self.assertLessEqual(compiled, min(span["ts"] for span in traces))
        self.assertEqual(stats["frames"], 6)
        self.assertAlmostEqual(stats["frames_per_second"] * stats["seconds"]["total"], 6, places=4)
        self.assertTrue(0 < stats["gpu_busy"] <= 1)

    def test_without_overlap_no_host_stage_runs_beside_the_device(self):
        spans = self.spans("--overlap", "off")
        for host in (span for span in spans if span["name"] in ("load", "compile", "write")):
            for trace in (span for span in spans if span["name"] == "trace"):
                start = max(host["ts"], trace["ts"])
                self.assertLess(min(s["ts"] + s["dur"] for s in (host, trace)) - start, 1)

    def test_each_frame_has_its_own_checkpoint(self):
        flags = ("--views", "orbit:3", "--checkpoint", "films/{view}")
        self.sail(*flags)
        self.sail(*flags, "--spp", 5, "-o", "resumed/{view}.pfm", "--stats", "s.json")
        self.sail("--views", "orbit:3", "--spp", 5, "-o", "whole/{view}.pfm")
        self.assertEqual((self.files("films"), self.json("s.json")["resumed_spp"]), (THREE, 2))
        for name in THREE:
            self.assertEqual(self.read(f"resumed/{name}.pfm"), self.read(f"whole/{name}.pfm"))

    def test_a_signal_writes_no_frame_of_fewer_samples_and_no_poses(self):
        flags = ("--views", "orbit:9", "--poses", "poses.json", *ENDLESS, *RAW)
        process = self.start_render(*flags)
        self.wait_until(lambda: catches_stops(process.pid))
        process.terminate()
        self.assertIn("0 frames of 9", self.finish(process, 128 + signal.SIGTERM).stderr)
        self.assertEqual(self.files(), [])
