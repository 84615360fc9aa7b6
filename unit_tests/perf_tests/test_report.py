"""How the benchmark report starts, what input it turns down, and how it treats the files that it writes."""

import csv
import json
import re
import unittest

from report_case import SCRIPT, ReportCase, process, runs

MARKED = "top\n<!-- begin gpu -->\nstale\n<!-- end gpu -->\nbottom\n"
ROOT = SCRIPT.parents[2]


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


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
        self.report("tables", self.good, "--csv", self.folder / "data.csv", "run", through=bare)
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


class DataFile(ReportCase):
    def setUp(self):
        super().setUp()
        self.data = self.folder / "data.csv"

    def rows(self, label, benchmarks, *arguments, **context):
        self.report("tables", self.write("run.json", benchmarks, **context), "--csv", self.data, label, *arguments)
        return rows_of(self.data)

    def figures(self):
        return {(r["table"], r["row"], r["column"]): (r["value"], r["unit"], r["note"]) for r in rows_of(self.data)}

    def test_each_figure_has_a_row_with_its_origin_and_its_unit(self):
        benchmarks = runs("a", "lacuna", 1500) + runs("a", "lacuna-ell", 80) + runs("a", "kk-native", 3000)
        benchmarks += runs("b, c", "lacuna-add", 2500, kernel="structure")
        benchmarks += runs("public:d", "lacuna", 10) + runs("public:d", "kk-native", 30)
        versions = {"lacuna_version": "0.1.0", "kokkos_version": "40799", "cuda_version": "12040"}
        rows = self.rows("mine", benchmarks, "--formats", **versions)
        origins = {tuple(row.values())[:4] for row in rows}
        self.assertEqual(origins, {("mine", "Card", "0.1.0", "Kokkos 4.7.99, CUDA 12.4")})
        expected = {
            ("Machine", "copy", "Bandwidth"): ("1", "GB/s", ""),
            ("SpMV", "a", "Format"): ("dia", "", ""),
            ("SpMV", "a", "Plan"): ("1500", "µs", ""),
            ("SpMV", "a", "Fastest peer"): ("3000", "µs", "kk-native"),
            ("SpMV", "a", "Extra memory"): ("1.0", "%", ""),
            ("SpMV summary", "default", "Geometric mean"): ("2.00", "", ""),
            ("public: SpMV summary", "default", "Worst"): ("3.00", "", ""),
            ("Pinned", "a", "ell"): ("80.0", "µs", ""),
            ("Operation", "add", "b, c"): ("2.5", "ms", ""),
        }
        figures = self.figures()
        self.assertEqual({key: figures.get(key) for key in expected}, expected)
        self.assertEqual(len(figures), len(rows))
        self.assertNotIn(("SpMV", "a", "Repaid after"), figures)
        self.assertNotIn(("Kernel", "SpMV", "Suite"), figures)

    def test_growth_has_rows_too(self):
        small = self.write("small.json", runs("a", "lacuna", 10, nnz=100))
        large = self.write("large.json", runs("a", "lacuna", 200, nnz=1000))
        self.report("growth", small, large, "--csv", self.data, "growth")
        self.assertEqual(self.figures()["Growth by kernel", "spmv", "Time"], ("2.00", "", "a"))

    def test_a_label_replaces_its_own_rows_in_place(self):
        for label, matrix in (("=one", "a"), ("two", "=b"), ("=one", "c")):
            rows = self.rows(label, runs(matrix, "lacuna", 100))
        plans = [(row["run"], row["row"]) for row in rows if row["column"] == "Plan"]
        self.assertEqual(plans, [("'=one", "c"), ("two", "'=b")])

    def test_a_name_stays_one_field_and_is_no_formula(self):
        for name in ("=1+1", "+1+1", "-1+1", "@SUM(1,1)", ' =T("a")', "\t=1"):
            with self.subTest(name):
                row = self.rows("run", runs(name, "lacuna", 100, label=name), device=name)[1]
                self.assertEqual({row["device"], row["row"], row["value"]}, {"'" + name.replace("\t", " ")})

    def test_a_refusal_leaves_the_file_alone(self):
        good = self.write("good.json", runs("a", "lacuna", 100))
        for content in (good.read_bytes(), b"a,b\n1,2\n", b"\xff"):
            self.data.write_bytes(content)
            self.assertIn("is no data file", self.refusal("tables", good, "--csv", self.data, "run"))
            self.assertEqual(self.data.read_bytes(), content)
        self.assertIn("cannot write", self.refusal("tables", good, "--csv", self.folder, "run"))

    def test_the_manual_quotes_the_means_of_its_data_file(self):
        rows = rows_of(ROOT / "docs/performance.csv")
        self.assertEqual(list(rows[0]), list(self.rows("run", runs("a", "lacuna", 100))[0]))
        values = {(row["run"], row["table"], row["row"], row["column"]): row["value"] for row in rows}
        self.assertEqual(len(values), len(rows))
        means = {(mean, values[(*key[:3], "Worst")]) for key, mean in values.items() if key[3] == "Geometric mean"}
        for page in ("README.md", "docs/performance.md"):
            quoted = re.findall(r"(\d+\.\d+)\** \((\d+\.\d+)\)", (ROOT / page).read_text(encoding="utf-8"))
            self.assertTrue(quoted)
            self.assertLessEqual(set(quoted), means, page)


if __name__ == "__main__":
    unittest.main(verbosity=2)
