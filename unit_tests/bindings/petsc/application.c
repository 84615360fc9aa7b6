// A program of PETSc's alone. It solves for a known x after each change to its matrix, and prints the errors.
#include <petscksp.h>

enum { side = 24, unknowns = 2, size = side * side * unknowns };

static PetscBool is_set(const char* option) {
  PetscBool found = PETSC_FALSE;
  PetscCallAbort(PETSC_COMM_WORLD, PetscOptionsGetBool(NULL, NULL, option, &found, NULL));
  return found;
}

/// With -singular the rows and columns are scaled by these, and so the null vector is not constant.
static PetscReal scale_of(PetscInt row) { return is_set("-singular") ? (PetscReal)(1 + row % 3) : 1; }

static PetscErrorCode couple(Mat A, PetscInt first, PetscInt second, PetscReal weight) {
  const PetscInt rows[] = {first, second};
  const PetscReal a = scale_of(first);
  const PetscReal b = scale_of(second);
  const PetscScalar block[] = {weight * a * a, -weight * a * b, -weight * a * b, weight * b * b};
  return MatSetValues(A, 2, rows, 2, rows, block, ADD_VALUES);
}

/// Two coupled fields on a grid, whose nodes also reach this far along its rows.
static PetscErrorCode assemble(PetscInt reach, Mat* A) {
  PetscMPIInt rank = 0;
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  const PetscInt own = is_set("-on_one_rank") ? (rank == 1) * size : PETSC_DECIDE;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, own, own, size, size));
  PetscCall(MatSetBlockSize(*A, unknowns));
  PetscCall(MatSetFromOptions(*A));
  PetscCall(MatSetUp(*A));
  PetscCall(MatSetOption(*A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    const PetscInt node = row / unknowns;
    const PetscReal weight = row % unknowns == 1 && is_set("-saddle_point") ? -0.5 : 1;
    for (PetscInt step = 1; step <= reach && node % side + step < side; ++step)
      PetscCall(couple(*A, row, row + step * unknowns, weight));
    if (node + side < side * side) PetscCall(couple(*A, row, row + side * unknowns, weight));
    if (row % unknowns == 0) PetscCall(couple(*A, row, row + 1, 0.25));
    if (weight < 0) PetscCall(MatSetValue(*A, row, row, -1, ADD_VALUES));
    if (node < side && !is_set("-singular")) PetscCall(MatSetValue(*A, row, row, weight, ADD_VALUES));
  }
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  for (PetscInt row = 0; is_set("-dirichlet_rows") && row < size; row += side * unknowns) {
    const PetscInt node[] = {row, row + 1};
    PetscCall(MatZeroRows(*A, rank == 0 ? unknowns : 0, node, 1, NULL, NULL));
  }
  return 0;
}

static PetscErrorCode fill(Vec vector, PetscBool with_null_vector) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCall(VecGetOwnershipRange(vector, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    const PetscReal value = with_null_vector ? 1 / scale_of(row) : (PetscReal)(row * row % 7 - 2);
    PetscCall(VecSetValue(vector, row, value, INSERT_VALUES));
  }
  PetscCall(VecAssemblyBegin(vector));
  return VecAssemblyEnd(vector);
}

/// With -matrix_free the operator is A + I, and A only preconditions it.
static PetscErrorCode multiply_shifted(Mat shell, Vec x, Vec y) {
  Mat A = NULL;
  PetscCall(MatShellGetContext(shell, &A));
  return MatMultAdd(A, x, x, y);
}

static PetscErrorCode solve(KSP ksp, Mat A, const char* step) {
  Vec exact = NULL;
  Vec b = NULL;
  Vec x = NULL;
  Mat product = A;
  MatNullSpace null_space = NULL;
  PetscCall(MatCreateVecs(A, &exact, &b));
  PetscCall(VecDuplicate(exact, &x));
  if (is_set("-singular")) {
    PetscCall(fill(exact, PETSC_TRUE));
    PetscCall(VecNormalize(exact, NULL));
    Vec kept = NULL;
    PetscCall(VecDuplicate(exact, &kept));
    PetscCall(VecCopy(exact, kept));
    PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &kept, &null_space));
    PetscCall(MatSetNullSpace(A, null_space));
    PetscCall(VecDestroy(&kept));
  }
  if (is_set("-matrix_free")) {
    PetscInt own = 0;
    PetscCall(MatGetLocalSize(A, &own, NULL));
    PetscCall(MatCreateShell(PETSC_COMM_WORLD, own, own, size, size, A, &product));
    PetscCall(MatShellSetOperation(product, MATOP_MULT, (void (*)(void))multiply_shifted));
  }
  PetscCall(fill(exact, PETSC_FALSE));
  if (is_set("-dirichlet_rows")) PetscCall(VecShift(exact, 100));
  if (null_space != NULL) PetscCall(MatNullSpaceRemove(null_space, exact));
  PetscCall(MatMult(product, exact, b));
  PetscCall(KSPSetOperators(ksp, product, is_set("-without_entries") ? product : A));
  PetscBool had_guess = PETSC_FALSE;
  PetscBool has_guess = PETSC_FALSE;
  PetscCall(KSPGetInitialGuessNonzero(ksp, &had_guess));
  PetscCall(VecSet(x, had_guess ? 1 : 1e30));
  PetscCall(is_set("-transpose") ? KSPSolveTranspose(ksp, b, x) : KSPSolve(ksp, b, x));
  PetscCall(KSPGetInitialGuessNonzero(ksp, &has_guess));
  PetscCheck(has_guess == had_guess, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "the solve has changed the KSP");

  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  PetscReal error = 0;
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecAXPY(x, -1, exact));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "step %s %s %d %g\n", step, KSPConvergedReasons[reason], (int)iterations,
                        (double)error));
  if (product != A) PetscCall(MatDestroy(&product));
  PetscCall(MatNullSpaceDestroy(&null_space));
  PetscCall(VecDestroy(&exact));
  PetscCall(VecDestroy(&b));
  return VecDestroy(&x);
}

/// Prints how far the matrix and the vector of two files are from its own.
static PetscErrorCode compare(Mat A, const char* matrix_file, const char* vector_file) {
  PetscViewer viewer = NULL;
  Mat loaded = NULL;
  Vec exact = NULL;
  Vec x = NULL;
  PetscReal distances[2];
  PetscCall(MatDuplicate(A, MAT_DO_NOT_COPY_VALUES, &loaded));
  PetscCall(MatCreateVecs(A, &exact, &x));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, matrix_file, FILE_MODE_READ, &viewer));
  PetscCall(MatLoad(loaded, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, vector_file, FILE_MODE_READ, &viewer));
  PetscCall(VecLoad(x, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(fill(exact, PETSC_FALSE));
  PetscCall(MatAXPY(loaded, -1, A, DIFFERENT_NONZERO_PATTERN));
  PetscCall(VecAXPY(x, -1, exact));
  PetscCall(MatNorm(loaded, NORM_FROBENIUS, &distances[0]));
  PetscCall(VecNorm(x, NORM_INFINITY, &distances[1]));
  return PetscPrintf(PETSC_COMM_WORLD, "distances %g %g\n", (double)distances[0], (double)distances[1]);
}

int main(int argc, char** argv) {
  KSP ksp = NULL;
  Mat A = NULL;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-11, PETSC_DEFAULT, PETSC_DEFAULT, 500));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(assemble(1, &A));
  if (is_set("-zero_pivot")) {
    const PetscInt last = size - 1;
    PetscCall(MatZeroRows(A, 1, &last, 0, NULL, NULL));
  }
  if (is_set("-compare")) {
    PetscCall(compare(A, "A.petsc", "x.petsc"));
  } else {
    PetscCall(solve(ksp, A, "first"));
  }
  if (is_set("-unannounced")) {
    PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    PetscCall(MatStoreValues(A));
    PetscCall(MatScale(A, 3));
    PetscCall(solve(ksp, A, "scaled"));
    PetscCall(MatRetrieveValues(A));
    PetscCall(solve(ksp, A, "restored"));
  }
  if (is_set("-convected")) {
    PetscInt first = 0;
    PetscInt end = 0;
    PetscCall(MatGetOwnershipRange(A, &first, &end));
    for (PetscInt row = first; row < end; ++row) {
      PetscCall(MatSetValue(A, row, row, 50, ADD_VALUES));
      if (row / unknowns % side > 0) PetscCall(MatSetValue(A, row, row - unknowns, -50, ADD_VALUES));
    }
    PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
    PetscCall(solve(ksp, A, "convected"));
  }
  if (is_set("-changes")) {
    PetscCall(MatScale(A, 3));
    PetscCall(solve(ksp, A, "scaled"));
    PetscCall(MatDestroy(&A));
    PetscCall(assemble(1, &A));
    PetscCall(solve(ksp, A, "replaced"));
    PetscCall(MatDestroy(&A));
    PetscCall(assemble(2, &A));
    PetscCall(solve(ksp, A, "widened"));
    PetscCall(KSPSetTolerances(ksp, 1e-3, PETSC_DEFAULT, PETSC_DEFAULT, 500));
    PetscCall(solve(ksp, A, "rough"));
  }
  PetscCall(MatDestroy(&A));
  PetscCall(KSPDestroy(&ksp));
  return PetscFinalize();
}
