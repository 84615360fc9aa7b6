"""The program under limits on memory and disk, and when it is interrupted."""

import contextlib
import os
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from program import PROGRAM, ProgramTest


class Resources(ProgramTest):
    def assert_refused_under(self, limit, value, arguments, cause):
        result = subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
            timeout=60,
            env={**os.environ, "OMP_NUM_THREADS": "2"},
            preexec_fn=lambda: resource.setrlimit(limit, (value, value)),
        )
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertRegex(result.stderr, rf"\Alacuna: [^\n]*{cause}[^\n]*\n\Z")

    @unittest.skipIf("cuda" in os.environ["LACUNA_FEATURES"], "CUDA reserves far more address space")
    def test_what_does_not_fit_the_memory_is_refused(self):
        self.write("tall.mtx", "2000000000 2000000000 1\n1 1 1\n")
        self.write("x.mtx", "%%MatrixMarket matrix coordinate real general\n2000000000 1 0\n")
        self.write("a.mtx", "1 1 1\n1 1 1\n")
        for arguments in (["info", "tall.mtx"], ["spmv", "a.mtx", "--x", "x.mtx"], ["solve", "gen:stencil27:300"]):
            with self.subTest(arguments=arguments):
                self.assert_refused_under(resource.RLIMIT_AS, 1 << 30, arguments, "memory")

    def test_a_quota_leaves_the_old_file(self):
        self.write("out.mtx", "old")
        self.assert_refused_under(resource.RLIMIT_FSIZE, 9999, ["convert", "gen:mesh:9", "-o", "out.mtx"], "too large")
        self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()}, {"out.mtx": "old"})

    def is_writing(self, process):
        with contextlib.suppress(FileNotFoundError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                if os.readlink(descriptor).startswith(f"{self.folder.resolve()}/") and descriptor.stat().st_size > 0:
                    return True
        return False

    def test_an_interrupt_leaves_the_old_file_and_no_other(self):
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except (AttributeError, OSError):
            self.skipTest("this file system has no files without a name")
        self.write("out.gz", "old")
        for number in (signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen([PROGRAM, "convert", "gen:stencil27:60", "-o", "out.gz"], cwd=self.folder) as process:
                while process.poll() is None and not self.is_writing(process):
                    time.sleep(0.01)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()}, {"out.gz": "old"})


if __name__ == "__main__":
    unittest.main(verbosity=2)
