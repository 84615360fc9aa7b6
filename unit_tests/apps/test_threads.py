"""The program where OpenMP grants fewer threads than are asked for."""

import os
import unittest
from unittest import mock

from program import ProgramTest


class FewerThreads(ProgramTest):
    def test_the_results_are_right(self):
        asked = {"KOKKOS_NUM_THREADS": str(os.cpu_count() + 2), "OMP_WAIT_POLICY": "passive"}
        for name, value in (
            ("OMP_THREAD_LIMIT", "1"),
            ("OMP_THREAD_LIMIT", "2"),
            ("OMP_DYNAMIC", "true"),
            ("OMP_MAX_ACTIVE_LEVELS", "0"),
        ):
            for command in ("symgs", "solve"):
                with self.subTest(f"{command} {name}={value}"), mock.patch.dict(os.environ, {**asked, name: value}):
                    self.assertEqual(self.report(command, "gen:stencil7:20", "--check")["rows"], 8000)


if __name__ == "__main__":
    unittest.main(verbosity=2)
