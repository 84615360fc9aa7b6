"""Checks that each source of a unity build also compiles alone. Which ones share a batch depends on the options and on
the generator, so a source that leans on its neighbour's includes breaks only some users' builds.

Usage: compile_alone.py BUILD_FOLDER JOBS"""

from __future__ import annotations

import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compiles(command: list[str]) -> bool:
    return subprocess.run(command, check=False).returncode == 0


def commands_for(entry: dict[str, str], header: Path) -> list[list[str]]:
    """One for each source of a batch. If that uses Kokkos, its headers are precompiled."""
    words = shlex.split(entry["command"])
    compiler = words[: words.index("-o")]
    sources = re.findall(r'^#include "(.+)"', Path(entry["file"]).read_text(encoding="utf-8"), re.MULTILINE)
    if "-DKOKKOS_DEPENDENCE" in compiler and len(sources) > 3:
        header.write_text("#include <Kokkos_Core.hpp>\n", encoding="utf-8")
        subprocess.run([*compiler, "-c", str(header), "-o", f"{header}.gch"], check=True)
        compiler += ["-include", str(header)]
    return [[*compiler, "-fsyntax-only", source] for source in sources]


def main() -> None:
    build, jobs = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    batches = [entry for entry in entries if re.search(r"/(src|perf_tests)/.*Unity/.*\.cxx$", entry["file"])]
    if not batches:
        sys.exit(f"{build} holds no unity build")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        headers = [Path(folder, f"{number}.hpp") for number in range(len(batches))]
        commands = [command for some in pool.map(commands_for, batches, headers) for command in some]
        failed = [command[-1] for command, good in zip(commands, pool.map(compiles, commands)) if not good]
    if failed:
        sys.exit("These sources do not compile alone:\n" + "\n".join(failed))


if __name__ == "__main__":
    main()
