"""Running programs of PETSc's with the plug-in."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class InAFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = Path(folder.name)

    def launch(self, ranks, *command, fails=False):
        """All that it prints."""
        done = subprocess.run(
            [*os.environ["LACUNA_MPIEXEC"].split("|"), str(ranks), *command],
            cwd=self.work,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode != 0, fails, done.stdout)
        return done.stdout

    def with_plug_in(self, ranks, program, options, plug_in=os.environ["LACUNA_PLUG_IN"], fails=False):
        command = [os.environ["LACUNA_WITH_RUNTIME"], program, "-dll_append", plug_in, *options.split()]
        return self.launch(ranks, *command, fails=fails)
