/* The numbering of a mesh that is split among ranks, against that of the whole. */
#include "tests/runtime/operator/parts.h"

#include <kerf/comm.h>
#include <kerf/operator.h>
#include <math.h>

static const int bricks[3] = {5, 3, 4};
static kerf_error error;

/* For each node of the whole, a bit for every rank that has it. */
static const double *find_holders(const part *mesh) {
  double *holders = box_zeros(mesh->whole->numbering.node_count);
  for (kerf_index node = 0; node < mesh->own->numbering.node_count; node++)
    holders[mesh->nodes[node]] += 1 << kerf_rank();
  kerf_comm_sums(holders, mesh->whole->numbering.node_count);
  return holders;
}

static void check_links(const part *mesh) {
  const kerf_numbering *numbering = &mesh->own->numbering;
  const double *holders = parts_restrict(mesh, find_holders(mesh), 1);
  const int own = 1 << kerf_rank();
  double *linked = box_zeros(numbering->node_count);
  int misplaced = 0, disordered = 0;
  for (kerf_index node = 0; node < numbering->node_count; node++) {
    misplaced += (node < numbering->shared_count) != (holders[node] != own);
    misplaced += (node < numbering->foreign_count) != ((int)holders[node] % own != 0);
    linked[node] = own;
  }
  for (kerf_index i = 0; i < numbering->link_count; i++) {
    linked[numbering->links[i].node] += 1 << numbering->links[i].rank;
    disordered += i > 0 && numbering->links[i].rank < numbering->links[i - 1].rank;
  }
  ck_assert_int_eq(misplaced, 0);
  ck_assert_int_eq(disordered, 0);
  assert_close("the set of linked ranks", linked, holders, numbering->node_count, 0);
  ck_assert_int_eq(kerf_numbering_total(numbering), mesh->whole->numbering.node_count);
}

/* The terms fill their digits, so the order of their sum shows in its last bit. */
static void check_sum(const part *mesh) {
  const kerf_index count = mesh->own->numbering.node_count;
  double *values = box_noise(count, kerf_rank(), 1);
  double *whole = box_zeros(mesh->whole->numbering.node_count);
  for (kerf_index node = 0; node < count; node++)
    whole[mesh->nodes[node]] = values[node] = exp(values[node]);
  kerf_comm_sums(whole, mesh->whole->numbering.node_count);
  ASSERT_OK(kerf_numbering_sum(&mesh->own->numbering, values, &error));
  assert_close("the sum", values, parts_restrict(mesh, whole, 1), count, 1e-15);
  parts_assert_agree("the sum", mesh, values, 1);
}

static void check_colors(const kerf_numbering *numbering, int chunk, bool colored) {
  kerf_pool pool = {0};
  kerf_coloring coloring;
  int *visits = box_take(numbering->cell_count, sizeof *visits), faults = 0;
  ASSERT_OK((colored ? kerf_color_cells : kerf_order_cells)(&pool, numbering, chunk, &coloring,
                                                            &error));
  ck_assert_int_eq(coloring.starts[coloring.count], numbering->cell_count);
  for (int range = 0; range < coloring.count; range++)
    faults += coloring.starts[range] % chunk != 0;
  for (kerf_index place = 0; place < numbering->cell_count; place++) {
    const kerf_index *nodes = numbering->indices + coloring.cells[place] * numbering->cell_nodes;
    faults += visits[coloring.cells[place]]++;
    for (int k = 0; place >= coloring.starts[coloring.early] && k < numbering->cell_nodes; k++)
      faults += nodes[k] < numbering->shared_count;
  }
  kerf_pool_release(&pool);
  ck_assert_int_eq(faults, 0);
}

/* Without the middle layer of bricks along x. */
static const box *make_two_pieces(kerf_shape shape) {
  kerf_mesh *whole = box_mesh(shape, BOX_CURVED, bricks), *pieces = NULL;
  bool *keep = box_take(whole->cell_count, sizeof *keep);
  double centre[3], point[3];
  kerf_shape_centre(shape, KERF_WHOLE_CELL, centre);
  for (kerf_index cell = 0; cell < whole->cell_count; cell++) {
    kerf_mesh_position(whole, cell, centre, point);
    keep[cell] = fabs(point[0] - 0.5) > 0.1;
  }
  ASSERT_OK(kerf_mesh_select(whole, keep, &pieces, &error));
  return box_create(pieces, BOX_CURVED, 3, 1);
}

/* The seeds are none, a vertex, and a node inside a cell, which only one rank has. */
static void check_flood(const box *whole) {
  const part mesh = parts_split(whole);
  const kerf_index count = mesh.own->numbering.node_count;
  const kerf_index seeds[] = {-1, 0, whole->numbering.node_count - 1};
  double(*places)[3] = box_places(whole);
  for (int i = 0; i < KERF_COUNT(seeds); i++) {
    double *marks = box_zeros(count), *expected = box_zeros(count);
    for (kerf_index node = 0; node < count; node++) {
      marks[node] = mesh.nodes[node] == seeds[i];
      expected[node] =
          seeds[i] >= 0 && (places[mesh.nodes[node]][0] < 0.5) == (places[seeds[i]][0] < 0.5);
    }
    ASSERT_OK(kerf_numbering_flood(&mesh.own->numbering, marks, &error));
    assert_close("the flood", marks, expected, count, 0);
  }
}

/* Each part is refined by itself, so its new vertices are matched by their hashes. */
static void check_refined(const box *whole) {
  const int layers = kerf_mesh_dimension(whole->plain) == 3 ? 4 * 6 + 1 : 1;
  kerf_mesh *fine = NULL;
  ASSERT_OK(kerf_mesh_refine(parts_split(whole).own->plain, &fine, &error));
  ck_assert_int_eq(kerf_numbering_total(&box_create(fine, whole->form, 3, 1)->numbering),
                   (5 * 6 + 1) * (3 * 6 + 1) * layers);
}

static void check_geometry(const box *whole) {
  const bool simplex = kerf_shapes[whole->plain->shape].simplex;
  kerf_mesh *own = parts_split(whole).own->plain;
  ck_assert_int_eq(kerf_mesh_geometry(own), simplex ? KERF_AFFINE : KERF_CARTESIAN);
  if (kerf_rank() == kerf_ranks() - 1)
    own->vertices[0][0] += 0.01;
  ck_assert_int_eq(kerf_mesh_geometry(own), simplex ? KERF_AFFINE : KERF_MULTILINEAR);
}

START_TEST(each_rank_has_its_share_of_the_whole) {
  const box *turned[BOX_SHAPES][KERF_ORDER_LIMIT], *pieces[BOX_SHAPES], *straight[BOX_SHAPES];
  const int orders = test_is_long() ? KERF_ORDER_LIMIT : 4; /* the first with turned face nodes */
  for (int shape = 0; shape < BOX_SHAPES; shape++) {
    for (int i = 0; i < orders; i++)
      turned[shape][i] = box_create(box_mesh(shape, BOX_CURVED, bricks), BOX_CURVED, i + 1, 1);
    pieces[shape] = make_two_pieces(shape);
    straight[shape] = box_create(box_mesh(shape, BOX_CARTESIAN, bricks), BOX_CARTESIAN, 1, 1);
  }
  parts_start();
  for (int shape = 0; shape < BOX_SHAPES; shape++) {
    for (int i = 0; i < orders; i++) {
      const part mesh = parts_split(turned[shape][i]);
      check_links(&mesh);
      check_sum(&mesh);
      for (int chunk = 1; chunk <= 32; chunk++)
        check_colors(&mesh.own->numbering, chunk, i % 2);
    }
    check_flood(pieces[shape]);
    check_refined(straight[shape]);
    check_geometry(straight[shape]);
  }
  parts_stop();
}
END_TEST

START_TEST(links_sums_and_floods_match_the_whole_on_any_ranks) {
  parts_launch("numbering");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("numbering on ranks");
  tcase_add_test(test_case(suite, "ranks"), parts_argument()
                                                ? each_rank_has_its_share_of_the_whole
                                                : links_sums_and_floods_match_the_whole_on_any_ranks);
  return suite;
}
