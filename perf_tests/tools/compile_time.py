#!/usr/bin/env python3
"""Times the compiler on a file that solves with multigrid CG, beside one that only includes Kokkos_Core.hpp.

Usage: compile_time.py BUILD_FOLDER, of a Ninja build that has the examples.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import List

TARGET_SECONDS = 3.0
REPETITIONS = 5


def command_for_example(build: Path) -> List[str]:
    """Ninja's own, which unlike that of compile_commands.json has the launcher of a CUDA Kokkos."""
    listed = subprocess.check_output(["ninja", "-C", str(build), "-t", "commands", "example_solve"], text=True)
    return next(shlex.split(line) for line in listed.splitlines() if "example_solve.dir" in line and " -c " in line)


def seconds_to_compile(compiler: List[str], source: Path, folder: Path) -> float:
    start = time.perf_counter()
    uncached = {**os.environ, "CCACHE_DISABLE": "1"}
    subprocess.run([*compiler, "-o", str(folder / "object.o"), "-c", str(source)], check=True, env=uncached)
    return time.perf_counter() - start


def main(build: Path) -> int:
    command = command_for_example(build)
    compiler = command[: command.index("-MD")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = (folder / "bare.cpp", Path(command[-1]))
        sources[0].write_text("#include <Kokkos_Core.hpp>\nint main() {}\n")
        times = [[seconds_to_compile(compiler, source, folder) for source in sources] for _ in range(REPETITIONS)]
    kokkos, lacuna = (statistics.median(column) for column in zip(*times))
    more = lacuna - kokkos
    print(f"Kokkos alone {kokkos:.2f} s, with a solve {lacuna:.2f} s: {more:.2f} s more, of {TARGET_SECONDS} allowed")
    return 0 if more <= TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
