"""What a compiler cannot check of the manual: its links, its CMake, and the names in its tables."""

import re
import unittest
from pathlib import Path

from extract import blocks

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(*paths):
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Pages(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for path, anchor in re.findall(r"\]\((?!https:)([^)# ]*)#?([^) ]*)\)", text_of(page)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", text_of(PAGES[0]))

    def test_cmake_is_shown_as_a_tested_project_has_it(self):
        tested = text_of(*ROOT.glob("examples/**/CMakeLists.txt"), ROOT / "unit_tests/install/parent/CMakeLists.txt")
        lines = {line.strip() for line in tested.splitlines()}
        shown = [line for page in PAGES for _, code in blocks(page, "cmake") for line in code.splitlines()]
        self.assertTrue(shown)
        self.assertEqual([line for line in shown if line.strip() not in lines], [])

    def test_the_tutorial_shows_the_example_that_runs(self):
        def lines(text):
            return "\n".join(line.strip() for line in text.splitlines())

        shown = [code for _, code in blocks(ROOT / "docs/tutorial.md", r"c\+\+")]
        self.assertTrue(shown)
        for code in shown:
            self.assertIn(lines(code), lines(text_of(ROOT / "examples/finite_elements.cpp")))

    def test_the_c_api_is_in_the_manual_and_in_the_fortran_module(self):
        header = text_of(ROOT / "include/lacuna/lacuna.h")
        functions = set(re.findall(r"\b(lacuna_\w+)\(", header)) - {"lacuna_host_array", "lacuna_device_array"}
        self.assertGreater(len(functions), 20)
        bound = set(re.findall(r"name='(lacuna_\w+)'", text_of(ROOT / "src/bindings/fortran/lacuna_bindings.f90")))
        self.assertEqual(functions, bound)
        others = ("include/lacuna/lacuna_mpi.h", "src/bindings/fortran/lacuna_mpi.f90", "cmake/config.h.in")
        known = header + text_of(ROOT / "src/bindings/fortran/lacuna_calls.f90", *(ROOT / name for name in others))
        for name in re.findall(r"`((?:lacuna|LACUNA)_\w+)", text_of(ROOT / "docs/c-and-fortran.md")):
            self.assertIn(name, known)


if __name__ == "__main__":
    unittest.main()
