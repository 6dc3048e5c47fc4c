"""A failing disk, device or memory, and input past a limit: one line, the right status, no loss."""

import gzip
import json
import os
import resource
import struct
import unittest
import zlib
from pathlib import Path

from harness import ENDLESS, LAMP, RAW, CommandTest, limited

MEMORY_CAP = limited(resource.RLIMIT_AS, 1 << 30)


class Disk(CommandTest):
    def test_a_write_that_fails_leaves_the_earlier_file_whole(self):
        for option, name in (
            ("-o", "a.png"), ("-o", "a.exr"), ("-o", "a.pfm"), ("--checkpoint", "film"),
            ("--stats", "s.json"), ("--timeline", "t.json"),
        ):  # fmt: skip
            with self.subTest(name):
                tiny_image = ("--crop", "0,0,1,1", "-o", "tiny.pfm") if ".json" in name else ()
                flags = (option, name, *RAW, *tiny_image)
                self.render(*flags)
                before = self.read(name), self.files()
                full_disk = limited(resource.RLIMIT_FSIZE, 200)
                self.assert_one_line(self.render(*flags, "--spp", 5, status=3, **full_disk), name)
                self.assertEqual((self.read(name), self.files()), before)

    def test_a_checkpoint_that_cannot_be_saved_still_gives_the_image(self):
        whole = self.image(*RAW)
        room_for_the_image = limited(resource.RLIMIT_FSIZE, len(whole))
        flags = ("--checkpoint", "film", "-o", "kept.pfm", *RAW)
        self.assert_one_line(self.render(*flags, status=3, **room_for_the_image), "film: ")
        self.assertEqual(self.read("kept.pfm"), whole)

    def test_results_that_cannot_be_printed_fail(self):
        with Path("/dev/full").open("w") as full:
            self.assert_one_line(self.tessera("info", LAMP, stdout=full, status=3), "No space")

    def test_a_path_that_cannot_be_written_is_refused_before_the_render(self):
        self.write("file", "")
        (self.folder / "folder.png").mkdir()
        (self.folder / "locked").mkdir(mode=0o555)
        paths = ["file/a.png", "folder.png"] + ["locked/a.png"] * (os.geteuid() != 0)
        for option in ("-o", "--stats", "--timeline", "--checkpoint"):
            for path in paths:
                self.assert_one_line(self.render(*ENDLESS, option, path, status=3), path)


class Device(CommandTest):
    def assert_no_gpu(self, cause, **environment):
        options = {"env": os.environ | environment}
        done = self.tessera("render", LAMP, *RAW, "--device", "cuda", status=3, **options)
        self.assert_one_line(done, cause)
        self.assertEqual(self.files(), [])
        self.assert_one_line(self.tessera("render", LAMP, *RAW, **options), "CPU", cause)

    def test_with_no_gpu_cuda_fails_and_auto_says_it_takes_the_cpu(self):
        self.assert_no_gpu("", CUDA_VISIBLE_DEVICES="")

    @unittest.skipUnless("OLD_DRIVER" in os.environ, "this build has no CUDA back end")
    def test_an_old_driver_is_named(self):
        path = os.environ["OLD_DRIVER"] + ":" + os.environ.get("LD_LIBRARY_PATH", "/usr/lib")
        self.assert_no_gpu("11.4", LD_LIBRARY_PATH=path)

    def test_a_gpu_that_is_not_there_fails(self):
        self.assert_one_line(self.tessera("render", LAMP, "--device", "cuda:99", status=3))


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + b"\0\0\0\0IDAT"
    )


def gltf_with_vertices(count):
    return json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": count}],
    })  # fmt: skip


@unittest.skipIf("SANITIZED" in os.environ, "a sanitizer needs more address space than the cap")
class Limits(CommandTest):
    def assert_refused(self, name, content, *flags, cause="limit"):
        """Status 3 would mean that memory was taken first."""
        self.write(name, content)
        scene = LAMP if flags else name
        done = self.render("--threads", 1, *flags, scene=scene, status=2, **MEMORY_CAP)
        self.assert_one_line(done, name, cause)

    def test_a_frame_that_does_not_fit_in_memory_fails_cleanly(self):
        done = self.render("--resolution", "16000x16000", "--threads", 1, status=3, **MEMORY_CAP)
        self.assert_one_line(done, "memory")
        self.assertEqual(self.files(), [])

    def test_resolution_and_samples(self):
        self.assert_refused(
            "a.pbrt", LAMP.read_text().replace(" 48", " 30000").replace(" 32", " 30000")
        )
        self.assert_refused("a.pbrt", LAMP.read_text().replace('samples" 4', 'samples" 3000000'))

    def test_counts(self):
        ply = (
            "ply\nformat binary_little_endian 1.0\nelement vertex 2000000000\nproperty float x\n"
            "property float y\nproperty float z\nelement face 2000000000\n"
            "property list uchar int vertex_indices\nend_header\n"
        )
        self.assert_refused("a.ply", ply, cause="too short")
        self.assert_refused("a.gltf", gltf_with_vertices(2_000_000_001))

    def test_subdivision(self):
        shape = 'Shape "loopsubdiv" "integer levels" 20 "integer indices" [0 1 2] "point3 P" '
        self.assert_refused("a.pbrt", "WorldBegin\n" + shape + "[0 0 0 1 0 0 0 1 0]")

    def test_nesting(self):
        self.assert_refused("a.pbrt", "WorldBegin\n" + "AttributeBegin\n" * 5_000_000)
        self.assert_refused("a.gltf", "[" * 1_000_000, cause="depth")

    def test_include_depth(self):
        for level in range(1, 300):
            self.write(f"{level}a.pbrt", f'Include "{level + 1}a.pbrt"')
        self.write("300a.pbrt", LAMP.read_text())
        self.assert_refused("a.pbrt", 'Include "1a.pbrt"')

    def test_texture_size(self):
        self.assert_refused("a.png", png_header(60000, 30000), "--env", "a.png")
        self.assert_refused("a.pfm", "PF\n60000 30000\n-1\n", "--env", "a.pfm")
        self.assert_refused(
            "a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 60000\n", "--env", "a.hdr"
        )

    def test_decompressed_size(self):
        self.assert_refused("a.pbrt.gz", gzip.compress(b" " * (1 << 24)) * 100)
