/* The prepared mesh file. */
#include "runtime/mesh/store.h"
#include "tests/runtime/mesh/fixtures.h"

#include <stdio.h>

static kerf_mesh *make_sample(void) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box((int[]){2, 1, 1}, (double[]){2, 3, 4}, 1e-3, &mesh, &error));
  mesh->name = "sample.msh";
  mesh->notes = "first note\nsecond note\n";
  mesh->cell_tags[0] = 5000000000;
  mesh->groups[1].name = "Fl\xc3\xa4"
                         "che 1";
  mesh->groups[2].name = "";
  mesh->groups[3].count = 0;
  ASSERT_OK(kerf_mesh_take_parts(mesh, 2, &error));
  mesh->part_starts[1] = 5;
  mesh->part_starts[2] = 12;
  return mesh;
}

static const char *write_mesh(const kerf_mesh *mesh) {
  kerf_error error;
  ASSERT_OK(kerf_mesh_write(mesh, test_path("mesh.h5"), &error));
  return test_path("mesh.h5");
}

static kerf_mesh *read_mesh(const char *path) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_read(path, &mesh, &error));
  return mesh;
}

static const char *read_refusal(const char *path) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ck_assert_int_eq(kerf_mesh_read(path, &mesh, &error), KERF_BAD_INPUT);
  ck_assert_ptr_null(mesh);
  ASSERT_CONTAINS(error.message, path);
  return test_format("%s", error.message);
}

static void assert_same_mesh(const kerf_mesh *a, const kerf_mesh *b) {
  assert_same_cells(a, b);
  ck_assert_str_eq(a->name, b->name);
  ck_assert_str_eq(a->notes, b->notes);
  ck_assert(a->unit == b->unit);
  ck_assert_mem_eq(a->cell_tags, b->cell_tags, a->cell_count * sizeof *a->cell_tags);
  ck_assert_mem_eq(a->cell_ids, b->cell_ids, a->cell_count * sizeof *a->cell_ids);
  ck_assert(a->map_count == b->map_count && a->part_count == b->part_count);
  if (a->map_count > 0)
    ck_assert_mem_eq(a->maps, b->maps, a->map_count * sizeof *a->maps);
  for (int p = 0; p < a->part_count; p++)
    ck_assert_int_eq(a->part_starts[p + 1], b->part_starts[p + 1]);
  ck_assert_int_eq(a->group_count, b->group_count);
  for (int g = 0; g < a->group_count; g++) {
    const kerf_group *x = &a->groups[g], *y = find_group(b, x->dimension, x->tag);
    ck_assert_str_eq(x->name, y->name);
    ck_assert_int_eq(x->count, y->count);
    ck_assert_mem_eq(x->members, y->members, x->count * sizeof *x->members);
  }
}

static kerf_text bytes_of(const char *path) {
  kerf_error error;
  kerf_text bytes = {0};
  ASSERT_OK(kerf_file_read(path, &bytes, &error));
  return bytes;
}

START_TEST(mesh_reads_back_as_it_was_written) {
  kerf_mesh *mesh = _i == 0 ? make_sample() : make_cube(15, 1e-9); /* of several chunks */
  mesh->group_count = _i == 2 ? 0 : mesh->group_count;
  assert_same_mesh(mesh, read_mesh(write_mesh(mesh)));
}
END_TEST

/* That file must never change. */
START_TEST(version_1_still_opens) {
  const kerf_mesh *mesh = read_mesh("tests/runtime/mesh/version1.h5");
  assert_sound(mesh);
  ck_assert_str_eq(mesh->name, "sample.msh");
  ck_assert_str_eq(mesh->notes, "first note\nsecond note\n");
  ck_assert(mesh->unit == 1e-3 && mesh->cell_count == 12 && mesh->cell_tags[0] == 5000000000);
  ASSERT_CLOSE(group_measure(mesh, 3, 1), 24);
  ASSERT_CLOSE(group_measure(mesh, 2, 6), 6);
  ck_assert_str_eq(find_group(mesh, 2, 6)->name, "zmax");
  ck_assert_int_eq(find_group(mesh, 2, 3)->count, 0);
}
END_TEST

START_TEST(every_kind_of_cell_reads_back_whole_and_in_parts) {
  const kerf_mesh *mesh = make_refined(_i < 12 ? make_bent(_i % 4, 1 + _i / 4)
                                               : make_mixed(MIXED_SHAPES[_i % 4], _i / 4 - 2, 0));
  const char *path = write_mesh(mesh);
  assert_same_mesh(mesh, read_mesh(path));
  for (kerf_index p = 0, first = 0; p < 5; p++) {
    kerf_error error;
    kerf_mesh *part = NULL, *expected = NULL;
    bool keep[10 * 72];
    ASSERT_OK(kerf_mesh_read_part(path, p, 5, &part, &error));
    for (kerf_index c = 0; c < mesh->cell_count; c++)
      keep[c] = c >= first && c < first + part->cell_count;
    ASSERT_OK(kerf_mesh_select(mesh, keep, &expected, &error));
    assert_same_mesh(expected, part);
    for (kerf_index v = 0; v < part->vertex_count; v++)
      ck_assert(vector_distance_squared(part->vertices[v], mesh->vertices[part->vertex_ids[v]]) ==
                0);
    first += part->cell_count;
    ck_assert(p < 4 || first == mesh->cell_count);
  }
}
END_TEST

static int version_of(const char *path) {
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, STORE_VERSION_NAME, H5P_DEFAULT);
  int version = 0;
  H5Aread(attribute, H5T_NATIVE_INT, &version);
  H5Aclose(attribute);
  H5Fclose(file);
  return version;
}

START_TEST(a_mesh_is_written_as_the_earliest_version_that_holds_it) {
  ck_assert_int_eq(version_of(write_mesh(make_sample())), 1);
  ck_assert_int_eq(version_of(write_mesh(make_bent(KERF_TET, 2))), 2);
  ck_assert_int_eq(version_of(write_mesh(make_bent(KERF_QUAD, 1))), 2);
  for (int m = 0; m < MIXTURES; m++)
    ck_assert_int_eq(version_of(write_mesh(make_mixed(MIXED_SHAPES[m], 1, 0))), 3);
}
END_TEST

/* That file must never change. Its two quadratic hexahedra fill 0 < x < 2, 0 < y < 1 and
 * 0 < z < 1 + x (2 - x) / 4. */
START_TEST(version_2_still_opens) {
  const kerf_mesh *mesh = read_mesh("tests/runtime/mesh/version2.h5");
  assert_sound(mesh);
  ck_assert(mesh->shape == KERF_HEX && mesh->degree == 2 && mesh->cell_count == 2);
  ck_assert(mesh->unit == 1e-3);
  ASSERT_CLOSE(group_measure(mesh, 3, 1), 7.0 / 3);
  ASSERT_CLOSE(group_measure(mesh, 2, 5), 2);
  ck_assert_str_eq(find_group(mesh, 2, 5)->name, "zmin");
}
END_TEST

/* That file must never change. It is quadratic. A hexahedron, two prisms, and five pyramids with
 * two tetrahedra fill one brick each of 0 < x < 3, 0 < y < 1 and 0 < z < 1 + x (3 - x) / 9. */
START_TEST(version_3_still_opens) {
  const kerf_mesh *mesh = read_mesh("tests/runtime/mesh/version3.h5");
  int counts[KERF_SHAPE_COUNT] = {0};
  assert_sound(mesh);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    counts[kerf_mesh_shape(mesh, c)]++;
  ck_assert(counts[KERF_HEX] == 1 && counts[KERF_PRISM] == 2 && counts[KERF_PYRAMID] == 5 &&
            counts[KERF_TET] == 2);
  ck_assert(mesh->degree == 2 && mesh->unit == 1e-3 && mesh->part_count == 2);
  ASSERT_CLOSE(group_measure(mesh, 3, 1), 3.5);
  ASSERT_CLOSE(group_measure(mesh, 2, 5), 3);
  ck_assert_str_eq(find_group(mesh, 2, 5)->name, "zmin");
}
END_TEST

START_TEST(inconsistent_shapes_are_refused) {
  kerf_mesh *mesh = make_mixed(MIXED_SHAPES[0], 2, 0);
  kerf_index side = 0;
  while (kerf_mesh_across(mesh, side) != KERF_NO_FACE)
    side++;
  mesh->groups[1].count = 1;
  mesh->groups[1].members[0] = side;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "group 1 of dimension 2 is malformed");
  mesh->side_across[side] = side;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "does not match its neighbour");
  mesh->shapes[3] = KERF_QUAD;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "cell 3 has shape 3");
  mesh->shapes[3] = 200;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "cell 3 has shape 200");
  mesh->other_shapes |= 1 << KERF_QUAD;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "\"shape_set\" is");
}
END_TEST

START_TEST(inconsistent_nodes_are_refused) {
  kerf_mesh *mesh = make_bent(KERF_QUAD, 2);
  kerf_index side = 0;
  while (kerf_mesh_across(mesh, side) < 0)
    side++;
  mesh->nodes[kerf_lattice_face_node(KERF_QUAD, 2, side, 1)][0] += 1e-9;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "have different nodes on their face");
  mesh->nodes[4][2] = 1;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "cell 0 is not in the plane z = 0");
  mesh->nodes[8][0] += 1e-9;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "the nodes of cell 0 miss its corner 3");
  mesh->nodes[4][0] = NAN;
  ASSERT_CONTAINS(read_refusal(write_mesh(mesh)), "cell 0 has area");
}
END_TEST

/* Turns over a bit in every seventh byte, and cuts the file short there. */
START_TEST(damage_is_refused_or_harmless_and_prints_nothing) {
  const kerf_mesh *sample = make_sample();
  const char *path = write_mesh(sample), *printed = test_path("stderr");
  kerf_text bytes = bytes_of(path);
  kerf_error error;
  size_t refused = 0;
  ck_assert_ptr_nonnull(freopen(printed, "w", stderr));
  for (size_t at = 0; at < bytes.length; at += 7) {
    kerf_mesh *mesh = NULL;
    ASSERT_OK(kerf_file_write(path, bytes.data, at, &error));
    ASSERT_CONTAINS(read_refusal(path), "truncated");
    bytes.data[at] ^= (char)(1 << at % 8);
    ASSERT_OK(kerf_file_write(path, bytes.data, bytes.length, &error));
    bytes.data[at] ^= (char)(1 << at % 8);
    const kerf_status status = kerf_mesh_read(path, &mesh, &error);
    ck_assert_int_ne(status, KERF_FAILURE);
    if (status == KERF_OK)
      assert_same_mesh(sample, mesh); /* the byte was padding */
    refused += status == KERF_BAD_INPUT;
    kerf_mesh_destroy(mesh);
  }
  ck_assert_uint_gt(refused, 0);
  H5close();
  fflush(stderr);
  ck_assert_str_eq(test_read(printed), "");
  kerf_text_release(&bytes);
}
END_TEST

static const char *refusal_of_mesh(const kerf_mesh *mesh) {
  return read_refusal(write_mesh(mesh));
}

START_TEST(inconsistent_mesh_is_refused_despite_its_checksums) {
  kerf_mesh *mesh = make_sample();
  mesh->groups[6].members[0] = 48;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "group 6 of dimension 2 is malformed");
  mesh->across[5][0] = mesh->across[5][1] = 0;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "does not match its neighbour");
  mesh->vertices[11][0] = NAN;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "has volume");
  mesh->unit = 0;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "its unit is 0");
  mesh->cells[0][3] = 12;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "cell 0 has vertex 12 of 12");
}
END_TEST

START_TEST(inconsistent_ids_parts_and_maps_are_refused) {
  kerf_mesh *mesh = make_sample();
  mesh->maps[2][0][0] = -1;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "map 2 is not rigid");
  mesh->maps[1][1][1] = 2;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "map 1 is not rigid");
  mesh->maps[0][2][3] = NAN;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "map 0 is not rigid");
  mesh->cell_ids[3] = mesh->cell_ids[9] = 77;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "id 77 is negative or repeated");
  mesh->cell_ids[3] = -4;
  ASSERT_CONTAINS(refusal_of_mesh(mesh), "id -4 is negative or repeated");
  static kerf_index tables[][3] = {{1, 5, 12}, {0, 13, 12}, {0, -1, 12}, {0, 5, 11}, {0, 5, 13}};
  for (int t = 0; t < KERF_COUNT(tables); t++) {
    mesh->part_starts = tables[t];
    ASSERT_CONTAINS(refusal_of_mesh(mesh), "parts do not cover its cells");
  }
}
END_TEST

/* Every pair of members in turn is exchanged, so that the search for a part's members goes astray.
 */
START_TEST(misplaced_member_is_refused_by_the_reader_of_some_part) {
  for (int pair = 0; pair < 12 * 12; pair++) {
    kerf_error error;
    kerf_mesh *mesh = make_sample(), *part = NULL;
    mesh->groups[0].members[pair / 12] = pair % 12;
    mesh->groups[0].members[pair % 12] = pair / 12;
    const char *path = write_mesh(mesh);
    int refused = 0;
    for (int p = 0; p < 3; p++)
      refused += kerf_mesh_read_part(path, p, 3, &part, &error) == KERF_BAD_INPUT;
    ck_assert((refused > 0) == (pair / 12 != pair % 12));
  }
}
END_TEST

/* The last chunks of the corners and of the vertices are damaged. */
START_TEST(reader_of_a_part_does_not_touch_distant_rows) {
  kerf_error error;
  kerf_mesh *mesh = make_cube(26, 1), *part = NULL;
  const char *path = write_mesh(mesh);
  kerf_text bytes = bytes_of(path);
  const kerf_index *last_cells = mesh->cells[mesh->cell_count - 2];
  const double *last_vertices = mesh->vertices[mesh->vertex_count - 2];
  char *at = _i ? memmem(bytes.data, bytes.length, last_cells, 2 * sizeof *mesh->cells)
                : memmem(bytes.data, bytes.length, last_vertices, 2 * sizeof *mesh->vertices);
  ck_assert_ptr_nonnull(at);
  *at ^= 1;
  ASSERT_OK(kerf_file_write(path, bytes.data, bytes.length, &error));
  ASSERT_CONTAINS(read_refusal(path), "fails its checksum");
  ASSERT_OK(kerf_mesh_read_part(path, 0, 16, &part, &error));
  kerf_text_release(&bytes);
}
END_TEST

START_TEST(later_version_is_refused_by_number) {
  const char *path = write_mesh(make_sample());
  const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t version = H5Aopen(file, STORE_VERSION_NAME, H5P_DEFAULT);
  ck_assert_int_ge(H5Awrite(version, H5T_NATIVE_INT, &(int){99}), 0);
  H5Aclose(version);
  H5Fclose(file);
  ASSERT_CONTAINS(read_refusal(path), "version 99");
}
END_TEST

START_TEST(other_files_are_refused) {
  const char *foreign = test_path("foreign.h5");
  H5Fclose(H5Fcreate(foreign, H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
  ASSERT_CONTAINS(read_refusal(foreign), "not a prepared kerf mesh");
  ASSERT_CONTAINS(read_refusal(test_write("text.h5", "text")), "not a prepared kerf mesh");
  ASSERT_CONTAINS(read_refusal(test_path("missing.h5")), "No such file");
}
END_TEST

START_TEST(failure_to_write_is_reported) {
  kerf_error error;
  ck_assert_int_eq(kerf_mesh_write(make_sample(), test_path("no/mesh.h5"), &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "no/mesh.h5: No such file");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("prepared");
  TCase *tests = test_case(suite, "prepared");
  tcase_add_loop_test(tests, mesh_reads_back_as_it_was_written, 0, 3);
  tcase_add_test(tests, version_1_still_opens);
  tcase_add_loop_test(tests, every_kind_of_cell_reads_back_whole_and_in_parts, 0, 24);
  tcase_add_test(tests, a_mesh_is_written_as_the_earliest_version_that_holds_it);
  tcase_add_test(tests, version_2_still_opens);
  tcase_add_test(tests, version_3_still_opens);
  tcase_add_test(tests, inconsistent_shapes_are_refused);
  tcase_add_test(tests, inconsistent_nodes_are_refused);
  tcase_add_test(tests, damage_is_refused_or_harmless_and_prints_nothing);
  tcase_add_test(tests, inconsistent_mesh_is_refused_despite_its_checksums);
  tcase_add_test(tests, inconsistent_ids_parts_and_maps_are_refused);
  tcase_add_test(tests, misplaced_member_is_refused_by_the_reader_of_some_part);
  tcase_add_loop_test(tests, reader_of_a_part_does_not_touch_distant_rows, 0, 2);
  tcase_add_test(tests, later_version_is_refused_by_number);
  tcase_add_test(tests, other_files_are_refused);
  tcase_add_test(tests, failure_to_write_is_reported);
  return suite;
}
