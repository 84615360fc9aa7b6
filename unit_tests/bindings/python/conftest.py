"""Each test that takes `kind` runs on SciPy's arrays, and on those of PyTorch and CuPy where they are installed."""

import os
import warnings

import lacuna
import numpy as np
import pytest
import scipy.sparse as sp

NAMES = {"float": "float32", "double": "float64", "complex_float": "complex64", "complex_double": "complex128"}
TYPES = os.environ.get("LACUNA_TYPES", ",".join(NAMES)).replace(";", ",").split(",")
DTYPES = sorted({NAMES[entry.partition(":")[0]] for entry in TYPES})


class SciPy:
    def matrix(self, A):
        return A.copy()

    def array(self, x):
        return x.copy("K")

    def host(self, x):
        assert type(x) is np.ndarray
        return x

    def host_matrix(self, A):
        assert isinstance(A, sp.csr_array)
        return A

    def values(self, A):
        return A.data


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.sparse = pytest.importorskip("cupyx.scipy.sparse")

    def matrix(self, A):
        if A.format != "csr":
            return getattr(self.sparse, A.format + "_matrix")(getattr(sp, A.format + "_matrix")(A))
        return self.sparse.csr_matrix(tuple(map(self.cupy.asarray, (A.data, A.indices, A.indptr))), shape=A.shape)

    def array(self, x):
        return self.cupy.asarray(x)

    def host(self, x):
        assert type(x) is self.cupy.ndarray
        return x.get(order="A")

    def host_matrix(self, A):
        assert isinstance(A, self.sparse.csr_matrix)
        return sp.csr_array(A.get())

    def values(self, A):
        return A.data


class PyTorch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch")
        if device == "cuda" and not self.torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        self.device = device

    def matrix(self, A):
        warnings.filterwarnings("ignore", "Sparse .*(beta|invariant)")
        if A.format == "coo":
            return self.torch.sparse_coo_tensor(self.array(np.array([A.row, A.col])), self.array(A.data), A.shape)
        make = self.torch.sparse_csr_tensor if A.format == "csr" else self.torch.sparse_csc_tensor
        return make(*map(self.array, (A.indptr, A.indices, A.data)), A.shape, check_invariants=False)

    def array(self, x):
        return self.torch.from_numpy(x.copy("K")).to(self.device)

    def host(self, x):
        assert x.device.type == self.device
        return x.cpu().numpy()

    def host_matrix(self, A):
        return sp.csr_array(tuple(map(self.host, (A.values(), A.col_indices(), A.crow_indices()))), shape=A.shape)

    def values(self, A):
        return A._values() if A.is_sparse else A.values()


@pytest.fixture(params=["scipy", "torch", "cupy", "torch-cuda"])
def kind(request):
    if request.param in ("cupy", "torch-cuda") and not lacuna.has_cuda:
        pytest.skip("built without CUDA")
    makers = {"scipy": SciPy, "cupy": CuPy, "torch": lambda: PyTorch("cpu"), "torch-cuda": lambda: PyTorch("cuda")}
    return makers[request.param]()


@pytest.fixture(params=DTYPES)
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def random():
    return np.random.default_rng(7)
