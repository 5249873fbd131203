#include "tests/runtime/operator/parts.h"

#include <kerf/comm.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static kerf_error error;

void parts_launch(const char *argument) {
  static const int counts[] = {2, 3, 1, 5};
  for (int i = 0; i < (test_is_long() ? KERF_COUNT(counts) : 2); i++) {
    const char *output = NULL;
    const int status =
        test_run((const char *const[]){"env",
                                       "-u",
                                       "CK_RUN_CASE",
                                       "CK_FORK=no",
                                       "OMP_NUM_THREADS=1",
                                       test_format("KERF_TEST_PART=%s", argument),
                                       "OMPI_ALLOW_RUN_AS_ROOT=1",
                                       "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                       "OMPI_MCA_rmaps_base_oversubscribe=1",
                                       "OMPI_MCA_hwloc_base_binding_policy=none",
                                       "OMPI_MCA_mpi_yield_when_idle=1",
                                       "OMPI_MCA_pml=ob1",
                                       "OMPI_MCA_btl=self,vader",
                                       "OMPI_MCA_btl_vader_single_copy_mechanism=none",
                                       "OMPI_MCA_oob_tcp_if_include=lo",
                                       "mpirun",
                                       "-n",
                                       test_format("%d", counts[i]),
                                       test_format("/proc/%d/exe", getpid()),
                                       NULL},
                 &output);
    ck_assert_msg(status == 0, "on %d ranks: %.2000s", counts[i], output);
    ASSERT_CONTAINS(output, "1 passed, 0 failed");
    ASSERT_CONTAINS(output, test_format("all %d ranks are done", counts[i]));
  }
}

const char *parts_argument(void) {
  return getenv("KERF_TEST_PART");
}

void parts_start(void) {
  ASSERT_OK(kerf_comm_start(true, &error));
}

void parts_stop(void) {
  const int ranks = (int)kerf_comm_sum(1);
  ASSERT_OK(kerf_comm_conclude(KERF_OK, &error));
  if (kerf_rank() == 0)
    printf("all %d ranks are done\n", ranks);
  kerf_comm_stop(0);
}

static int rank_of(kerf_index cell, kerf_index count) {
  const int idle = kerf_ranks() == 5, busy = kerf_ranks() - idle;
  const uint64_t bits = kerf_scramble(cell) >> 8;
  return idle + (cell < 64 && bits % 8 == 0 ? (int)(bits / 8 % busy) : cell * busy / count);
}

part parts_split(const box *whole) {
  const int each = whole->numbering.cell_nodes;
  const kerf_index count = whole->plain->cell_count;
  bool *keep = box_take(count, sizeof *keep);
  kerf_mesh *plain = NULL;
  for (kerf_index cell = 0; cell < count; cell++)
    keep[cell] = rank_of(cell, count) == kerf_rank();
  ASSERT_OK(kerf_mesh_select(whole->plain, keep, &plain, &error));
  const box *own = box_create(plain, whole->form, whole->numbering.order, whole->map.order);
  const part made = {whole, own, box_take(own->numbering.node_count, sizeof(kerf_index))};
  int clashes = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int i = 0, next = 0; i < count * each; i++)
      if (keep[i / each]) {
        kerf_index *same = &made.nodes[own->numbering.indices[next++]];
        clashes += pass == 1 && *same != whole->numbering.indices[i];
        *same = whole->numbering.indices[i];
      }
  ck_assert_msg(clashes == 0, "a part gives one number to several nodes");
  return made;
}

double *parts_restrict(const part *mesh, const double *whole, int components) {
  const int size = mesh->own->numbering.node_count * components;
  double *own = box_zeros(size);
  for (int i = 0; i < size; i++)
    own[i] = whole[mesh->nodes[i / components] * components + i % components];
  return own;
}

/* They do if each has the greatest. */
void parts_assert_agree(const char *what, const part *mesh, const double *values, int components) {
  const int size = mesh->own->numbering.node_count * components;
  const int whole_size = mesh->whole->numbering.node_count * components;
  double *greatest = box_zeros(whole_size);
  for (int i = 0; i < whole_size; i++)
    greatest[i] = -INFINITY;
  for (int i = 0; i < size; i++)
    greatest[mesh->nodes[i / components] * components + i % components] = values[i];
  kerf_comm_maxima(greatest, whole_size);
  assert_close(test_format("between ranks, %s", what), values,
               parts_restrict(mesh, greatest, components), size, 0);
}
