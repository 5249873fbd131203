/* For LD_PRELOAD. In the process of rank FAILING_RANK, hypre's cycles say that memory ran out,
 * or with REJECTING set its set-up rejects the matrix. */
#include <HYPRE_parcsr_ls.h>
#include <_hypre_utilities.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void fail(HYPRE_Int code) {
  const char *rank = getenv("OMPI_COMM_WORLD_RANK"), *failing = getenv("FAILING_RANK");
  if (failing && strcmp(rank ? rank : "0", failing) == 0)
    hypre_error_handler(__FILE__, __LINE__, code, NULL);
}

HYPRE_Int HYPRE_BoomerAMGSetup(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector b,
                               HYPRE_ParVector x) {
  __typeof__(HYPRE_BoomerAMGSetup) *set_up = dlsym(RTLD_NEXT, "HYPRE_BoomerAMGSetup");
  const HYPRE_Int code = set_up(solver, A, b, x);
  if (getenv("REJECTING"))
    fail(HYPRE_ERROR_GENERIC);
  return code;
}

HYPRE_Int HYPRE_BoomerAMGSolve(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector b,
                               HYPRE_ParVector x) {
  __typeof__(HYPRE_BoomerAMGSolve) *solve = dlsym(RTLD_NEXT, "HYPRE_BoomerAMGSolve");
  const HYPRE_Int code = solve(solver, A, b, x);
  fail(HYPRE_ERROR_MEMORY);
  return code;
}
