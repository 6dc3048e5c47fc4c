"""`tessera regress`, from outside."""

import base64
import json
import re
import shlex
import struct
from pathlib import Path
from xml.etree import ElementTree

from harness import LAMP, CommandTest

FORMAT_1 = Path(__file__).resolve().parent / "fixtures" / "format-1" / "suite.json"


def case(name, kind="perceptual", reference=None, scene="lamp.pbrt", **options):
    reference = reference or f"references/{name}.exr"
    return {"name": name, "kind": kind, "scene": scene, "reference": reference, "options": options}


def model(size=1, lux=3):
    """A triangle with no camera, under a sun of its own."""
    corners = struct.pack("<9f", -1, 0, 0, 1, 0, 0, 0, 1, 0)
    uri = "data:application/octet-stream;base64," + base64.b64encode(corners).decode()
    bounds = {"min": [-1, 0, 0], "max": [1, 1, 0]}
    lights = "KHR_lights_punctual"
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": [lights],
        "extensions": {lights: {"lights": [{"type": "directional", "intensity": lux}]}},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "scale": [size] * 3}, {"extensions": {lights: {"light": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"} | bounds
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": uri}],
    }
    return json.dumps(document)


class Regress(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("lamp.pbrt", LAMP.read_text())

    def suite(self, *cases):
        defaults = {"options": {"device": "cpu", "denoise": "off"}}
        self.write("suite.json", json.dumps({"format": 1, "defaults": defaults, "cases": cases}))

    def regress(self, *flags, status=0):
        return self.tessera("regress", "suite.json", *flags, status=status)

    def edit_scene(self, old, new):
        self.assertIn(old, LAMP.read_text())
        self.write("lamp.pbrt", LAMP.read_text().replace(old, new))

    def references(self):
        return {path.name: path.read_bytes() for path in (self.folder / "references").iterdir()}

    def test_format_1_suites_and_references_still_pass(self):
        self.assertIn("3 passed", self.tessera("regress", FORMAT_1, "--device", "cpu").stdout)

    def test_every_kind_passes_until_the_scene_changes(self):
        self.suite(
            case("a", "exact"),
            case("b", "exact", "references/b.png", exposure=1),
            case("c", "perceptual", "references/c.pfm"),
            case("d", "statistical", transparent=True),
        )
        self.regress("--update")
        self.assertIn("4 passed", self.regress("--tile", 16).stdout)
        self.edit_scene("[0.7 0.6 0.5]", "[0.5 0.6 0.7]")
        self.assertIn("0 passed, 4 failed", self.regress(status=1).stdout)

    def test_a_statistical_case_survives_noise_but_not_a_two_percent_change(self):
        shared = {"kind": "statistical", "reference": "references/a.exr", "spp": 16}
        self.suite(
            case("owner", **shared),
            case("seed", seed=4294967295, **shared),
            case("sampler", sampler="independent", **shared),
        )
        self.regress("--update")
        self.regress()
        for old, new in ("[20 18 15]", "[20.4 18.36 15.3]"), ("0.7 0.6 0.5]", "0.7 0.588 0.5]"):
            self.edit_scene(old, new)
            self.assertIn("3 failed", self.regress(status=1).stdout)

    def test_a_very_dim_light_that_is_doubled_fails(self):
        self.suite(case("a", "statistical", spp=4), case("b", spp=4))
        dark = LAMP.read_text().replace("[0.1 0.2 0.3]", "[0 0 0]")
        for dim in (1e-5, 1e-11):
            self.write("lamp.pbrt", dark.replace("20 18 15", f"{dim} " * 3))
            self.regress("--update")
            self.regress()
            self.write("lamp.pbrt", dark.replace("20 18 15", f"{2 * dim} " * 3))
            done = self.regress(status=1)
            self.assertIn("2 failed", done.stdout)
            self.assertNotIn("too noisy", done.stderr)

    def model_suite(self, **options):
        small = {"scene": "m.gltf", "resolution": "32x32", "spp": 4} | options
        self.write("m.gltf", model())
        self.suite(
            case("a", "exact", "references/a.png", **small),
            case("b", "perceptual", "references/b.png", **small),
            case("c", "perceptual", "references/c.pfm", **small),
            case("d", "statistical", **small),
        )
        self.regress("--update")

    def test_automatic_exposure_and_framing_do_not_cancel_a_change(self):
        self.model_suite()
        self.assertEqual(self.regress().stderr, "")
        for changed in model(lux=0.75), model(size=100):
            self.write("m.gltf", changed)
            self.assertIn("4 failed", self.regress(status=1).stdout)

    def test_a_reference_that_records_no_choices_passes_with_a_warning(self):
        self.model_suite()
        (self.folder / "references/b.png.chosen.json").unlink()
        self.assert_one_line(self.regress(), "b: warning:", "framing and exposure", "--update")
        self.write("references/b.png.chosen.json", '{"format": 1, "look_at": [1]}')
        self.assert_one_line(self.regress(status=2), "b.png.chosen.json: is damaged")

    def test_choices_are_recorded_only_while_the_case_leaves_them_open(self):
        self.model_suite()
        self.model_suite(**{"exposure": 0, "look-at": "0,0,5,0,0,0,0,1,0"})
        self.assertEqual(sorted(self.references()), ["a.png", "b.png", "c.pfm", "d.exr"])
        self.assertEqual(self.regress().stderr, "")

    def test_no_output_replaces_a_file_that_a_case_reads(self):
        self.render("--spp", 1, "-o", "images/1-new.png", "-o", "sky.exr", "--resolution", "8x4")
        texture = 'Texture "t" "spectrum" "imagemap" "string filename" "images/1-new.png"'
        material = 'Material "diffuse" "texture reflectance" "t" Shape "sphere"'
        self.write("textured.pbrt", f"WorldBegin {texture} {material}")
        before = self.read("images/1-new.png"), self.read("sky.exr")
        self.suite(case("a", reference="images/1-new.png"), case("b", scene="textured.pbrt"))
        self.assert_one_line(self.regress("--update", status=2), "is an input")
        self.assert_one_line(self.regress("--update", "--case", "a", status=2), "is an input")
        self.suite(case("a", reference="sky.exr", env="sky.exr"))
        self.assert_one_line(self.regress("--update", status=2), "is an input")
        self.suite(case("a", scene="textured.pbrt"))
        self.assert_one_line(self.regress("--report", ".", status=2), "is an input")
        self.assert_one_line(self.regress("--junit", "textured.pbrt", status=2), "is an input")
        self.assertEqual((self.read("images/1-new.png"), self.read("sky.exr")), before)

    def test_an_update_writes_through_a_link(self):
        (self.folder / "a.png").symlink_to("store/kept")
        self.suite(case("a", reference="a.png"))
        self.regress("--update")
        self.assertEqual(self.read("store/kept")[1:4], b"PNG")
        self.regress()

    def test_a_frame_shifted_by_one_pixel_fails_every_kind(self):
        kinds = ("exact", "perceptual", "statistical")
        self.suite(*(case(kind, kind, crop="0,0,40,32") for kind in kinds))
        self.regress("--update")
        self.suite(*(case(kind, kind, crop="1,0,40,32") for kind in kinds))
        self.assertIn("3 failed", self.regress(status=1).stdout)

    def test_another_size_or_alpha_fails_a_statistical_case(self):
        self.suite(case("a", "statistical", spp=1))
        self.regress("--update")
        self.suite(case("a", "statistical", spp=1, resolution="32x48"))
        self.assert_one_line(self.regress(status=1), "the size is 32x48")
        self.suite(case("a", "statistical", spp=1, transparent=True))
        self.assert_one_line(self.regress(status=1), "only the render has alpha")

    def test_samples_that_the_film_discards_fail(self):
        self.suite(case("a"))
        self.edit_scene("[20 18 15]", "[1e35 1e35 1e35]")
        self.assertIn("discarded", self.regress("--update", status=1).stderr)

    def test_an_exact_failure_names_the_device_of_the_reference(self):
        self.suite(case("a", "exact"))
        self.regress("--update")
        stored = self.read("references/a.exr")
        self.write("references/a.exr", stored.replace(b'"device": "cpu"', b'"device":"cuda"'))
        self.suite(case("a", "exact", seed=1))
        self.assert_one_line(self.regress(status=1), "one kind of device", "--device cuda")

    def test_a_reference_of_another_kind_or_a_later_format_is_an_error(self):
        self.suite(case("a"))
        self.regress("--update")
        self.suite(case("a", "statistical"))
        self.assert_one_line(self.regress(status=2), "not a statistical reference")
        stored = self.read("references/a.exr")
        self.write("references/a.exr", stored.replace(b'"format": 1', b'"format": 2'))
        self.assert_one_line(self.regress(status=2), "later than 1")

    def test_a_missing_reference_fails_with_a_command_that_makes_it_alone(self):
        name = "it's $a"
        self.suite(case(name, "exact"), case(name + " too"))
        message = self.regress("--case", name, status=1).stderr
        self.assertIn("--device cpu", message)
        self.tessera(*shlex.split(message.split("make it with: tessera")[1]))
        self.assertEqual(list(self.references()), [f"{name}.exr"])
        self.regress("--case", name)

    def test_a_failed_update_changes_nothing(self):
        self.suite(case("a"))
        self.regress("--update")
        before = self.references()
        self.suite(case("a", seed=1), case("b", scene="absent.pbrt"), case("c"))
        self.assertIn("no reference was changed", self.regress("--update", status=2).stderr)
        self.assertEqual(self.references(), before)
        self.suite(case("a", seed=1), case("b", reference="./references/a.exr"))
        self.assertIn("named for two outputs", self.regress("--update", status=2).stderr)
        self.assertEqual(self.references(), before)

    def test_a_shared_reference_is_always_made_by_its_first_case(self):
        self.suite(case("a", "exact"), case("b", "exact", "references/a.exr", seed=1))
        self.regress("--update", "--filter", "B")
        self.regress("--filter", "a")
        self.regress("--filter", "b", status=1)

    def test_bad_usage_is_refused_before_any_render(self):
        self.suite(case("a"))
        self.assert_one_line(self.regress("--filter", "z", status=2), "no case matches 'z'")
        self.regress("--update", "--report", "report", status=2)
        self.regress("--junit", "suite.json", status=2)
        self.suite(case("a", views="orbit:2"))
        self.assert_one_line(self.regress(status=2), "one frame")
        self.suite(case("a"))
        self.assertEqual(self.regress("--report", "lamp.pbrt", status=3).stdout, "")
        self.assertEqual(self.files(), ["lamp.pbrt", "suite.json"])

    def test_reports_hold_every_case_and_keep_names_as_text(self):
        name = '../../<script>"x" & é</script>'
        self.suite(case("good"), case(name, reference="references/b.exr"))
        self.regress("--update")
        self.suite(
            case("broken", scene="absent.pbrt"),
            case("good"),
            case(name, reference="references/b.exr", fov=30),
        )
        self.regress("--report", "out/deep/report", "--junit", "junit.xml", status=2)

        results = list(ElementTree.fromstring(self.read("junit.xml")).iter("testcase"))
        self.assertEqual({result.get("classname") for result in results}, {"suite"})
        verdicts = {result.get("name"): result[0].tag for result in results}
        self.assertEqual(verdicts, {"broken": "error", "good": "system-out", name: "failure"})

        report = self.folder / "out/deep/report"
        page = (report / "index.html").read_text()
        self.assertNotIn("<script", page)
        self.assertEqual(re.findall(r'id="case-(\d)"', page), ["3", "1", "2"])
        linked = {report / path for path in re.findall(r'(?:src|href)="(.*?)"', page)}
        self.assertEqual(len(linked), 6)
        self.assertEqual(linked, set(self.folder.rglob("*.png")))
