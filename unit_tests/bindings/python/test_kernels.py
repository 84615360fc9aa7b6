"""Products, triangular solves and sweeps against dense NumPy, and the arrays that they take."""

import gc

import lacuna
import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from conftest import DTYPES, CuPy, PyTorch
from problems import FORMS, dominant, error, poisson, scattered, wholes

OPERATIONS = {"none": lambda A: A, "transpose": lambda A: A.T, "conjugate_transpose": lambda A: A.conj().T}


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("form", FORMS)
def test_products_are_exact_for_every_form_and_layout(kind, dtype, random, form, operation):
    A = scattered(random, 23, 31, dtype)
    dense = OPERATIONS[operation](A.toarray())
    plan = lacuna.SpmvPlan(kind.matrix(FORMS[form](A)), operation=operation)
    assert (plan.shape, plan.dtype) == (dense.shape, dtype)
    x = wholes(random, (2 * dense.shape[1], 3), dtype)
    on_device = kind.array(x)
    for part in (np.s_[::2, 0], np.s_[::2, :1], np.s_[::2], np.s_[: dense.shape[1]], np.s_[::2, :0]):
        np.testing.assert_array_equal(kind.host(plan @ on_device[part]), dense @ x[part], strict=True)
    np.testing.assert_array_equal(kind.host(plan @ kind.array(np.asfortranarray(x[::2]))), dense @ x[::2])
    y = wholes(random, dense.shape[0], dtype)
    out = kind.array(y)
    assert plan.apply(on_device[::2, 1], out, alpha=2, beta=-3) is out
    np.testing.assert_array_equal(kind.host(out), 2 * dense @ x[::2, 1] - 3 * y)


@pytest.mark.parametrize("form", FORMS)
def test_a_plan_computes_with_the_values_that_the_matrix_has_now(kind, random, form):
    A = dominant(random, 30)
    given = kind.matrix(FORMS[form](A))
    x = wholes(random, 30)
    product, lower = lacuna.SpmvPlan(given), lacuna.TriangularSolve(given)
    for factor in (2, 4):
        kind.values(given)[...] *= 2
        np.testing.assert_array_equal(kind.host(product @ kind.array(x)), factor * A @ x)
        assert error(kind.host(lower @ kind.array(factor * sp.tril(A) @ x)), x) < 1e-14
    product.update_values(kind.matrix(-A))
    with pytest.raises(lacuna.StructureError, match="build a new plan"):
        product.update_values(kind.matrix(dominant(random, 30)))
    np.testing.assert_array_equal(kind.host(product @ kind.array(x)), -A @ x)


def test_scipy_may_replace_or_sort_its_arrays_under_a_plan(random):
    A, x = dominant(random, 30), wholes(random, 30)
    given = FORMS["unsorted"](A)
    before = given.indices.copy()
    plan = lacuna.SpmvPlan(given)
    np.testing.assert_array_equal(given.indices, before)
    given.sum_duplicates()
    given.data = 2 * given.data
    np.testing.assert_array_equal(plan @ x, 2 * A @ x)
    given.data[0] = 0
    given.eliminate_zeros()
    with pytest.raises(lacuna.StructureError):
        plan @ x


@pytest.mark.parametrize("fixed_values", [False, True])
def test_a_matrix_that_was_replaced_may_be_changed_at_will(random, fixed_values):
    x = wholes(random, 900)
    for earlier in (False, True):
        first = poisson(30)
        plan = lacuna.SpmvPlan(first, fixed_values=fixed_values, expected_products=1)
        if earlier:
            plan.update_values(2 * poisson(30))
        first.data[:800] = 0
        first.eliminate_zeros()
        if not earlier:
            with pytest.raises(lacuna.StructureError):
                plan @ x
            plan.update_values(2 * poisson(30))
        np.testing.assert_array_equal(plan @ x, 2 * poisson(30) @ x)


def test_a_transposition_in_place_is_not_missed(kind, random):
    A, x = sp.coo_array(poisson(4) + sp.eye(16, k=1).multiply(poisson(4))), wholes(random, 16)
    given = kind.matrix(A)
    plan = lacuna.SpmvPlan(given)
    if isinstance(kind, PyTorch):
        given.t_()
    else:
        given.row, given.col = given.col, given.row
    np.testing.assert_array_equal(kind.host(plan @ kind.array(x)), A.T @ x)


def test_sorted_csr_is_not_copied(kind):
    for form in ("csr", "wide"):
        given = kind.matrix(FORMS[form](poisson(5)))
        # With the promise nothing looks for a change, so only shared values can show it.
        plan = lacuna.SpmvPlan(given, fixed_values=True, expected_products=1)
        kind.values(given)[...] = 0
        assert not kind.host(plan @ kind.array(np.ones(25))).any()


def test_a_plan_keeps_its_arrays_alive(kind, random):
    A, x = poisson(200), wholes(random, 200**2)
    plan = lacuna.SpmvPlan(kind.matrix(A), fixed_values=True, expected_products=1)
    for factor in (1, 2, 3):
        gc.collect()
        litter = [kind.array(np.full(A.nnz, -1, dtype)) for dtype in ("int32", "float64") * 4]
        np.testing.assert_array_equal(kind.host(plan @ kind.array(x)), factor * A @ x)
        del litter
        plan.update_values(kind.matrix((factor + 1) * A))


@pytest.mark.parametrize("form", ["bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("family", ["array", "matrix"])
def test_scipys_other_formats_and_whole_numbers_are_converted(random, form, family):
    A = poisson(4, "int64")
    given = getattr(sp, f"{form}_{family}")(A)
    np.testing.assert_array_equal(lacuna.SpmvPlan(given) @ list(range(16)), A @ np.arange(16.0), strict=True)
    square = lacuna.spgemm(given, given)
    assert type(square) is getattr(sp, f"csr_{family}")
    np.testing.assert_array_equal(square.toarray(), (A @ A).toarray())


@pytest.mark.parametrize("form", FORMS)
def test_sparse_products_are_exact_and_of_the_callers_kind(kind, dtype, random, form):
    A, B = scattered(random, 20, 30, dtype), scattered(random, 30, 10, dtype)
    C = lacuna.spgemm(kind.matrix(FORMS[form](A)), kind.matrix(B))
    gc.collect()
    kind.values(C)[...] *= 2
    np.testing.assert_array_equal(kind.host_matrix(C).toarray(), 2 * A.toarray() @ B.toarray(), strict=True)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (2, 3)])
def test_matrices_without_entries(kind, shape):
    A = sp.csr_array(shape)
    np.testing.assert_array_equal(
        kind.host(lacuna.SpmvPlan(kind.matrix(A)) @ kind.array(np.ones(shape[1]))), np.zeros(shape[0])
    )
    C = kind.host_matrix(lacuna.spgemm(kind.matrix(A), kind.matrix(sp.csr_array(A.T))))
    assert (C.shape, C.nnz) == ((shape[0], shape[0]), 0)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("unit_diagonal", [True, False])
def test_triangular_solves(kind, dtype, random, operation, lower, unit_diagonal):
    A, b = dominant(random, 16, dtype) / 32, wholes(random, (16, 3), dtype)
    plan = lacuna.TriangularSolve(kind.matrix(A), lower=lower, unit_diagonal=unit_diagonal, operation=operation)
    exact = scipy.linalg.solve_triangular(A.toarray(), b, list(OPERATIONS).index(operation), lower, unit_diagonal)
    assert error(kind.host(plan.apply(kind.array(b))), exact) < 100 * np.finfo(dtype).eps


@pytest.mark.parametrize("direction", ["forward", "backward", "symmetric"])
def test_sweeps_give_the_sequential_loop(kind, dtype, random, direction):
    A, b, guess = dominant(random, 20, dtype), wholes(random, 20, dtype), wholes(random, 20, dtype)
    dense, rows = A.toarray(), list(range(20))

    def swept(x):
        for i in {"forward": rows, "backward": rows[::-1], "symmetric": rows + rows[::-1]}[direction] * 2:
            x[i] += 1.25 * (b[i] - dense[i] @ x) / dense[i, i]
        return x

    plan = lacuna.GaussSeidel(kind.matrix(A), direction=direction, sweeps=np.int64(2), relaxation=1.25)
    x = kind.array(guess)
    plan.sweep(kind.array(b), x)
    bound = 1000 * np.finfo(dtype).eps
    assert error(kind.host(x), swept(guess)) < bound
    assert error(kind.host(plan @ kind.array(np.stack([-b, b], 1)))[:, 1], swept(0 * b)) < bound


def test_bad_input_is_refused_by_name(kind):
    A = poisson(3)
    plan, x = lacuna.SpmvPlan(kind.matrix(A)), kind.array(np.ones(9))
    three = kind.array(np.ones((9, 3), order="F"))
    outside = A.copy()
    outside.indices[-1] = 9
    gap = sp.csr_array(np.diag([1.0, 0, 1]))
    for raised, words, call in [
        (TypeError, "sparse", lambda: lacuna.SpmvPlan(kind.array(A.toarray()))),
        (TypeError, "complex128", lambda: plan @ kind.array(np.ones(9, complex))),
        (TypeError, "dense", lambda: plan @ kind.matrix(A)),
        (TypeError, "list", lambda: plan.apply(x, [0] * 9)),
        (lacuna.ShapeError, "8", lambda: plan @ x[:8]),
        (lacuna.ShapeError, r"\(1, 3, 3\)", lambda: plan @ x.reshape(1, 3, 3)),
        (lacuna.ShapeError, "overlap", lambda: plan.apply(x, x)),
        (lacuna.ShapeError, "overlap", lambda: lacuna.GaussSeidel(kind.matrix(A)).apply(three[:, :2], three[:, 1:])),
        (lacuna.ShapeError, "9", lambda: lacuna.spgemm(kind.matrix(A), kind.matrix(gap))),
        (lacuna.ArgumentError, "float32", lambda: plan.apply(x, kind.array(np.ones(9, "float32")))),
        (lacuna.ArgumentError, "contiguous", lambda: plan.apply(x, kind.array(np.ones(18))[::2])),
        (lacuna.ArgumentError, "out must be given", lambda: plan.apply(x, beta=1)),
        (lacuna.ArgumentError, "imaginary", lambda: plan.apply(x, alpha=1j)),
        (lacuna.ArgumentError, "transposed", lambda: lacuna.SpmvPlan(kind.matrix(A), operation="transposed")),
        (lacuna.ArgumentError, "relaxation", lambda: lacuna.GaussSeidel(kind.matrix(A), relaxation=2)),
        (lacuna.StructureError, "row 8 has column 9", lambda: lacuna.SpmvPlan(kind.matrix(outside))),
    ]:
        with pytest.raises(raised, match=words):
            call()
    with pytest.raises(lacuna.PivotError) as caught:
        lacuna.TriangularSolve(kind.matrix(gap))
    assert caught.value.row == 1


def test_read_only_and_unaligned_arrays_are_read_but_not_written(dtype, random):
    A, x = scattered(random, 9, 9, dtype), wholes(random, 9, dtype)
    A.data.flags.writeable = False
    plan = lacuna.SpmvPlan(A)
    for shift in (0, 1, dtype.itemsize // 2):
        shifted = np.frombuffer(bytes(shift) + x.tobytes(), dtype, offset=shift)
        np.testing.assert_array_equal(plan @ shifted, A @ x)
    with pytest.raises(TypeError):
        plan.apply(x, np.frombuffer(bytes(x.nbytes), dtype))


def test_pytorch_gradients_and_lazy_conjugates_are_not_lost(random):
    kind = PyTorch("cpu")
    x = kind.array(np.ones(9)).requires_grad_()
    plan = lacuna.SpmvPlan(kind.matrix(poisson(3)))
    with pytest.raises(TypeError, match="gradients"):
        plan @ x
    with kind.torch.no_grad():
        np.testing.assert_array_equal(kind.host(plan @ x), poisson(3) @ np.ones(9))
    if "complex128" in DTYPES:
        A, z = scattered(random, 9, 9, complex), wholes(random, 9, complex)
        np.testing.assert_array_equal(kind.host(lacuna.SpmvPlan(kind.matrix(A)) @ kind.array(z).conj()), A @ z.conj())


@pytest.mark.skipif(not lacuna.has_cuda, reason="built without CUDA")
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_work_is_ordered_on_the_callers_stream(library):
    kind = CuPy() if library == "cupy" else PyTorch("cuda")
    A = poisson(2000)
    plan = lacuna.SpmvPlan(kind.matrix(A))
    with (
        kind.cupy.cuda.Stream(non_blocking=True)
        if library == "cupy"
        else kind.torch.cuda.stream(kind.torch.cuda.Stream())
    ):
        x = kind.array(np.zeros(A.shape[0]))
        total = 0 * x
        for _ in range(100):
            x += 1
            total += plan @ x
        np.testing.assert_array_equal(kind.host(total), A @ np.full(A.shape[0], 5050.0))
    with pytest.raises(lacuna.ArgumentError, match="on the host"):
        plan @ np.ones(A.shape[0])
