"""Configuring on other people's machines, with stand-ins for nvcc, nvidia-smi and OpenEXR."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
CMAKE = os.environ["CMAKE"]

ARCHITECTURES = {
    "11.5": "35 50 60 70 75 80 86",
    "12.4": "50 60 70 75 80 86 87 89 90",
    "13.0": "75 80 86 87 88 89 90 100 110 103 120 121",
}
NVCC = """#!/bin/sh
case $1 in
--version) echo "Cuda compilation tools, release {version}, V{version}.0" ;;
--list-gpu-arch) printf 'compute_%s\\n' {architectures} ;;
*) {compiling} ;;
esac
"""
CHOOSER = f"""
cmake_minimum_required(VERSION 3.22)
project(chooser NONE)
include("{SOURCE}/cmake/ChooseCuda.cmake")
file(WRITE ${{PROJECT_BINARY_DIR}}/choice "${{chosen_nvcc}}\\n${{chosen_architectures}}")
"""


class Machine(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tessera toolchains ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return path

    def cards(self, *capabilities):
        self.write("bin/nvidia-smi", f"#!/bin/sh\nprintf '%s\\n' {' '.join(capabilities)}\n")

    def toolkit(self, folder, version, compiling="true"):
        text = NVCC.format(
            version=version, architectures=ARCHITECTURES[version], compiling=compiling
        )
        return str(self.write(f"{folder}/nvcc", text))

    def run_command(self, words, environment):
        """Returns the status, and keeps what was printed as one line."""
        result = subprocess.run(
            words, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self.said = " ".join(result.stdout.split())
        return result.returncode


class Choice(Machine):
    def choose(self, *options, **variables):
        self.write("CMakeLists.txt", CHOOSER)
        words = [CMAKE, "-S", self.folder, "-B", self.folder / "build", *options]
        words += [f"-DTESSERA_CUDA_FOLDERS={self.folder}/cuda-*"]
        words += [f"-DCMAKE_MAKE_PROGRAM={shutil.which('true')}"]
        environment = {"PATH": f"{self.folder}/bin:{self.folder}/later", **variables}
        self.assertEqual(self.run_command(words, environment), 0, self.said)
        self.nvcc, architectures = (self.folder / "build/choice").read_text().split("\n")
        return architectures

    def test_the_cards_at_hand_are_built_for_once_each(self):
        self.toolkit("bin", "13.0")
        self.cards("8.6", "9.0", "8.6")
        self.assertEqual(self.choose(), "86;90")
        self.assertNotIn("Warning", self.said)

    def test_a_v100_alone_gets_the_cpu_back_end_and_the_reason(self):
        self.cards("7.0")
        for version in ("12.4", "13.0"):
            self.toolkit("bin", version)
            self.assertEqual(self.choose(), "")
            self.assertIn("sm_70 is left out: tessera needs sm_75", self.said)

    def test_an_old_card_beside_a_new_one_is_left_out(self):
        self.toolkit("bin", "13.0")
        self.cards("6.1", "8.9")
        self.assertEqual(self.choose(), "89")
        self.assertIn("sm_61 is left out", self.said)

    def test_a_card_newer_than_the_toolkit_gets_ptx(self):
        self.toolkit("bin", "12.4")
        self.cards("12.0")
        self.assertEqual(self.choose(), "90")
        self.assertIn("lacks sm_120", self.said)

    def test_a_toolkit_that_knows_the_card_is_preferred(self):
        first = self.toolkit("bin", "12.4")
        second = self.toolkit("cuda-13.0/bin", "13.0")
        self.cards("12.0")
        self.assertEqual((self.choose(), self.nvcc), ("120", second))
        self.cards("8.9")
        self.assertEqual((self.choose(), self.nvcc), ("89", first))

    def test_an_old_nvcc_is_passed_over(self):
        old = self.toolkit("bin", "11.5")
        self.cards("8.6")
        self.assertEqual(self.choose(), "")
        self.assertIn(f"{old} is from CUDA 11.5, and 12.4 or later is needed", self.said)
        new = self.toolkit("later", "12.4")
        self.assertEqual((self.choose(), self.nvcc), ("86", new))

    def test_a_named_nvcc_is_the_only_one_tried(self):
        self.toolkit("bin", "13.0")
        named = self.toolkit("mine", "12.4")
        self.cards("12.0")
        self.assertEqual((self.choose(CUDACXX=named), self.nvcc), ("90", named))

    def test_an_nvcc_that_refuses_the_host_compiler_is_reported(self):
        self.toolkit("bin", "12.4", compiling="echo unsupported GNU version >&2; exit 1")
        self.assertEqual(self.choose(), "")
        self.assertRegex(self.said, "CUDAHOSTCXX.*unsupported GNU version")

    def test_cuda_installed_after_a_first_build_is_found(self):
        self.cards("9.0")
        self.assertEqual(self.choose("-DCMAKE_CUDA_COMPILER=NOTFOUND"), "")
        self.assertIn("There is no nvcc", self.said)
        self.toolkit("cuda-13.0/bin", "13.0")
        self.assertEqual(self.choose(), "90")

    def test_cudaarchs_is_honoured_kept_and_followed(self):
        self.toolkit("bin", "13.0")
        self.cards("9.0")
        self.assertEqual(self.choose(), "90")
        self.assertEqual(self.choose(CUDAARCHS="70;80-real;90a"), "80-real;90a")
        self.assertEqual(self.choose(), "80-real;90a")
        self.assertEqual(self.choose(CUDAARCHS="native"), "90")

    def test_the_option_overrides_cudaarchs(self):
        self.toolkit("bin", "13.0")
        self.assertEqual(self.choose("-DCMAKE_CUDA_ARCHITECTURES=89", CUDAARCHS="75"), "89")
        self.assertEqual(self.choose(CUDAARCHS="75"), "89")

    def test_a_failing_nvidia_smi_counts_as_no_card(self):
        self.toolkit("bin", "13.0")
        self.write("bin/nvidia-smi", "#!/bin/sh\necho NVML library version: 535.1\nexit 18\n")
        self.assertEqual(self.choose(), "75-real;80-real;90")

    def test_packages_carry_every_generation_that_the_toolkit_knows(self):
        self.toolkit("bin", "13.0")
        every = "75-real;80-real;90-real;100-real;120"
        self.assertEqual(self.choose("-DSKBUILD=2"), every)
        self.assertEqual(self.choose("-USKBUILD", CUDAARCHS="all"), every)
        self.toolkit("bin", "12.4")
        self.assertEqual(self.choose(), "75-real;80-real;90")
        self.assertIn("lacks sm_120", self.said)


class WholeProject(Machine):
    def configure(self, *options, **variables):
        environment = {**os.environ, "CUDAARCHS": "", **variables}
        environment["PATH"] = f"{self.folder}/bin:{environment['PATH']}"
        words = [CMAKE, "-S", SOURCE, "-B", self.folder / "build", "-DTESSERA_TESTS=OFF"]
        return self.run_command([*words, *options], environment)

    def test_an_old_openexr_is_named_with_what_to_do(self):
        self.write("lib/OpenEXR.pc", "Name: OpenEXR\nDescription: Old\nVersion: 2.5.7\n")
        self.assertNotEqual(self.configure(PKG_CONFIG_PATH=str(self.folder / "lib")), 0)
        self.assertRegex(self.said, "OpenEXR 3.1 or later, and this system has 2.5.7.*24.04")

    def test_the_demo_refuses_an_old_openexr_before_it_installs_anything(self):
        self.write("bin/pkg-config", "#!/bin/sh\nexit 1\n")
        self.write("bin/sudo", '#!/bin/sh\nexec "$@"\n')
        self.write("bin/apt-get", '#!/bin/sh\necho "apt-get $1"\n')
        self.write("bin/apt-cache", "#!/bin/sh\necho 'Version: 2.5.7-1'\n")
        environment = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        words = ["bash", "-ec", 'source "$0"; install_build_packages', SOURCE / "scripts/common.sh"]
        self.assertNotEqual(self.run_command(words, environment), 0)
        self.assertRegex(self.said, "OpenEXR 3.1 or later.*2.5.7")
        self.assertNotIn("apt-get install", self.said)

    def test_every_missing_library_is_named_at_once(self):
        self.assertNotEqual(self.configure(PKG_CONFIG_LIBDIR=str(self.folder)), 0)
        self.assertRegex(self.said, "apt-get install .*libjansson-dev .*libopenexr-dev")

    @unittest.skipUnless(shutil.which("nvcc"), "there is no nvcc")
    def test_the_real_nvcc_is_taken_after_an_old_one_for_the_cards_that_it_can_serve(self):
        self.toolkit("bin", "11.5")
        self.cards("7.0", "8.6")
        self.assertEqual(self.configure(), 0, self.said)
        commands = (self.folder / "build/compile_commands.json").read_text()
        self.assertEqual(set(re.findall(r"arch=compute_(\d+)", commands)), {"86"})
