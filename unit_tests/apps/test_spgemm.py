"""The command spgemm."""

import unittest

from program import ARRAY, TYPES, ProgramTest, needs

VARIANTS = ["automatic", "merge", "hash", "bitmap", "dense", "recorded", "listed"]


def ones(rows, cols):
    return f"{rows} {cols} {rows * cols}\n" + "".join(f"{i + 1} {j + 1} 1\n" for i in range(rows) for j in range(cols))


class Spgemm(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("a.mtx", "2 2 4\n1 1 1\n1 2 2\n2 1 3\n2 2 -1\n")
        self.write("wide.mtx", "2 3 3\n1 3 2\n2 1 5\n2 3 1\n")

    def c(self, *arguments, **options):
        text = self.lacuna("spgemm", *arguments, "--check", "-o", "-", **options).stdout.decode()
        return ", ".join(text.splitlines()[1:])

    def test_products(self):
        self.write("mask.mtx", "2 3 2\n1 2 9\n1 3 0\n")
        for arguments, c in (
            (["a.mtx"], "2 2 4, 1 1 7, 1 2 0, 2 1 0, 2 2 7"),
            (["a.mtx", "--drop-zeros"], "2 2 2, 1 1 7, 2 2 7"),
            (["a.mtx", "wide.mtx"], "2 3 4, 1 1 10, 1 3 4, 2 1 -5, 2 3 5"),
            (["a.mtx", "wide.mtx", "--drop-below", "5"], "2 3 3, 1 1 10, 2 1 -5, 2 3 5"),
            (["a.mtx", "wide.mtx", "--mask", "mask.mtx"], "2 3 2, 1 2 0, 1 3 4"),
            (["wide.mtx", "--transpose-b"], "2 2 4, 1 1 4, 1 2 2, 2 1 2, 2 2 26"),
            (["wide.mtx", "--transpose-a"], "3 3 4, 1 1 25, 1 3 5, 3 1 5, 3 3 5"),
        ):
            with self.subTest(arguments=arguments):
                self.assertEqual(self.c(*arguments), c)

    def test_standard_input_is_read_once(self):
        self.assertEqual(self.c("-", stdin=b"1 1 1\n1 1 3\n"), "1 1 1, 1 1 9")
        self.assertEqual(self.c("a.mtx", "-", stdin=b"2 1 1\n1 1 2\n"), "2 1 2, 1 1 2, 2 1 6")
        self.assert_refused(["spgemm", "-", "-"], "cannot share standard input")

    @needs("complex_double")
    def test_either_factor_can_be_complex(self):
        self.write("z.mtx", ARRAY.format("complex") + "2 1\n0 1\n1 0\n")
        self.assertEqual(self.c("a.mtx", "z.mtx"), "2 1 2, 1 1 2 1, 2 1 -1 3")
        self.assertEqual(self.c("z.mtx", "--conjugate-transpose-a"), "1 1 1, 1 1 2 0")

    def test_the_report_describes_the_result_and_the_factors(self):
        report = self.report("spgemm", "a.mtx", "wide.mtx", "--plan", "--drop-below", "5")
        self.assertEqual((report["rows"], report["cols"], report["nnz"]), (2, 3, 3))
        self.assertEqual(report["b"], {"matrix": "wide.mtx", "rows": 2, "cols": 3, "nnz": 3})
        self.assertEqual((report["a"]["nnz"], report["plan"]["products"]), (4, 6))

    def test_every_variant_passes_the_check(self):
        for variant in VARIANTS:
            with self.subTest(variant=variant):
                report = self.report("spgemm", "gen:rmat:9", "--variant", variant, "--check", "--plan")
                self.assertTrue(report["check"]["passed"])
                self.assertEqual(sum(report["plan"]["rows_by_variant"].values()), 512)
                self.assertGreater(report["plan"]["rows_by_variant"].get(variant, 1), 0)

    @needs("float")
    def test_single_precision_on_the_host(self):
        options = ["--precision", "float", "--space", "host", "--drop-below", "0.5", "--check"]
        self.assertTrue(self.report("spgemm", "gen:mesh:8", *options)["check"]["passed"])

    def test_a_result_beyond_the_memory_is_refused(self):
        self.write("column.mtx", ones(1000000, 1))
        self.assert_refused(["spgemm", "column.mtx", "--transpose-b"], "64-bit offsets")
        if "double:64" in TYPES.split(","):
            self.assert_refused(["spgemm", "column.mtx", "--transpose-b"], "are free")

    def test_refusals_leave_the_output_alone(self):
        self.write("c.mtx", "kept")
        for arguments, cause in (
            (["wide.mtx"], "A is 2 x 3 and B is 2 x 3"),
            (["a.mtx", "missing.mtx"], "missing.mtx"),
            (["a.mtx", "--mask", "wide.mtx"], "the mask"),
            (["a.mtx", "--drop-below", "-1"], "drop_below"),
            (["a.mtx", "--max-extra-bytes", "1"], "max_extra_bytes"),
            (["a.mtx", "--variant", "heap"], "heap"),
        ):
            with self.subTest(arguments=arguments):
                self.assert_refused(["spgemm", *arguments, "-o", "c.mtx"], cause)
        self.assertEqual((self.folder / "c.mtx").read_text(), "kept")


if __name__ == "__main__":
    unittest.main(verbosity=2)
