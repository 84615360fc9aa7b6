"""The sources keep to the layers and rules that docs/architecture.md gives."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYOUT = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("\n## Layout")[1].split("\n## ")[0]
LAYERS = re.findall(r"^\| `(\w+)` \|", LAYOUT, re.MULTILINE)


def sources(*folders):
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*.[ch]pp")):
            yield path, path.read_text(encoding="utf-8")


def includes(text):
    return re.findall(r'^#include [<"](?:\.\./)?(.*)[>"]', text, re.MULTILINE)


def reached(text, seen):
    """All that a file includes, through Lacuna's own headers."""
    for name in set(includes(text)) - seen:
        seen.add(name)
        for path in (ROOT / "src" / name, ROOT / "include" / name):
            if path.is_file():
                reached(path.read_text(encoding="utf-8"), seen)
    return seen


class Layers(unittest.TestCase):
    def test_the_manual_lists_every_folder(self):
        self.assertCountEqual(LAYERS, [path.name for path in (ROOT / "src").iterdir() if path.is_dir()])

    def test_the_tests_mirror_the_sources(self):
        self.assertLessEqual(set(LAYERS), {path.name for path in (ROOT / "unit_tests").iterdir()})

    def test_a_folder_includes_only_those_before_it(self):
        for place, folder in enumerate(LAYERS):
            for path, text in sources(f"src/{folder}"):
                used = {name.partition("/")[0] for name in includes(text)} & set(LAYERS)
                self.assertLessEqual(used, set(LAYERS[: place + 1]), path)

    def test_no_kernel_includes_another_and_the_krylov_methods_see_only_operators(self):
        for folder in ("kernels/spmv", "kernels/spgemm", "kernels/sweep", "solve/krylov"):
            for path, text in sources(f"src/{folder}"):
                others = [name for name in includes(text) if re.match(r"(kernels|solve)/\w+/", name)]
                self.assertEqual([name for name in others if not name.startswith(folder)], [], path)

    def test_the_programs_use_nothing_private(self):
        for path, text in sources("src/apps"):
            self.assertNotRegex(text, r"\bdetail(::|/)", path)
            self.assertLessEqual({name.partition("/")[0] for name in includes(text)} & set(LAYERS), {"apps"}, path)

    def test_the_benchmarks_take_only_the_start_up_and_the_list_of_spaces(self):
        for path, text in sources("perf_tests"):
            used = {name for name in includes(text) if name.partition("/")[0] in LAYERS}
            self.assertLessEqual(used, {"apps/common/session.hpp", "device/instantiate.hpp"}, path)

    def test_public_headers_include_nothing_of_src_and_no_json_library(self):
        for path, text in sources("include"):
            self.assertNotRegex(text, '#include "|nlohmann', path)

    def test_the_plain_sources_never_reach_kokkos(self):
        for path, text in sources("src/base", "src/io/text", "src/io/binary"):
            self.assertEqual([name for name in reached(text, set()) if "Kokkos" in name], [], path)

    def test_a_kernel_lambda_that_several_sources_see_is_in_a_static_function(self):
        seen = [reached(text, set()) for path, text in sources("src") if path.suffix == ".cpp"]
        for path, text in sources("src"):
            names = {path.relative_to(ROOT / "src").as_posix(), path.name}
            if sum(bool(names & each) for each in seen) > 1:
                for function in re.findall(r"^(\w.*)\n(?:(?: .*)?\n)*? .*KOKKOS_LAMBDA", text, re.MULTILINE):
                    self.assertRegex(function, "^static ", path)

    def test_only_one_folder_knows_of_backends(self):
        backend = re.compile(r"__(CUDA|HIP|SYCL)_|KOKKOS_ENABLE_(CUDA|HIP|SYCL|OPENMP)|\b((cuda|hip)[A-Z]|omp_|sycl::)")
        forbidden = re.compile(r"__global__|<<<|#pragma omp|cusparse|cublas|thrust")
        for path, text in sources("src", "include"):
            self.assertIsNone(forbidden.search(text), path)
            if path.parent.name != "backend":
                self.assertIsNone(backend.search(text), path)


if __name__ == "__main__":
    unittest.main()
