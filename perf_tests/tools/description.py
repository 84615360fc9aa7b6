"""What the context of a run says of its machine, its binding and its build."""

from __future__ import annotations

from markup import counted
from results import Run

GROUPS = {
    "Machine": {
        "host_name": "Host",
        "device": "Device",
        "processor": "Processor",
        "host_sockets": "Sockets",
        "host_numa_nodes": "NUMA nodes",
        "host_cores": "Cores",
        "host_l2_bytes": "L2 cache",
        "host_l3_bytes": "L3 cache",
        "gpus": "GPUs",
        "copy_bytes_per_second": "Copy bandwidth",
    },
    "Binding": {
        "nodes": "Nodes",
        "ranks": "Ranks",
        "threads": "Threads of each rank",
        "binding": "Binding",
        "omp_proc_bind": "OMP_PROC_BIND",
        "omp_places": "OMP_PLACES",
        "binding_warnings": "Warnings",
    },
    "Build": {
        "lacuna_version": "Lacuna",
        "backend": "Backend",
        "kokkos_version": "Kokkos",
        "cuda_version": "CUDA",
        "mkl_version": "MKL",
        "mpi_library": "MPI",
        "compiler": "Compiler",
        "build_type": "Build type",
        "compile_flags": "Flags",
        "types": "Types",
        "features": "Features",
    },
}


def copy_bandwidth(run: Run) -> str:
    """In GB/s, and empty if the file does not say."""
    speed = run.number("copy_bytes_per_second")
    return f"{speed / 1e9:,.0f}" if speed else ""


def fact(run: Run, key: str) -> str:
    """Empty if the file does not say."""
    value = run.context.get(key, "")
    if key == "copy_bytes_per_second":
        return value and f"{copy_bandwidth(run)} GB/s"
    if key.endswith("_bytes") and value.isdecimal():
        return f"{float(value) / 2**20:,.4g} MiB" if float(value) > 0 else ""
    return value


def binding_warnings(run: Run) -> list[str]:
    return [each for each in run.context.get("binding_warnings", "").split(" | ") if each]


def layout(run: Run) -> str:
    return f"{counted(run.ranks, 'rank')} of {counted(run.threads, 'thread')}"


def software(run: Run) -> str:
    """The file has the versions of Kokkos and CUDA as the one integer of KOKKOS_VERSION or CUDART_VERSION."""
    kokkos, cuda = (int(run.number(key) or 0) for key in ("kokkos_version", "cuda_version"))
    names = {
        f"Kokkos {kokkos // 10000}.{kokkos // 100 % 100}.{kokkos % 100}": kokkos,
        f"CUDA {cuda // 1000}.{cuda % 1000 // 10}": cuda,
    }
    mkl = [f"MKL {run.context['mkl_version']}"] if "mkl_version" in run.context else []
    return ", ".join([name for name, known in names.items() if known] + mkl)


def device(run: Run) -> str:
    return run.context.get("device", "An unnamed device")
