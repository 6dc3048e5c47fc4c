"""The design as rules: what may depend on what, and what the library holds and shows."""

import graphlib
import os
import re
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
BUILD = Path(os.environ["BUILD"])

# A folder may depend on those of earlier rows, and on those to its left.
LAYERS = [
    "tessera",
    "base math",
    "kernel",
    "scene accel image",
    "import compile",
    "staging film",
    "device",
    "cpu cuda",
    "pipeline",
    "api",
]
LIBRARY = " ".join(LAYERS).split()
CLIENTS = ["client", "batch", "bench", "regress", "cli"]
FOR_CLIENTS = ["tessera", "base", "math", "image"]
# Writable, but no state of a render.
NO_STATE = [
    r"^DW\.ref\.|__ioinit",  # C++'s runtime.
    r"__nv|__cuda|__fat|__device_stub",  # nvcc's handles of kernels.
    r"mrg32k3a|precalc_xorwow|__cr_lgamma",  # The host's shadows of cuRAND's tables.
    r"(?i:nvtx)",  # Where a profiler attaches.
    r"^(firstmap|mapping)\.",  # Tables of stb_image_write that lack a const.
    r"^_ZL5cufft$|fft_plan_init.*once",  # cuFFT's functions, looked up once.
]
INCLUDE_ROOTS = [SOURCE / "include", SOURCE / "src", SOURCE / "cuda"]
CODE = sorted(
    path
    for root in INCLUDE_ROOTS
    for path in root.rglob("*")
    if path.suffix in (".c", ".h", ".cpp", ".cu", ".cuh")
)


def folder_of(path):
    first, second, *_ = Path(path).relative_to(SOURCE).parts
    return "cuda" if first == "cuda" else second


def may_depend(user, used):
    if user not in LIBRARY + CLIENTS:
        return False
    if user in CLIENTS:
        return used in FOR_CLIENTS + CLIENTS[: CLIENTS.index(user) + 1]
    return used in LIBRARY[: LIBRARY.index(user) + 1]


def includes():
    for path in CODE:
        for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            candidates = [folder / name for folder in (path.parent, *INCLUDE_ROOTS)]
            yield path, next(candidate for candidate in candidates if candidate.exists()).resolve()


def cycles_in(edges):
    graph = defaultdict(set)
    for user, used in edges:
        if user != used:
            graph[user].add(used)
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1]
            graph[cycle[1]].remove(cycle[0])
            yield " < ".join(str(node) for node in cycle)


def objects_of(target):
    return (BUILD / f"tests/build/{target}-objects.txt").read_text().splitlines()


def symbols(*arguments):
    """Yields (file, name, class, section)."""
    words = ["nm", "--format=sysv", "--print-file-name", *arguments]
    for line in subprocess.check_output(words, text=True).splitlines():
        if "|" in line:
            place, _, kind, *_, section = (field.strip() for field in line.split("|"))
            file, _, name = place.rpartition(":")
            yield file.rpartition(".dir/")[2].removesuffix(".o"), name, kind, section


class Dependencies(unittest.TestCase):
    maxDiff = None

    def test_includes_point_one_way(self):
        wrong = [
            f"{user.relative_to(SOURCE)} includes {used.relative_to(SOURCE)}"
            for user, used in includes()
            if not may_depend(folder_of(user), folder_of(used))
        ]
        self.assertEqual(wrong, [])

    def test_no_headers_include_each_other(self):
        pairs = list(includes())
        self.assertGreater(len(pairs), 500)
        self.assertEqual(list(cycles_in(pairs)), [])

    def test_no_files_call_each_other(self):
        """Judged from the objects, since a header that several files share would hide it."""
        table = list(symbols("--extern-only", *objects_of("core"), *objects_of("clients")))
        homes = {name: file for file, name, kind, _ in table if kind in "TRD"}
        calls = [
            (file, homes[name]) for file, name, kind, _ in table if kind == "U" and name in homes
        ]
        self.assertGreater(len(calls), 500)
        self.assertEqual(list(cycles_in(calls)), [])

    def test_no_two_types_share_a_name(self):
        homes = defaultdict(set)
        for path in CODE:
            for name in re.findall(
                r"^(?:typedef )?(?:struct|enum|union) (\w+) \{", path.read_text(), re.M
            ):
                # What the two devices each define in their own way is one type.
                homes[name].add(re.sub(r"_(cpu|cuda)\.h$", ".h", str(path.relative_to(SOURCE))))
        self.assertIn("Scene", homes)
        self.assertEqual({name: files for name, files in homes.items() if len(files) > 1}, {})


class Library(unittest.TestCase):
    maxDiff = None

    def test_both_forms_export_the_headers_functions_and_nothing_else(self):
        header = (SOURCE / "include/tessera/tessera.h").read_text()
        declared = set(re.findall(r"^TESSERA_API[^(;]*\b(tessera_\w+)\(", header, re.MULTILINE))
        self.assertIn("tessera_frame_submit", declared)
        for option, file in ("--dynamic", "libtessera.so"), ("--extern-only", "libtessera.a"):
            table = symbols(option, "--defined-only", BUILD / file)
            self.assertEqual({name for _, name, _, _ in table}, declared, file)

    def test_it_has_no_writable_globals(self):
        table = list(symbols("--defined-only", *objects_of("core")))
        self.assertIn(".text", {section for *_, section in table})
        writable = [
            f"{file}: {name}"
            for file, name, _, section in table
            if re.match(r"\.bss|\.data(?!\.rel\.ro)|\*COM\*", section)
            and not re.search("|".join(NO_STATE), name)
        ]
        self.assertEqual(writable, [])

    def test_it_calls_nothing_that_prints_or_changes_its_host(self):
        forbidden = {"stdout", "stderr", "printf", "puts", "perror", "exit", "signal", "setlocale"}
        forbidden |= {"setenv", "putenv", "unsetenv", "chdir", "umask", "srand", "rand", "strtok"}
        used = {
            (file, name) for file, name, _, _ in symbols("--undefined-only", *objects_of("core"))
        }
        self.assertIn("free", {name for _, name in used})
        wrong = {
            pair for pair in used if pair[1] in forbidden or pair[1].startswith(("GOMP", "omp_"))
        }
        self.assertEqual(wrong, set())
