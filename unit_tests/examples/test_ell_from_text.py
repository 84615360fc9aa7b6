"""The example that converts plain CSR text to ELL. LACUNA_PROGRAM names it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

DATA = os.environ.get("LACUNA_TEST_DATA")


def run(path):
    return subprocess.run([os.environ["LACUNA_PROGRAM"], path], capture_output=True, text=True, check=False)


def run_on(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.txt"
        path.write_text(text)
        return run(path)


class EllFromText(unittest.TestCase):
    def test_prints_the_padded_arrays_and_y(self):
        lines = run_on("1 10 100\n0 2 2 3\n0 2 1\n1 2 3\n").stdout.splitlines()
        self.assertEqual(lines[1:], ["0 2 | 1 2", "-1 -1 | 0 0", "1 -1 | 3 0", "y = 201 0 30"])

    @unittest.skipUnless(DATA, "LACUNA_TEST_DATA is not set")
    def test_the_public_sample(self):
        lines = run(Path(DATA) / "matrix-market" / "spMatrixVec.txt").stdout.splitlines()
        self.assertEqual(lines[2], "0 2 -1 -1 -1 | 6 7 0 0 0")
        self.assertEqual(lines[-1], "y = 15 13 27 23 13 29 33 57 90 25")

    def test_bad_text_is_refused(self):
        for text, cause in (
            ("1\n0 1\n0\n", "ends before the values"),
            ("1\n0 1\n0.5\n2\n", "of the columns"),
            ("1\n0 1\n7\n2\n", "row 0 has column 7"),
        ):
            with self.subTest(text=text):
                result = run_on(text)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
