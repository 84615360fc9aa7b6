"""The commands info, convert and spmv, and what all commands share."""

import gzip
import math
import os
import subprocess
import unittest
from xml.etree import ElementTree

from program import ARRAY, PROGRAM, ProgramTest, needs

SYMMETRIC = "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n3 1 -0.5\n1 1 2\n3 3 0\n"
EXPANDED = "%%MatrixMarket matrix coordinate real general\n3 3 4\n1 1 2\n1 3 -0.5\n3 1 -0.5\n3 3 0\n"
FORMATS = ["csr", "coo", "ell", "dia", "sell", "hyb", "bsr"]


class CommandLine(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("a.mtx", SYMMETRIC)

    def test_info(self):
        report = self.report("info", "a.mtx")
        self.assertEqual([report[key] for key in ("rows", "cols", "nnz", "stored_zeros", "diagonals")], [3, 3, 4, 1, 3])
        self.assertEqual((report["row_length"]["min"], report["row_length"]["max"]), (0, 2))
        self.assertEqual((report["symmetric"], report["skew_symmetric"]), (True, False))
        self.assertEqual(
            report["bytes"], {"csr": 64, "coo": 64, "ell": 72, "dia": 86, "sell": 796, "hyb": 72, "bsr": 86}
        )
        self.assertEqual((report["file"]["entries"], report["plan"]["format"]), (3, "csr"))
        self.assertRegex(self.lacuna("info", "a.mtx").stdout.decode(), r"\nrow length max +2\n")

    def test_convert_expands_sorts_and_compresses(self):
        self.assertEqual(self.report("convert", "a.mtx", "-o", "b.mtx.gz")["nnz"], 4)
        self.assertEqual(gzip.decompress((self.folder / "b.mtx.gz").read_bytes()).decode(), EXPANDED)
        self.lacuna("convert", "a.mtx", "-o", "a.mtx")
        self.assertEqual((self.folder / "a.mtx").read_text(), EXPANDED)

    def test_convert_by_way_of_each_format_loses_nothing(self):
        sizes = self.report("info", "a.mtx")["bytes"]
        for name in FORMATS:
            with self.subTest(format=name):
                report = self.report("convert", "a.mtx", "--via", name, "-o", "b.mtx", "--check")
                self.assertEqual((report["via"]["format"], report["via"]["bytes"]), (name, sizes[name]))
                self.assertEqual((self.folder / "b.mtx").read_text(), EXPANDED)

    def test_spmv_in_each_format_plain_and_transposed(self):
        self.write("wide.mtx", "2 3 3\n1 1 4\n1 3 7\n2 3 1\n")
        for name in [*FORMATS, "short_csr", "sliced_dia"]:
            for flags, y in (([], "2 1\n11\n1\n"), (["--transpose"], "3 1\n4\n0\n8\n")):
                with self.subTest(format=name, flags=flags):
                    report = self.report("spmv", "wide.mtx", "--format", name, *flags, "--check", "-o", "y.mtx")
                    stored = "csr" if name in ("coo", "hyb") else name
                    self.assertEqual((report["format"], report["rows"], report["cols"]), (stored, 2, 3))
                    self.assertEqual((self.folder / "y.mtx").read_text(), ARRAY.format("real") + y)

    @needs("complex_double")
    def test_only_the_conjugate_transpose_conjugates(self):
        self.write("c.mtx", ARRAY.format("complex") + "1 1\n1 2\n")
        for flag, y in (("--transpose", b"1 2\n"), ("--conjugate-transpose", b"1 -2\n")):
            self.assertTrue(self.lacuna("spmv", "c.mtx", flag, "--check", "-o", "-").stdout.endswith(y))

    def test_the_plan_explains_itself(self):
        plan = self.report("info", "gen:stencil7:8", "--expected-products", "2")["plan"]
        self.assertIn("within 2 products", plan["reason"])
        self.assertEqual(plan["traffic_bytes"], {"csr": 3200 * 12 + 512 * 20})
        tuned = self.report("spmv", "gen:stencil7:8", "--tune", "--check")
        self.assertEqual(tuned["format"], min(tuned["timed_seconds"], key=tuned["timed_seconds"].get))

    def test_spy_draws_each_entry(self):
        self.lacuna("info", "a.mtx", "--spy", "a.svg")
        image = ElementTree.parse(self.folder / "a.svg").getroot()
        self.assertEqual(image.get("viewBox"), "0 0 3 3")
        outlines = [path.get("d") for path in image.iter("{http://www.w3.org/2000/svg}path")]
        self.assertEqual(outlines, ["M0 0h1v1H0zM2 0h1v1H2zM0 2h1v1H0zM2 2h1v1H2z"])
        self.write("none.mtx", "%%MatrixMarket matrix coordinate real general\n0 0 0\n")
        for matrix, box in (("gen:chains:4000", "0 0 400 400"), ("none.mtx", "0 0 1 1")):
            self.assertEqual(
                ElementTree.fromstring(self.lacuna("info", matrix, "--spy", "-").stdout).get("viewBox"), box
            )

    def test_pipes(self):
        for text in (SYMMETRIC.encode(), gzip.compress(SYMMETRIC.encode())):
            self.assertEqual(self.lacuna("convert", "-", "-o", "-", stdin=text).stdout.decode(), EXPANDED)

    def test_an_open_file_is_appended_to(self):
        self.write("log", "earlier\n")
        with (self.folder / "log").open("a") as log:
            command = [PROGRAM, "convert", "a.mtx", "-o", "/dev/stderr"]
            subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=log, check=True)
        self.assertEqual((self.folder / "log").read_text(), "earlier\n" + EXPANDED)

    def test_spmv(self):
        self.assertAlmostEqual(self.report("spmv", "a.mtx")["y_norm"], math.hypot(1.5, 0.5), places=14)
        self.write("x.txt", "1\n10\n100\n")
        self.lacuna("spmv", "a.mtx", "--x", "x.txt", "-o", "y.mtx")
        self.assertEqual((self.folder / "y.mtx").read_text(), ARRAY.format("real") + "3 1\n-48\n0\n-0.5\n")

    @needs("complex_double")
    def test_a_complex_matrix_or_vector_makes_the_product_complex(self):
        self.write("x.mtx", ARRAY.format("complex") + "3 1\n0 1\n0 0\n2 0\n")
        y = self.lacuna("spmv", "a.mtx", "--x", "x.mtx", "-o", "-", "--check").stdout.decode().split("\n", 2)
        self.assertEqual(y[0] + "\n", ARRAY.format("complex"))
        self.assertEqual([float(part) for part in y[2].split()], [-1, 2, 0, 0, 0, -0.5])
        self.assertEqual(self.report("spmv", "x.mtx")["scalar"], "complex_double")

    @needs("float")
    def test_single_precision(self):
        report = self.report("spmv", "gen:mesh:8", "--precision", "float", "--check")
        self.assertEqual(report["scalar"], "float")
        self.assertTrue(1e-9 < report["check"]["max_error"] < 1e-4)

    @needs("float")
    def test_a_long_row_is_held_to_the_rounding_of_its_format(self):
        self.write("long.mtx", ARRAY.format("real") + "1 300000\n" + "0.1\n" * 300000)
        for name, error in (("csr", 3), ("ell", 300)):
            check = self.report("spmv", "long.mtx", "--precision", "float", "--format", name, "--check")["check"]
            self.assertLess(check["max_error"], error)

    @needs("float")
    def test_a_failed_check_gives_status_1(self):
        # The sum overflows in single precision but not in the reference.
        self.write("big.mtx", "1 2 2\n1 1 3e38\n1 2 3e38\n")
        self.assertFalse(self.report("spmv", "big.mtx", "--precision", "float", "--check", status=1)["check"]["passed"])

    def test_every_command_checks_itself_in_each_space(self):
        self.write("repeats.mtx", "2 3 4\n2 3 0.1\n1 2 nan\n2 3 0.2\n2 3 0.3\n")
        for command in (["info"], ["spmv"], ["convert", "-o", "out.mtx"]):
            for matrix, space in (("gen:rmat:11", "device"), ("gen:rmat:11", "host"), ("repeats.mtx", "device")):
                with self.subTest(command=command, matrix=matrix, space=space):
                    check = self.report(*command, matrix, "--check", "--space", space)["check"]
                    self.assertTrue(check["passed"])
                    self.assertLess(check["max_error"], 1e-9)
                    self.assertGreater(min(check["seconds"], check["reference_seconds"]), 0)

    def test_any_file_name_stays_text_in_json(self):
        name = 'é "quoted"\n\\.mtx'
        self.write(name, SYMMETRIC)
        self.assertEqual(self.report("info", name)["matrix"], name)
        self.write(os.fsdecode(b"\xff.mtx"), SYMMETRIC)
        self.assertEqual(self.report("info", b"\xff.mtx")["matrix"], "\ufffd.mtx")

    def test_bad_input_gives_status_2_and_one_line(self):
        self.write("zero.mtx", "2 2 1\n0 1 5\n")
        self.write("short.txt", "1\n2\n")
        self.write("y.mtx", "old")
        for arguments, cause in (
            ([], "must be info, convert, spmv, spgemm, symgs, trsv, solve, options or topology"),
            (["multiply", "a.mtx"], "not 'multiply'"),
            (["info"], "matrix is required"),
            (["convert", "a.mtx"], "--output is required"),
            (["info", "a.mtx", "--space", "moon"], "moon"),
            (["info", "a.mtx", "--fast"], "--fast"),
            (["info", "missing.mtx"], "missing.mtx: cannot open"),
            (["info", "-"], "standard input:1: the file is empty"),
            (["info", "gen:stencil7"], "needs a whole size"),
            (["info", "gen:rmat:40"], "32-bit indices"),
            (["convert", "zero.mtx", "-o", "y.mtx"], "zero.mtx:2: the row index is 0"),
            (["spmv", "a.mtx", "--x", "short.txt", "-o", "y.mtx"], "short.txt: x has 2 elements, but the matrix has 3"),
            (["spmv", "a.mtx", "--x", "short.txt", "--transpose"], "3 rows and is transposed"),
            (["spmv", "a.mtx", "--format", "jad"], "no format 'jad'; the formats are auto, csr"),
            (["spmv", "gen:rmat:15", "--format", "ell"], "passes the padding limit of 8"),
            (["convert", "a.mtx", "--via", "dia", "--padding-limit", "1", "-o", "y.mtx"], "would take 86 bytes"),
            (["convert", "a.mtx", "--via", "auto", "-o", "y.mtx"], "auto not in"),
            (["convert", "a.mtx", "--via", "coo", "--padding-limit", "0.5", "-o", "y.mtx"], "limit of 0.5"),
            (["info", "a.mtx", "--block-size", "0"], "block_size is 0"),
            (["info", "a.mtx", "--spy", "no/a.svg"], "no/a.svg: cannot write"),
            (["spmv", "a.mtx", "-o", "no/y.mtx"], "no/y.mtx: cannot write"),
            (["spmv", "a.mtx", "-o", "-", "--json"], "cannot share standard output"),
        ):
            with self.subTest(arguments=arguments):
                self.assert_refused(arguments, cause)
        self.assertEqual((self.folder / "y.mtx").read_text(), "old")

    def test_help_and_version(self):
        self.assertIn(b"gen:FAMILY:SIZE", self.lacuna("--help").stdout)
        self.assertIn(b"--precision", self.lacuna("spmv", "--help").stdout)
        self.assertRegex(self.lacuna("--version").stdout, rb"lacuna \d+\.\d+\.\d+\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
