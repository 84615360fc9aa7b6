"""The subcommand `model` of the benchmark report."""

import unittest

from report_case import ReportCase, failure, runs, stencil_on_two_ranks


class Model(ReportCase):
    def setUp(self):
        super().setUp()
        self.path = self.write("run.json", stencil_on_two_ranks(), ranks="2")

    def test_the_default_network(self):
        # A corner has 101^3 - 100^3 = 30,301 ghosts. Its halo, 35 + 9.7 µs, hides behind the local 100 µs, so its
        # product takes 100 + 3 × 3.03. An inner rank has 61,208, and takes 130 + 19.6 + 3 × 6.12. The rest of an
        # iteration is 50 µs and two reductions, each of 10 µs and 3, 6, 8 or 10 steps of 5.
        self.assertIn(
            "| 1 | 1,000,000 | 0 | 100 | 150 | 100% |\n"
            "| 8 | 8,000,000 | 242,408 | 109 | 209 | 72% |\n"
            "| 64 | 64,000,000 | 489,664 | 168 | 298 | 50% |\n"
            "| 216 | 216,000,000 | 489,664 | 168 | 318 | 47% |\n"
            "| 1,000 | 1,000,000,000 | 489,664 | 168 | 338 | 44% |\n",
            self.report("model", self.path),
        )

    def test_another_network_is_used_and_stated(self):
        network = ["--latency-us", "1", "--network-gb-per-s", "2", "--reduction-step-us", "0"]
        text = self.report("model", self.path, *network)
        # 7 + 121.2 + 9.1 µs, then 50 + 2 × 10 more.
        self.assertIn("| 8 | 8,000,000 | 242,408 | 137 | 207 | 72% |", text)
        self.assertIn("latency = 1 µs a message, bandwidth = 2 GB/s, step = 0 µs", text)
        self.assertIn("n = 1,000,000, ghosts = 10,000, t_local = 100 µs, t_ghost_measured = 1.00 µs", text)

    def test_a_document_is_told_that_it_is_a_model(self):
        document = self.folder / "page.md"
        document.write_text("<!-- begin model -->\n<!-- end model -->")
        self.report("model", self.path, "--update", document, "model")
        self.assertIn("-->\n**This is a model, not a measurement.**", document.read_text(encoding="utf-8"))

    def test_it_needs_right_results_from_several_ranks(self):
        cases = [
            (runs("stencil27", "lacuna", 1, kernel="mpi_spmv"), "gen:stencil27 with 2 or more ranks"),
            ([{**record, "ghosts": 0} for record in stencil_on_two_ranks()], "no positive counter ghosts"),
            (stencil_on_two_ranks() + failure("stencil27", "lacuna", kernel="mpi_spmv"), "wrong result"),
        ]
        for benchmarks, message in cases:
            with self.subTest(message):
                self.assertIn(message, self.refusal("model", self.write("bad.json", benchmarks)))

    def test_a_network_must_move_something(self):
        self.assertIn("--network-gb-per-s", self.refusal("model", self.path, "--network-gb-per-s", "0"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
