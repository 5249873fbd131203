#include "tests/apps/kerf/sample.h"

#include <stdlib.h>

const char *sample_case(const char *mesh) {
  static const char *const format =
      "return {\n"
      "  problem = 'maxwell', mesh = %s, order = 1,\n"
      "  materials = { { on = 'rest', eps_r = param('eps', 1) } },\n"
      "  boundaries = { { on = 'rest', type = 'pec' } },\n"
      "  sources = { { type = 'dipole', at = { 0.3, 0.4, 0.2 }, direction = { 1, 1, 1 },\n"
      "                band = { 1e8, 3e8 } } },\n"
      "  time = { steps = 20 },\n"
      "  monitors = { { type = 'probe', name = 'p', at = { 0.4, 0.3, 0.3 } } },\n"
      "}\n";
  return test_write("cavity.lua", test_format(format, mesh));
}

static int count_lines(const char *text) {
  int count = 0;
  for (; *text; text++)
    count += *text == '\n';
  return count;
}

const char *sample_mesh(const char *nodes, const char *elements) {
  return test_format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                     "$PhysicalNames\n2\n2 2 \"wall\"\n3 1 \"air\"\n$EndPhysicalNames\n"
                     "$Nodes\n%d\n%s$EndNodes\n$Elements\n%d\n%s$EndElements\n",
                     count_lines(nodes), nodes, count_lines(elements), elements);
}

const char *sample_temporary_folder(void) {
  kerf_error error;
  const char *folder = test_path("temporary files");
  ASSERT_OK(kerf_folder_make(folder, &error));
  setenv("TMPDIR", folder, 1);
  return folder;
}
