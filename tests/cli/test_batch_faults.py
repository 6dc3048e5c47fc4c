"""No scene ends or stalls a batch, and no kill loses or fakes its work."""

import os
import random
import resource
import signal
import time
import unittest

from harness import ENDLESS, LAMP, RAW, BatchTest, catches_stops, children, limited

FAULTY = {
    "env": os.environ
    | {"LD_PRELOAD": os.environ["FAULTY_READER"], "ASAN_OPTIONS": "verify_asan_link_order=0"}
}
GOOD = ["a.gltf", "d.gltf", "i.gltf", "z.gltf"]


class Scenes(BatchTest):
    def assert_fails_alone(self, name, cause, *flags, **options):
        self.add_models(*GOOD)
        self.batch(*flags, status=2, **options)
        self.assertEqual((self.finished(), list(self.failures())), (GOOD, [name]))
        self.assertIn(cause, self.failures()[name])

    def test_one_that_crashes_its_reader(self):
        self.add_models("crashes.gltf")
        self.assert_fails_alone("crashes.gltf", "crashed", **FAULTY)

    def test_one_that_never_loads(self):
        self.add_models("hangs.gltf")
        self.assert_fails_alone("hangs.gltf", "--timeout", "--timeout", 4, **FAULTY)

    def test_one_whose_frames_never_end(self):
        self.add_models("stalls.gltf")
        self.assert_fails_alone("stalls.gltf", "no frame", "--timeout", 4, **FAULTY)

    def test_one_that_takes_ever_more_memory(self):
        self.add_models("swells.gltf")
        self.assert_fails_alone("swells.gltf", "--memory-limit", "--memory-limit", 0.5, **FAULTY)

    @unittest.skipIf("SANITIZED" in os.environ, "a sanitizer needs more address space than the cap")
    def test_one_that_is_too_large_for_the_device(self):
        for name in ("a", "b", "z"):
            self.write(f"models/{name}.pbrt", LAMP.read_text())
        huge = LAMP.read_text().replace(" 48", " 16000").replace(" 32", " 16000")
        self.write("models/huge.pbrt", huge)
        self.tessera(
            "batch", "models", "--out", "out", "--device", "cpu", "--threads", 1, status=2,
            **limited(resource.RLIMIT_AS, 2 << 30),
        )  # fmt: skip
        self.assertEqual(self.finished(), ["a.pbrt", "b.pbrt", "z.pbrt"])
        self.assertIn("memory", self.failures()["huge.pbrt"])

    def test_one_that_asks_for_endless_samples(self):
        self.add_models(*GOOD)
        self.write("models/zz.pbrt", LAMP.read_text().replace('samples" 4', 'samples" 2000000'))
        flags = ("--device", "cpu", "--resolution", "32x32", *RAW, "--timeout", 4)
        self.tessera("batch", "models", "--out", "out", *flags, status=2)
        self.assertEqual((self.finished(), list(self.failures())), (GOOD, ["zz.pbrt"]))

    def test_a_frame_may_use_its_whole_time_limit(self):
        self.write("models/slow.pbrt", LAMP.read_text())
        self.batch(*ENDLESS, "--resolution", "64x64", "--time-limit", 5, "--timeout", 4)
        self.assertIn("--time-limit", self.report()["slow.pbrt"]["warnings"][-1])


class Job(BatchTest):
    def test_a_failure_that_every_scene_shares_ends_it_at_once(self):
        self.add_models(*GOOD)
        self.write("sky.hdr", "not an image")
        for flags, status, cause, options in (
            (("--device", "cuda:99"), 3, "", {}),
            (("--env", "sky.hdr"), 2, "sky.hdr", {}),
            (("--format", "pfm"), 3, "000.pfm", limited(resource.RLIMIT_FSIZE, 1000)),
        ):
            with self.subTest(flags):
                self.assert_one_line(self.batch(*flags, status=status, **options), cause)
                self.assertEqual((self.finished(), self.report()), ([], {}))

    def test_a_signal_to_either_process_stops_it_with_nothing_marked_done(self):
        self.write("models/slow.pbrt", LAMP.read_text())
        for to_worker in (False, True):
            out = f"out{to_worker}"
            process = self.start_batch(*ENDLESS, "--resolution", "64x64", out=out)
            self.wait_until((self.folder / out / "slow.pbrt").exists)
            self.assertTrue(catches_stops(process.pid))
            os.kill(children(process.pid)[0] if to_worker else process.pid, signal.SIGUSR1)
            self.assertIn("left 1 ", self.finish(process, 128 + signal.SIGUSR1).stderr)
            self.assertEqual((self.pictures(out), self.report(out)), ({}, {}))

    def test_after_kills_at_any_moment_a_rerun_gives_the_files_of_one_run(self):
        self.add_models(*(f"{number}.gltf" for number in range(40)))
        flags = ("--views", "orbit:5", "--sky", 1, "--exposure", 0, "--layers", "depth")
        start = time.monotonic()
        self.batch(*flags, out="unbroken")
        seconds_a_scene = (time.monotonic() - start) / 40
        wanted, chance = self.pictures("unbroken"), random.Random(1)
        self.batch(*flags, "--seed", 1, "--shard", "0/2")
        for kill in range(12):
            process = self.start_batch(*flags, "--overwrite")
            self.wait_until(lambda job=process, n=2 * kill: job.poll() == 0 or self.marked() >= n)
            time.sleep(chance.uniform(0, 2 * seconds_a_scene))
            process.kill()
            process.communicate()  # The worker shares its pipes, so it has gone too.
            found = self.pictures()
            for name in wanted:
                mark = name.split("/")[0] + "/transforms.json"
                if found.get(mark) == wanted[mark]:
                    self.assertEqual(found.get(name), wanted[name], name)
        self.batch(*flags, "--overwrite")
        self.assertEqual(self.pictures(), wanted)
        self.assertEqual([line["status"] for line in self.report().values()], ["done"] * 40)

    def marked(self):
        """Scenes that the report gained after the run with other options."""
        return self.read("out/report.jsonl").count(b"\n") - 20
