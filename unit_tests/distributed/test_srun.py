"""Tasks of srun that have no variable of PMI. LACUNA_HIDDEN_LAUNCHER names the library of hidden_launcher.cpp."""

import json
import unittest

from launcher import BIN, RanksTest

AS_SRUN = """
export HIDDEN_PMIX_RANK=$PMIX_RANK SLURM_STEP_NUM_TASKS=2
unset PMIX_RANK OMPI_COMM_WORLD_SIZE
LD_PRELOAD=$LACUNA_HIDDEN_LAUNCHER exec "$@"
"""


class Srun(RanksTest):
    def test_tasks_that_mpi_can_join_work_together(self):
        result = self.launch(2, "sh", "-c", AS_SRUN, "sh", BIN / "lacuna", "spmv", "gen:mesh:3", "--check", "--json")
        self.assertEqual(json.loads(result.stdout)["ranks"], 2)


if __name__ == "__main__":
    unittest.main(verbosity=2)
