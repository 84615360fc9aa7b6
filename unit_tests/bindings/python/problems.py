"""Matrices and vectors for the tests, in SciPy and NumPy."""

import numpy as np
import scipy.sparse as sp


def poisson(side, dtype="float64"):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    A = sp.csr_array(sp.kronsum(line, line), dtype=dtype)
    A.sum_duplicates()
    return A


def wholes(random, shape, dtype="float64"):
    """Small whole numbers, whose sums and products are exact."""
    parts = random.integers(-4, 5, (2, *np.atleast_1d(shape)))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def scattered(random, rows, cols, dtype="float64"):
    return sp.csr_array(wholes(random, (rows, cols), dtype) * (random.random((rows, cols)) < 0.2))


def dominant(random, rows, dtype="float64"):
    return sp.csr_array(scattered(random, rows, rows, dtype) + 3 * rows * sp.identity(rows, dtype))


def unsorted(A):
    """The same matrix with each row backwards, and each entry in two halves."""
    order = np.concatenate(
        [np.arange(end - 1, start - 1, -1) for start, end in zip(A.indptr, A.indptr[1:], strict=False)]
    )
    return sp.csr_array((np.repeat(A.data[order] / 2, 2), np.repeat(A.indices[order], 2), 2 * A.indptr), shape=A.shape)


def wide(A):
    A = A.copy()
    A.indices, A.indptr = A.indices.astype("int64"), A.indptr.astype("int64")
    return A


FORMS = {"csr": lambda A: A, "wide": wide, "unsorted": unsorted, "csc": sp.csc_array, "coo": sp.coo_array}


def error(x, exact):
    return np.linalg.norm(x - exact) / np.linalg.norm(exact)
