/* Tying many points and materials to a box of unit bricks at once. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/model.h"
#include "tests/support/support.h"

static kerf_error error;
static case_file *file;
static maxwell_case spec;
static maxwell_model model;

static void release(void) {
  maxwell_model_release(&model);
  case_close(file);
}

/* The box has these many bricks, and `keys` may use `list(count, item)`. */
static kerf_mesh *load(const char *element, const char *bricks, const char *keys) {
  const char *text = test_format(
      "local function list(count, item) local t = {} for i = 1, count do t[i] = item(i) end "
      "return t end "
      "return { problem = 'maxwell', order = 2, time = { steps = 1 }, "
      "mesh = { box = { element = '%s', cells = { %s }, size = { %s } } }, "
      "boundaries = { { on = 'rest', type = 'pec' } }, %s }",
      element, bricks, bricks, keys);
  kerf_mesh *mesh = NULL;
  ASSERT_OK(case_open("case.lua", text, (const char *[]){NULL}, &file, &error));
  ASSERT_OK(maxwell_case_read(file, &spec, &error));
  ASSERT_OK(case_mesh_load(file, &spec.mesh, NULL, &mesh, &error));
  return mesh;
}

/* Adds the groups 11 to 10 + count, of the cells by their centres. */
static void add_groups(kerf_mesh *mesh, int count, int (*group_of)(const double centre[3])) {
  kerf_group *groups =
      kerf_pool_take(&mesh->pool, mesh->group_count + count, sizeof *groups, &error);
  ck_assert_ptr_nonnull(groups);
  mesh->groups = memcpy(groups, mesh->groups, mesh->group_count * sizeof *groups);
  kerf_group *added = groups + mesh->group_count;
  mesh->group_count += count;
  for (int g = 0; g < count; g++)
    added[g] =
        (kerf_group){kerf_mesh_dimension(mesh), 11 + g, "", 0,
                     kerf_pool_take(&mesh->pool, mesh->cell_count, sizeof(kerf_index), &error)};
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    double centre[3];
    maxwell_cell_centre(mesh, cell, centre);
    kerf_group *group = &added[group_of(centre)];
    group->members[group->count++] = cell;
  }
}

static void assert_located_as_alone(const kerf_location *found, const double point[3]) {
  kerf_location alone;
  ck_assert(kerf_mesh_locate(model.mesh, point, &alone));
  ck_assert_int_eq(found->cell, alone.cell);
  for (int d = 0; d < 3; d++)
    ck_assert_double_eq(found->reference[d], alone.reference[d]);
}

/* Many lie on faces, edges and corners. Every third item has no point. */
START_TEST(each_of_many_points_gets_its_own_cell) {
  kerf_mesh *mesh =
      load("tet", "6, 5, 4",
           "materials = { { on = 'rest' } }, "
           "sources = list(30, function(i) return { direction = { 1, 0, 0 }, band = { 1e7, 2e7 }, "
           "  type = i % 3 > 0 and 'dipole' or 'volume_current', on = i % 3 == 0 and 'box' or nil, "
           "  at = i % 3 > 0 and { i / 5, i % 6, i % 7 / 2 } or nil } end), "
           "monitors = list(90, function(i) return { name = 'm' .. i, "
           "  type = i % 3 > 0 and 'probe' or 'fields', "
           "  at = i % 3 > 0 and { i % 13 / 2, i / 18, i % 5 } or nil } end)");
  ASSERT_OK(maxwell_model_adopt(&spec, mesh, &model, &error));
  for (int i = 0; i < 30; i++)
    if (i % 3 < 2)
      assert_located_as_alone(&model.supports[i].point, spec.sources[i].at);
  for (int i = 0; i < 90; i++)
    if (i % 3 < 2)
      assert_located_as_alone(&model.points[i], spec.monitors[i].at);
}
END_TEST

static const struct {
  const char *element, *bricks;
  int last[3]; /* the bricks from 1 to these are inside the layer; in 2D there is only z = 0 */
} LAYERS[] = {{"hex", "12, 9, 7", {10, 7, 5}},
              {"tet", "30, 3, 5", {28, 1, 3}},
              {"tri", "14, 11", {12, 9, 0}}};
static const int *last;

enum { TILES = 5 };

/* Of the nearest brick inside the layer. */
static int tile_of(const double point[3]) {
  int brick[3];
  for (int d = 0; d < 3; d++)
    brick[d] = (int)fmin(last[d], fmax(1, floor(point[d])));
  return (brick[0] + 2 * brick[1] + 3 * brick[2]) % TILES;
}

static int tile_or_layer(const double centre[3]) {
  for (int d = 0; d < 3; d++)
    if (last[d] > 0 && (centre[d] < 1 || centre[d] > last[d] + 1))
      return TILES;
  return tile_of(centre);
}

START_TEST(a_layer_continues_each_tile_of_a_mosaic) {
  last = LAYERS[_i].last;
  kerf_mesh *mesh = load(LAYERS[_i].element, LAYERS[_i].bricks,
                         "materials = list(6, function(i) return "
                         "  { on = 10 + i, eps_r = i < 6 and i or nil, pml = i == 6 } end)");
  add_groups(mesh, TILES + 1, tile_or_layer);
  ASSERT_OK(maxwell_model_adopt(&spec, mesh, &model, &error));
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    double centre[3];
    maxwell_cell_centre(mesh, cell, centre);
    ck_assert_int_eq(model.in_layer[cell], tile_or_layer(centre) == TILES);
    ck_assert_int_eq(model.materials[cell], tile_of(centre));
  }
  ck_assert_ptr_null(strstr(kerf_text_string(&model.warnings), "lies across an interface"));
}
END_TEST

/* Its corners are then at 0, 1, 4, 9, 16 and 25, with the second material from 4 on. */
static void stretch(kerf_mesh *mesh) {
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    mesh->vertices[v][0] *= mesh->vertices[v][0];
}

static int half_of(const double centre[3]) {
  return centre[0] > 4;
}

/* A dielectric's worst cell is its largest, and a metal's is the one that holds its skin. */
START_TEST(the_warning_names_the_cell_that_resolves_worst) {
  static const char *const materials[] = {"eps_r = 400", "conductivity = 1"};
  static const char *const places[] = {"the cell at (20.5, 0.5, 0.5)",
                                       "the cell at (6.5, 0.5, 0.5) does not resolve"};
  kerf_mesh *mesh =
      load("hex", "5, 1, 1",
           test_format("materials = { { on = 11 }, { on = 12, %s } }, "
                       "sources = { { type = 'dipole', at = { 0.5, 0.5, 0.5 }, "
                       "  direction = { 1, 0, 0 }, waveform = math.sin } }, "
                       "monitors = { { type = 'fields', name = 'f', frequencies = 1e7 } }",
                       materials[_i]));
  stretch(mesh);
  add_groups(mesh, 2, half_of);
  ASSERT_OK(maxwell_model_adopt(&spec, mesh, &model, &error));
  ASSERT_CONTAINS(kerf_text_string(&model.warnings), places[_i]);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("maxwell_places");
  TCase *tests = test_case(suite, "places");
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_add_test(tests, each_of_many_points_gets_its_own_cell);
  tcase_add_loop_test(tests, a_layer_continues_each_tile_of_a_mosaic, 0, KERF_COUNT(LAYERS));
  tcase_add_loop_test(tests, the_warning_names_the_cell_that_resolves_worst, 0, 2);
  return suite;
}
