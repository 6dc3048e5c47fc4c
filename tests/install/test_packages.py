"""The packages are unpacked, not installed, so that the machine stays as it was."""

import shutil
import unittest

from installation import BUILD, CPACK, InstallationTest


class Packages(InstallationTest):
    def package(self, generator, pattern):
        self.run_command(CPACK, "--config", BUILD / "CPackConfig.cmake", "-G", generator)
        (package,) = self.folder.glob(pattern)
        return package

    def test_the_tarball_renders_wherever_it_is_unpacked(self):
        tarball = self.package("TGZ", "tessera-*.tar.gz")
        prefix = self.folder / "my programs"
        prefix.mkdir()
        self.run_command("tar", "-xf", tarball, "-C", prefix, "--strip-components=1")
        self.assert_installed(prefix)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian or Ubuntu")
    def test_the_deb_names_its_libraries_and_renders(self):
        deb = self.package("DEB", "tessera_*.deb")
        self.assertIn("libjansson", self.run_command("dpkg-deb", "--field", deb, "Depends"))
        self.run_command("dpkg-deb", "--extract", deb, "root")
        self.assert_installed(self.folder / "root/usr")
