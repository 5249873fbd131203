/* .ci/sanitize links this into every program. Open MPI leaks, and unloads its plugins so that no
 * suppression can name them. So its start is not watched, and leaks are sought before its end. */
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  __lsan_disable();
  const int result = PMPI_Init_thread(argc, argv, required, provided);
  __lsan_enable();
  return result;
}

int MPI_Finalize(void) {
  __lsan_do_leak_check();
  return PMPI_Finalize();
}

/* These leak later too, or on threads of their own. HDF5 does on a damaged header. */
const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier)
  return "leak:libpmix.so\nleak:mca_\nleak:libevent\nleak:libgmsh.so\nleak:libTK\nleak:libhdf5\n";
}
