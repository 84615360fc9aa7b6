"""Fast math in a parent project or in the environment reaches the parent's files, and none of Lacuna's."""

import json
import os
import shlex
import unittest

from projects import CMAKE, FEATURES, SOURCE, OutsideTheCheckout, run

PARENT = """
cmake_minimum_required(VERSION 3.25)
project(Application LANGUAGES CXX)
{before}
add_subdirectory("{source}" lacuna)
add_executable(application main.cpp)
"""

BY_PARTS = "-ffinite-math-only -fno-signed-zeros -fno-trapping-math -fassociative-math"


class FastMath(OutsideTheCheckout):
    def check(self, before="", **variables):
        project = self.work / self.id()
        project.mkdir()
        (project / "CMakeLists.txt").write_text(PARENT.format(before=before, source=SOURCE))
        (project / "main.cpp").write_text("")
        build = project / "build"
        settings = [f"-DKokkos_DIR={os.environ['LACUNA_KOKKOS_DIR']}", "-DLACUNA_ENABLE_KOKKOS_KERNELS=OFF"]
        settings += ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DBUILD_SHARED_LIBS=ON"]
        run(CMAKE, "-S", project, "-B", build, "-G", "Unix Makefiles", *settings, env={**os.environ, **variables})

        commands = json.loads((build / "compile_commands.json").read_text())
        by_flags = {entry["command"].split(" -o ")[0]: entry["file"] for entry in commands}
        self.assertGreater(len(by_flags), 3)
        for flags, file in by_flags.items():
            is_parents = file.endswith("main.cpp")
            if not is_parents:
                self.assertNotRegex(flags, "use_fast_math|ftz=true|Ofast")
            if "cuda" not in FEATURES and "use_fast_math" not in flags:
                macros = run(*shlex.split(flags), "-dM", "-E", project / "main.cpp")
                self.assertEqual("__FINITE_MATH_ONLY__ 1" in macros, is_parents, flags)
        # With these, a library would make any program that loads it flush subnormal numbers.
        links = [path.read_text() for path in (build / "lacuna").rglob("link.txt")]
        self.assertTrue(links)
        self.assertNotRegex("".join(links), "-ffast-math|-Ofast|-funsafe-math")

    def test_in_the_environment(self):
        self.check(CXXFLAGS="-ffast-math", LDFLAGS="-funsafe-math-optimizations")

    def test_in_the_flags_of_the_build_type(self):
        self.check('set(CMAKE_CXX_FLAGS_RELEASE "-Ofast -DNDEBUG")')

    def test_in_the_options_of_the_folder(self):
        self.check("add_compile_options($<$<CONFIG:Release>:-Ofast> --use_fast_math)\nadd_link_options(-ffast-math)")

    def test_part_by_part_from_a_linked_target(self):
        self.check(
            f"add_library(fast INTERFACE)\ntarget_compile_options(fast INTERFACE {BY_PARTS})\nlink_libraries(fast)"
        )


if __name__ == "__main__":
    unittest.main()
