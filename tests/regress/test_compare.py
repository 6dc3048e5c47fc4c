"""`tessera compare`, from outside."""

import struct
from pathlib import Path

from harness import RAW, CommandTest, pfm_rows

IMAGES = Path(__file__).resolve().parents[1] / "image" / "fixtures"


def grey_pfm(width, height, changes=()):
    values = [0.216] * (width * height)
    for x, y, value in changes:
        values[(height - 1 - y) * width + x] = value
    return b"Pf\n%d %d\n-1\n" % (width, height) + struct.pack(f"<{len(values)}f", *values)


class Compare(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("grey.pfm", grey_pfm(200, 20))
        self.write("seam.pfm", grey_pfm(200, 20, [(64, y, 0) for y in range(20)]))

    def test_one_render_matches_itself_in_every_pairing_of_formats(self):
        names = ["a.png", "a.exr", "a.pfm", "a.npy"]
        self.render(*RAW, "--aov", *(word for name in names for word in ("-o", name)))
        for image in names:
            for reference in names:
                self.tessera("compare", image, reference)
        self.tessera("compare", "a.exr", "a.pfm", "--exact")
        self.tessera("compare", "a.exr", "a.npy", "--exact")
        self.tessera("compare", "a.exr", "a.png", "--exact", status=1)

    def test_straight_and_premultiplied_alpha_match(self):
        self.render(*RAW, "--transparent", "-o", "a.png", "-o", "a.exr", "-o", "a.pfm")
        self.tessera("compare", "a.png", "a.exr")
        self.assert_one_line(self.tessera("compare", "a.pfm", "a.exr", status=1), "alpha differs")

    def test_a_failure_is_located_in_the_message_the_json_and_the_heat_map(self):
        outputs = ("--json", "result.json", "--heatmap", "map.pfm", "--quiet")
        done = self.tessera("compare", "seam.pfm", "grey.pfm", *outputs, status=1)
        self.assertEqual(done.stdout, "")
        self.assert_one_line(done, "seam.pfm: differs from grey.pfm: the region at 6")
        result = self.json("result.json")
        self.assertEqual((result["format"], result["passed"], result["range"]), (1, False, "high"))
        self.assertLess(result["flip"]["mean"], result["limits"]["max_flip"])
        self.assertIn(result["worst_region"]["x"], (60, 61))
        self.assertEqual(result["unequal_pixels"], 20)
        row = pfm_rows(self.read("map.pfm"))[0][::3]
        self.assertEqual(row.index(max(row)), 64)

    def test_the_limits_can_be_set(self):
        loose = ("compare", "seam.pfm", "grey.pfm", "--max-region", 0.5)
        self.tessera(*loose)
        self.assert_one_line(self.tessera(*loose, "--max-flip", 0.001, status=1), "mean FLIP")

    def test_json_is_valid_for_equal_images_and_for_unequal_sizes(self):
        self.tessera("compare", "grey.pfm", "grey.pfm", "--json", "same.json")
        self.assertIsNone(self.json("same.json")["psnr"])
        self.write("small.pfm", grey_pfm(2, 1))
        self.tessera("compare", "small.pfm", "grey.pfm", "--json", "sizes.json", status=1)
        result = self.json("sizes.json")
        self.assertEqual((result["size"], result["reference_size"]), ([2, 1], [200, 20]))

    def test_an_unreadable_image_is_bad_input(self):
        self.write("text.png", "version https://git-lfs.github.com/spec/v1\n")
        for name in ("missing.exr", "text.png"):
            self.assert_one_line(self.tessera("compare", "grey.pfm", name, status=2), name)

    def test_an_output_never_replaces_an_input(self):
        before = self.read("grey.pfm")
        self.tessera("compare", "seam.pfm", "grey.pfm", "--heatmap", "./grey.pfm", status=2)
        self.assertEqual(self.read("grey.pfm"), before)

    def test_every_part_counts_under_exact_and_any_can_be_named(self):
        pair = ("compare", IMAGES / "parts.exr", IMAGES / "parts-other.exr")
        self.assertIn("left, of 3", self.tessera(*pair).stdout)
        self.assert_one_line(self.tessera(*pair, "--exact", status=1), "channel right.B")
        self.tessera(*pair, "--exact", "--layer", "left")
        self.tessera(*pair, "--layer", "right", status=1)
        self.assert_one_line(self.tessera(*pair, "--layer", "up", status=2), "--layer", "right.G")
        rivals = IMAGES / "rivals.exr"
        self.assert_one_line(self.tessera("compare", rivals, rivals, status=2), "with --layer")
        self.tessera("compare", "grey.pfm", "grey.pfm", "--layer", "left", status=2)

    def test_chroma_and_xyz_are_compared_as_colour(self):
        for name in "chroma.exr", "xyz.exr", "aces.exr":
            self.tessera("compare", IMAGES / name, IMAGES / "half-piz.exr")
            self.tessera("compare", IMAGES / name, IMAGES / "grey.exr", status=1)

    def test_equal_pixels_in_other_data_windows_differ(self):
        self.write("sky.pbrt", 'WorldBegin LightSource "infinite"')
        for name, width, x in ("left", 8, 0), ("right", 8, 4), ("whole", 4, 0):
            frame = ("--resolution", f"{width}x4", "--crop", f"{x},0,4,4", "-o", f"{name}.exr")
            self.render(*RAW, *frame, "--spp", 1, scene="sky.pbrt")
        self.assert_one_line(self.tessera("compare", "right.exr", "left.exr", status=1), "at 4,0")
        self.tessera("compare", "right.exr", "whole.exr", "--exact", status=1)
        self.tessera("compare", "right.exr", "whole.exr")

    def test_folders_are_compared_image_by_image(self):
        for folder in "new", "old":
            (self.folder / folder / "deep é").mkdir(parents=True)
            self.write(f"{folder}/deep é/a.PFM", self.read("grey.pfm"))
            self.write(f"{folder}/notes.txt", folder)
            self.write(f"{folder}/._a.png", folder)
        self.assertIn("1 matched", self.tessera("compare", "new/", "old").stdout)

        self.write("new/b.pfm", self.read("seam.pfm"))
        self.write("old/b.pfm", self.read("grey.pfm"))
        self.write("new/extra.pfm", self.read("grey.pfm"))
        self.write("old/lost.pfm", self.read("grey.pfm"))
        outputs = ("--json", "all.json", "--heatmap", "maps")
        done = self.tessera("compare", "new", "old", *outputs, status=1)
        self.assertIn("old/extra.pfm: is missing", done.stderr)
        self.assertIn("new/lost.pfm: is missing", done.stderr)
        verdicts = [pair["passed"] for pair in self.json("all.json")["pairs"]]
        self.assertEqual(verdicts, [False, True, False, False])
        self.assertEqual(self.read("maps/b.pfm.png")[1:4], b"PNG")

        self.write("new/lost.pfm", "damaged")
        self.assertIn("1 in error", self.tessera("compare", "new", "old", status=2).stdout)
        refused = self.tessera("compare", "new", "old", "--json", "old/b.pfm", status=2)
        self.assert_one_line(refused, "is an input")

    def test_folders_with_nothing_to_compare_do_not_pass(self):
        (self.folder / "empty").mkdir()
        self.assert_one_line(self.tessera("compare", "empty", "empty", status=2), "holds an image")
        self.assert_one_line(self.tessera("compare", "grey.pfm", "empty", status=2), "is a folder")
