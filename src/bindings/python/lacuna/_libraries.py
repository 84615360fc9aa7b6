"""What differs between NumPy with SciPy, CuPy and PyTorch. Each is imported only once an array of it is seen."""

from __future__ import annotations

import importlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core

Array: TypeAlias = Any
"""A dense array of NumPy or CuPy, or a tensor of PyTorch."""
Sparse: TypeAlias = Any
"""A sparse array or matrix of SciPy or CuPy, or a sparse tensor of PyTorch."""

SCALARS = ("float32", "float64", "complex64", "complex128")


class CsrArrays(NamedTuple):
    offsets: Array
    columns: Array
    values: Array


class Library(ABC):
    """Its functions take arrays of its own. A dtype is given by its name."""

    name: str

    @abstractmethod
    def is_sparse(self, A: Array) -> bool: ...

    @abstractmethod
    def to_csr(self, A: Sparse) -> Sparse:
        """A itself if it is in CSR."""

    @abstractmethod
    def csr_arrays(self, csr: Sparse) -> CsrArrays: ...

    @abstractmethod
    def stored_arrays(self, A: Sparse) -> tuple[Array, ...]:
        """Those through which A can be changed in place, the values first."""

    @abstractmethod
    def make_csr(self, like: Sparse, shape: tuple[int, int], arrays: CsrArrays) -> Sparse: ...

    @abstractmethod
    def dtype_of(self, x: Array) -> str: ...

    @abstractmethod
    def contiguous(self, x: Array, dtype: str, by_columns: bool = False) -> Array:
        """x itself if it serves."""

    @abstractmethod
    def from_host(self, x: object, like: Array) -> Array: ...

    @abstractmethod
    def empty(self, like: Array, rows: int) -> Array:
        """With the columns, the order and the dtype of a contiguous array."""

    @abstractmethod
    def copy(self, x: Array) -> Array: ...

    @abstractmethod
    def are_equal(self, x: Array, y: Array) -> bool: ...

    @abstractmethod
    def export(self, x: Array) -> object:
        """For the compiled part, with no wait for a stream."""

    @abstractmethod
    def stream(self, x: Array) -> _core.Stream | None:
        """The current one of the array's device."""

    @abstractmethod
    def is_same(self, x: Array, y: Array) -> bool:
        """Whether two of the `stored_arrays` are one array."""

    def linear_operator_type(self) -> Any:
        return importlib.import_module("scipy.sparse.linalg").LinearOperator


class _OfThread(threading.local):
    """Threads cannot share an instance of Kokkos on a GPU, whose reductions all leave their results in one place."""

    def __init__(self) -> None:
        self.streams: dict[int, _core.Stream] = {}


_of_thread = _OfThread()


def _stream_of(device: int, handle: int, owner: object) -> _core.Stream:
    """An instance of Kokkos is costly to make, so the latest few are kept."""
    streams = _of_thread.streams
    found = streams.get(handle)
    if found is None:
        _core.start(device)
        for old in list(streams)[:-31]:
            del streams[old]
        found = streams[handle] = _core.Stream(handle, owner)
    return found


class _NumPy(Library):
    def __init__(self, dense: Any = np) -> None:
        self.name = dense.__name__
        self.dense = dense
        self.names = {np.dtype(name): name for name in (*SCALARS, "int32", "int64")}

    def is_sparse(self, A: Array) -> bool:
        return hasattr(A, "tocsr")

    def to_csr(self, A: Sparse) -> Sparse:
        return A.tocsr()

    def csr_arrays(self, csr: Sparse) -> CsrArrays:
        entries = csr.nnz
        return CsrArrays(csr.indptr, csr.indices[:entries], csr.data[:entries])

    def stored_arrays(self, A: Sparse) -> tuple[Array, ...]:
        kind = A.format
        if kind in ("csr", "csc", "bsr"):
            return A.data, A.indices, A.indptr
        return (A.data, A.row, A.col) if kind == "coo" else (A.data, A.offsets) if kind == "dia" else ()

    def is_same(self, x: Array, y: Array) -> bool:
        return x is y

    def make_csr(self, like: Sparse, shape: tuple[int, int], arrays: CsrArrays) -> Sparse:
        offsets, columns, values = arrays
        product = type(like)((values, columns, offsets), shape=shape)
        product.has_canonical_format = True
        return product

    def dtype_of(self, x: Array) -> str:
        return self.names.get(x.dtype) or str(x.dtype.name)

    def contiguous(self, x: Array, dtype: str, by_columns: bool = False) -> Array:
        flags = x.flags
        is_dense = flags.f_contiguous or (flags.c_contiguous and not by_columns)
        if is_dense and self.names.get(x.dtype) == dtype and self._is_aligned(x):
            return x
        return self.dense.array(x, dtype, order="F")

    def _is_aligned(self, x: Array) -> bool:
        """Kokkos aligns a complex number to its whole size, and NumPy to half of it."""
        return bool(x.flags.aligned and (x.base is None or x.dtype.kind != "c" or x.ctypes.data % x.itemsize == 0))

    def from_host(self, x: object, like: Array) -> Array:
        return self.dense.asarray(x)

    def empty(self, like: Array, rows: int) -> Array:
        if like.ndim == 1:
            return self.dense.empty(rows, like.dtype)
        return self.dense.empty((rows, *like.shape[1:]), like.dtype, "F" if like.flags.f_contiguous else "C")

    def copy(self, x: Array) -> Array:
        return x.copy("K")

    def are_equal(self, x: Array, y: Array) -> bool:
        return bool(self.dense.array_equal(x, y))

    def export(self, x: Array) -> object:
        return x

    def stream(self, x: Array) -> _core.Stream | None:
        return None


class _CuPy(_NumPy):
    def __init__(self) -> None:
        super().__init__(importlib.import_module("cupy"))

    def _is_aligned(self, x: Array) -> bool:
        return bool(x.data.ptr % x.itemsize == 0)

    def export(self, x: Array) -> object:
        return x.__dlpack__(stream=-1)

    def stream(self, x: Array) -> _core.Stream | None:
        if not _core.has_cuda:
            return None
        current = self.dense.cuda.get_current_stream(x.device.id)
        return _stream_of(x.device.id, current.ptr, current)

    def linear_operator_type(self) -> Any:
        return importlib.import_module("cupyx.scipy.sparse.linalg").LinearOperator


class _PyTorch(Library):
    name = "torch"

    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        self.to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
        self.names = {getattr(self.torch, name): name for name in (*SCALARS, "int32", "int64")}

    def is_sparse(self, A: Array) -> bool:
        return A.layout is not self.torch.strided

    def to_csr(self, A: Sparse) -> Sparse:
        if A.dense_dim() > 0:
            raise TypeError("the matrix has a dense dimension, but must be sparse in both")
        self._require_no_gradient(A)
        return A if A.layout is self.torch.sparse_csr else A.to_sparse_coo().to_sparse_csr()

    def csr_arrays(self, csr: Sparse) -> CsrArrays:
        return CsrArrays(csr.crow_indices(), csr.col_indices(), csr.values())

    def stored_arrays(self, A: Sparse) -> tuple[Array, ...]:
        return (A._values(), A._indices()) if A.is_sparse else (A.values(),)

    def is_same(self, x: Array, y: Array) -> bool:
        return bool(x.data_ptr() == y.data_ptr() and x.shape == y.shape)

    def make_csr(self, like: Sparse, shape: tuple[int, int], arrays: CsrArrays) -> Sparse:
        offsets, columns, values = arrays
        is_narrow = like.crow_indices().dtype == offsets.dtype
        index = offsets.dtype if is_narrow else self.torch.int64
        return self.torch.sparse_csr_tensor(offsets.to(index), columns.to(index), values, shape, check_invariants=False)

    def dtype_of(self, x: Array) -> str:
        return self.names.get(x.dtype) or str(x.dtype).removeprefix("torch.")

    def contiguous(self, x: Array, dtype: str, by_columns: bool = False) -> Array:
        if self.names.get(x.dtype) != dtype:
            x = x.to(getattr(self.torch, dtype))
        # DLPack knows nothing of the flags by which a tensor is conjugated or negated lazily.
        if x.is_conj() or x.is_neg():
            x = x.resolve_conj().resolve_neg()
        if x.ndim == 2 and (by_columns or not x.is_contiguous()):
            return x.T.contiguous().T
        return x.contiguous()

    def from_host(self, x: object, like: Array) -> Array:
        return self.torch.as_tensor(np.asarray(x), device=like.device)

    def empty(self, like: Array, rows: int) -> Array:
        if like.ndim == 1:
            return like.new_empty(rows)
        columns = like.shape[1]
        return like.new_empty((columns, rows)).T if like.T.is_contiguous() else like.new_empty((rows, columns))

    def copy(self, x: Array) -> Array:
        return x.clone()

    def are_equal(self, x: Array, y: Array) -> bool:
        return bool(self.torch.equal(x, y))

    def export(self, x: Array) -> object:
        self._require_no_gradient(x)
        if x.is_conj() or x.is_neg():
            raise TypeError("an output must not be a conjugated or negated view")
        return self.to_dlpack(x)

    def stream(self, x: Array) -> _core.Stream | None:
        if not (_core.has_cuda and x.is_cuda):
            return None
        current = self.torch.cuda.current_stream(x.device)
        return _stream_of(x.device.index, current.cuda_stream, current)

    def _require_no_gradient(self, x: Array) -> None:
        if x.requires_grad and self.torch.is_grad_enabled():
            raise TypeError("Lacuna records no gradients; detach() the tensor, or work under torch.no_grad()")


_BY_MODULE: dict[str, Callable[[], Library]] = {
    "numpy": _NumPy,
    "scipy": _NumPy,
    "cupy": _CuPy,
    "cupyx": _CuPy,
    "torch": _PyTorch,
}
_by_type: dict[type, Library] = {}


def library_of(x: object) -> Library | None:
    """That of an array, dense or sparse, which may be of a subclass."""
    kind = type(x)
    if kind not in _by_type:
        modules = [base.__module__.partition(".")[0] for base in kind.__mro__]
        known = [_BY_MODULE[name] for name in modules if name in _BY_MODULE]
        if not known:
            return None
        _by_type[kind] = known[0]()
    return _by_type[kind]
