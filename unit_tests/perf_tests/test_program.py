"""The benchmark program, and the report on what it writes. LACUNA_PROGRAM names the program."""

import json
import os
import subprocess
import unittest

from report_case import ReportCase, runs


class Program(ReportCase):
    def test_several_vectors_are_checked_in_both_layouts(self):
        for layout in ("columns", "rows"):
            command = [os.environ["LACUNA_PROGRAM"], "--matrix", "gen:mesh:5", "--vectors", "5", "--layout", layout]
            flags = ["--benchmark_repetitions=1", "--benchmark_min_time=0.001"]
            output = subprocess.run(command + flags, capture_output=True, text=True, check=True).stdout
            self.assertIn("spmv/mesh/lacuna ", output)

    def test_the_results_never_replace_a_matrix(self):
        matrix = self.folder / "a.partial"
        matrix.write_text("1 1 1\n1 1 2\n")
        for flags in (["-o", "./a.partial"], ["-o", "a"], ["--benchmark_out=a.partial"]):
            command = [os.environ["LACUNA_PROGRAM"], "--matrix", matrix, *flags]
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
            self.assertEqual(result.returncode, 2)
            self.assertIn("same file", result.stderr)
            self.assertEqual(matrix.read_text(), "1 1 1\n1 1 2\n")

    def test_a_folder_is_a_set_at_two_sizes_without_its_vectors_and_complex_matrices(self):
        banner = "%%MatrixMarket matrix coordinate {} general\n"
        (self.folder / "a.mtx").write_text(banner.format("real") + "2 2 3\n1 1 2\n2 1 1\n2 2 3\n")
        (self.folder / "a.rhs.mtx").write_text(banner.format("real") + "2 1 1\n1 1 2\n")
        (self.folder / "z.mtx").write_text(banner.format("complex") + "1 1 1\n1 1 2 1\n")
        command = [os.environ["LACUNA_PROGRAM"], "--fraction", "1e-5", "-o", self.folder / "run.json"]
        command += ["--benchmark_repetitions=1", "--benchmark_min_time=0.001", "--benchmark_filter=^spmv/.*:.*/lacuna"]
        subprocess.run(
            [*command, "--public", self.folder, "--engineering", self.folder], capture_output=True, check=True
        )
        results = json.loads((self.folder / "run.json").read_text())["benchmarks"]
        sizes = {"public:a": 3, "repeated:a": 9999999, "engineering:a": 3}
        expected = {f"spmv/{name}/lacuna{plan}": nnz for name, nnz in sizes.items() for plan in ("", "-fixed")}
        self.assertEqual({each["name"]: each["nnz"] for each in results}, expected)

        (self.folder / "empty").mkdir()
        result = subprocess.run(
            [*command, "--public", self.folder / "empty"], capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, 2)
        self.assertIn("has no matrix", result.stderr)

    def test_a_system_takes_its_load_and_its_tolerance_from_beside_it(self):
        rows = 400
        entries = [f"{i} {j} {2 if i == j else -1}" for i in range(1, rows + 1) for j in (i - 1, i) if j > 0]
        banner = "%%MatrixMarket matrix {}\n"
        head = banner.format("coordinate real symmetric") + f"{rows} {rows} {len(entries)}\n"
        (self.folder / "a.mtx").write_text(head + "\n".join(entries) + "\n")
        (self.folder / "a.rhs.mtx").write_text(banner.format("array real general") + f"{rows} 1\n" + "3\n" * rows)
        command = [os.environ["LACUNA_PROGRAM"], "--engineering", self.folder, "-o", self.folder / "run.json"]
        command += ["--benchmark_repetitions=1", "--benchmark_min_time=0.001", "--benchmark_filter=^(sys|time).*:a/lac"]
        errors = []
        for tolerance in (1e-2, 1e-9):
            (self.folder / "a.tolerance.mtx").write_text(banner.format("array real general") + f"1 1\n{tolerance}\n")
            subprocess.run(command, capture_output=True, check=True)
            results = json.loads((self.folder / "run.json").read_text())["benchmarks"]
            self.assertEqual([each["tolerance"] for each in results], [tolerance] * 3)
            errors.append(results[0]["error_in_x"])
        self.assertGreater(errors[0], 1e-9)
        self.assertLess(errors[1], 1e-9)

        (self.folder / "a.rhs.mtx").write_text(banner.format("array real general") + "1 1\n3\n")
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertIn("a.rhs.mtx is not one vector", result.stdout + result.stderr)

    def test_a_fraction_of_the_suite_shows_growth(self):
        for name, fraction in (("small.json", "1e-5"), ("large.json", "1e-4")):
            command = [os.environ["LACUNA_PROGRAM"], "--fraction", fraction, "-o", self.folder / name]
            flags = [
                "--benchmark_repetitions=1",
                "--benchmark_min_time=0.001",
                "--benchmark_filter=structure/(fem|cir)",
            ]
            subprocess.run(command + flags, capture_output=True, check=True)
        self.assertRegex(self.report("tables", self.folder / "large.json"), r"Operation, ms \| fem3 \| circuit")
        self.assertIn("| structure |", self.report("growth", self.folder / "small.json", self.folder / "large.json"))

    def test_the_program_writes_what_the_script_reads(self):
        path = self.folder / "measured.json"
        command = [os.environ["LACUNA_PROGRAM"], "--matrix", "gen:stencil7:4", "--repeat-to", "4000"]
        flags = ["--benchmark_repetitions=2", "--benchmark_min_time=0.001", f"--benchmark_out={path}"]
        subprocess.run(command + flags, capture_output=True, check=True)
        results = json.loads(path.read_text())
        self.assertGreater(float(results["context"]["copy_bytes_per_second"]), 0)
        ours = next(run for run in results["benchmarks"] if run["name"] == "spmv/stencil7/lacuna")
        self.assertEqual((ours["rows"], ours["nnz"]), (11 * 64, 11 * 352))

        text = self.report("tables", path)
        self.assertRegex(text, r"(?s)SpMV.*Lower solve.*Symmetric sweep.*Whole product.*Repeat")
        self.assertRegex(text, r"CG with multigrid.*\n.*\n\| stencil7 \| 704 \|")
        # This build may have no peer, so one is made up.
        peer = self.write("peer.json", runs("stencil7", "kk-stand-in", 1e-3))
        self.assertIn("(kk-stand-in)", self.report("tables", path, "--peer", peer))
        self.assertIn(": 0 slower, 0 faster.", self.report("compare", path, path, "--fail-on-regression"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
