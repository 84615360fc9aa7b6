"""The sources keep to the layers and rules that docs/architecture.md gives."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYOUT = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("\n## Layout")[1].split("\n## ")[0]
ROWS = [re.findall(r"`(\w+)`", cell) for cell in re.findall(r"^\| (`.*?) \|", LAYOUT, re.MULTILINE)]
LAYERS = [folder for row in ROWS for folder in row]
PLAIN, PROGRAMS = ROWS[0], ROWS[-1]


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

    def test_a_folder_includes_only_those_before_it(self):
        for place, folder in enumerate(LAYERS):
            allowed = set(LAYERS[: place + 1])
            if folder in PROGRAMS:
                allowed &= set(PROGRAMS)
            for path, text in sources(f"src/{folder}"):
                used = {name.partition("/")[0] for name in includes(text)} & set(LAYERS)
                self.assertLessEqual(used, allowed, path)

    def test_the_programs_use_nothing_private(self):
        for path, text in sources(*(f"src/{folder}" for folder in PROGRAMS)):
            self.assertNotRegex(text, r"\bdetail(::|/)", path)

    def test_public_headers_include_nothing_of_src(self):
        for path, text in sources("include"):
            self.assertNotIn('#include "', text, path)

    def test_the_plain_folders_never_reach_kokkos(self):
        for path, text in sources(*(f"src/{folder}" for folder in PLAIN)):
            self.assertEqual([name for name in reached(text, set()) if "Kokkos" in name], [], path)

    def test_a_kernel_lambda_that_several_sources_see_is_in_a_static_function(self):
        seen = [reached(text, set()) for path, text in sources("src") if path.suffix == ".cpp"]
        for path, text in sources("src"):
            names = {path.relative_to(ROOT / "src").as_posix(), path.name}
            if sum(bool(names & each) for each in seen) > 1:
                for function in re.findall(r"^(\w.*)\n(?:(?: .*)?\n)*? .*KOKKOS_LAMBDA", text, re.MULTILINE):
                    self.assertRegex(function, "^static ", path)

    def test_only_platform_knows_of_backends(self):
        backend = re.compile(r"__CUDA_ARCH__|KOKKOS_ENABLE_(CUDA|OPENMP)|\bcuda[A-Z]|\bomp_")
        forbidden = re.compile(r"__global__|<<<|#pragma omp|cusparse|cublas|thrust")
        for path, text in sources("src", "include"):
            self.assertIsNone(forbidden.search(text), path)
            if path.parent.name != "platform":
                self.assertIsNone(backend.search(text), path)


if __name__ == "__main__":
    unittest.main()
