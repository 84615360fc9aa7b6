"""Assembles a Poisson problem with scikit-fem, solves it, and plots the solution and the convergence."""

import argparse

import lacuna
import numpy as np
import skfem
from matplotlib.figure import Figure
from skfem.models import laplace, unit_load

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--refinements", type=int, default=7, help="each gives four times the unknowns")
parser.add_argument("--plot", default="poisson.png", help="the image to write")
arguments = parser.parse_args()

# -laplace(u) = 1 on an L-shaped plate, with u = 0 on its edge.
mesh = skfem.MeshTri.init_lshaped().refined(arguments.refinements)
basis = skfem.Basis(mesh, skfem.ElementTriP1())
A, b, u, free = skfem.condense(laplace.assemble(basis), unit_load.assemble(basis), D=basis.get_dofs())

u[free], result = lacuna.solve(A, b)

print(result.explanation)
print(f"{len(b)} unknowns: {result}; the greatest u is {np.max(u):.5f}")

figure = Figure(figsize=(10, 4), layout="constrained")
left, right = figure.subplots(1, 2)
figure.colorbar(left.tricontourf(*mesh.p, mesh.t.T, u, levels=20), label="u")
left.set(title="Solution", aspect="equal", xlabel="x", ylabel="y")
right.semilogy(result.history, "o-")
right.set(title="Convergence", xlabel="Iteration", ylabel="Relative residual")
figure.savefig(arguments.plot)
print(f"plotted in {arguments.plot}")
