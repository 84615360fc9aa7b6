"""The example that counts triangles. LACUNA_PROGRAM names it."""

import itertools
import os
import random
import subprocess
import unittest


def run_on(text):
    return subprocess.run([os.environ["LACUNA_PROGRAM"], "-"], input=text, capture_output=True, text=True, check=False)


class Triangles(unittest.TestCase):
    def test_random_graphs_with_loops_weights_and_repeated_edges(self):
        for seed, vertices, count in ((1, 40, 400), (2, 90, 300), (3, 5, 0)):
            generator = random.Random(seed)
            listed = [(generator.randint(1, vertices), generator.randint(1, vertices)) for _ in range(count)]
            edges = {frozenset(edge) for edge in listed}
            expected = sum(
                all(frozenset(pair) in edges for pair in itertools.combinations(corners, 2))
                for corners in itertools.combinations(range(1, vertices + 1), 3)
            )
            text = f"{vertices} {vertices} {count}\n" + "".join(f"{i} {j} {i - j}\n" for i, j in listed)
            self.assertEqual(run_on(text).stdout, f"triangles: {expected}\n")

    def test_each_edge_listed_once_below_the_diagonal(self):
        self.assertEqual(run_on("3 3 3\n2 1\n3 1\n3 2\n").stdout, "triangles: 1\n")

    def test_a_bad_file_is_refused(self):
        result = run_on("2 2 1\n3 1 1\n")
        self.assertEqual((result.returncode, result.stdout), (1, ""))


if __name__ == "__main__":
    unittest.main(verbosity=2)
