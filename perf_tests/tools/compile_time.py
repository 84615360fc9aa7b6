"""Times the compiler on a file that solves with multigrid CG, beside one that only includes Kokkos_Core.hpp.

Usage: compile_time.py BUILD_FOLDER, of a build with the examples and a compile_commands.json.
"""

import json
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


def seconds_to_compile(compiler: List[str], source: Path, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*compiler, "-o", str(folder / "object.o"), "-c", str(source)], check=True)
    return time.perf_counter() - start


def compiler_of(command: str, build: Path) -> List[str]:
    """The command without its files, behind the launcher through which a CUDA Kokkos redirects it."""
    words = shlex.split(command)
    rules = (build / "CMakeFiles/rules.ninja").read_text().splitlines()
    rule = next(i for i, line in enumerate(rules) if line.startswith("rule CXX_COMPILER__example_solve"))
    line = next(line for line in rules[rule:] if line.lstrip().startswith("command ="))
    launcher = shlex.split(line.split("=", 1)[1].replace("${LAUNCHER}${CODE_CHECK}", "").split("$DEFINES")[0])[:-1]
    return launcher + words[: words.index("-o")]


def main(build: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    entry = next(each for each in entries if each["file"].endswith("examples/solve.cpp"))
    compiler = compiler_of(entry["command"], build)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bare = folder / "bare.cpp"
        bare.write_text("#include <Kokkos_Core.hpp>\nint main() {}\n")
        times = [[seconds_to_compile(compiler, file, folder) for file in (bare, Path(entry["file"]))] for _ in range(REPETITIONS)]
    kokkos, lacuna = (statistics.median(column) for column in zip(*times))
    print(f"Kokkos alone {kokkos:.2f} s, with a solve {lacuna:.2f} s: {lacuna - kokkos:.2f} s more; the target is {TARGET_SECONDS}")
    return 0 if lacuna - kokkos <= TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
