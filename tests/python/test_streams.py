"""Many frames: their order and bits, bad scenes among good ones, and stopping early."""

import gc
import itertools
import json
import pickle
import threading
from pathlib import Path

import numpy as np
import tessera
from tessera import _runtime
from workshop import SMALL, Workshop, write_model

SMALL_FLAGS = "--resolution 32x24 --spp 2"


def wait_for_the_threads():
    for _ in range(2):  # The feeder may start a loader before it sees that it is to stop.
        for thread in threading.enumerate():
            if thread.name == "tessera":
                thread.join()
    gc.collect()


class Streams(Workshop):
    def test_views_at_times_are_the_commands_with_its_poses(self):
        self.command(
            f"render model.glb {SMALL_FLAGS} --views orbit:3:35 --time 0:1:2 --normalize"
            " -o {time}_{view}.npy --poses theirs.json"
        )
        views = tessera.render_views(
            "model.glb", "orbit:3:35", time=(0, 1, 2), normalize=True, **SMALL
        )
        frames = list(views)
        names = [f"{frame.time_index:03}_{frame.view:03}.npy" for frame in frames]
        self.assertEqual(names, sorted(path.name for path in Path().glob("*.npy")))
        views.save_poses("ours.json", names)
        ours, theirs = (json.loads(Path(n).read_text()) for n in ("ours.json", "theirs.json"))
        self.assertEqual(ours["frames"], theirs["frames"])
        for frame, name, entry in zip(frames, names, theirs["frames"], strict=True):
            self.assert_same(frame.color, np.load(name))
            self.assertEqual(
                (frame.pose.tolist(), frame.time), (entry["transform_matrix"], entry["time"])
            )
        self.assert_same(views[-2].color, frames[4].color)
        self.assertRaises(IndexError, lambda: views[len(views)])
        self.assertRaises(tessera.InputError, views.save_poses, "short.json", names[1:])

    def test_an_array_of_poses_repeats_its_frames(self):
        options = {**SMALL, "fov": 35, "sky": 1, "denoise": False}
        first = list(tessera.render_views("model.glb", "sphere:3", seed=4, **options))
        again = tessera.render_views("model.glb", [f.pose for f in first], seed=4, **options)
        self.assert_same([frame.color for frame in again], np.array([f.color for f in first]))

    def test_views_pickle_for_a_spawned_worker(self):
        options = {**SMALL, "strict": True, "env": np.ones((4, 8, 3)), "seed": 3}
        views = tessera.render_views("model.glb", "sphere:3", **options)
        self.assert_same(pickle.loads(pickle.dumps(views))[2].color, views[2].color)

    def test_wrong_views_are_refused_at_the_call(self):
        wrong = "orbit", "orbit:0", "orbit:2:up", "sphere:2:20", "orbit:-1", "spiral:3", np.eye(4)
        for views in (*wrong, [np.ones((4, 4))], [np.full((4, 4), np.nan)], 3):
            with self.subTest(views), self.assertRaises(tessera.InputError):
                tessera.render_views("model.glb", views, fov=40)
        with self.assertRaisesRegex(tessera.InputError, r"^frame 0: .*transposed.*\(views=\)$"):
            tessera.render_views("model.glb", [np.ones((4, 4))], fov=40)

    def test_a_folder_gives_batchs_frames_in_order_around_its_bad_scenes(self):
        for index, name in enumerate(("a.glb", "c.GLB", "deep/d.glb")):
            write_model(f"models/{name}", (0.1, 0.3 * index, 0.5))
        self.command(f"batch models --out out {SMALL_FLAGS} --views upper:2 --format pfm")
        Path("models/b.glb").write_text("not a model")
        Path("models/notes.txt").write_text("nor this")
        with self.assertWarnsRegex(tessera.TesseraWarning, "^left out: models/b.glb:"):
            frames = list(tessera.render_batch("models", "upper:2", **SMALL))
        self.assertEqual([frame.path.stem for frame in frames], list("aaccdd"))
        for frame in frames:
            written = Path("out", frame.path.relative_to("models"), f"{frame.view:03}.pfm")
            self.assertTrue(tessera.compare(frame, written, exact=True))

    def test_errors_come_in_their_turn(self):
        scenes = ["model.glb", "absent.glb", tessera.load("model.glb")]
        events = []
        for frame in tessera.render_batch(
            scenes, on_error=lambda _, e: events.append(e.file), **SMALL
        ):
            events.append(frame.view)
        self.assertEqual(events, [0, "absent.glb", 0])
        frames = tessera.render_batch(scenes, on_error="raise", **SMALL)
        next(frames)
        self.assertRaises(tessera.InputError, next, frames)
        Path("empty").mkdir()
        with self.assertWarnsRegex(tessera.TesseraWarning, "empty: it holds no scene"):
            self.assertEqual(list(tessera.render_batch("empty")), [])
        self.assertRaises(ZeroDivisionError, list, tessera.render_batch(1 / 0 for _ in "a"))

    def test_an_option_that_no_scene_could_take_ends_the_batch(self):
        wrong = {"fov": 400, "spp": 2**30, "exposure": 99, "sky": -1, "see_through": True}
        for keyword, value in wrong.items():
            with self.subTest(keyword), self.assertRaises(tessera.InputError):
                next(tessera.render_batch(["model.glb"] * 2, **{**SMALL, keyword: value}))
        with self.assertWarnsRegex(tessera.TesseraWarning, "left out"):
            self.assertEqual(list(tessera.render_batch("model.glb", camera=3, **SMALL)), [])

    def test_a_link_to_a_folder_is_not_passed_over_in_silence(self):
        write_model("models/a.glb")
        write_model("elsewhere/b.glb")
        Path("models/more").symlink_to("../elsewhere")
        with self.assertWarnsRegex(tessera.TesseraWarning, "^models/more: a link to a folder"):
            self.assertEqual(len(list(tessera.render_batch("models", **SMALL))), 1)

    def test_a_batch_confines_its_scenes(self):
        Path("inner").mkdir()
        Path("outer.pbrt").write_text('Shape "sphere"\n')
        Path("inner/a.pbrt").write_text(
            'WorldBegin\nLightSource "infinite"\nInclude "../outer.pbrt"\n'
        )
        with self.assertRaisesRegex(tessera.InputError, "confine="):
            next(tessera.render_batch("inner", on_error="raise", **SMALL))
        self.assertEqual(len(list(tessera.render_batch("inner", confine=False, **SMALL))), 1)

    def test_it_works_ahead_by_a_bounded_amount_and_lets_go_when_closed(self):
        drawn, is_ahead = itertools.count(), threading.Event()

        def endless():
            for count in drawn:
                if count == 6:
                    is_ahead.set()
                yield "model.glb"

        frames = tessera.render_batch(endless(), in_flight=3, load_ahead=2, **SMALL)
        next(frames)
        self.assertTrue(is_ahead.wait(120))
        frames.close()
        wait_for_the_threads()
        self.assertEqual(next(drawn), 7)  # One taken, three in flight, one waiting, two loading.
        self.assertEqual(len(_runtime.state.frames), 0)
