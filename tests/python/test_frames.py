"""One frame: the command's bits, its arrays and tensors, and what is refused."""

import ctypes
import gc
import pickle
import shutil
import warnings
import weakref
from pathlib import Path
from unittest import mock

import numpy as np
import tessera
from tessera import _c, _options, _tensor
from workshop import INDICES, LAMP, POSITIONS, SMALL, SOURCE, Workshop, gem_scene

# Each line's flags, and the keywords that say the same.
SAME_OPTIONS = {
    "": {},
    "--seed 5 --max-depth 0 --denoise off": {"seed": 5, "max_depth": 0, "denoise": False},
    "--sampler independent --clamp 0.01": {"sampler": "independent", "clamp": 0.01},
    "--crop 3,4,20,10 --transparent": {"crop": (3, 4, 20, 10), "transparent": True},
    "--exposure 0.5 --tonemap aces --ground": {"exposure": 0.5, "tonemap": "aces", "ground": True},
    "--background #1020f0 --shadow": {"background": "#1020f0", "shadow": True},
    "--look-at 1,2,6,0,0,0,0,1,0 --fov 50": {"look_at": [[1, 2, 6], [0] * 3, [0, 1, 0]], "fov": 50},
    "--sky 0.5 --up z --camera auto": {"sky": 0.5, "up": "z", "camera": "auto"},
    "--env studio --env-rotate 70 --env-scale 2": {
        "env": "studio",
        "env_rotate": 70,
        "env_scale": 2,
    },
    "--time 0.5 --animation slide --normalize": {"time": 0.5, "animation": 0, "normalize": True},
    "--tile 16 --threads 1 --overlap off": {"tile": 16, "threads": 1, "overlap": "off"},
}


class Pictures(Workshop):
    def test_keywords_give_the_commands_files(self):
        scene = tessera.load("model.glb")
        for flags, keywords in SAME_OPTIONS.items():
            with self.subTest(flags):
                self.command(
                    f"render model.glb --resolution 32x24 --spp 2 -o a.npy -o a.png {flags}"
                )
                frame = tessera.render(scene, **SMALL, **keywords)
                self.assert_same(frame.color, np.load("a.npy"))
                frame.save("made/b.png")
                self.assertEqual(Path("made/b.png").read_bytes(), Path("a.png").read_bytes())
                self.assertEqual(frame._repr_png_(), Path("a.png").read_bytes())

    def test_every_keyword_changes_the_request(self):
        values = {"denoise": False, "overlap": False, "layers": "depth", "crop": (0, 0, 1, 1)}
        values |= {"sampler": "independent", "tonemap": "aces", "up": "z", "launch": "device"}
        values |= {
            "filter_priority": "high",
            "guide": "on",
            "background": "white",
            "env": "studio",
            "device": "cpu",
        }
        values |= {"look_at": range(9), "transforms": [np.eye(4)], "checkpoint": "a"}
        known = {**tessera.RenderOptions.__annotations__, **tessera.ViewsOptions.__annotations__}

        def state(options):
            request = _options.Request(options, known)
            request.frame.schedule = request.sequence.world = request.sequence.view = None
            parts = request.frame, request.view, request.world, request.sequence, request.schedule
            return [*map(bytes, parts), request.loading, request.context]

        for keyword, kind in known.items():
            value = values.get(keyword, True if "bool" in str(kind) else 3)
            self.assertNotEqual(state({keyword: value}), state({}), keyword)

    def test_layers_and_the_camera_put_each_pixel_on_the_model(self):
        layers = ("depth", "normal", "albedo", "object", "material")
        frame = tessera.render("model.glb", **SMALL, layers=layers, crop=(2, 1, 28, 22))
        self.assertEqual((frame.object.dtype, frame.normal.shape), (np.int32, (22, 28, 3)))
        rows, columns = np.nonzero(frame.object)
        self.assertGreater(len(rows), 20)
        self.assertEqual(frame.object_names[frame.object.max() - 1], "gem")
        self.assertEqual(frame.material_names[frame.material.max() - 1], "paint")
        pixels = np.stack([columns + 0.5, rows + 0.5, np.ones(len(rows))])
        seen = np.linalg.solve(frame.intrinsics, pixels) * frame.depth[rows, columns]
        x, y, z = frame.pose[:3, :3] @ (seen * [[1], [-1], [-1]]) + frame.pose[:3, 3:]
        on_faces = abs(x) + np.maximum(z / 2, -z) + np.maximum(y / 1.5, -y)
        np.testing.assert_allclose(on_faces, 1, atol=1e-3)

    def test_layers_and_guides_are_saved_as_the_command_saves_them(self):
        flags = "--resolution 32x24 --spp 2 --aov --layers depth,object --layer-format npy"
        self.command(f"render model.glb -o a.exr {flags}")
        frame = tessera.render("model.glb", **SMALL, aov=True, layers="color, depth,object")
        frame.save("b.exr")
        frame.save("b_depth.npy", "depth")
        for name in ".exr", "_depth.npy":
            self.assertEqual(Path(f"a{name}").read_bytes(), Path(f"b{name}").read_bytes())
        np.testing.assert_array_equal(frame.object, np.load("a_object.npy"))

    def test_an_environment_from_an_array_is_the_same_as_from_its_file(self):
        picture = tessera.render(LAMP, resolution=(32, 16), spp=1)
        picture.save("sky.pfm")
        from_file = tessera.render("model.glb", **SMALL, env=Path("sky.pfm"))
        environment = pickle.loads(pickle.dumps(tessera.Environment(picture.color)))
        self.assert_same(
            tessera.render("model.glb", **SMALL, env=environment).color, from_file.color
        )

    def test_arrays_of_any_layout_and_type_give_one_picture(self):
        scene = tessera.Scene()
        strided = np.asfortranarray(np.repeat(POSITIONS, 2, axis=0).astype(">f8"))[::2]
        scene.add_instance(scene.add_mesh(strided, INDICES.astype(np.uint8).tolist()), np.eye(4))
        self.assertEqual((scene.info.meshes, scene.info.instances), (1, 1))
        plain = tessera.render(gem_scene(), **SMALL)
        self.assertGreater(plain.color.std(), 0.01)
        self.assert_same(tessera.render(scene, **SMALL).color, plain.color)

    def test_a_factor_of_zero_hides_its_image(self):
        def picture(**keywords):
            scene = tessera.Scene()
            white = scene.add_image(np.ones((2, 2, 3)))
            images = {keyword: white for keyword in keywords if keyword.endswith("_image")}
            material = scene.add_material(**keywords | images)
            scene.add_instance(scene.add_mesh(POSITIONS, INDICES, material=material))
            return tessera.render(scene, sky=1, denoise=False, **SMALL).color

        for image, factors in (
            ("base_color_image", ["base_color"]),
            ("emission_image", ["emission"]),
            ("metallic_roughness_image", ["metallic", "roughness"]),
        ):
            for factor, given in (0, dict.fromkeys(factors, 0)), (1, {}):
                with self.subTest(image, factor=factor):
                    plain = picture(**dict.fromkeys(factors, factor))
                    self.assertLess(abs(picture(**given, **{image: True}) - plain).mean(), 1e-4)

    def test_another_camera_or_other_transforms_reuse_the_world(self):
        scene, moved = gem_scene(), np.eye(4)
        options = {**SMALL, "layers": ["depth"], "look_at": (0, 0, 9, 0, 0, 0, 0, 1, 0)}
        near = tessera.render(scene, transforms=[moved], **options)
        world = scene._last_world
        moved[2, 3] = -2
        far = tessera.render(scene, transforms=[moved], **options)
        self.assertIs(scene._last_world, world)
        self.assertAlmostEqual(far.depth[12, 16] - near.depth[12, 16], 2, delta=0.2)

    def test_a_checkpoint_resumes(self):
        options = {"resolution": 16, "checkpoint": "progress", "denoise": False}
        tessera.render(LAMP, spp=2, **options)
        resumed = tessera.render(tessera.load(LAMP, for_checkpoints=True), spp=4, **options)
        self.assertEqual(resumed._info.resumed_spp, 2)
        self.assert_same(
            resumed.color, tessera.render(LAMP, spp=4, resolution=16, denoise=False).color
        )

    def test_a_checkpoint_of_format_1_goes_on_with_its_stand_ins(self):
        scene = SOURCE / "tests/cli/fixtures/format1/blurred.pbrt"
        shutil.copy(f"{scene}.checkpoint", "progress")
        with self.assertWarnsRegex(tessera.TesseraWarning, "keeps the stand-in"):
            frame = tessera.render(scene, resolution=4, spp=8, denoise=False, checkpoint="progress")
        self.assertEqual(frame._info.resumed_spp, 4)
        self.assertEqual(frame.color[..., 0].tolist(), [[0, 0, 1, 1]] * 4)


class Comparisons(Workshop):
    def test_a_frame_matches_its_own_files_and_arrays(self):
        for transparent in False, True:
            frame = tessera.render("model.glb", **SMALL, transparent=transparent)
            for name in "a.png", "a.exr":
                frame.save(name)
            for other in "a.png", Path("a.exr"), frame, frame.color, frame.display():
                with self.subTest(other=other, transparent=transparent):
                    self.assertTrue(tessera.compare(frame, other, exact=True))
                    self.assertTrue(tessera.compare(other, frame, exact=True))

    def test_a_difference_is_found_measured_and_held_to_its_limits(self):
        grey = np.full((24, 32, 3), 0.25)
        marked = grey.copy()
        marked[8:16, 16:24] = 0.75
        result = tessera.compare(marked, grey, heatmap="heat.png")
        self.assertFalse(result)
        self.assertIn(result.cause, repr(result))
        self.assertEqual((result.unequal_pixels, result.largest_difference), (64, 0.5))
        self.assertAlmostEqual(result.rmse, 0.5 * (64 / 768) ** 0.5)
        self.assertGreater(result.errors[12, 20], 10 * result.errors[2, 2])
        self.assertTrue(Path("heat.png").exists())
        self.assertTrue(tessera.compare(marked, grey, max_flip=1, max_region=1))
        self.assertIsNone(tessera.compare(grey[1:], grey).errors)
        self.assertRaises(tessera.InputError, tessera.compare, grey, "absent.png")


class Lifetimes(Workshop):
    def test_arrays_and_tensors_outlive_their_frame_and_later_ones(self):
        frame = tessera.render("model.glb", **SMALL, device="cpu")
        color, lent, held = frame.color, np.from_dlpack(frame), weakref.ref(frame._handle)
        expected = color.copy()
        del frame
        for seed in range(1, 5):
            tessera.render("model.glb", **SMALL, device="cpu", seed=seed)
        self.assert_same(lent, expected)
        self.assertIsNotNone(held())
        del lent
        self.assertIsNone(held())
        self.assert_same(color, expected)

    def test_a_gpus_memory_is_kept_until_its_borrowers_stream_has_passed(self):
        """With a stand-in for the driver, over memory that is really the host's."""
        driver = mock.Mock()
        for name in ("DeviceGet", "DevicePrimaryCtxRetain", "CtxPushCurrent_v2", "EventCreate"):
            getattr(driver, f"cu{name}").return_value = 0
        for name in ("CtxPopCurrent_v2", "EventRecord", "EventDestroy_v2", "EventSynchronize"):
            getattr(driver, f"cu{name}").return_value = 0
        driver.cuEventQuery.return_value = _tensor.NOT_READY
        self.addCleanup(_tensor.gpu_at.cache_clear)
        pixels = _c.Pixels(width=4, height=2, channels=3, values=4096, device_index=1)

        def lend(stream):
            handle = tessera.render("model.glb", resolution=4, spp=1, device="cpu")._handle
            tensor = tessera.Tensor(handle, pixels)
            with mock.patch.object(ctypes, "CDLL", return_value=driver):
                capsule = tensor.__dlpack__(stream=stream, max_version=(1, 0))
            head = _tensor.TensorHead.from_address(_tensor.capsule_pointer(capsule, b"dltensor"))
            self.assertEqual((head.data, head.device_type, head.device_id), (4096, 2, 1))
            return weakref.ref(handle)

        first = lend(0x7F0000001000)
        gc.collect()
        self.assertIsNotNone(first())
        self.assertEqual(driver.cuEventRecord.call_args[0][1].value, 0x7F0000001000)
        driver.cuEventQuery.return_value = 0
        lend(None)
        self.assertIsNone(first())


class Refusals(Workshop):
    def test_an_error_has_its_file_and_line_even_after_pickling(self):
        Path("a: b.pbrt").write_text('WorldBegin\n\nShape "sphere" "float radius" [oops]\n')
        for path, line in ("a: b.pbrt", 3), ("absent.glb", None):
            with self.assertRaises(tessera.InputError) as caught:
                tessera.load(path)
            error = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((error.file, error.line), (path, line))

    def test_a_warning_blames_the_caller_and_strict_raises(self):
        Path("odd.pbrt").write_text('WorldBegin\nShape "sphere" "float odd" 1\n')
        with self.assertWarnsRegex(tessera.TesseraWarning, "odd.pbrt:2: .*odd") as caught:
            scene = tessera.load("odd.pbrt")
        self.assertEqual((caught.filename, len(scene.info.warnings)), (__file__, 1))
        with warnings.catch_warnings(), self.assertRaises(tessera.TesseraWarning):
            warnings.simplefilter("error")
            tessera.load("odd.pbrt")
        with self.assertRaisesRegex(tessera.InputError, "strict="):
            tessera.render("odd.pbrt", strict=True)

    def test_wrong_options_name_their_keyword(self):
        scene = tessera.load("model.glb")
        values = {
            "spp": (0, -1, 2**32 + 2, 2**30, 2.5, "4", True),
            "seed": (-1, 2**32),
            "resolution": (0, (4, 0), (4,), (2**32 + 8, 8), (10**5, 8), "8by8", (4.5, 4)),
            "fov": (0, 1e-60, 200, np.nan, 1e300, "wide"),
            "look_at": ((1, 2, 3), [0] * 9, [np.nan] * 9, [[1, 2], [3]], "above"),
            "crop": ((0, 0, 0, 0), (30, 0, 10, 10), (-1, 0, 2, 2)),
            "layers": (["deep"], "depth;normal"),
            "device": ("gpu", "cuda:-1", 0),
            "camera": ("nobody", 7, -1, "a\0b"),
            "transforms": (np.eye(4), [np.ones((4, 4))], [np.eye(4)] * 9),
            "env": (
                np.ones((3, 8, 3)),
                np.ones((4, 8, 2)),
                np.ones((4, 8, 3), int),
                -np.ones((4, 8, 3)),
                np.ones((4, 8, 3), np.uint8),
            ),
            "background": ("pink", (0, 0, 256)),
            "transparent": ("no",),
            "exposure": ("bright", np.inf),
            "time": ("noon", (0, 1)),
            "strict": (True,),
            "resoluton": (8,),
            "views": ("orbit:3",),
        }
        for keyword, wrong in values.items():
            for value in wrong:
                with (
                    self.subTest(keyword=keyword, value=value),
                    self.assertRaisesRegex((tessera.InputError, TypeError), keyword),
                ):
                    tessera.render(scene, **{**SMALL, keyword: value})

    def test_wrong_arrays_are_refused_and_add_nothing(self):
        scene = gem_scene()
        before = scene.info
        calls = [
            lambda: scene.add_mesh(POSITIONS[:, :2], INDICES),
            lambda: scene.add_mesh(POSITIONS, INDICES + 1),
            lambda: scene.add_mesh(POSITIONS, INDICES - 1),
            lambda: scene.add_mesh(POSITIONS, INDICES + 2**32),
            lambda: scene.add_mesh(POSITIONS, INDICES * 1.0),
            lambda: scene.add_mesh(POSITIONS, INDICES[:0]),
            lambda: scene.add_mesh(POSITIONS * 1e300, INDICES),
            lambda: scene.add_mesh(POSITIONS * 1j, INDICES),
            lambda: scene.add_mesh(None, INDICES),
            lambda: scene.add_mesh(POSITIONS, INDICES, normals=POSITIONS[:5]),
            lambda: scene.add_mesh(POSITIONS, INDICES, uvs=POSITIONS),
            lambda: scene.add_mesh(POSITIONS, INDICES, material=1),
            lambda: scene.add_image(np.ones((0, 4))),
            lambda: scene.add_image(np.ones((4, 4), np.uint16)),
            lambda: scene.add_material((255, 0, 0)),
            lambda: scene.add_material(normal_image=0),
            lambda: scene.add_instance(2**32 + 1),
            lambda: scene.add_instance(1, np.eye(3)),
            lambda: scene.add_instance(1, np.diag([1, 0, 1, 1])),
            lambda: scene.add_light("area", 1),
            lambda: scene.add_light("point", (1, 2)),
        ]
        for index, call in enumerate(calls):
            with self.subTest(index), self.assertRaises((tessera.InputError, TypeError)):
                call()
        self.assertRaisesRegex(tessera.InputError, "pixels=", scene.add_image, np.ones((1, 70000)))
        self.assertEqual(scene.info, before)

    def test_a_frame_refuses_what_it_cannot_do(self):
        frame = tessera.render("model.glb", **SMALL)
        self.assertRaisesRegex(tessera.InputError, "depth", lambda: frame.depth)
        self.assertRaises(tessera.InputError, frame.save, "picture.gif")
        self.assertRaises(tessera.TesseraError, frame.save, "model.glb/picture.png")
        self.assertRaisesRegex(TypeError, "arrays", pickle.dumps, frame)
        self.assertRaisesRegex(TypeError, "arrays", pickle.dumps, gem_scene())
