"""Builds the examples of the release, with their own CMake files, against this build once installed, and runs them."""

import unittest
from pathlib import Path

from projects import BUILD, CMAKE, FEATURES, OutsideTheCheckout, build_and_test, run

EXAMPLES = Path(__file__).resolve().parent / "b773e90/examples"


class ReleasedExamples(OutsideTheCheckout):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CMAKE, "--install", BUILD, "--prefix", cls.work / "prefix")

    def build_and_test(self, folder, name):
        """With no build type nothing is optimised, which compiles fastest."""
        build_and_test(EXAMPLES / folder, self.work / name, f"-DLacuna_ROOT={self.work}/prefix", "-DCMAKE_BUILD_TYPE=")
        return self.work / name

    def test_cxx(self):
        programs = self.build_and_test(".", "cxx")
        self.assertEqual((programs / "example_distributed").exists(), "mpi" in FEATURES)
        self.assertEqual((programs / "example_kokkos_kernels").exists(), "kokkos_kernels" in FEATURES)

        # The examples' own tests give them no file.
        (self.work / "csr.txt").write_text("1 10 100\n0 2 2 3\n0 2 1\n1 2 3\n")
        self.assertIn("y = 201 0 30\n", run(programs / "example_ell_from_text", self.work / "csr.txt"))
        for graph in ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n", "3 3 3\n1 2\n"):
            self.assertIn("triangles: 1\n", run(programs / "example_triangles", "-", input=graph + "3 1\n3 2\n"))

    def test_c(self):
        self.assertIn("iterations", run(self.build_and_test("c", "c") / "solve"))

    @unittest.skipUnless("fortran" in FEATURES, "built without Fortran")
    def test_fortran(self):
        self.assertIn("iterations", run(self.build_and_test("fortran", "fortran") / "solve"))


if __name__ == "__main__":
    unittest.main()
