"""Running the lacuna program as a user does. LACUNA_PROGRAM names it and LACUNA_TYPES lists its types."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["LACUNA_PROGRAM"]
TYPES = os.environ["LACUNA_TYPES"]
ARRAY = "%%MatrixMarket matrix array {} general\n"


def needs(scalar):
    return unittest.skipUnless(f",{scalar}:" in f",{TYPES}", f"built without {scalar}")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def lacuna(self, *arguments, status=0, stdin=b""):
        result = subprocess.run([PROGRAM, *arguments], cwd=self.folder, input=stdin, capture_output=True, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def report(self, *arguments, **options):
        result = self.lacuna(*arguments, "--json", **options)
        self.assertEqual(result.stderr, b"")
        return json.loads(result.stdout)

    def assert_refused(self, arguments, cause):
        result = self.lacuna(*arguments, status=2)
        self.assertEqual(result.stdout, b"")
        self.assertRegex(result.stderr.decode(), r"\Alacuna: [^\n]+\n\Z")
        self.assertIn(cause, result.stderr.decode())
