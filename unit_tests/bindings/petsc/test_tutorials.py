"""PETSc's own tutorials, unmodified, with the installed plug-in: the same x as with PETSc's own preconditioners."""

import array
import math
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from programs import InAFolder

EXAMPLES = Path(os.environ.get("LACUNA_PETSC_EXAMPLES", os.environ["LACUNA_PETSC_PREFIX"] + "/share/petsc/examples"))
# The options of each, and those of the preconditioner that it is held against.
TUTORIALS = {
    "ksp/ksp/tutorials/ex2": ("-m 100 -n 100", "-pc_type gamg"),
    "ksp/ksp/tutorials/ex45": ("-da_grid_x 24 -da_grid_y 24 -da_grid_z 24", "-pc_type gamg"),
    "ksp/ksp/tutorials/ex56": ("-ne 11 -alpha 1e-3 -ksp_type cg", "-pc_type gamg"),
    "snes/tutorials/ex19": ("-da_refine 3 -lidvelocity 10 -grashof 100 -snes_rtol 1e-11", "-pc_type asm"),
}


class Tutorials(InAFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        install = [os.environ["CMAKE"], "--install", os.environ["LACUNA_BUILD"], "--prefix", cls.work / "prefix"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        (cls.plug_in,) = (cls.work / "prefix").rglob("liblacuna_petsc.so")
        for source in TUTORIALS:
            compiler = [os.environ["CC"], "-w", EXAMPLES / "src" / f"{source}.c", "-o", cls.work / Path(source).name]
            subprocess.run([*compiler, *os.environ["LACUNA_PETSC_FLAGS"].split("|")], check=True)

    def solved(self, source, ranks, options):
        """The iterations of all linear solves, and x."""
        kind = source.partition("/")[0]
        options += f" -ksp_rtol 1e-10 -ksp_converged_reason -{kind}_view_solution binary:x"
        out = self.with_plug_in(ranks, self.work / Path(source).name, options, self.plug_in)
        self.assertNotIn("DIVERGED", out)
        data = (self.work / "x").read_bytes()
        x = array.array("d", data[16 if data.startswith(bytes(4)) else 8 :])
        if sys.byteorder == "little":
            x.byteswap()
        return sum(map(int, re.findall(r"converged due to \w+ iterations (\d+)", out))), x

    def test_they_find_the_same_x_in_few_iterations(self):
        for source, (options, of_petsc) in TUTORIALS.items():
            # ex56 runs only on a cube of ranks.
            for ranks in (1, 8 if "ex56" in source else 4):
                theirs, expected = self.solved(source, ranks, f"{options} {of_petsc}")
                ours = ["-pc_type lacuna", "-ksp_type lacuna"]
                if "ex56" in source:
                    ours.append("-pc_type lacuna -use_mat_nearnullspace")
                if "ex45" in source:
                    ours.append("-pc_type lacuna -ksp_type cg")
                for method in ours:
                    with self.subTest(source=source, ranks=ranks, method=method):
                        iterations, x = self.solved(source, ranks, f"{options} {method}")
                        print(Path(source).name, ranks, method, iterations, "against", theirs)
                        self.assertLess(math.dist(x, expected), 1e-6 * math.hypot(*expected))
                        self.assertTrue(0 < iterations <= 1.5 * theirs, f"{iterations} against {theirs}")

    def test_another_preconditioner_is_chosen_where_multigrid_fails(self):
        source, options = "snes/tutorials/ex19", "-da_refine 4 -lidvelocity 100 -grashof 1e3 -snes_rtol 1e-11"
        _, expected = self.solved(source, 1, options + " -pc_type lu")
        _, x = self.solved(source, 1, options + " -pc_type lacuna")
        self.assertLess(math.dist(x, expected), 1e-6 * math.hypot(*expected))


if __name__ == "__main__":
    if not all((EXAMPLES / "src" / f"{source}.c").exists() for source in TUTORIALS):
        print(f"skipped: there are no tutorials under {EXAMPLES}; set LACUNA_PETSC_EXAMPLES to PETSc's sources")
        sys.exit(77)
    unittest.main()
