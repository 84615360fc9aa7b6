"""Building other projects as a user does. The environment names the build under test and its tools."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["LACUNA_BUILD"])
FEATURES = os.environ["LACUNA_FEATURES"].split(",")
VERSION = os.environ["LACUNA_VERSION"]
CMAKE = Path(os.environ["CMAKE"])
CTEST = CMAKE.with_name("ctest")
CPACK = CMAKE.with_name("cpack")


def run(*command, fails=False, **options):
    """Returns all that the command printed."""
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    if (result.returncode != 0) != fails:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stdout}")
    return result.stdout


def build_and_test(source, build, *arguments):
    """Returns what configuring and building printed."""
    printed = run(CMAKE, "-S", source, "-B", build, *arguments)
    printed += run(CMAKE, "--build", build, "--parallel", str(min(4, os.cpu_count())))
    run(CTEST, "--test-dir", build, "--output-on-failure", "--no-tests=error")
    return printed


class OutsideTheCheckout(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = Path(folder.name).resolve()
