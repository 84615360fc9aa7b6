"""Configurations on the command line, and the command options."""

import json
import unittest
from pathlib import Path

from program import ARRAY, ProgramTest

MATRIX = "gen:poisson7:12"
PAGE = Path(__file__).resolve().parents[2] / "docs/options.md"


class Configurations(ProgramTest):
    def test_the_report_replays_the_solve(self):
        self.write("swap.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n2 1 2\n")
        for matrix, flags in ((MATRIX, []), (MATRIX, ["--solver", "gmres", "--smoother", "ilu0"]), ("swap.mtx", [])):
            with self.subTest(matrix=matrix, flags=flags):
                first = self.report("solve", matrix, *flags)
                self.write("replay.json", json.dumps(first["config"]))
                again = self.report("solve", matrix, "--config", "replay.json")
                self.assertEqual(first["config"]["version"], 1)
                for field in ("config", "iterations", "x_norm"):
                    self.assertEqual(again[field], first[field])

    def test_flags_and_assignments_change_the_file(self):
        self.write("c.json", '{"type": "gmres", "restart": 7, "preconditioner": {"type": "amg", "sweeps": 1}}')
        flags = ["--config", "c.json", "--set", "preconditioner.sweeps=3", "--solver", "cg", "--cycle", "w"]
        config = self.report("solve", *flags, MATRIX, "--degree", "9")["config"]
        child = config["preconditioner"]
        self.assertEqual((config["type"], config["restart"], child["sweeps"], child["cycle"]), ("cg", 7, 3, "w"))
        for name, expected in (("multigrid", 1), ("jacobi", None)):
            config = self.report("solve", MATRIX, "--config", "c.json", "--precond", name)["config"]
            self.assertEqual(
                (config["preconditioner"]["type"], config["preconditioner"].get("sweeps")), (name, expected)
            )

    def test_an_automatic_preconditioner_hands_its_options_on(self):
        weak, strong = (self.report("solve", "--set", f"preconditioner.sweeps={n}", MATRIX) for n in (1, 4))
        self.assertLess(strong["iterations"], weak["iterations"])

    def test_a_file_reads_the_same_however_it_was_saved(self):
        text = '{\n"type": "bicgstab", // a comment\n"preconditioner": "jacobi"\n}'
        for data in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), (text + "\n\n").encode()):
            (self.folder / "c.json").write_bytes(data)
            self.assertEqual(self.report("solve", MATRIX, "--config", "c.json")["solver"], "bicgstab")
            self.assertEqual(self.report("solve", MATRIX, "--config", "-", stdin=data)["preconditioner"], "jacobi")

    def test_a_bad_configuration_is_refused_before_the_matrix_is_read(self):
        for data, cause in (
            (b"", "c.json: the configuration is empty"),
            ('{"type": "cg"}'.encode("utf-16"), "UTF-16"),
            (b'{\n"type": "cg",\n}', "line 3"),
            (b'{"version": 2}', "reads version 1"),
            (b" \n" * 600000, "at most 1 MiB"),
            (b'{"preconditioner": {"strength": 1}}', "preconditioner.strength is no option"),
        ):
            (self.folder / "c.json").write_bytes(data)
            self.assert_refused(["solve", "missing.mtx", "--config", "c.json"], cause)
        self.assert_refused(["solve", MATRIX, "--config", "missing.json"], "missing.json")
        self.assert_refused(["solve", MATRIX, "--set", "preconditioner.sweeps=0"], "preconditioner.sweeps is 0")
        self.assert_refused(["solve", MATRIX, "--set", "sweeps"], "PATH=VALUE")
        self.assert_refused(["solve", MATRIX, "--rtol", "nan"], "--rtol")

    def test_the_output_replaces_neither_the_configuration_nor_the_vectors(self):
        self.write("c.json", "cg")
        self.write("modes.mtx", ARRAY.format("real") + "8 1\n" + "1\n" * 8)
        for flag, name in (("--config", "c.json"), ("--near-null", "modes.mtx")):
            self.assert_refused(["solve", "gen:poisson7:2", flag, name, "-o", name], flag)
        self.assert_refused(["solve", MATRIX, "--near-null", "modes.mtx"], "the near-null space has 8")

    def test_the_manual_lists_the_options_as_the_registry_does(self):
        listed = self.lacuna("options").stdout.decode()
        self.assertEqual(PAGE.read_text(encoding="utf-8").partition("\n## ")[2], listed.partition("## ")[2])
        multigrid = self.report("options")["preconditioners"]["multigrid"]
        self.assertEqual(multigrid["options"]["strength_threshold"]["default"], "0.25")


if __name__ == "__main__":
    unittest.main(verbosity=2)
