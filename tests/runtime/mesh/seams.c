/* Joining the parts of a mesh of any shape. The program starts itself on three ranks. */
#include "tests/runtime/mesh/fixtures.h"

#include <kerf/whole.h>

enum { SHAPES = 4, RANKS = 3 };

/* The side of the whole that a seam's id names. */
static kerf_index side_of(const kerf_mesh *whole, kerf_id id) {
  const int faces = kerf_mesh_face_stride(whole);
  kerf_index cell = 0;
  while (whole->cell_ids[cell] != id / faces)
    cell++;
  return faces * cell + (kerf_index)(id % faces);
}

/* Every side of the part must have the neighbour and the twist that it has in the whole. */
static int count_misjoined(const kerf_mesh *whole, const kerf_joining *joining) {
  const kerf_mesh *part = joining->mesh;
  const int faces = kerf_mesh_face_stride(part);
  int faults = joining->seams.count == 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(part); side++) {
    const kerf_index same = side_of(whole, faces * part->cell_ids[side / faces] + side % faces);
    const kerf_index other = kerf_mesh_across(whole, same);
    const kerf_seam *seam = kerf_seams_find(&joining->seams, side);
    faults += (kerf_mesh_across(part, side) == KERF_NO_SIDE) != (other == KERF_NO_SIDE);
    faults += (kerf_mesh_across(part, side) == KERF_SEAM) != (seam != NULL);
    faults += part->side_twists[side] != whole->side_twists[same];
    faults += seam && (side_of(whole, seam->id) != same || side_of(whole, seam->other_id) != other);
  }
  return faults;
}

/* One rank must get the cell that the whole gives, for a vertex too. */
static int count_misplaced(const kerf_mesh *whole, const kerf_mesh *part) {
  int faults = 0;
  for (kerf_index v = 0; v < whole->vertex_count; v += 17) {
    kerf_location expected = {0}, found = {0};
    faults += !kerf_mesh_locate(whole, whole->vertices[v], &expected);
    faults += !kerf_whole_locate(part, whole->vertices[v], &found);
    faults += kerf_comm_sum(found.cell != KERF_ELSEWHERE) != 1;
    faults += found.cell >= 0 && part->cell_ids[found.cell] != whole->cell_ids[expected.cell];
  }
  return faults;
}

static kerf_status try_cuts(const kerf_mesh *coarse, int *faults, kerf_error *error) {
  const kerf_mesh *whole = make_refined(coarse);
  kerf_mesh *part = NULL;
  bool keep[72];
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    keep[c] = c % RANKS == kerf_rank();
  KERF_TRY(kerf_mesh_select(coarse, keep, &part, error));
  part = make_refined(part);
  int32_t *labels = NULL;
  KERF_TAKE(&part->pool, labels, part->cell_count, error);
  kerf_joining joining = {.mesh = part, .labels = labels, .pool = &part->pool};
  KERF_TRY(kerf_join_cuts(&joining, error));
  *faults += count_misjoined(whole, &joining) + count_misplaced(whole, part);
  return KERF_OK;
}

START_TEST(each_rank_finds_the_neighbours_and_points_that_the_whole_has) {
  kerf_error error;
  int faults = 0;
  ASSERT_OK(kerf_comm_start(true, &error));
  ck_assert_int_eq(kerf_ranks(), RANKS);
  for (int kind = 0; kind < SHAPES * KERF_DEGREE_LIMIT; kind++)
    ASSERT_OK(try_cuts(make_bent(kind % SHAPES, 1 + kind / SHAPES), &faults, &error));
  for (int m = 0; m < MIXTURES; m++)
    ASSERT_OK(try_cuts(make_mixed(MIXED_SHAPES[m], 1 + m % KERF_DEGREE_LIMIT, m), &faults, &error));
  const double all = kerf_comm_sum(faults);
  kerf_comm_stop(kerf_comm_conclude(KERF_OK, &error));
  ck_assert_double_eq(all, 0);
}
END_TEST

START_TEST(cuts_are_joined_on_three_ranks) {
  const char *output = NULL;
  const int status = test_run(
      (const char *const[]){
          "env", "CK_FORK=no", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
          "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1",
          "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
          "OMPI_MCA_btl_vader_single_copy_mechanism=none", "OMPI_MCA_oob_tcp_if_include=lo",
          "mpirun", "-n", test_format("%d", RANKS), "build/tests/mesh_seams", NULL},
      &output);
  ck_assert_msg(status == 0, "%.2000s", output);
  ASSERT_CONTAINS(output, "1 passed, 0 failed");
}
END_TEST

START_TEST(opposite_walls_join_periodically) {
  const int faces = kerf_shapes[_i].face_count;
  kerf_error error;
  kerf_mesh *mesh = make_turned(_i);
  bool from[4 * 72] = {false}, to[4 * 72] = {false};
  int32_t labels[72] = {0};
  double centre[3], map[3][4];
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    kerf_mesh_side_centre(mesh, side, centre);
    from[side] = centre[0] < 0.1;
    to[side] = centre[0] > TURNED_SIZE[0] - 0.1;
  }
  kerf_whole_translation(mesh, from, to, map);
  kerf_joining joining = {.mesh = mesh, .labels = labels, .pool = &mesh->pool};
  ASSERT_OK(kerf_join_periodic(&joining, from, to, map, &error));
  for (kerf_index side = 0; side < faces * mesh->cell_count; side++) {
    kerf_index mine[4], theirs[4];
    if (!from[side])
      continue;
    ck_assert_int_ge(kerf_mesh_across(mesh, side), 0);
    const int count = kerf_mesh_side_corners(mesh, kerf_mesh_across(mesh, side), theirs);
    kerf_mesh_side_corners(mesh, side, mine);
    for (int i = 0; i < count; i++) /* three bricks lie between them */
      ck_assert_int_eq(mine[i] + 3,
                       theirs[kerf_twist_corner(kerf_shapes[_i].face, mesh->side_twists[side], i)]);
  }
}
END_TEST

START_TEST(faces_of_different_cells_join_periodically) {
  kerf_error error;
  kerf_mesh *mesh = make_mixed(MIXED_SHAPES[_i / 2], 0, 1);
  const int axis = _i % 2;
  bool from[6 * 72] = {false}, to[6 * 72] = {false};
  int32_t labels[72] = {0};
  double centre[3], map[3][4];
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (kerf_mesh_across(mesh, side) == KERF_NO_SIDE) {
      kerf_mesh_side_centre(mesh, side, centre);
      from[side] = centre[axis] < 0.1;
      to[side] = centre[axis] > TURNED_SIZE[axis] - 0.1;
    }
  kerf_whole_translation(mesh, from, to, map);
  kerf_joining joining = {.mesh = mesh, .labels = labels, .pool = &mesh->pool};
  ASSERT_OK(kerf_join_periodic(&joining, from, to, map, &error));
  for (kerf_index side = 0, mine[4], theirs[4]; side < kerf_mesh_side_count(mesh); side++) {
    if (!from[side])
      continue;
    ck_assert_int_ge(kerf_mesh_across(mesh, side), 0);
    kerf_mesh_side_corners(mesh, kerf_mesh_across(mesh, side), theirs);
    for (int i = kerf_mesh_side_corners(mesh, side, mine); i-- > 0;) {
      const int j = kerf_twist_corner(kerf_mesh_side_shape(mesh, side), mesh->side_twists[side], i);
      ck_assert(vector_distance_squared(mesh->vertices[mine[i]], mesh->vertices[theirs[j]]) ==
                TURNED_SIZE[axis] * TURNED_SIZE[axis]);
    }
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("mesh_seams");
  TCase *all = test_case(suite, "seams");
  if (kerf_comm_launched() > 1) {
    tcase_add_test(all, each_rank_finds_the_neighbours_and_points_that_the_whole_has);
    return suite;
  }
  tcase_add_test(all, cuts_are_joined_on_three_ranks);
  tcase_add_loop_test(all, opposite_walls_join_periodically, 0, SHAPES);
  tcase_add_loop_test(all, faces_of_different_cells_join_periodically, 0, 2 * MIXTURES);
  return suite;
}
