"""Installs the build, moves the prefix, and builds and runs C++, C and Fortran projects against it."""

import json
import re
import shutil
import unittest

from projects import BUILD, CMAKE, FEATURES, SOURCE, VERSION, OutsideTheCheckout, build_and_test, run


class MovedPrefix(OutsideTheCheckout):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CMAKE, "--install", BUILD, "--prefix", cls.work / "first")
        # Kokkos's nvcc_wrapper splits a path at its spaces.
        cls.prefix = (cls.work / "first").rename(cls.work / ("moved" if "cuda" in FEATURES else "moved here"))
        cls.root = f"-DLacuna_ROOT={cls.prefix}"
        cls.examples = shutil.copytree(SOURCE / "examples", cls.work / "examples")

    def configure(self, commands, **options):
        project = self.work / "probe"
        shutil.rmtree(project, ignore_errors=True)
        project.mkdir()
        (project / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.25)\nproject(P CXX)\n{commands}\n")
        return re.sub(r"\s+", " ", run(CMAKE, "-S", project, "-B", project / "build", self.root, **options))

    def test_cxx(self):
        build_and_test(self.examples, self.work / "cxx", self.root)
        self.assertEqual((self.work / "cxx/example_distributed").exists(), "mpi" in FEATURES)

    def test_c_gets_none_of_the_flags_of_kokkos(self):
        build_and_test(self.examples / "c", self.work / "c", self.root, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        compiled = json.loads((self.work / "c/compile_commands.json").read_text())
        self.assertEqual(len(compiled), 2 if "mpi" in FEATURES else 1)
        for entry in compiled:
            self.assertNotRegex(entry["command"], r"KOKKOS|openmp\b")

    @unittest.skipUnless("fortran" in FEATURES, "built without Fortran")
    def test_fortran(self):
        build_and_test(self.examples / "fortran", self.work / "fortran", self.root)
        self.assertEqual((self.work / "fortran/distributed").exists(), "mpi" in FEATURES)

    @unittest.skipUnless((BUILD / "bin/lacuna").exists(), "built without the programs")
    def test_the_programs_run_from_the_prefix(self):
        self.assertEqual(run(self.prefix / "bin/lacuna", "--version"), f"lacuna {VERSION}\n")
        self.assertTrue(json.loads(run(self.prefix / "bin/lacuna", "solve", "gen:poisson7:8", "--json"))["converged"])
        self.assertIn("scaled_residual", run(self.prefix / "bin/lacuna_hpcg", "16", "16", "16"))
        if (BUILD / "bin/lacuna_perf_tests").exists():
            self.assertIn("--benchmark", run(self.prefix / "bin/lacuna_perf_tests", "--help"))
            self.assertIn("compare", run(self.prefix / "bin/lacuna_perf_report", "--help"))
            self.assertTrue((self.prefix / "share/lacuna/qualify.sh").exists())

    def test_nothing_leads_back_to_the_build_or_the_first_prefix(self):
        programs = [path for path in self.prefix.glob("bin/*") if not path.is_symlink()]
        for path in [*self.prefix.rglob("*.cmake"), *programs, *self.prefix.rglob("*.so")]:
            text = path.read_text() if path.suffix == ".cmake" else run("readelf", "--dynamic", path)
            for gone in (BUILD, SOURCE / "include", self.work / "first"):
                self.assertNotIn(str(gone), text, path)

    def test_the_version_and_the_components_are_checked(self):
        self.configure(f"find_package(Lacuna {VERSION} REQUIRED {' '.join(FEATURES)})\n" * 2)
        self.assertIn(VERSION, self.configure("find_package(Lacuna 999 REQUIRED)", fails=True))
        self.assertIn(
            "built without 'telepathy'", self.configure("find_package(Lacuna REQUIRED telepathy)", fails=True)
        )

    def test_only_a_project_that_asks_for_mpi_needs_it(self):
        commands = "set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)\nfind_package(Lacuna REQUIRED{})"
        self.configure(commands.format(""))
        self.assertRegex(self.configure(commands.format(" mpi"), fails=True), "MPI|'mpi'")

    def test_another_kokkos_is_refused(self):
        commands = (
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)\nset(Kokkos_VERSION 4.1.0)\nfind_package(Lacuna REQUIRED)"
        )
        self.assertIn("but this project has 4.1.0", self.configure(commands, fails=True))


if __name__ == "__main__":
    unittest.main()
