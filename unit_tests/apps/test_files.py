"""What the commands do with their files: outputs that would do harm, and inputs that could mislead."""

import itertools
import os
import subprocess
import unittest

from program import ARRAY, PROGRAM, ProgramTest, needs

MATRIX = "2 2 4\n1 1 2\n1 2 1\n2 1 1\n2 2 4\n"
LOWER = "2 2 3\n1 1 2\n2 1 1\n2 2 4\n"
VECTOR = "3\n5\n"
WRITERS = [["spmv"], ["spgemm"], ["symgs"], ["trsv", "--lower"], ["solve"]]


class Outputs(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, text in (("a.mtx", MATRIX), ("m.mtx", MATRIX), ("v.txt", VECTOR)):
            self.write(name, text)

    def files(self):
        return {path.name: path.read_text() for path in self.folder.iterdir() if path.is_file()}

    def test_no_input_is_overwritten(self):
        cases = [([*command, "a.mtx", "-o", "a.mtx"], "the matrix") for command in WRITERS]
        cases += [
            (["info", "a.mtx", "--spy", "a.mtx"], "the matrix"),
            (["spgemm", "a.mtx", "m.mtx", "-o", "m.mtx"], "the second matrix"),
            (["spgemm", "a.mtx", "--mask", "m.mtx", "-o", "m.mtx"], "--mask"),
            (["trsv", "a.mtx", "--upper", "--b", "v.txt", "-o", "v.txt"], "--b"),
            (["spmv", "a.mtx", "--x", "v.txt", "-o", "v.txt"], "--x"),
        ]
        for command, flag in itertools.product(("symgs", "solve"), ("--b", "--x")):
            cases.append(([command, "a.mtx", flag, "v.txt", "-o", "v.txt"], flag))
        before = self.files()
        for arguments, name in cases:
            with self.subTest(arguments=arguments):
                self.assert_refused(arguments, f"the output is the same file as {name}")
                self.assertEqual(self.files(), before)

    def test_a_file_is_known_under_any_name(self):
        (self.folder / "soft").symlink_to("a.mtx")
        (self.folder / "here").symlink_to(".")
        os.link(self.folder / "a.mtx", self.folder / "hard")
        for name in ("./a.mtx", self.folder / "a.mtx", f"../{self.folder.name}/a.mtx", "here/a.mtx", "soft", "hard"):
            with self.subTest(name=name):
                self.assert_refused(["spmv", "a.mtx", "-o", name], "same file")
                self.assert_refused(["spmv", name, "-o", "a.mtx"], "same file")
        self.assertEqual(self.files()["a.mtx"], MATRIX)

    def test_a_redirected_file_is_known_too(self):
        for arguments, stream, mode in (
            (["solve", "-", "-o", "a.mtx"], "stdin", "r"),
            (["solve", "a.mtx", "-o", "-"], "stdout", "a"),
            (["convert", "a.mtx", "-o", "-"], "stdout", "a"),
        ):
            with self.subTest(arguments=arguments), (self.folder / "a.mtx").open(mode) as file:
                options = {"cwd": self.folder, "stderr": subprocess.PIPE, stream: file}
                result = subprocess.run([PROGRAM, *arguments], check=False, **options)
                self.assertEqual((result.returncode, self.files()["a.mtx"]), (2, MATRIX))
                self.assertIn(b"same file", result.stderr)

    def test_a_copy_of_an_input_is_replaced_and_convert_works_in_place(self):
        self.lacuna("spmv", "a.mtx", "-o", "m.mtx")
        self.assertEqual(self.files()["m.mtx"], ARRAY.format("real") + "2 1\n3\n5\n")
        self.lacuna("convert", "a.mtx", "-o", "./a.mtx")
        self.assertEqual(self.files()["a.mtx"], "%%MatrixMarket matrix coordinate real general\n" + MATRIX)

    def test_an_output_that_cannot_be_written_fails_before_the_matrix_is_opened(self):
        (self.folder / "dangling").symlink_to("no/x.mtx")
        before = self.files()
        cases = [[*command, "-o", "no/x.mtx"] for command in (*WRITERS, ["convert"])] + [["info", "--spy", "no/a.svg"]]
        cases += [["solve", "-o", name] for name in (".", "a.mtx/x", "dangling", "x" * 300, "", "/dev/fd/99")]
        for arguments in cases:
            with self.subTest(arguments=arguments):
                self.assert_refused([*arguments, "missing.mtx"], "cannot write")
        self.assertEqual(self.files(), before)

    def test_the_early_check_leaves_no_trace(self):
        before = self.files()
        for name in ("m.mtx", "new.mtx.gz"):
            self.assert_refused(["solve", "missing.mtx", "-o", name], "missing.mtx: cannot open")
        self.assertEqual(self.files(), before)

    def test_a_named_pipe_is_opened_once(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen([PROGRAM, "spmv", "a.mtx", "-o", "pipe"], cwd=self.folder, stdout=subprocess.PIPE) as run:
            self.addCleanup(run.kill)
            text = (self.folder / "pipe").read_text()
            run.communicate(timeout=60)
        self.assertEqual(text, ARRAY.format("real") + "2 1\n3\n5\n")


class Inputs(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, text in (("a.mtx", MATRIX), ("lower.txt", LOWER), ("v.txt", VECTOR)):
            self.write(name, text)

    def result(self, *arguments):
        """The numbers after the size line."""
        return [float(each) for each in self.lacuna(*arguments, "-o", "-").stdout.split(b"\n", 2)[2].split()]

    def test_one_triangle_with_no_banner_needs_its_symmetry(self):
        commands = [["info"], ["convert", "-o", "out"], ["spmv"], ["symgs"], ["solve"], ["spgemm"]]
        for command in (*commands, ["spgemm", "a.mtx"], ["spgemm", "gen:chains:2", "--mask"]):
            with self.subTest(command=command):
                self.assert_refused([*command, "lower.txt"], "--symmetry")
                self.assertGreaterEqual(self.report(*command, "lower.txt", "--symmetry", "general")["nnz"], 3)
        for command in commands:
            self.assertEqual(self.report(*command, "lower.txt", "--symmetry", "symmetric")["nnz"], 4)
        for symmetry, x in (("symmetric", [1, 1]), ("general", [1.5, 0.875])):
            solved = self.result("solve", "lower.txt", "--b", "v.txt", "--symmetry", symmetry)
            self.assertEqual([round(each, 7) for each in solved], x)
        self.assert_refused(["info", "a.mtx", "--symmetry", "symmetric"], "lists (1, 2) as well as (2, 1)")
        self.assert_refused(["info", "lower.txt", "--symmetry", "lower"], "lower not in")

    def test_trsv_takes_a_triangle_as_it_is(self):
        self.assertEqual(self.result("trsv", "lower.txt", "--lower", "--b", "v.txt"), [1.5, 0.875])
        mirrored = self.result("trsv", "lower.txt", "--upper", "--b", "v.txt", "--symmetry", "symmetric")
        self.assertEqual(mirrored, [0.875, 1.25])

    def test_the_header_from_pandas_is_named(self):
        self.write("series.csv", "0\n1.5\n2.5\n")
        for command in (["solve", "--b"], ["spmv", "--x"], ["symgs", "--x"], ["trsv", "--lower", "--b"]):
            self.assert_refused([*command, "series.csv", "a.mtx"], "first line is a header")
        for text in ("0.5\n1\n2\n", "0\n1\n2\n3\n", ARRAY.format("real") + "3 1\n0\n1\n2\n"):
            self.write("long.txt", text)
            self.assertNotIn(b"header", self.lacuna("solve", "a.mtx", "--b", "long.txt", status=2).stderr)
        self.write("zero_first.txt", "0\n1\n")
        self.assertEqual(self.result("spmv", "a.mtx", "--x", "zero_first.txt"), [1, 4])

    @needs("float")
    def test_what_single_precision_cannot_hold_is_refused(self):
        self.write("tiny.txt", "1e-50\n3e-51\n")
        self.write("huge.txt", "1e50\n1\n")
        self.write("row.mtx", "2 2 4\n1 1 2\n1 2 1\n2 1 1e-50\n2 2 4e-50\n")
        for arguments, cause in (
            (["solve", "a.mtx", "--b", "tiny.txt"], "tiny.txt:1: all of b is out of range"),
            (["symgs", "a.mtx", "--b", "tiny.txt"], "all of b is out of range"),
            (["spmv", "a.mtx", "--x", "tiny.txt"], "all of x is out of range"),
            (["solve", "a.mtx", "--b", "huge.txt"], "too large for single precision"),
            (["solve", "row.mtx"], "row.mtx:4: row 2 of the matrix is out of range"),
            (["spgemm", "a.mtx", "row.mtx"], "row 2 of the matrix is out of range"),
        ):
            with self.subTest(arguments=arguments):
                self.assert_refused([*arguments, "--precision", "float"], cause)
        self.assertEqual(self.result("trsv", "a.mtx", "--lower", "--unit-diagonal", "--b", "tiny.txt")[0], 1e-50)
        self.write("mixed.txt", "1e-50\n1\n")
        self.assertEqual(self.result("spmv", "a.mtx", "--x", "mixed.txt", "--precision", "float"), [1, 4])


if __name__ == "__main__":
    unittest.main(verbosity=2)
