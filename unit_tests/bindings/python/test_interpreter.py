"""Threads, signals, forks and the end of the interpreter."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lacuna
import numpy as np
import pytest
from problems import error, poisson, wholes

HERE = Path(__file__).parent
START = """
import atexit, os, threading, time
import numpy as np
import scipy.sparse as sp
import lacuna
A = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(10**6, 10**6), format="csr")
b = A @ np.ones(A.shape[0])
# It needs half a million iterations.
endless = {"type": "cg", "preconditioner": "none", "max_iterations": 10**9}
"""


def started(code, before=""):
    command = [HERE.parents[2] / "scripts/with-runtime", sys.executable, "-B", "-c", before + START + code]
    environment = dict(os.environ, OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive")
    return subprocess.Popen(
        command, cwd=HERE, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def outcome(process):
    try:
        return (*process.communicate(timeout=60), process.returncode)
    finally:
        process.kill()


def test_ctrl_c_ends_a_solve_and_the_solver_still_serves():
    process = started("""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
solver = lacuna.Solver(A, endless)
threading.Timer(0.5, lambda: print("solving", flush=True)).start()
try:
    solver.solve(b)
except KeyboardInterrupt:
    print(solver.solve(b, np.ones(len(b)))[1].status)
""")
    # The timer's thread can print only if the solve has released the GIL.
    assert process.stdout.readline() == "solving\n"
    process.send_signal(signal.SIGINT)
    assert outcome(process) == ("converged\n", "", 0)


@pytest.mark.parametrize(
    "code",
    [
        "kept = lacuna.Solver(A), lacuna.SpmvPlan(A), lacuna.spgemm(A, A), lacuna.solve(A, b)",
        "cycle = [lacuna.Preconditioner(A)]; cycle.append(cycle); import ctypes;"
        "ctypes.pythonapi.Py_IncRef(ctypes.py_object(cycle))",
        "threading.Thread(target=lacuna.solve, args=(A, b, endless), daemon=True).start(); time.sleep(0.5)",
        "plan = lacuna.SpmvPlan(A);"
        "threading.Thread(target=lambda: all((plan @ b).size for _ in iter(int, 1)), daemon=True).start()",
    ],
)
def test_the_interpreter_exits_cleanly(code):
    assert outcome(started(code)) == ("", "", 0)


def test_an_exit_handler_can_still_solve():
    handler = "import atexit; atexit.register(lambda: print(solver.solve(b)[1].status))"
    assert outcome(started("solver = lacuna.Solver(A)", handler)) == ("converged\n", "", 0)


def test_a_forked_process_is_told_and_does_not_hang():
    out, _, status = outcome(
        started("""
lacuna.solve(A, b)
if os.fork() == 0:
    try:
        lacuna.solve(A, b)
        print("solved on one thread, with no need to spawn")
    except lacuna.Error as error:
        print(error)
else:
    os.wait()
""")
    )
    assert "spawn" in out and status == 0


def test_threads_may_share_a_solver_or_have_their_own(kind, random):
    A, exact = poisson(40), wholes(random, 1600)
    shared, together = lacuna.Solver(kind.matrix(A)), threading.Barrier(4)

    def errors(number):
        together.wait()
        solvers = [shared if number % 2 else lacuna.Solver(kind.matrix(A)) for _ in range(6)]
        return [error(kind.host(each.solve(kind.array(number * A @ exact))[0]), number * exact) for each in solvers]

    with ThreadPoolExecutor(4) as pool:
        assert np.max(list(pool.map(errors, range(1, 5)))) < 1e-6
