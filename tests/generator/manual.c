/* The examples of docs/generator.md, taken from that page, compiled and loaded. */
#include "generator/element/operators.h"
#include "tests/generator/build/tools.h"
#include "tests/generator/script.h"

#include <dlfcn.h>
#include <kerf/kernel.h>
#include <math.h>

static kerf_pool pool;
static kerf_error error;

/* The first block of code under a heading. */
static const char *example(const char *heading) {
  const char *at = strstr(test_read("docs/generator.md"), test_format("\n## %s\n", heading));
  ck_assert_msg(at && (at = strstr(at, "```")), "no example under \"%s\"", heading);
  at += strcspn(at, "\n");
  return test_format("%.*s", (int)strcspn(at, "`"), at);
}

/* Compiles the C files of the test's folder. */
static void *load(const char *flags, const char *symbol) {
  const char *output;
  const int code = test_shell(&output, "gcc %s -shared -fPIC -I. -Iruntime/include %s/*.c -o %s",
                              flags, test_path("."), test_path("example.so"));
  ck_assert_msg(code == 0, "%.2000s", output);
  void *library = dlopen(test_path("example.so"), RTLD_NOW);
  ck_assert_msg(library, "%s", dlerror());
  void *found = dlsym(library, symbol);
  ck_assert_ptr_nonnull(found);
  return found;
}

/* Adds both Lua examples as if they were built in. It returns the flags, and then each file's name
 * and text, all ended by form feeds. */
#define GENERATE                                                                                   \
  "package.loaded['kernels.cell_mass'] = assert(load([==[%s]==]))()\n"                             \
  "package.loaded['targets.avx'] = assert(load([==[%s]==]))()\n"                                   \
  "table.insert(host.files, { module = 'kernels.cell_mass', path = 'cell_mass.lua', text = '' })"  \
  "local made = require('driver').generate({ name = 'cpu', family = '%s', architecture = '' },"    \
  "  { { kernel = 'cell_mass', element = '%s', order = %d, precision = 'f64', knobs = {} } })\n"   \
  "local parts = { made.flags }\n"                                                                 \
  "for _, file in ipairs({ made.table, table.unpack(made.sources) }) do\n"                         \
  "  table.move({ file.name, file.text }, 1, 2, #parts + 1, parts)\n"                              \
  "end\n"                                                                                          \
  "return table.concat(parts, '\\f') .. '\\f'"

static const char *next_part(const char **rest) {
  const char *part = test_format("%.*s", (int)strcspn(*rest, "\f"), *rest);
  *rest += strlen(part) + 1;
  return part;
}

static const kerf_kernel *load_cell_mass(const char *target, const kerf_element *element) {
  const char *rest =
      script_result(test_format(GENERATE, example("Adding a kernel"), example("Adding a target"),
                                target, kerf_shapes[element->shape].name, element->order));
  const char *flags = next_part(&rest);
  ASSERT_CONTAINS(test_format("%s ", flags), test_format(" -m%s ", target));
  while (*rest) {
    const char *name = next_part(&rest);
    test_write(name, next_part(&rest));
  }
  return *(const kerf_kernel *const *)load(flags, "kerf_kernels");
}

enum { CELLS = 5, ROOM = 8 * 64 * 6 }; /* the second tile is partial */

static double field(int cell, int node, int component) {
  return sin(1 + 100 * cell + 7 * node + component);
}

static const struct {
  const char *target, *shape;
} trials[] = {{"avx2", "tet"}, {"avx2", "hex"},  {"avx", "tri"},      {"avx", "prism"},
              {"avx2", "tri"}, {"avx2", "quad"}, {"avx2", "pyramid"}, {"avx", "hex"}};

/* A row of the mass adds up to under 1 in size, so this is a few roundings. */
START_TEST(added_kernel_multiplies_by_the_mass_on_old_and_added_targets) {
  static _Alignas(64) double u[ROOM], out[ROOM];
  kerf_element *element = NULL;
  ASSERT_OK(kerf_element_create(trials[_i].shape, 2, &element, &error));
  const kerf_kernel *kernel = load_cell_mass(trials[_i].target, element);
  const kerf_layout *layout = kernel->slots[0].layout;
  const int n = element->node_count, each = kerf_shapes[element->shape].dimension == 2 ? 3 : 6;
  ck_assert_int_le(kerf_layout_size(layout, CELLS), ROOM);
  for (int i = 0; i < CELLS * n * each; i++)
    u[kerf_layout_offset(layout, i / each / n, i / each % n, i % each)] =
        field(i / each / n, i / each % n, i % each);
  ck_assert_int_eq(kernel->launch((void *const[]){u, out}, 0, CELLS, NULL), 0);
  for (int i = 0; i < CELLS * n * each; i++) {
    const int cell = i / each / n, node = i / each % n, c = i % each;
    double product = 0;
    for (int j = 0; j < n; j++)
      product += element->mass[node * n + j] * field(cell, j, c);
    ck_assert_double_eq_tol(out[kerf_layout_offset(kernel->slots[1].layout, cell, node, c)],
                            product, 1e-15);
  }
  kerf_element_destroy(element);
}
END_TEST

/* Over the prism, the derivative of x z^2 by z integrates to 1/6. The sum is in extended precision,
 * and the element's own mass is that, rounded. */
START_TEST(added_element_differentiates_and_integrates_and_is_the_prism) {
  test_write("prism.c", example("Adding an element"));
  kerf_status (*make)(kerf_pool *, int, kerf_operators *, kerf_error *) = load("", "make_prism");
  kerf_operators made;
  kerf_element *prism = NULL;
  ASSERT_OK(make(&pool, 2, &made, &error));
  ASSERT_OK(kerf_element_create("prism", 2, &prism, &error));
  const int n = made.node_count;
  ck_assert_int_eq(n, prism->node_count);
  long double integral = 0;
  for (int i = 0; i < n; i++) {
    long double slope = 0, weight = 0;
    for (int j = 0; j < n; j++) {
      const long double *x = made.nodes[j];
      slope += made.derivatives[(2 * n + i) * n + j] * x[0] * x[2] * x[2];
      weight += made.mass[i * n + j];
      ck_assert_double_eq_tol((double)made.mass[i * n + j], prism->mass[i * n + j], 1e-17);
    }
    integral += weight * slope;
  }
  ck_assert_double_eq_tol((double)integral, 1.0 / 6, 1e-16);
  kerf_element_destroy(prism);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("the generator's manual");
  TCase *tests = test_case(suite, "examples");
  TEST_ADD_SAMPLE(tests, added_kernel_multiplies_by_the_mass_on_old_and_added_targets,
                  KERF_COUNT(trials), 0, 1, 2);
  tcase_add_test(tests, added_element_differentiates_and_integrates_and_is_the_prism);
  return suite;
}
