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


def hierarchy():
    """Eight ranks of 8,000 rows. Each level has an eighth of the rows of the one before."""
    counters = {"rows": 64000, "local_rows": 8000, "solver_iterations": 10, "update_us": 30}
    for depth, level in enumerate([(64000, 8, 3, 400, 7, 100), (8000, 8, 7, 200, 7, 40), (1000, 1, 0, 0, 0, 0)]):
        names = ("rows", "ranks", "neighbors", "bytes", "prolongator_neighbors", "prolongator_bytes")
        counters.update({f"level{depth}_{name}": value for name, value in zip(names, level)})
    return runs("cube", "lacuna", 900, kernel="mpi_amg", **counters) + runs(
        "cube", "local_alone", 5000, kernel="mpi_amg", local_rows=8000, solver_iterations=10
    )


class MultigridModel(ReportCase):
    def setUp(self):
        super().setUp()
        self.path = self.write("run.json", hierarchy(), ranks="8")

    def test_the_counts_of_an_iteration_are_tabled(self):
        # Five products and two transfers on the finest level, and four and two on the next.
        counted = "| 0 | 64,000 | 8 | 3 | 400 | 7 | 100 | 29 | 2,200 |\n"
        counted += "| 1 | 8,000 | 8 | 7 | 200 | 7 | 40 | 42 | 880 |\n"
        for command in ("tables", "model"):
            self.assertIn(counted, self.report(command, self.path))

    def test_the_prediction_for_the_counted_size(self):
        # The third level has 1,000 rows on 3 ranks: 6 exchanges of 2 messages, with 880 × (1/3)^(2/3) = 423 bytes.
        # In all, 19 exchanges of 20 µs, 83 messages of 5 µs, and two reductions of 20 + 3 × 5 µs.
        self.assertIn(
            "| 1 | 8,000 | 3 | 0 | 0 | 500 | 100% |\n| 8 | 64,000 | 4 | 83 | 3,503 | 1,365 | 37% |\n",
            self.report("model", self.path),
        )

    def test_another_gpu_can_be_given(self):
        text = self.report("model", self.path, "--rows-per-gpu", "64000", "--iteration-us", "700")
        self.assertIn("| 1 | 64,000 | 4 | 0 | 0 | 700 | 100% |", text)
        self.assertIn("go together", self.refusal("model", self.path, "--iteration-us", "700"))

    def test_boomeramg_is_its_peer(self):
        peer = self.write("hypre.json", runs("cube", "hypre-a", 2100, kernel="mpi_amg", rows=64000))
        self.assertIn("2.1 (hypre-a) | **2.00** |", self.report("tables", self.path, "--peer", peer))


if __name__ == "__main__":
    unittest.main(verbosity=2)
