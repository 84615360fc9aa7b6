"""Running a program on several ranks. LACUNA_MPIEXEC is the launcher, up to its flag for their number."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

MPIEXEC = os.environ["LACUNA_MPIEXEC"].split("|")
BIN = Path(os.environ["LACUNA_BIN"])


class RanksTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(self, ranks, *command, status=0, stdin=""):
        """With no ranks, it runs without the launcher."""
        launcher = [*MPIEXEC, str(ranks)] if ranks else []
        # Open MPI removes its folder in TMPDIR as it ends, even if another test's launcher is just starting to use it.
        with tempfile.TemporaryDirectory() as private:
            result = subprocess.run(
                [*launcher, *map(str, command)],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": private},
                input=stdin,
                capture_output=True,
                text=True,
                timeout=300,
                check=False,
            )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def report(self, ranks, *arguments, **options):
        """It parses only if it was printed once."""
        return json.loads(self.launch(ranks, BIN / "lacuna", *arguments, "--json", **options).stdout)
