/* kerf-partition: the only program that links METIS. It stands apart from kerf-import, as loading
 * Gmsh takes longer than cutting a small mesh. */
#include "runtime/import/partition.h"
#include "runtime/import/protocol.h"
#include "runtime/import/serve.h"

static kerf_status run(int argc, char **argv, kerf_text *answer, kerf_error *error) {
  (void)argc, (void)answer;
  kerf_pool pool = {0};
  const kerf_status status = partition_file(argv[IMPORT_AT_FILE], &pool, error);
  kerf_pool_release(&pool);
  return status;
}

int main(int argc, char **argv) {
  return import_serve(argc, argv, run);
}
