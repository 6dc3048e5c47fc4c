"""What is committed is enough to build from, and an installation needs neither clone nor build."""

import os
import shutil
import unittest

from installation import CMAKE, SOURCE, InstallationTest


class Clone(InstallationTest):
    @unittest.skipUnless((SOURCE / ".git").exists(), "the source is not a git checkout")
    def test_a_clone_builds_installs_and_renders(self):
        self.run_command("git", "clone", "--depth=1", SOURCE.as_uri(), "clone")
        options = ("-DTESSERA_CUDA=OFF", "-DTESSERA_TESTS=OFF")
        self.run_command(CMAKE, "-S", "clone", "-B", "clone/build", *options)
        self.run_command(CMAKE, "--build", "clone/build", "--parallel", str(os.cpu_count()))
        self.run_command(CMAKE, "--install", "clone/build", "--prefix", self.folder / "prefix")
        shutil.rmtree(self.folder / "clone")
        self.assert_installed(self.folder / "prefix")
