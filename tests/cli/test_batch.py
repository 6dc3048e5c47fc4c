"""`batch`: its inputs, its files, and what a later run makes of them."""

import json
import os
import re

from harness import SAIL, BatchTest


class Inputs(BatchTest):
    def test_a_folder_is_searched_and_its_paths_are_kept(self):
        self.add_models("a/model.gltf", "b/model.GLTF", "é {view}.gltf", "._a.gltf", ".git/b.gltf")
        self.write("models/notes.txt", "")
        (self.folder / "models/loop").symlink_to(".")
        done = self.batch(inputs=["models/"], out="models/out")
        wanted = ["a/model.gltf", "b/model.GLTF", "é {view}.gltf"]
        self.assertEqual(self.finished("models/out"), wanted)
        self.assertEqual(self.files(f"models/out/{wanted[2]}"), ["000.png", "transforms.json"])
        self.assert_one_line(done, "models/loop: warning:")

    def test_a_list_is_read_as_people_save_it(self):
        self.add_models("a.gltf", "b c.gltf", "d.gltf", "e/f.gltf", "g.gltf", "unlisted.gltf")
        lines = [
            "\ufeffmodels/a.gltf", "# chairs", "", ' "models/b c.gltf"\t', "models\\d.gltf",
            "models/e", "g.gltf", str(self.folder / "models/a.gltf"),
        ]  # fmt: skip
        wanted = ["a.gltf", "b c.gltf", "d.gltf", "f.gltf", "g.gltf"]
        for number, ending in enumerate(("\n", "\r\n", "\r")):
            self.write("models/list.txt", ending.join(lines))
            self.batch(inputs=["@models/list.txt"], out=number)
            self.assertEqual(self.finished(str(number)), wanted)
        self.write("wide.txt", "models/a.gltf".encode("utf-16"))
        self.assert_one_line(self.batch(inputs=["@wide.txt"], status=2), "wide.txt", "UTF-8")

    def test_a_list_may_be_a_pipe(self):
        self.add_models("a.gltf")
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.write(writer, b"models/a.gltf\n")
        os.close(writer)
        self.batch(inputs=["@/dev/stdin"], stdin=reader)
        self.assertEqual(self.finished(), ["a.gltf"])

    def test_scenes_of_one_name_get_folders_of_their_own(self):
        self.add_models("a/x/model.gltf", "b/x/model.gltf", "b/x/other.gltf")
        self.batch(inputs=["models/a/x/model.gltf", "models/b/x"])
        self.assertEqual(self.finished(), ["a/x/model.gltf", "b/x/model.gltf", "other.gltf"])

    def test_a_name_that_is_not_utf8_is_reported_and_shown(self):
        self.add_models(os.fsdecode(b"caf\xe9.gltf"))
        self.batch()
        self.assertEqual(self.report()["caf\ufffd.gltf"]["url"], "%63%61%66%E9%2E%67%6C%74%66")

    def test_scenes_are_confined_to_the_input_folder(self):
        self.write("outside.pbrt", "")
        self.write("models/common.txt", "")
        self.write("models/in/near.pbrt", 'WorldBegin\nInclude "../common.txt"\n')
        self.write("models/in/far.pbrt", 'WorldBegin\nInclude "../../outside.pbrt"\n')
        self.batch(status=2)
        self.assertEqual(self.finished(), ["in/near.pbrt"])
        self.assertIn("--no-confine", self.failures()["in/far.pbrt"])
        self.batch("--no-confine")
        self.assertEqual(self.failures(), {})

    def test_a_report_never_replaces_an_input(self):
        self.write("models/a.pbrt", 'WorldBegin\nInclude "part.txt"\n')
        self.write("models/part.txt", "# kept")
        self.write("list.txt", "models/a.pbrt")
        for name in ("models/a.pbrt", "models/part.txt", "list.txt"):
            before = self.read(name)
            done = self.batch("--stats", name, inputs=["@list.txt"], status=2)
            self.assert_one_line(done, "is an input")
            self.assertEqual(self.read(name), before)


class Outputs(BatchTest):
    def test_frames_are_those_of_render(self):
        self.add_models("a.gltf", "b.gltf")
        flags = ("--views", "orbit:2", "--time", "all:2", "--layers", "depth")
        self.batch(*flags, "--format", "exr,png", "--stats", "s.json", "--timeline", "t.json")
        self.tessera(
            "render", SAIL, *self.SMALL, *flags, "-o", "one/{frame}.png", "-o", "one/{frame}.exr"
        )
        self.assertEqual(self.files("out/b.gltf"), [*self.files("one"), "transforms.json"])
        for name in self.files("one"):
            self.assertEqual(self.read(f"out/b.gltf/{name}"), self.read(f"one/{name}"))
        stats = self.json("s.json")
        self.assertEqual((stats["frames"], stats["scenes"]["done"]), (8, 2))
        self.assertTrue(0 < stats["gpu_busy"] <= 1)
        names = [event["name"] for event in self.json("t.json")["traceEvents"]]
        self.assertEqual((names.count("load"), names.count("write")), (2, 8))

    def test_bad_and_blank_scenes_are_reported_first_and_stay_text(self):
        self.add_models("a.gltf", "report.jsonl/b.gltf")
        self.write("models/z</script><b>.gltf", "{")
        self.write("models/void.pbrt", 'WorldBegin\nLightSource "infinite" "float mass" 1\n')
        os.mkfifo(self.folder / "models/pipe.obj")
        done = self.batch(inputs=["models", "missing.obj"], status=2)
        failed = ["missing.obj", "pipe.obj", "report.jsonl/b.gltf", "z</script><b>.gltf"]
        self.assertEqual(sorted(self.failures()), failed)
        self.assertEqual(self.finished(), ["a.gltf", "void.pbrt"])
        for name in (*failed, "void.pbrt"):
            self.assertIn(name, done.stderr)
        report = self.report()
        self.assertEqual([name for name in report if "blank" in report[name]], ["void.pbrt"])
        self.assertIn("mass", report["void.pbrt"]["warnings"][0])
        self.assertEqual(report["a.gltf"]["warnings"], [])
        data = re.search('(?s)json">(.*?)</script>', self.read("out/index.html").decode())[1]
        self.assertEqual([row[1] for row in json.loads(data)], [*failed, "void.pbrt", "a.gltf"])
        self.assertNotIn("<", data)

    def test_a_later_run_counts_failures_among_all_scenes(self):
        self.add_models("a.gltf", "b.gltf")
        self.write("models/bad.gltf", "{")
        for _ in range(2):
            self.assertIn("1 of 3 scenes failed", self.batch(status=2).stderr)

    def test_shards_share_a_folder(self):
        self.add_models(*(f"{number}.gltf" for number in range(7)))
        self.batch("--shard", "1/3", out="part")
        self.assertEqual(self.finished("part"), ["1.gltf", "4.gltf"])
        for process in [self.start_batch("--shard", f"{index}/3") for index in range(3)]:
            self.finish(process)
        self.assertEqual((len(self.finished()), len(self.report())), (7, 7))
        self.assertIn(b"<p>7 done", self.read("out/index.html"))


class Reruns(BatchTest):
    def rendered(self, *flags, **options):
        self.batch(*flags, "--stats", "s.json", **options)
        return self.json("s.json")["scenes"]["done"]

    def test_only_what_is_unfinished_is_rendered(self):
        self.add_models("a.gltf", "b.gltf", "c.gltf", "d.gltf")
        self.write("models/e.gltf", "{")
        self.assertEqual(self.rendered(status=2), 4)
        self.assertEqual(self.rendered(status=2), 0)
        (self.folder / "out/a.gltf/transforms.json").unlink()
        self.write("out/b.gltf/transforms.json", self.read("out/b.gltf/transforms.json")[:-9])
        self.write("models/c.gltf", SAIL.read_text() + " ")
        self.add_models("e.gltf")
        self.assertEqual(self.rendered(), 4)
        self.assertEqual((len(self.report()), self.failures()), (5, {}))

    def test_options_that_mean_the_same_are_the_same(self):
        self.add_models("a.gltf")
        self.write("sky.pfm", b"PF\n2 1\n-1\n" + b"\0\0\x80\x3f" * 6)
        self.batch("--fov", 40, "--env", "sky.pfm")
        (self.folder / "sky.pfm").rename(self.folder / "moved.pfm")
        same = ("--env", "moved.pfm", "--fov=40.0", "--seed", 0, "--format", "PNG", "--tile", 16)
        self.assertEqual(self.rendered(*same), 0)
        self.write("moved.pfm", b"PF\n2 1\n-1\n" + b"\0\0\0\x3f" * 6)
        self.assert_one_line(self.batch(*same, status=2), "--env differs")

    def test_other_options_are_refused_unless_they_may_overwrite(self):
        self.add_models("b.gltf")
        self.batch("--views", "orbit:3", "--layers", "depth")
        self.add_models("a.gltf")
        before = self.pictures()
        self.assert_one_line(self.batch("--views", "orbit:2", status=2), "--overwrite")
        self.assertEqual(self.pictures(), before)
        self.write("out/b.gltf/notes.txt", "the user's")
        self.assertEqual(self.rendered("--views", "orbit:2", "--overwrite"), 2)
        wanted = ["000.png", "001.png", "notes.txt", "transforms.json"]
        self.assertEqual(self.files("out/b.gltf"), wanted)
        self.assertEqual(self.rendered("--views", "orbit:2", "--overwrite"), 0)

    def test_another_scene_or_program_is_not_taken_for_finished_work(self):
        self.add_models("a.gltf")
        self.batch()
        self.write("others/a.gltf", SAIL.read_text() + " ")
        self.assert_one_line(self.batch(inputs=["others"], status=2), "another file")
        self.write("out/a.gltf/transforms.json", '{"frames": []}')
        self.assert_one_line(self.batch(status=2), "not written by batch")

    def test_overwriting_leaves_no_old_layer_of_a_finished_or_a_stopped_scene(self):
        self.add_models("a.gltf", "b.gltf")
        layers = "depth,normal,albedo,object,material,samples,error"
        self.batch("--views", "orbit:2", "--layers", layers)
        (self.folder / "out/b.gltf/transforms.json").unlink()
        self.batch("--overwrite")
        for name in ("a.gltf", "b.gltf"):
            self.assertEqual(self.files(f"out/{name}"), ["000.png", "transforms.json"])

    def test_scenes_of_one_name_and_size_are_told_apart(self):
        self.write("models/a.gltf", " " + SAIL.read_text())
        self.write("moved/a.gltf", " " + SAIL.read_text())
        self.write("others/a.gltf", SAIL.read_text() + " ")
        self.batch()
        self.assertIn("1 finished before", self.batch(inputs=["moved"]).stdout)
        self.assert_one_line(self.batch(inputs=["others"], status=2), "another file")

    def test_views_that_no_scene_can_have_are_refused_once(self):
        self.add_models("a.gltf", "b.gltf")
        self.write("poses.json", '{"frames": [{}]}')
        self.assert_one_line(self.batch("--views", "poses.json", status=2), "poses.json: frame 0")
        self.assert_one_line(self.batch("--views", "orbit:100001", status=2), "1 to 100000")
        self.assertEqual(self.report(), {})

    def test_every_scene_takes_the_given_poses(self):
        self.add_models("a.gltf", "b.gltf")
        flags = ("--normalize", "--time", "0:1:2")
        self.batch("--views", "orbit:2", "--normalize", out="orbit")
        done = self.batch("--views", "orbit/a.gltf/transforms.json", *flags)
        self.assertEqual(done.stderr, "")
        self.assertEqual([line["frames"] for line in self.report().values()], [4, 4])

    def test_a_mistyped_folder_is_called_missing(self):
        self.batch(inputs=["modles"], status=2)
        self.assertIn("No such file or directory", self.failures()["modles"])

    def test_lines_that_the_report_lost_come_back(self):
        self.add_models("a.gltf", "b.gltf")
        self.batch()
        self.write("out/report.jsonl", self.read("out/report.jsonl")[:-20])
        self.add_models("c.gltf")
        self.assertEqual(self.rendered(), 1)
        self.assertEqual([line["status"] for line in self.report().values()], ["done"] * 3)
