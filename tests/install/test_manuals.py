"""The man page and the bash completion say what --help says."""

import re

from installation import BUILD, InstallationTest

MAN_PAGE = BUILD / "packaging/tessera.1"
COMPLETION = BUILD / "packaging/tessera.bash"

# compopt works only while readline is completing, so this one reports what it is asked for.
COMPLETE = """
source "$0"
compopt() { echo "<$2>"; }
COMP_WORDS=(tessera "$@") COMP_CWORD=$#
_tessera tessera "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[*]}"
"""


class Manuals(InstallationTest):
    def commands(self):
        listing = self.run_command(BUILD / "tessera", "--help").split("Commands:")[1]
        commands = re.findall(r"^  (\w+) ", listing.split("\n\n")[0], re.MULTILINE)
        self.assertIn("render", commands)
        return commands

    def options(self, command):
        text = self.run_command(BUILD / "tessera", command, "--help")
        options = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))
        self.assertIn("--help", options)
        return options

    def complete(self, *words):
        return set(self.run_command("bash", "-c", COMPLETE, COMPLETION, *words).split())

    def test_the_man_page_formats_without_warnings(self):
        self.assertEqual(self.run_command("groff", "-man", "-Tascii", "-ww", "-z", MAN_PAGE), "")

    def test_the_man_page_has_each_option_under_its_command(self):
        page = self.run_command("groff", "-man", "-Tascii", "-P-cbou", MAN_PAGE)
        sections = dict(re.findall(r"^(\S.*)\n((?: .*\n|\n)*)", page, re.MULTILINE))
        for command in self.commands():
            text = sections["OPTIONS"] + sections[f"tessera {command}"]
            self.assertLessEqual(self.options(command), set(re.findall(r"--[\w-]+", text)))

    def test_commands_and_their_options_complete(self):
        self.assertEqual(self.complete(""), {*self.commands(), "--help", "--version"})
        for command in self.commands():
            self.assertEqual(self.complete(command, "--"), self.options(command))

    def test_values_complete_by_their_kind(self):
        self.assertEqual(self.complete("render", "--denoise", ""), {"fft", "off"})
        self.assertEqual(self.complete("render", "--denoise", "="), {"fft", "off"})
        self.assertEqual(self.complete("render", "--tonemap", "=", "a"), {"aces"})
        self.assertEqual(self.complete("render", "--exposure", ""), {"auto"})
        self.assertEqual(self.complete("render", "--spp", ""), set())
        self.assertEqual(self.complete("render", "-o", ""), {"<default>"})
        self.assertEqual(self.complete("render", "--strict", ""), {"<default>"})
        self.assertEqual(self.complete("regress", "--report", ""), {"<dirnames>"})
