"""`tessera compare`, from outside."""

import struct

from harness import RAW, CommandTest, pfm_rows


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
        names = ["a.png", "a.exr", "a.pfm"]
        self.render(*RAW, "--aov", *(word for name in names for word in ("-o", name)))
        for image in names:
            for reference in names:
                self.tessera("compare", image, reference)
        self.tessera("compare", "a.exr", "a.pfm", "--exact")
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
