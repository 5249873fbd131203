/* MSH files: the forms that they come in, and those that must not be read. */
#include "tests/runtime/mesh/fixtures.h"
#include "tests/support/outputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Two cells, one of them negative, with sparse tags and an unused node. Tag 1 is a volume and the
 * interior face. Cell 70 is in two groups, all elements are in one entity, two volumes have one
 * name, and one surface is empty. */
static const char two_cells[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                                "$Nodes\n6\n7 0 0 0\n1031 1 0 0\n2055 0 1 0\n4 0 0 1\n"
                                "2000000000 0 0 -2\n9 50 50 50\n$EndNodes\n"
                                "$Elements\n6\n3 15 2 4 1 7\n10 2 2 1 1 7 1031 2055\n"
                                "11 2 2 0 1 7 1031 9\n70 4 2 1 1 7 1031 2055 4\n"
                                "71 4 2 3 1 7 1031 2055 4\n"
                                "900 4 2 2 1 7 1031 2055 2000000000\n$EndElements\n"
                                "$PhysicalNames\n4\n3 1 \"the same\"\n3 2 \"the same\"\n"
                                "2 1 \"sheet\"\n2 8 \"unused\"\n$EndPhysicalNames\n";

static void assert_two_cells(const kerf_mesh *mesh) {
  assert_sound(mesh);
  ck_assert(mesh->cell_count == 2 && mesh->vertex_count == 5 && mesh->group_count == 5);
  ASSERT_CLOSE(group_measure(mesh, 3, 1), 1.0 / 6);
  ASSERT_CLOSE(group_measure(mesh, 3, 2), 2.0 / 6);
  ASSERT_CLOSE(group_measure(mesh, 3, 3), 1.0 / 6);
  ck_assert(mesh->cell_tags[find_group(mesh, 3, 2)->members[0]] == 900);
  ck_assert_str_eq(find_group(mesh, 3, 1)->name, "the same");
  ck_assert_str_eq(find_group(mesh, 3, 2)->name, "the same");
  ck_assert_int_eq(find_group(mesh, 2, 1)->count, 2);
  ck_assert_int_eq(find_group(mesh, 2, 8)->count, 0);
  ASSERT_CONTAINS(mesh->notes, "surface 8 \"unused\" has no elements");
}

START_TEST(traits_of_real_files_are_read) {
  assert_two_cells(import_text("plain.msh", two_cells));
}
END_TEST

START_TEST(marks_comments_data_and_any_line_ends_change_nothing) {
  static const char *const ends[] = {"\r\n", "\n", "\r", " \r\n"};
  const char *plain = test_format("\xef\xbb\xbf\n$Comments\nby hand\n$EndComments\n%s$NodeData\n1\n"
                                  "\"u\"\n1\n0\n3\n0\n1\n1\n7 1.5\n$EndNodeData",
                                  two_cells);
  kerf_text text = {0};
  for (int i = 0, line = 0; plain[i]; i++)
    if (plain[i] == '\n')
      kerf_text_print(&text, "%s", ends[line++ % 4]);
    else
      kerf_text_append(&text, &plain[i], 1);
  assert_two_cells(import_text("A \"b\".MSH", kerf_text_string(&text)));
  kerf_text_release(&text);
}
END_TEST

START_TEST(description_counts_each_element_once) {
  const char *path = test_write("plain.msh", two_cells);
  import_mesh((kerf_import){.file = path, .unit = 1e-3});
  for (int prepared = 0; prepared < 2; prepared++) {
    const char *json = describe(prepared ? test_path("prepared.h5") : path, true);
    ck_assert(test_json_number(json, "dimension") == 3 && test_json_number(json, "cells.tet") == 2);
    ASSERT_CLOSE(test_json_number(json, "measure"), 0.5);
    ck_assert_int_eq(test_json_count(json, "groups"), prepared ? 4 : 5); /* the point is dropped */
    ck_assert_str_eq(test_json_text(json, "groups[3].name"), "sheet");
    ck_assert(test_json_number(json, "groups[3].elements") == 1);
  }
  const char *table = describe(test_path("prepared.h5"), false);
  ASSERT_CONTAINS(table, "unit    0.001 m");
  ASSERT_CONTAINS(table, "0.5  (0, 0, 0) to (1, 1, 0)");
}
END_TEST

/* Has Gmsh save two glued boxes under several names, and returns that mesh. */
static kerf_mesh *save_in_every_form(void) {
  return import_text("save.geo",
                     "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 1, 1.1, 1.3};\n"
                     "Box(2) = {1, 0, 0, 2, 1.1, 1.3};\nCoherence;\n"
                     "Physical Volume(\"air\", 1) = {1};\nPhysical Volume(\"glass\", 2) = {2};\n"
                     "Physical Surface(\"walls\", 1) = CombinedBoundary{ Volume{1, 2}; };\n"
                     "Mesh 3;\n"
                     "For binary In {0:1}\nMesh.Binary = binary;\n"
                     "Mesh.MshFileVersion = 2.2;\nSave Sprintf(\"%g.msh\", binary);\n"
                     "Mesh.MshFileVersion = 4.1;\nSave Sprintf(\"%g.msh\", 2 + binary);\nEndFor\n"
                     "Mesh.Binary = 0;\nMesh.PartitionCreateGhostCells = 1;\nPartitionMesh 3;\n"
                     "Save \"4.msh\";\nMesh.MshFileVersion = 2.2;\nSave \"5.msh\";\n");
}

START_TEST(versions_encodings_and_partitions_give_one_mesh) {
  const kerf_mesh *original = save_in_every_form();
  ASSERT_CONTAINS(test_read(test_path("4.msh")), "$GhostElements");
  for (int form = 0; form < 6; form++) {
    const kerf_mesh *mesh =
        import_mesh((kerf_import){.file = test_path(test_format("%d.msh", form))});
    ck_assert_int_eq(mesh->cell_count, original->cell_count);
    ck_assert_int_eq(mesh->group_count, 3);
    ck_assert_str_eq(find_group(mesh, 3, 2)->name, "glass");
    ASSERT_CLOSE(group_measure(mesh, 3, 2), 2.86);
    ASSERT_CLOSE(group_measure(mesh, 2, 1), 17.26); /* the cuts between partitions are not in it */
    ASSERT_CLOSE(outer_area(mesh), 17.26);
  }
}
END_TEST

/* A file is cut short, or has some bytes overwritten. */
START_TEST(truncated_and_overwritten_files_are_refused) {
  kerf_error error;
  const char *path = test_path("bad.msh");
  save_in_every_form();
  for (int form = 1; form < 4; form++) {
    kerf_text bytes = {0};
    ASSERT_OK(kerf_file_read(test_path(test_format("%d.msh", form)), &bytes, &error));
    if (_i)
      memset(bytes.data + bytes.length * 8 / 10, '~', 200);
    ASSERT_OK(kerf_file_write(path, bytes.data, bytes.length * (_i ? 10 : 9) / 10, &error));
    ASSERT_CONTAINS(refusal((kerf_import){.file = path}), _i ? "damaged" : "truncated");
    kerf_text_release(&bytes);
  }
}
END_TEST

static const struct {
  const char *old, *new, *message;
} edits[] = {{"$Elements\n6", "$Elements\n5", "announces 5 elements, and holds 6"},
             {"$Nodes\n6", "$Nodes\n2000000000", "damaged"},
             {"2055 2000000000", "2055 77", "damaged"},
             {"2055 0 1 0", "2055 0 nan 0", "node 2055 is at"},
             {"2055 0 1 0\n", "", "damaged"},
             {"2.2 0 8", "5.0 0 8", "version 5 is not supported"},
             {"$EndPhysicalNames\n", "", "truncated"},
             {two_cells, "", "the file is empty"},
             {two_cells, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Elements\n0\n$EndElements\n",
              "no elements"}};

START_TEST(damaged_text_is_refused_with_the_reason) {
  ASSERT_CONTAINS(refusal_of_text("bad.msh", replaced(two_cells, edits[_i].old, edits[_i].new)),
                  edits[_i].message);
}
END_TEST

START_TEST(requests_that_make_no_sense_are_refused) {
  const char *path = test_write("plain.msh", two_cells);
  ck_assert_int_eq(mkdir(test_path("folder.msh"), 0700), 0);
  ASSERT_CONTAINS(refusal((kerf_import){.file = test_path("missing.msh")}), "No such file");
  ASSERT_CONTAINS(refusal((kerf_import){.file = test_path("folder.msh")}), "not a regular file");
  ASSERT_CONTAINS(refusal_of_text("mesh.vtk", two_cells), "use .msh");
  ASSERT_CONTAINS(refusal((kerf_import){.file = path, .cell_size = 1}), "cell_size applies only");
  ASSERT_CONTAINS(refusal((kerf_import){path, 1, 0, 1, &(kerf_parameter){"L", 1}, 0}), "\"L\"");
}
END_TEST

START_TEST(no_script_but_a_geo_is_run) {
  const char *trace = test_path("trace");
  const char *script = test_format("Printf(\"ran\") > \"%s\";\n", trace);
  static const char *const beside[] = {"a.msh.opt", "a.geo.opt", ".gmshrc", ".gmsh-options"};
  for (int i = 0; i < KERF_COUNT(beside); i++)
    test_write(beside[i], script);
  setenv("HOME", test_path(""), 1);
  setenv("GMSH_HOME", test_path(""), 1);
  ASSERT_CONTAINS(refusal_of_text("script.msh", script), "$MeshFormat");
  refusal_of_text("script.msh", test_format("/*\n%s*/\n%s", two_cells, script));
  refusal_of_text("script.msh", test_format("$Comments\n$EndComments\n%s", script));
  refusal_of_text("script.step", test_format("//ISO-10303-21; END-ISO-10303-21;\n%s", script));
  import_text("a.msh", test_format("%s%s", two_cells, script));
  const char *cube = "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 1, 1, 1};\n";
  import_text("a.geo", cube);
  ck_assert_int_ne(access(trace, F_OK), 0);
  import_text("b.geo", test_format("%s%s", cube, script));
  ck_assert_int_eq(access(trace, F_OK), 0);
}
END_TEST

static const struct {
  const char *script, *message;
  kerf_status status;
} endings[] = {{"echo kerf-import started; ulimit -c 0; kill -SEGV $$", "damaged", KERF_BAD_INPUT},
               {"echo kerf-import started; kill -KILL $$", "memory", KERF_FAILURE},
               {"echo libgmsh.so: not found; exit 127", "libgmsh.so: not found", KERF_FAILURE}};

START_TEST(crash_is_bad_input_but_a_broken_machine_is_not) {
  kerf_error error;
  kerf_text out = {0};
  const char *importer = test_write("importer", test_format("#!/bin/sh\n%s\n", endings[_i].script));
  ck_assert_int_eq(chmod(importer, 0700), 0);
  ck_assert_int_eq(
      kerf_import_describe(importer, &(kerf_import){.file = "a.msh"}, true, &out, &error),
      endings[_i].status);
  ASSERT_CONTAINS(error.message, endings[_i].message);
}
END_TEST

/* groups is the manifest's list of "dimension:tag:name:elements:measure". */
static void assert_groups_listed(const char *json, const char *groups) {
  int listed = *groups != '\0';
  for (const char *at = groups; *at; at++)
    listed += *at == ';';
  ck_assert_int_eq(test_json_count(json, "groups"), listed);
  for (int g = 0; g < listed; g++) {
    static const char *const keys[] = {"dimension", "tag", "name", "elements"};
    const char *entry = ";";
    for (int k = 0; k < 4; k++)
      entry = test_format("%s%s:", entry,
                          test_json_text(json, test_format("groups[%d].%s", g, keys[k])));
    ASSERT_CONTAINS(test_format(";%s", groups), entry);
  }
}

/* `list` is the manifest's, such as "tri3=8;tri6=2". A name starts as that of its shape does. */
static double count_elements(const char *list, const char *shape) {
  double count = 0;
  for (const char *at = list; *at; at = strchrnul(at + 1, ';'))
    count += strncmp(at + (*at == ';'), shape, 3) == 0 ? strtod(strchr(at, '=') + 1, NULL) : 0;
  return count;
}

START_TEST(public_meshes_are_described_as_their_manifest_says) {
  enum { NAME, DIMENSION = 12, CELLS = 16, ELEMENTS = 18, GROUPS = 20, MEASURE, COLUMNS };
  char *rest = (char *)test_read("../shared/data/meshes/manifest.tsv");
  int count = 0;
  strsep(&rest, "\n");
  for (char *line, *row[COLUMNS]; (line = strsep(&rest, "\n")) && *line; count++) {
    for (int i = 0; i < COLUMNS; i++)
      row[i] = strsep(&line, "\t");
    if (!test_is_long() && count % 4 != 0)
      continue;
    const char *json = describe(test_format("../shared/data/meshes/%s", row[NAME]), true);
    static const char *const shapes[] = {"tri", "quad", "tet", "hex", "prism", "pyramid"};
    double cells = 0;
    for (int s = 0; s < KERF_COUNT(shapes); s++) {
      const char *key = test_format("cells.%s", shapes[s]);
      const double listed = test_json_has(json, key) ? test_json_number(json, key) : 0;
      ck_assert(listed == 0 || listed == count_elements(row[ELEMENTS], shapes[s]));
      cells += listed;
    }
    ck_assert_str_eq(test_json_text(json, "dimension"), row[DIMENSION]);
    ck_assert_msg(cells == strtod(row[CELLS], NULL), "%s has %g cells", row[NAME], cells);
    ASSERT_CLOSE(test_json_number(json, "measure"), strtod(row[MEASURE], NULL)); /* 12 digits */
    assert_groups_listed(json, row[GROUPS]);
  }
  ck_assert_int_ge(count, 23);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("msh");
  TCase *tests = test_case(suite, "msh");
  tcase_add_test(tests, traits_of_real_files_are_read);
  tcase_add_test(tests, marks_comments_data_and_any_line_ends_change_nothing);
  tcase_add_test(tests, description_counts_each_element_once);
  tcase_add_test(tests, versions_encodings_and_partitions_give_one_mesh);
  tcase_add_loop_test(tests, truncated_and_overwritten_files_are_refused, 0,
                      1 + test_can_lack_memory("overwritten MSH files"));
  tcase_add_loop_test(tests, damaged_text_is_refused_with_the_reason, 0, KERF_COUNT(edits));
  tcase_add_test(tests, requests_that_make_no_sense_are_refused);
  tcase_add_test(tests, no_script_but_a_geo_is_run);
  tcase_add_loop_test(tests, crash_is_bad_input_but_a_broken_machine_is_not, 0,
                      KERF_COUNT(endings));
  if (test_has_shared_data("public meshes"))
    tcase_add_test(tests, public_meshes_are_described_as_their_manifest_says);
  return suite;
}
