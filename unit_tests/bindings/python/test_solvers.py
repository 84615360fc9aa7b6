"""Solves, judged by their error in x; preconditioners within other solvers; and the example."""

import importlib
import json
import pickle
import runpy
import sys
from pathlib import Path

import lacuna
import numpy as np
import pytest
import scipy.sparse as sp
from conftest import DTYPES, CuPy, PyTorch
from problems import FORMS, error, poisson, wholes


@pytest.mark.parametrize("form", FORMS)
def test_a_solve_finds_x(kind, dtype, random, form):
    A, exact = poisson(30, dtype), wholes(random, 900, dtype)
    x, result = lacuna.solve(kind.matrix(FORMS[form](A)), kind.array(A @ exact))
    assert kind.host(x).dtype == dtype
    assert error(kind.host(x), exact) < (1e-6 if np.finfo(dtype).bits == 64 else 1e-3)
    assert result and result.status == "converged" and 0 < result.iterations < 25
    assert result.residual_norm == pytest.approx(np.linalg.norm(A @ (exact - kind.host(x))), rel=0.2)
    assert len(result.history) == result.iterations + 1 and result.history[0] == pytest.approx(1)
    assert result.config["preconditioner"]["type"] == "multigrid" and "operator complexity" in result.explanation


def test_a_solve_works_in_the_dtype_that_holds_both(dtype, random):
    A, exact = poisson(8, "int32"), wholes(random, 64, dtype)
    x, _ = lacuna.solve(A, (A @ exact).astype(dtype))
    assert x.dtype == np.result_type(dtype, "float64") and error(x, exact) < 1e-7
    assert error(lacuna.solve(A, list(A @ np.arange(64)))[0], np.arange(64)) < 1e-7


def test_every_form_of_a_configuration_replays_the_solve(random, tmp_path):
    A, b = poisson(20), wholes(random, 400)
    x, result = lacuna.solve(A, b, {"type": "gmres", "restart": np.int32(7), "preconditioner": "ilu0"})
    file = tmp_path / "solver.json"
    file.write_text(json.dumps(result.config))
    for config in (result.config, file.read_text(), file):
        np.testing.assert_array_equal(lacuna.solve(A, b, config)[0], x)
    assert lacuna.Solver(A, "bicgstab").config["type"] == "bicgstab"
    with pytest.raises(lacuna.ArgumentError, match=r"preconditioner\.sweep"):
        lacuna.solve(A, b, {"preconditioner": {"type": "multigrid", "sweep": 2}})
    with pytest.raises(OSError, match="absent"):
        lacuna.solve(A, b, tmp_path / "absent.json")


def test_a_solve_that_does_not_converge_raises_and_keeps_its_x(kind, random):
    A, b = poisson(20), wholes(random, 400)
    config = {"type": "cg", "preconditioner": "none", "max_iterations": 10}
    with pytest.raises(lacuna.ConvergenceError, match="^iteration_limit after 10 iterations") as caught:
        lacuna.solve(kind.matrix(A), kind.array(b), config)
    x, result = lacuna.solve(kind.matrix(A), kind.array(b), config, check=False)
    assert not result and not result.converged
    copied = pickle.loads(pickle.dumps(caught.value))
    np.testing.assert_array_equal(kind.host(copied.x), kind.host(x))
    assert (copied.result.config, copied.result.history) == (result.config, result.history)
    with pytest.raises(lacuna.ConvergenceError, match="^column 1: not_finite"):
        lacuna.solve(kind.matrix(A), kind.array(np.stack([b, b * np.nan], 1)))


@pytest.mark.parametrize("columns", [0, 1, 3, 11])
@pytest.mark.parametrize("order", "CF")
def test_several_right_hand_sides_and_guesses(kind, random, columns, order):
    A, exact = poisson(20), wholes(random, (400, columns))
    solver, b = lacuna.Solver(kind.matrix(A)), kind.array(np.asarray(A @ exact, order=order))
    x, result = solver.solve(b)
    np.testing.assert_allclose(kind.host(x), exact, atol=1e-5)
    assert [len(each.history) - 1 for each in result.columns] == [each.iterations for each in result.columns]
    assert len(result.columns) == columns
    guess = kind.array(exact + 1e-5)
    again, nearer = solver.solve(b, guess)
    np.testing.assert_array_equal(kind.host(guess), exact + 1e-5)
    np.testing.assert_allclose(kind.host(again), exact, atol=5e-6)
    assert nearer.iterations < result.iterations or columns == 0


@pytest.mark.parametrize("form", FORMS)
def test_a_solver_follows_its_matrix(kind, random, form):
    A, exact = poisson(20), wholes(random, 400)
    given, b = kind.matrix(FORMS[form](A)), kind.array(A @ exact)
    solver = lacuna.Solver(given)
    kind.values(given)[...] *= 4
    assert error(kind.host(solver.solve(b)[0]), exact / 4) < 1e-6
    solver.update_values(kind.matrix(2 * A))
    assert error(kind.host(solver.solve(b)[0]), exact / 2) < 1e-6


def test_a_monitor_sees_each_iteration_and_can_end_the_solve(random):
    A, b = poisson(20), wholes(random, 400)
    solver, seen = lacuna.Solver(A), []
    with pytest.raises(ZeroDivisionError):
        solver.solve(b, monitor=lambda iteration, _: 1 / (iteration - 2))
    with pytest.raises(lacuna.Error, match="the solver that is calling it"):
        solver.solve(b, monitor=lambda *_: solver.solve(b))
    _, result = solver.solve(b, monitor=lambda *now: seen.append(now))
    assert seen == list(enumerate(result.history))


def test_coordinates_and_modes_help_with_elasticity(kind, random):
    skfem, models = pytest.importorskip("skfem"), pytest.importorskip("skfem.models.elasticity")
    mesh = skfem.MeshQuad.init_tensor(np.linspace(0, 20, 161), np.linspace(0, 1, 9))
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementQuad1()))
    free = mesh.p[0] > 0
    kept = np.flatnonzero(np.repeat(free, 2))
    A, points = sp.csr_array(models.linear_elasticity().assemble(basis)[kept][:, kept]), mesh.p.T[free]
    exact = wholes(random, len(kept))
    modes = np.stack(
        [np.tile([1, 0], len(points)), np.tile([0, 1], len(points)), (points[:, ::-1] * [-1, 1]).ravel()], 1
    )
    steps = []
    for given in ({}, {"coordinates": points}, {"near_null_space": kind.array(modes)}):
        x, result = lacuna.solve(kind.matrix(A), kind.array(A @ exact), {"relative_tolerance": 1e-12}, **given)
        assert error(kind.host(x), exact) < 1e-5
        steps.append(result.iterations)
    assert max(steps[1:]) < 0.7 * steps[0]
    with pytest.raises(lacuna.ShapeError, match="each node"):
        lacuna.Solver(kind.matrix(A), coordinates=mesh.p.T)


def test_null_spaces_and_fields_reach_the_solver(kind, random):
    K = poisson(12)
    scales = sp.diags(1.0 + np.arange(144) % 3)
    singular = sp.csr_array(scales @ (K - sp.diags(K @ np.ones(144))) @ scales)
    null, exact = 1 / scales.diagonal(), wholes(random, 144)
    x = kind.host(lacuna.solve(kind.matrix(singular), kind.array(singular @ exact), null_space=null)[0])
    assert error(x + null * (null @ (exact - x)) / (null @ null), exact) < 1e-6
    with pytest.raises(lacuna.ArgumentError, match="set_null_space"):
        lacuna.Solver(kind.matrix(K), null_space=null)

    B = sp.eye(40, 144, 3)
    coupled, exact = sp.csr_array(sp.bmat([[K, B.T], [-B, sp.identity(40)]])), wholes(random, 184)
    x, result = lacuna.solve(kind.matrix(coupled), kind.array(coupled @ exact), fields=[0] * 144 + [1] * 40)
    assert result.config["preconditioner"]["type"] == "schur" and error(kind.host(x), exact) < 1e-6


@pytest.mark.parametrize("name", [None, "multigrid", "chebyshev", "gauss_seidel", "ilu0", "ic0", "gmres"])
def test_a_preconditioner_serves_the_solvers_of_scipy_and_cupy(kind, random, name):
    if isinstance(kind, PyTorch):
        pytest.skip("PyTorch has no such solvers")
    linalg = importlib.import_module(("cupyx." if isinstance(kind, CuPy) else "") + "scipy.sparse.linalg")
    A, exact = poisson(40), wholes(random, 1600)
    given = kind.matrix(A)

    def iterations(M):
        steps = []
        x, status = linalg.cg(given, kind.array(A @ exact), M=M, callback=steps.append)
        assert status == 0 and error(kind.host(x), exact) < 1e-2
        return len(steps)

    M = lacuna.Preconditioner(given, name)
    assert isinstance(M.as_linear_operator(), linalg.LinearOperator)
    assert iterations(M) == iterations(M.as_linear_operator()) < 0.6 * iterations(None)


def test_a_preconditioner_is_applied_once(kind, random):
    A, b = poisson(6), wholes(random, (36, 2))
    for config, expected in [("jacobi", b / 4), ({"preconditioner": "jacobi"}, b / 4), ("none", b)]:
        np.testing.assert_array_equal(
            kind.host(lacuna.Preconditioner(kind.matrix(A), config) @ kind.array(b)), expected
        )
    if "float32" in DTYPES:
        single = lacuna.Preconditioner(kind.matrix(A.astype("float32")), "jacobi")
        np.testing.assert_array_equal(kind.host(single @ kind.array(b)), b / 4)


def test_the_example_solves_and_plots(tmp_path, monkeypatch):
    for needed in ("skfem", "matplotlib"):
        pytest.importorskip(needed)
    monkeypatch.setattr(sys, "argv", ["poisson.py", "--refinements", "5", "--plot", str(tmp_path / "u.png")])
    names = runpy.run_path(str(Path(__file__).parents[3] / "examples/python/poisson.py"))
    assert error(names["u"][names["free"]], np.linalg.solve(names["A"].toarray(), names["b"])) < 1e-7
    assert (tmp_path / "u.png").read_bytes().startswith(b"\x89PNG")
