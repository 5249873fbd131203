/* For LD_PRELOAD. In the process of rank FAILING_RANK, hypre's cycles say that memory ran out. */
#include <HYPRE_parcsr_ls.h>
#include <_hypre_utilities.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

HYPRE_Int HYPRE_BoomerAMGSolve(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector b,
                               HYPRE_ParVector x) {
  __typeof__(HYPRE_BoomerAMGSolve) *solve = dlsym(RTLD_NEXT, "HYPRE_BoomerAMGSolve");
  const char *rank = getenv("OMPI_COMM_WORLD_RANK"), *failing = getenv("FAILING_RANK");
  const HYPRE_Int code = solve(solver, A, b, x);
  if (failing && strcmp(rank ? rank : "0", failing) == 0)
    hypre_error_handler(__FILE__, __LINE__, HYPRE_ERROR_MEMORY, NULL);
  return code;
}
