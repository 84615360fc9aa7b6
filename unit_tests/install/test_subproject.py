"""Packs the source archive, and builds what it holds inside a parent project, by both of CMake's ways."""

import json
import os
import shutil
import unittest

from projects import BUILD, CMAKE, CPACK, CTEST, SOURCE, VERSION, OutsideTheCheckout, build_and_test, run

KOKKOS = f"-DKokkos_DIR={os.environ['LACUNA_KOKKOS_DIR']}"
QUICK = ["-DLACUNA_TYPES=double:32", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=45", "-DLACUNA_ENABLE_KOKKOS_KERNELS=OFF"]


class FromTheArchive(OutsideTheCheckout):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CPACK, "--config", BUILD / "CPackSourceConfig.cmake", "-B", cls.work)
        run(CMAKE, "-E", "tar", "xf", f"lacuna-{VERSION}.tar.gz", cwd=cls.work)
        cls.unpacked = cls.work / f"lacuna-{VERSION}"
        cls.parent = shutil.copytree(SOURCE / "unit_tests/install/parent", cls.work / "parent")
        cls.build = cls.work / "build"

    def setUp(self):
        shutil.rmtree(self.build, ignore_errors=True)

    def build_parent(self, parent, *arguments):
        # All put Lacuna in the same folders, so that ccache compiles it once. Kokkos needs the launcher for CUDA.
        if shutil.which("ccache") and "cuda" not in os.environ["LACUNA_FEATURES"]:
            os.environ.update(CMAKE_CXX_COMPILER_LAUNCHER="ccache", CCACHE_DIR=str(self.work / "ccache"))
        printed = build_and_test(parent, self.build, KOKKOS, *QUICK, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *arguments)
        self.assertNotIn("warning", printed.lower())

    def check_parent(self, *arguments):
        self.build_parent(self.parent, *arguments)
        self.assertIn("Total Tests: 2\n", run(CTEST, "--test-dir", self.build, "-N"))

        commands = {
            entry["file"]: entry["command"] for entry in json.loads((self.build / "compile_commands.json").read_text())
        }
        self.assertNotRegex(
            commands[str(self.parent / "solve.cpp")], r" -w | -Wall| -Wshadow|lacuna-src/src| -O| -fPIC"
        )
        self.assertNotRegex(commands[str(self.parent / "version.cpp")], r"KOKKOS|openmp|std=\w+\+\+2")
        self.assertEqual([file for file in commands if "unit_tests" in file or "/cli/" in file], [])

        prefix = self.build / "prefix"
        run(CMAKE, "--install", self.build, "--prefix", prefix)
        self.assertEqual([path.name for path in prefix.rglob("*") if path.is_file()], ["application"])

    def test_add_subdirectory(self):
        inside = shutil.copytree(self.unpacked, self.build / "_deps/lacuna-src")
        self.check_parent(f"-Dlacuna_source={inside}")

    def test_a_parent_without_cxx(self):
        inside = shutil.copytree(self.unpacked, self.build / "_deps/lacuna-src")
        self.build_parent(self.parent / "in_c", f"-Dlacuna_source={inside}")

    def test_fetch_content(self):
        repository = shutil.copytree(self.unpacked, self.work / "repository")
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "--message=Lacuna")
        self.check_parent(f"-Dlacuna_url={repository.as_uri()}")

    def test_every_part_configures_by_itself(self):
        parts = [f"-DLACUNA_BUILD_{part}=AUTO" for part in ("TESTS", "PERF_TESTS", "EXAMPLES")]
        run(CMAKE, "-S", self.unpacked, "-B", self.build, KOKKOS, "-DLACUNA_ENABLE_FORTRAN=AUTO", *parts)
        self.assertTrue(os.access(self.unpacked / "scripts/run", os.X_OK))

    def test_a_copy_of_only_the_code_configures(self):
        others = shutil.ignore_patterns(".*", "*.md", "*.toml", "LICENSE", "docs", "scripts", "spack")
        run(CMAKE, "-S", shutil.copytree(self.unpacked, self.work / "code", ignore=others), "-B", self.build, KOKKOS)

    @unittest.skipUnless((SOURCE / ".git").exists(), "not a checkout")
    def test_it_holds_what_git_does(self):
        listed = run("git", "-C", SOURCE, "ls-files", "--cached").splitlines()
        self.assertEqual([name for name in listed if (SOURCE / name).exists() != (self.unpacked / name).exists()], [])
        self.assertEqual({path.name for path in self.unpacked.iterdir()}, {name.split("/")[0] for name in listed})


if __name__ == "__main__":
    unittest.main()
