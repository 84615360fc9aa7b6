"""A caller's sparse matrix as the compiled part takes it, and the dtypes that go with it."""

from __future__ import annotations

from . import _core
from ._libraries import SCALARS, Library, Sparse, library_of
from .errors import ShapeError


def common_dtype(*dtypes: str) -> str:
    """The scalar type that holds them all. Whole numbers alone give float64."""
    for dtype in dtypes:
        if dtype not in SCALARS and not dtype.startswith(("int", "uint", "bool", "float16", "bfloat16")):
            raise TypeError(f"the dtype {dtype} is none of {', '.join(SCALARS)}, and cannot be made one without a loss")
    scalars = set(dtypes).intersection(SCALARS)
    is_double = not scalars or not scalars.isdisjoint(("float64", "complex128"))
    return SCALARS[is_double + 2 * any(dtype.startswith("complex") for dtype in scalars)]


def library_of_matrix(A: Sparse) -> Library:
    library = library_of(A)
    if library is None or not library.is_sparse(A):
        raise TypeError(
            f"the matrix is of the type {type(A).__name__}, but must be a sparse one of SciPy, CuPy or PyTorch, "
            "as scipy.sparse.csr_array(A) or A.to_sparse_csr() makes it"
        )
    if len(A.shape) != 2:
        raise ShapeError(f"the matrix has the shape {tuple(A.shape)}, but needs two dimensions")
    return library


class Matrix:
    """It shares the arrays that it can, and otherwise can tell when the caller's have changed."""

    def __init__(self, A: Sparse, dtype: str | None = None, *, watched: bool = False, wide: bool = False) -> None:
        self.source = A
        self.library = library = library_of_matrix(A)
        self.dtype = dtype or common_dtype(library.dtype_of(A))
        if self.dtype not in SCALARS or common_dtype(self.dtype, library.dtype_of(A)) != self.dtype:
            raise TypeError(f"a matrix of {library.dtype_of(A)} cannot be worked on in {self.dtype}")
        self.shape = (int(A.shape[0]), int(A.shape[1]))
        self.csr = library.to_csr(A)
        offsets, columns, given = library.csr_arrays(self.csr)
        self.values = library.contiguous(given, self.dtype)
        arrays = [library.contiguous(each, library.dtype_of(each)) for each in (offsets, columns)] + [self.values]
        self.stream = library.stream(self.values)
        offsets, columns, values = map(library.export, arrays)
        self.compiled = _core.Matrix(self.stream, *self.shape, offsets, columns, values, wide)

        self._arrays = library.stored_arrays(A)
        is_shared = self.csr is A and self.values is given and self.compiled.shares_values
        self._snapshots = [library.copy(each) for each in self._arrays] if watched and not is_shared else []

    def has_other_indices(self) -> bool:
        """Whether the caller's matrix has replaced its indices, as SciPy does after it has written to them."""
        now = self.library.stored_arrays(self.source)
        return not all(map(self.library.is_same, now[1:], self._arrays[1:]))

    def is_stale(self) -> bool:
        """Whether the caller's matrix may differ from the compiled one."""
        now = self.library.stored_arrays(self.source)
        if not all(map(self.library.is_same, now, self._arrays)) or self.source.shape != self.shape:
            return True
        return bool(self._snapshots) and not all(map(self.library.are_equal, now, self._snapshots))
