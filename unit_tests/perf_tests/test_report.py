"""How the benchmark report starts, what input it turns down, and how it treats the files that it writes."""

import json
import unittest

from report_case import SCRIPT, ReportCase, process, runs

MARKED = "top\n<!-- begin gpu -->\nstale\n<!-- end gpu -->\nbottom\n"


class Report(ReportCase):
    def setUp(self):
        super().setUp()
        self.good = self.write("good.json", runs("a", "lacuna", 100))
        self.document = self.folder / "page.md"
        self.document.write_text(MARKED)

    def test_it_runs_through_a_link_and_without_matplotlib(self):
        link = self.folder / "lacuna_perf_report"
        link.symlink_to(SCRIPT)
        # With -E and -S, Python finds only its standard library.
        bare = process("-E", "-S", link)
        self.assertIn("| a | dia | 100 |", self.report("tables", self.good, through=bare))
        self.assertIn("matplotlib", self.refusal("html", self.good, "-o", self.document, through=bare))
        self.assertEqual(self.document.read_text(), MARKED)

    def test_a_file_needs_no_context(self):
        self.good.write_text(json.dumps({"benchmarks": runs("a", "lacuna", 100)}))
        self.assertIn("An unnamed device.\n", self.report("tables", self.good))

    def test_other_text_than_results_is_turned_down(self):
        for text in ("", '{"benchmarks": [', "[]", "{}", '{"benchmarks": [{"run_name": "BM_copy"}]}'):
            with self.subTest(text):
                self.good.write_text(text)
                self.assertIn("good.json is not the JSON of lacuna_perf_tests", self.refusal("tables", self.good))

    def test_results_that_make_no_sense_leave_the_document_alone(self):
        cases = [
            ([], "holds no benchmark that ran"),
            (runs("a", "lacuna", 0), "spmv/a/lacuna has a time that is no positive number"),
            (runs("a", "lacuna", float("nan")), "no positive number"),
            (runs("a", "lacuna", 1, kernel="cg", solver_iterations=0), "no positive counter solver_iterations"),
            (runs("a", "lacuna", 1, kernel="amg", setup_us=0), "zero or out of range"),
            (runs("a", "lacuna", 1, setup_us=-1), "a set-up time of -1"),
            (runs("a", "kk-native", 1), "spmv/a/lacuna is not in"),
            (runs("a", "sequential", 1, kernel="trsv"), "no benchmark of a default plan"),
        ]
        for benchmarks, message in cases:
            with self.subTest(message):
                path = self.write("bad.json", benchmarks)
                self.assertIn(message, self.refusal("tables", path, "--update", self.document, "gpu"))
                self.assertEqual(self.document.read_text(), MARKED)
        path = self.write("bad.json", runs("a", "lacuna", 1), copy_bytes_per_second="fast")
        self.assertIn("copy_bytes_per_second as 'fast'", self.refusal("tables", path))

    def test_every_subcommand_names_a_missing_file(self):
        for before in (["tables"], ["html", "-o", self.document], ["compare", self.good], ["model"]):
            with self.subTest(before[0]):
                self.assertIn("absent.json", self.refusal(*before, self.folder / "absent.json"))

    def test_a_subcommand_is_required(self):
        self.assertRegex(self.refusal(self.good), "tables.*html.*compare.*model")

    def test_the_page_does_not_replace_its_input(self):
        before = self.good.read_bytes()
        self.assertIn("would replace", self.refusal("html", self.good, "-o", self.good))
        self.assertEqual(self.good.read_bytes(), before)

    def test_update_rewrites_the_marked_section_alone(self):
        link = self.folder / "link.md"
        link.symlink_to(self.document)
        self.document.chmod(0o640)
        self.assertEqual(self.report("tables", self.good, "--update", link, "gpu"), "")
        expected = MARKED.replace("stale\n", self.report("tables", self.good))
        self.assertEqual(self.document.read_text(encoding="utf-8"), expected)
        self.assertEqual(self.document.stat().st_mode & 0o777, 0o640)
        self.assertEqual({each.name for each in self.folder.iterdir()}, {"good.json", "link.md", "page.md"})
        self.assertIn("lacks the markers", self.refusal("tables", self.good, "--update", self.document, "cpu"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
