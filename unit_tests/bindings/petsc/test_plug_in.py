"""The PC and the KSP in an application that knows its x, and the files that PETSc itself reads and writes."""

import json
import os
import re
import unittest

from programs import InAFolder

PC = "-ksp_type cg -pc_type lacuna"
KSP = "-ksp_type lacuna"


class PlugIn(InAFolder):
    def run_with(self, ranks, options, fails=False):
        return self.with_plug_in(ranks, os.environ["LACUNA_APPLICATION"], options, fails=fails)

    def solves(self, ranks, options, most_iterations=30):
        """Returns the output, and the iterations of each step."""
        out = self.run_with(ranks, options)
        steps = re.findall(r"^step (\w+) (\w+) (\d+) (\S+)$", out, re.MULTILINE)
        more = {"-changes": 4, "-unannounced": 2, "-convected": 1}
        self.assertEqual(len(steps), 1 + sum(more.get(word, 0) for word in options.split()), out)
        for step, reason, iterations, error in steps:
            self.assertEqual(reason, "CONVERGED_RTOL", out)
            self.assertLess(float(error), 1 if step == "rough" else 1e-7, out)
            self.assertLessEqual(int(iterations), most_iterations, out)
        return out, {step: int(iterations) for step, _, iterations, _ in steps}

    def test_only_a_new_pattern_brings_a_new_set_up(self):
        for method, ranks, kind in [
            (PC, 1, "aij"),
            (PC, 1, "baij"),
            (PC, 3, "aij"),
            (PC, 2, "baij"),
            (KSP, 1, "baij"),
            (KSP, 3, "aij"),
            (KSP, 2, "sbaij -mat_ignore_lower_triangular"),
        ]:
            with self.subTest(method=method, ranks=ranks, kind=kind):
                out, iterations = self.solves(ranks, f"{method} -mat_type {kind} -changes -ksp_view")
                counts = re.findall(r"set-ups: (\d), refreshes of the values: (\d)", out)
                self.assertEqual([tuple(map(int, each)) for each in counts], [(1, 0), (1, 1), (1, 2), (2, 2), (2, 2)])
                self.assertLess(iterations["rough"], iterations["widened"] / 2)
                self.assertRegex(out, r"level +rows +entries.*\n +0 +1152 ")
                self.assertIn('"unknowns_per_node":2', out)

    def test_the_ksp_shares_a_sequential_matrix_and_never_solves_with_an_old_one(self):
        out, _ = self.solves(1, f"{KSP} -changes -ksp_reuse_preconditioner -ksp_view")
        self.assertIn("with PETSc's own values" if "on Cuda" not in out else "with a copy", out)

    def test_the_ksp_sees_a_change_that_the_state_of_the_matrix_does_not_show(self):
        for ranks in (1, 2):
            self.solves(ranks, f"{KSP} -unannounced")

    def test_the_pc_chooses_again_once_the_matrix_is_no_longer_symmetric(self):
        out, _ = self.solves(2, "-ksp_type gmres -pc_type lacuna -convected -ksp_view", most_iterations=60)
        self.assertIn("set-ups: 2", out)

    def test_a_preconditioner_may_outlive_its_matrix(self):
        out, _ = self.solves(1, f"{PC} -changes -ksp_reuse_preconditioner -ksp_view", most_iterations=70)
        self.assertEqual(out.count("set-ups: 1, refreshes of the values: 0"), 5)

    def test_singular_and_matrix_free_systems_and_empty_ranks(self):
        for method in (PC, KSP):
            for ranks, options in [(2, "-singular"), (2, "-matrix_free -changes"), (3, "-on_one_rank -changes")]:
                with self.subTest(method=method, options=options):
                    self.solves(ranks, f"{method} {options}", most_iterations=250 if "free" in options else 70)

    def test_dirichlet_rows_that_keep_their_columns_do_not_stall_cg_or_minres(self):
        for ranks, options in [(1, PC), (3, f"{PC} -ksp_initial_guess_nonzero"), (2, f"{PC} -ksp_type minres")]:
            with self.subTest(options=options):
                self.solves(ranks, f"{options} -dirichlet_rows -changes")

    def test_minres_gets_a_definite_preconditioner_for_a_saddle_point(self):
        out, _ = self.solves(2, "-ksp_type minres -pc_type lacuna -saddle_point -ksp_view", most_iterations=200)
        self.assertIn('"type":"schur"', out)

    def test_a_tree_and_its_keys_reach_both(self):
        (self.work / "pc.json").write_text('{"type": "multigrid", "coarse_rows": 7}')
        (self.work / "ksp.json").write_text('{"type": "bicgstab", "relative_tolerance": 1e-12}')
        options = "-pc_type lacuna -pc_lacuna_config pc.json -pc_lacuna_set sweeps=3,smoother=jacobi -ksp_view"
        for more in ("-ksp_type cg", f"{KSP} -ksp_lacuna_config ksp.json -ksp_rtol 0.1"):
            out, _ = self.solves(2, f"{options} {more}")
            tree = json.loads(re.search("configuration: (.*)", out)[1])
            self.assertEqual(tree["type"], "bicgstab" if KSP in more else "multigrid")
            tree = tree.get("preconditioner", tree)
            self.assertEqual((tree["coarse_rows"], tree["sweeps"], tree["smoother"]["type"]), (7, 3, "jacobi"))

    def test_a_solver_as_the_pc_solves(self):
        out = self.run_with(1, "-ksp_type preonly -pc_type lacuna -pc_lacuna_set type=cg,relative_tolerance=1e-11")
        self.assertLess(float(out.split()[-1]), 1e-7)

    def test_the_ksp_reports_as_petscs_own_do(self):
        out = self.run_with(2, f"{KSP} -ksp_max_it 3 -ksp_monitor")
        self.assertEqual(re.findall(r"(\d+) KSP Residual norm", out), ["0", "1", "2", "3"])
        self.assertIn("first DIVERGED_ITS 3", out)

    def test_errors_become_petscs_on_every_rank(self):
        for ranks, options, words in [
            (2, f"{PC} -pc_lacuna_config absent.json", "absent.json: cannot open"),
            (1, f"{PC} -pc_lacuna_set type=multigrid,sweep=2", "sweep"),
            (2, f"{PC} -pc_lacuna_set type=jacobi -zero_pivot", "rank 1"),
            (2, f"{KSP} -matrix_free -without_entries", "type shell has no entries"),
            (1, f"{KSP} -transpose", "transpose"),
            (1, f"{KSP} -ksp_monitor_true_residual", "cannot be seen"),
        ]:
            with self.subTest(options=options):
                # The launcher's words on the abort may land between PETSc's prefix and the message.
                self.assertRegex(self.run_with(ranks, options, fails=True), r"PETSC ERROR: [\s\S]*Lacuna: .*" + words)

    @unittest.skipUnless("LACUNA_PROGRAM" in os.environ, "built without the program")
    def test_a_dumped_system_is_solved_and_petsc_reads_the_answer(self):
        dump = "-ksp_view_mat binary:dump -ksp_view_rhs binary:dump::append"
        self.run_with(2, f"-ksp_type cg {dump}")
        ending = ".petsc64" if (self.work / "dump").read_bytes().startswith(bytes(4)) else ".petsc"
        program = os.environ["LACUNA_PROGRAM"]
        self.launch(1, program, "convert", "dump", "-o", "A" + ending)
        (self.work / ("A" + ending)).rename(self.work / "A.petsc")
        for ranks in (1, 3):
            self.launch(ranks, program, "solve", "dump", "--set", "relative_tolerance=1e-11", "-o", "x" + ending)
            (self.work / ("x" + ending)).rename(self.work / "x.petsc")
            of_matrix, of_x = map(float, re.search(r"distances (\S+) (\S+)", self.run_with(1, "-compare")).groups())
            self.assertEqual(of_matrix, 0)
            self.assertLess(of_x, 1e-7)


if __name__ == "__main__":
    unittest.main()
