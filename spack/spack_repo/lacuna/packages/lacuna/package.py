# Spack runs this file on the cluster's Python, which may be as old as 3.6.
from pathlib import Path
from typing import List

from spack.package import (
    SkipTest,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    extends,
    filter_file,
    license,
    requires,
    run_after,
    variant,
    version,
    which,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

# Those that Kokkos's package knows and the kernels can run on. NVIDIA's earlier GPUs lack a warp's match and sleep.
CUDA_ARCHS = ("70", "72", "75", "80", "86", "87", "89", "90", "100", "120")
AMDGPU_TARGETS = ("gfx906", "gfx908", "gfx90a", "gfx940", "gfx942", "gfx1030", "gfx1100")
# Intel's others have no double precision, or teams of only 256 lanes.
INTEL_GPU_ARCHS = ("intel_xehp", "intel_pvc")


class Lacuna(CMakePackage, CudaPackage, ROCmPackage):
    """Sparse linear algebra on Kokkos: formats, SpMV, SpGEMM, exact Gauss-Seidel, Krylov methods and algebraic
    multigrid, for GPUs and CPUs, with the same bits on every run."""

    # The clone that this file lies in. `package_attributes` in packages.yaml can name another.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=True, description="Run on all of the host's threads")
    variant("sycl", default=False, description="Run on an Intel GPU")
    variant("intel_gpu_arch", default="intel_pvc", values=INTEL_GPU_ARCHS, when="+sycl", description="The Intel GPU")
    variant("kokkos-kernels", default=False, description="Share matrices with Kokkos Kernels, and offer its ILU(k)")
    variant("mpi", default=False, description="Build the distributed matrices, and run the programs on several ranks")
    variant("metis", default=False, when="+mpi", description="Partition a poorly numbered matrix with METIS")
    variant("superlu", default=True, description="The direct solver and ILUT, from SuperLU")
    variant("hwloc", default=True, description="Describe the host through HWLOC")
    variant("shared", default=True, description="Build shared libraries")
    variant("complex", default=True, description="Compile the complex scalars as well as float and double")
    variant("offsets64", default=True, description="Compile 64-bit offsets as well as 32-bit ones")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("petsc", default=False, description="Build the plug-in that gives PETSc -pc_type lacuna")
    variant("python", default=False, description="Build the Python package")
    variant("cli", default=True, description="Build the programs lacuna and lacuna_hpcg")
    variant("perf_tests", default=False, description="Build the benchmarks, lacuna_perf_tests")
    variant("plots", default=False, when="+perf_tests", description="Let lacuna_perf_report draw, with matplotlib")

    # The C compiler is for the stand-alone test, and for some of CMake's searches.
    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("zlib-api")
    depends_on("mpi@3:", when="+mpi")
    depends_on("metis@5:", when="+metis")
    depends_on("superlu@5.3:", when="+superlu")
    depends_on("hwloc", when="+hwloc")
    depends_on("cli11@2:", type="build", when="+cli")
    depends_on("nlohmann-json@3.9:", type="build")
    depends_on("cli11@2:", type="build", when="+perf_tests")
    depends_on("benchmark", when="+perf_tests")
    depends_on("python@3.8:", type="run", when="+perf_tests")
    depends_on("py-matplotlib", type="run", when="+plots")

    requires("+mpi", when="+petsc", msg="the plug-in for PETSc needs +mpi")
    depends_on("petsc@3.18: +mpi +shared", when="+petsc")
    depends_on("petsc ~complex", when="+petsc ~complex")
    depends_on("pkgconfig", type="build", when="+petsc")
    extends("python", when="+python")
    depends_on("python@3.10:", type=("build", "link", "run"), when="+python")
    depends_on("py-nanobind@2.8:", type="build", when="+python")
    depends_on("py-numpy@1.24:", type="run", when="+python")
    depends_on("py-scipy@1.10:", type="run", when="+python")

    # Lacuna runs on Kokkos's default spaces, so its backends must be those of Kokkos, no more and no fewer.
    depends_on("kokkos@4.7: ~threads ~openmptarget")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp +serial", when="~openmp")
    for backend in ("cuda", "rocm", "sycl"):
        depends_on(f"kokkos ~{backend}", when=f"~{backend}")
    for pair in ("+cuda +rocm", "+cuda +sycl", "+rocm +sycl"):
        conflicts(pair, msg="Kokkos drives one kind of GPU at a time")

    # The wrapper means nvcc. Left to choose, Spack avoids it by taking any Clang, even one too old for the GPU.
    depends_on("kokkos +cuda +wrapper ~cmake_lang", when="+cuda")
    depends_on("cuda@12.2:", when="+cuda")
    # The benchmarks call cusparseSpMV_preprocess.
    depends_on("cuda@12.4:", when="+cuda +perf_tests")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, as in cuda_arch=90")

    depends_on("kokkos +rocm ~cmake_lang", when="+rocm")
    depends_on("hip@6.2:", when="+rocm")
    for backend, option, known, usable in (
        ("cuda", "cuda_arch", CudaPackage.cuda_arch_values, CUDA_ARCHS),
        ("rocm", "amdgpu_target", ROCmPackage.amdgpu_targets, AMDGPU_TARGETS),
    ):
        for arch in known:
            if arch in usable:
                depends_on(f"kokkos {option}={arch}", when=f"+{backend} {option}={arch}")
            else:
                conflicts(f"+{backend} {option}={arch}", msg=f"{option} must be one of {', '.join(usable)}")

    for arch in INTEL_GPU_ARCHS:
        depends_on(f"kokkos +sycl intel_gpu_arch={arch}", when=f"+sycl intel_gpu_arch={arch}")
    requires("%cxx=oneapi@2025:", when="+sycl", msg="SYCL needs Intel's compiler, 2025 or later")

    conflicts("^kokkos cxxstd=17", msg="Lacuna is C++20, and Kokkos must be too")
    for shared in ("+shared", "+petsc", "+python"):
        requires(
            "^kokkos +shared", "^kokkos +pic", policy="any_of", when=shared, msg=f"{shared} needs a relocatable Kokkos"
        )
        depends_on("superlu +pic", when=f"+superlu {shared}")

    # Its own package holds it to the version of Kokkos. ILU(k) calls an inner function of it, which may move.
    depends_on("kokkos-kernels@4.7:5.0", when="+kokkos-kernels")
    depends_on("kokkos-kernels +openmp", when="+kokkos-kernels +openmp")
    depends_on("kokkos-kernels +cuda", when="+kokkos-kernels +cuda")

    conflicts("%gcc@:11", msg="Lacuna needs the C++20 of GCC 12 or later")
    conflicts("%llvm@:13", msg="Lacuna needs the C++20 of Clang 14 or later")

    def compiled_types(self) -> List[str]:
        scalars = ["float", "double"] + (["complex_float", "complex_double"] if "+complex" in self.spec else [])
        widths = [32, 64] if "+offsets64" in self.spec else [32]
        return [f"{scalar}:{width}" for scalar in scalars for width in widths]

    def cmake_args(self) -> List[str]:
        backends = {"cuda": "CUDA", "rocm": "HIP", "sycl": "SYCL", "openmp": "OPENMP"}
        arguments = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("LACUNA_TYPES", self.compiled_types()),
            self.define("LACUNA_REQUIRE_BACKENDS", [backends[name] for name in backends if f"+{name}" in self.spec]),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("LACUNA_ENABLE_KOKKOS_KERNELS", "kokkos-kernels"),
            self.define_from_variant("LACUNA_ENABLE_MPI", "mpi"),
            self.define("LACUNA_ENABLE_METIS", "+metis" in self.spec),
            self.define_from_variant("LACUNA_ENABLE_SUPERLU", "superlu"),
            self.define_from_variant("LACUNA_ENABLE_HWLOC", "hwloc"),
            self.define_from_variant("LACUNA_ENABLE_FORTRAN", "fortran"),
            self.define_from_variant("LACUNA_ENABLE_PETSC", "petsc"),
            self.define_from_variant("LACUNA_ENABLE_PYTHON", "python"),
            self.define_from_variant("LACUNA_BUILD_CLI", "cli"),
            self.define_from_variant("LACUNA_BUILD_PERF_TESTS", "perf_tests"),
        ]
        if "+perf_tests" in self.spec:
            # The benchmarks would take up whichever hypre and MKL the machine has.
            arguments.append(self.define("CMAKE_DISABLE_FIND_PACKAGE_MKL", True))
            arguments.append(self.define("HYPRE_LIBRARY", False))
        if "+mpi" in self.spec:
            arguments.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        if "+petsc" in self.spec:
            arguments += [self.define("PETSC_DIR", self.spec["petsc"].prefix), self.define("PETSC_ARCH", "")]
        if "+python" in self.spec:
            python = self.spec["python"]
            arguments.append(self.define("Python_EXECUTABLE", python.command.path))
            arguments.append(self.define("LACUNA_PYTHON_INSTALL_DIR", python.package.platlib))
        if "+kokkos-kernels" in self.spec:
            arguments.append(self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix))
        if "+metis" in self.spec:
            arguments.append(self.define("METIS_ROOT", self.spec["metis"].prefix))
        if "+superlu" in self.spec:
            # Spack's SuperLU is static, so what it calls must be linked too. An external one may declare nothing.
            superlu = self.spec["superlu"]
            needed = [path for name in ("blas", "metis") if f"^{name}" in superlu for path in superlu[name].libs]
            arguments.append(self.define("SuperLU_ROOT", superlu.prefix))
            arguments.append(self.define("SuperLU_DEPENDENCIES", needed))
        if "+hwloc" in self.spec:
            arguments.append(self.define("HWLOC_ROOT", self.spec["hwloc"].prefix))
        if "+cuda" in self.spec:
            arguments.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        return arguments + self.compiler_arguments()

    def compiler_arguments(self) -> List[str]:
        """Whatever includes Kokkos needs its compiler. Kokkos sees to that itself for CUDA alone."""
        return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)] if "+rocm" in self.spec else []

    @run_after("install", when="+perf_tests")
    def name_python(self) -> None:
        """The first on the PATH may be too old, or lack matplotlib."""
        report = str(Path(self.prefix, "share/lacuna/report/report.py"))
        filter_file("^#!/usr/bin/env python3", f"#!{self.spec['python'].command.path}", report)

    @run_after("install")
    def keep_examples(self) -> None:
        cache_extra_test_sources(self, ["examples"])

    def build_and_run(self, project: str) -> None:
        source = Path(self.test_suite.current_test_cache_dir, project)
        build = str(source / "build")
        tools = self.spec["cmake"].prefix.bin
        cmake = which(tools.cmake, required=True)
        # get_cmake_prefix_path would ask py-nanobind too, which can answer only in a build. What lies in /usr is found
        # anyway, and must not hide the others.
        linked = sorted(self.spec.traverse(deptype="link"), key=lambda spec: (spec.external, spec.prefix == "/usr"))
        prefixes = self.define("CMAKE_PREFIX_PATH", [spec.prefix for spec in linked])
        cmake("-S", str(source), "-B", build, prefixes, *self.compiler_arguments())
        cmake("--build", build)
        which(tools.ctest, required=True)("--test-dir", build, "--output-on-failure", "--no-tests=error")

    def test_cxx(self) -> None:
        """build and run the C++ examples, with +mpi one of them on two ranks"""
        self.build_and_run("examples")

    def test_c(self) -> None:
        """build and run the C example"""
        self.build_and_run("examples/c")

    def test_fortran(self) -> None:
        """build and run the Fortran example"""
        if "+fortran" not in self.spec:
            raise SkipTest("needs +fortran")
        self.build_and_run("examples/fortran")

    def test_cli(self) -> None:
        """solve with the lacuna program, which checks the result against sequential loops"""
        if "+cli" not in self.spec:
            raise SkipTest("needs +cli")
        which(self.prefix.bin.lacuna, required=True)("solve", "gen:poisson7:24", "--check")

    def test_python(self) -> None:
        """solve a system of SciPy's"""
        if "+python" not in self.spec:
            raise SkipTest("needs +python")
        self.spec["python"].command(
            "-c",
            "import lacuna, numpy, scipy.sparse;"
            "A = scipy.sparse.diags([-1.0, 3.0, -1.0], [-1, 0, 1], shape=(999, 999));"
            "assert numpy.allclose(lacuna.solve(A, A @ numpy.ones(999))[0], 1)",
        )

    def test_perf_tests(self) -> None:
        """run the SpMV benchmark on a small matrix, and report on it"""
        if "+perf_tests" not in self.spec:
            raise SkipTest("needs +perf_tests")
        which(self.prefix.bin.lacuna_perf_tests, required=True)(
            "--matrix", "gen:stencil7:20", "--benchmark_filter=^spmv/", "--benchmark_repetitions=1", "-o", "run.json"
        )
        report = which(self.prefix.bin.lacuna_perf_report, required=True)
        report("tables", "run.json")
        if "+plots" in self.spec:
            report("html", "run.json", "-o", "report.html")
