"""The subcommands `html` and `svg` of the benchmark report."""

import base64
import importlib.util
import os
import unittest
from html.parser import HTMLParser
from xml.etree import ElementTree

from report_case import SCRIPT, ReportCase, failure, process, runs

# Markup for HTML, and mathtext that does not parse, under a name that a legend would drop.
AWKWARD = '_<i>&"$\\nosuch{$'


class Page(HTMLParser):
    """The tags, the pieces of text, and the pieces of text in each plot."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.plots = set(), [], {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            drawing = ElementTree.fromstring(
                base64.b64decode(dict(attrs)["src"].split("data:image/svg+xml;base64,")[1])
            )
            self.plots[dict(attrs)["alt"]] = [each.text for each in drawing.iter("{http://www.w3.org/2000/svg}text")]

    def handle_data(self, data):
        self.texts.append(data)


@unittest.skipUnless(importlib.util.find_spec("matplotlib"), "matplotlib is not installed")
class Html(ReportCase):
    def setUp(self):
        super().setUp()
        self.output = self.folder / "report.html"

    def test_one_picture_holds_the_means_of_several_runs(self):
        wins = self.write("wins.json", runs("a", "lacuna", 10) + runs("a", "kk-native", 80))
        losses = runs("a", "lacuna", 10) + runs("a", "kk", 2) + runs("b", "lacuna", 10) + runs("b", "kk", 8)
        self.report("svg", "--run", AWKWARD, wins, "--run", "B", self.write("b.json", losses), "-o", self.output)
        texts = [each.text for each in ElementTree.parse(self.output).iter("{http://www.w3.org/2000/svg}text")]
        self.assertLessEqual({f"{AWKWARD}: SpMV", "8.00", "B: SpMV", "0.40"}, set(texts))
        alone = self.write("alone.json", runs("a", "lacuna", 10))
        self.assertIn("no run has a peer", self.refusal("svg", "--run", "A", alone, "-o", self.output))

    def test_several_runs_with_awkward_names(self):
        benchmarks = runs(AWKWARD, "lacuna", 100, nnz=1000, traffic_bytes=6e4) + runs(AWKWARD, "kk-native", 80)
        one = self.write("<i>one.json", benchmarks, compiler="<i>cc")
        benchmarks = runs(AWKWARD, "lacuna", 40, kernel="mpi_spmv", nnz=1000)
        four = self.write("four.json", benchmarks, ranks="2", threads="2", binding_warnings="<i>unbound | shared core")
        self.report("html", one, four, "-o", self.output)
        page = Page(self.output)

        self.assertFalse(page.tags & {"i", "script", "link"})
        self.assertLessEqual({AWKWARD, "<i>cc", str(one), "2 × 2", "2.50", "160"}, set(page.texts))
        for warning in ("<i>unbound", "shared core"):
            self.assertLess(page.texts.index(warning), page.texts.index("Run"))
        self.assertLessEqual({AWKWARD, "0.80 (kk-native)"}, set(page.plots["SpMV"]))
        self.assertLessEqual({"Over 1 matrices, against the fastest peer: geometric mean ", "0.80"}, set(page.texts))
        self.assertIn("60%", page.plots["SpMV, by traffic_bytes"])
        self.assertIn(f"{AWKWARD}, 1,000 entries", page.plots["SpMV: strong scaling"])
        self.assertIn(AWKWARD, page.plots["SpMV: time per entry per worker"])

    def test_an_older_run_with_no_peers_gives_the_same_bytes_under_any_settings(self):
        path = self.write("run.json", runs("a", "lacuna", 100, csr_traffic_bytes=7e4))
        self.report("html", path, "-o", self.output)
        page, first = Page(self.output), self.output.read_bytes()
        self.assertEqual(list(page.plots), ["SpMV, by csr_traffic_bytes"])
        self.assertIn("70%", page.plots["SpMV, by csr_traffic_bytes"])
        self.assertIn("No peer was run. The tables give Lacuna's own times.", page.texts)
        self.assertNotIn("Scaling", page.texts)

        settings = self.folder / "matplotlibrc"
        settings.write_text("axes.facecolor: black\n")
        customized = process(SCRIPT, env={**os.environ, "MATPLOTLIBRC": str(settings)})
        self.report("html", path, "-o", self.output, through=customized)
        self.assertEqual(self.output.read_bytes(), first)

    def test_a_wrong_result_leaves_the_old_page(self):
        self.output.write_text("old")
        path = self.write("run.json", failure("a", "lacuna"))
        self.assertIn("wrong result", self.refusal("html", path, "-o", self.output))
        self.assertEqual(self.output.read_text(), "old")

    def test_the_output_must_be_a_file_in_a_folder(self):
        path = self.write("run.json", runs("a", "lacuna", 100))
        for output in (self.folder / "absent" / "report.html", self.folder):
            self.assertIn(f"cannot write {output}", self.refusal("html", path, "-o", output))
        self.assertEqual(list(self.folder.iterdir()), [path])


if __name__ == "__main__":
    unittest.main(verbosity=2)
