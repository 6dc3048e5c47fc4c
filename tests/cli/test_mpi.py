"""tessera-mpi, with CPU ranks on this machine."""

import os
import signal

from harness import (
    ENDLESS,
    LAMP,
    RAW,
    SAIL,
    TESSERA,
    BatchTest,
    CommandTest,
    catches_stops,
    children,
)

PROGRAM = os.environ["TESSERA_MPI"]
MPIRUN = os.environ["MPIRUN"]
RENDER = ("render", LAMP, "--device", "cpu")


class Cluster(CommandTest):
    def start_ranks(self, count, *flags):
        return self.start("-n", count, PROGRAM, *RENDER, *flags, launcher=[MPIRUN])

    def test_any_number_of_ranks_gives_the_bits_of_one_process(self):
        for count, flags in ((1, RAW), (2, ("--spp", 7)), (3, ("--spp", 2, *RAW))):
            self.finish(self.start_ranks(count, *flags, "-o", "sum.pfm", "--stats", "sum.json"))
            self.assertEqual(self.read("sum.pfm"), self.image(*flags, "--stats", "one.json"))
            self.assertEqual(self.json("sum.json")["ranks"], count)
            self.assertEqual(self.json("sum.json")["rays"], self.json("one.json")["rays"])

    def test_a_checkpoint_passes_between_one_process_and_many(self):
        checkpoint = ("--checkpoint", "film", "--checkpoint-interval", 0, *RAW)
        self.render(*checkpoint, "--spp", 3)
        self.finish(self.start_ranks(2, *checkpoint, "--spp", 10))
        self.assertEqual(self.image(*checkpoint, "--spp", 11), self.image("--spp", 11, *RAW))

    def test_adaptive_frames_have_the_bits_of_one_process(self):
        flags = ("--adaptive", "--resolution", "40x24", *RAW)
        self.finish(self.start_ranks(2, *flags, "--checkpoint", "film", "--spp", 30))
        self.finish(
            self.start_ranks(3, *flags, "--checkpoint", "film", "--spp", 80, "-o", "sum.pfm")
        )
        self.assertEqual(self.read("sum.pfm"), self.image(*flags, "--spp", 80))

    def test_guided_frames_have_the_bits_of_one_process(self):
        flags = ("--guide", "on", "--spp", 13, *RAW)
        self.finish(self.start_ranks(2, *flags, "-o", "sum.pfm", "--stats", "s.json"))
        self.assertEqual(self.json("s.json")["guided_frames"], 1)
        self.assertEqual(self.read("sum.pfm"), self.image(*flags))

    def running_ranks(self, job):
        """The job's two processes, once they have saved a checkpoint."""
        self.wait_until((self.folder / "film").exists)
        ranks = children(job.pid)
        self.wait_until(lambda: all(map(catches_stops, ranks)))
        return ranks

    def start_endless(self):
        saving = ("--checkpoint", "film", "--checkpoint-interval", 0)
        return self.start_ranks(2, *ENDLESS, *RAW, *saving, "-o", "sum.pfm", "--stats", "s.json")

    def test_a_signal_to_one_rank_stops_them_all_with_a_whole_image(self):
        job = self.start_endless()
        os.kill(self.running_ranks(job)[1], signal.SIGTERM)
        self.finish(job, 128 + signal.SIGTERM)
        self.assertEqual(
            self.read("sum.pfm"), self.image("--spp", self.json("s.json")["spp"], *RAW)
        )

    def test_a_rank_that_dies_ends_the_job_with_no_image(self):
        job = self.start_endless()
        os.kill(self.running_ranks(job)[1], signal.SIGKILL)
        self.finish(job, 128 + signal.SIGKILL)
        self.assertNotIn("sum.pfm", self.files())

    def test_a_rank_with_other_options_ends_the_job_with_no_image(self):
        done = self.finish(self.start_ranks(1, ":", "-n", 1, PROGRAM, *RENDER, "--seed", 1), 2)
        self.assertIn("differ from those of rank 0 (on rank 1)", done.stderr)
        self.assertEqual(self.files(), [])

    def test_many_frames_have_the_bits_of_one_process(self):
        flags = ("--views", "orbit:3", *RAW)
        self.finish(self.start_ranks(2, *flags, "-o", "sum/{view}.pfm"))
        self.render(*flags, "-o", "one/{view}.pfm")
        for name in ("000.pfm", "001.pfm", "002.pfm"):
            self.assertEqual(self.read(f"sum/{name}"), self.read(f"one/{name}"))

    def test_a_shadow_has_the_bits_of_one_process(self):
        flags = ("--shadow", "--transparent", "--resolution", "24x24", "--spp", 7)
        render = ("render", SAIL, "--device", "cpu", *flags, "-o", "sum.exr")
        self.finish(self.start("-n", 3, PROGRAM, *render, launcher=[MPIRUN]))
        self.render(*flags, "-o", "one.exr", scene=SAIL)
        self.assertEqual(self.read("sum.exr"), self.read("one.exr"))

    def test_ranks_divide_the_cores_that_the_job_may_use(self):
        cores = sorted(os.sched_getaffinity(0))[:2]
        for ranks, threads in ((1, len(cores)), (2, 1)):
            job = self.start(
                "-n", ranks, "--bind-to", "none", PROGRAM, *RENDER, *RAW, "--stats", "s.json",
                launcher=[MPIRUN], preexec_fn=lambda: os.sched_setaffinity(0, cores),
            )  # fmt: skip
            self.finish(job)
            self.assertEqual(self.json("s.json")["schedule"]["threads"], threads)

    def test_tessera_itself_does_not_link_mpi(self):
        self.assertIn("libmpi", self.tessera(PROGRAM, launcher=["ldd"]).stdout)
        self.assertNotIn("libmpi", self.tessera(TESSERA, launcher=["ldd"]).stdout)


class Batch(BatchTest):
    def test_ranks_share_the_scenes_and_one_report(self):
        self.add_models(*(f"{number}.gltf" for number in range(12)))
        self.write("models/cut.gltf", "{")
        flags = ("--views", "orbit:2", "--stats", "s.json")
        self.batch(*flags, out="alone", status=2)
        self.batch(*flags, launcher=[MPIRUN, "-n", "3", PROGRAM], status=2)
        self.assertEqual(self.pictures(), self.pictures("alone"))
        self.assertEqual((len(self.report()), list(self.failures())), (13, ["cut.gltf"]))
        self.assertEqual((self.json("s.json")["ranks"], self.json("s.json")["frames"]), (3, 24))
