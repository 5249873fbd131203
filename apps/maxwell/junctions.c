/* Where two levels meet. Each keeps the other's traces of the four stages of their last common
 * start, which stand for the first four terms of its Taylor series in time. So a ghost is a blend
 * of them, at any stage of any step until the next such start.
 *
 * A row of traces has a zero, and then for each of the two receivers: what its seams receive, the
 * traces for its other sides, and those that the other level sends to such receivers elsewhere. */
#include "apps/maxwell/ghosts.h"

#include <math.h>

enum { COARSE, FINE, TERMS = MAXWELL_STAGE_LIMIT };

/* A receiver is in step with the other level, or, if it is the fine one, half way through its step.
 */
enum { FROM_FINER, FROM_COARSER, HALF_WAY, BLENDS };

/* terms[s][j] is the factor of step^j times derivative j in the input of stage s. */
static void list_terms(double terms[TERMS][TERMS]) {
  for (int s = 0; s < TERMS; s++)
    for (int j = 0; j < TERMS; j++)
      terms[s][j] = j == 0 ? 1 : s == 0 ? 0 : maxwell_stage_fraction(s - 1) * terms[s - 1][j - 1];
}

/* The input of each stage of a step that is `ratio` times the traces' and starts at `shift` of it.
 */
static void make_blends(double ratio, double shift, double blends[TERMS][TERMS]) {
  double terms[TERMS][TERMS];
  list_terms(terms);
  for (int s = 0; s < TERMS; s++) {
    double series[TERMS] = {0};
    for (int j = 0; j < TERMS; j++)
      for (int i = j; i < TERMS; i++)
        series[i] += terms[s][j] * pow(ratio, j) * pow(shift, i - j) / tgamma(i - j + 1);
    for (int k = TERMS - 1; k >= 0; k--) {
      blends[s][k] = series[k] / terms[k][k];
      for (int j = 0; j < k; j++)
        series[j] -= blends[s][k] * terms[k][j];
    }
  }
}

static kerf_status upload_blends(maxwell_space *space, kerf_error *error) {
  double blends[BLENDS][TERMS][TERMS];
  make_blends(2, 0, blends[FROM_FINER]);
  make_blends(0.5, 0, blends[FROM_COARSER]);
  make_blends(0.5, 0.5, blends[HALF_WAY]);
  return kerf_array_of(space->context->device, space->real, **blends,
                       sizeof blends / sizeof(double), &space->blends, error);
}

typedef struct {
  const maxwell_space *space;
  kerf_seams seams;
  int64_t *outgoing, *incoming; /* [seam]: where its values start in a row */
} routing;

static int seam_width(const void *context, kerf_index seam) {
  const routing *routes = context;
  return maxwell_trace_width(routes->space, routes->seams.items[seam].side);
}

static void seam_offsets(const void *context, kerf_index seam, double *plus, double *minus,
                         double *ghost) {
  const routing *routes = context;
  for (int i = 0; i < seam_width(context, seam); i++) {
    plus[i] = (double)(routes->outgoing[seam] + i);
    minus[i] = 0;
    ghost[i] = (double)(routes->incoming[seam] + i);
  }
}

/* Appends the seams of one level to those of the junction. */
static void route(routing *routes, const kerf_seams *seams, int64_t outgoing, int64_t incoming) {
  for (const kerf_seam *seam = seams->items; seam < seams->items + seams->count; seam++) {
    const int width = maxwell_trace_width(routes->space, seam->side);
    routes->outgoing[routes->seams.count] = outgoing;
    routes->incoming[routes->seams.count] = incoming;
    routes->seams.items[routes->seams.count++] = *seam;
    outgoing += width;
    incoming += width;
  }
}

/* Lays out one receiver's part of a row, from *size on. */
static kerf_status list_receiver(const maxwell_space *space, const maxwell_sides *own,
                                 const maxwell_sides *other, int64_t *size,
                                 maxwell_receiver *receiver, kerf_error *error) {
  KERF_TRY(maxwell_list_ghosts(space, &own->bridges, 0, &receiver->ghosts[0], error));
  KERF_TRY(maxwell_list_ghosts(space, &own->seams, space->first_seam, &receiver->ghosts[1], error));
  KERF_TRY(maxwell_list_traces(space, &own->bridges, &other->seams, &receiver->plus,
                               &receiver->minus, error));
  receiver->starts[1] = *size;
  receiver->starts[0] = *size + receiver->ghosts[1].count;
  *size = receiver->starts[0] + receiver->plus.count;
  return KERF_OK;
}

static kerf_status create(maxwell_space *space, int coarse, kerf_transport transport,
                          kerf_pool *scratch, kerf_error *error) {
  maxwell_junction *junction = &space->junctions[coarse];
  maxwell_sides sides[2];
  int64_t size = 1;
  for (int r = COARSE; r <= FINE; r++)
    KERF_TRY(maxwell_sides_between(space, coarse + r, coarse + 1 - r, scratch, &sides[r], error));
  for (int r = COARSE; r <= FINE; r++)
    KERF_TRY(list_receiver(space, &sides[r], &sides[1 - r], &size, &junction->receivers[r], error));
  for (int s = 0; s < TERMS; s++)
    KERF_TRY(
        kerf_array_create(space->context->device, space->real, size, &junction->rows[s], error));

  const kerf_index seams = sides[COARSE].seams.count + sides[FINE].seams.count;
  routing routes = {.space = space};
  KERF_TAKE(scratch, routes.seams.items, seams, error);
  KERF_TAKE(scratch, routes.outgoing, seams, error);
  KERF_TAKE(scratch, routes.incoming, seams, error);
  for (int r = COARSE; r <= FINE; r++) {
    const maxwell_receiver *other = &junction->receivers[1 - r];
    route(&routes, &sides[r].seams, other->starts[0] + other->ghosts[0].count,
          junction->receivers[r].starts[1]);
  }
  const kerf_halo_shape shape = {
      &routes.seams,     MAXWELL_GHOST_LIMIT, transport.scalar, transport.exchange,
      transport.staging, seam_offsets,        &routes,          seam_width};
  return kerf_halo_create(space->context, &shape, &junction->halo, error);
}

kerf_status maxwell_junctions_create(maxwell_space *space, kerf_transport transport,
                                     kerf_pool *scratch, kerf_error *error) {
  const int finest = maxwell_finest(space);
  for (int coarse = 0; coarse < finest; coarse++)
    KERF_TRY(create(space, coarse, transport, scratch, error));
  return finest > 0 ? upload_blends(space, error) : KERF_OK;
}

/* Fills the ghosts of a receiver's bridges, or those of its seams. */
static kerf_status record_blend(const maxwell_space *space, kerf_graph *graph,
                                const maxwell_round *round, int coarse, int r, bool seams,
                                kerf_error *error) {
  const maxwell_junction *junction = &space->junctions[coarse];
  const maxwell_receiver *receiver = &junction->receivers[r];
  const bool in_step = coarse >= round->coarsest;
  const int blend = !in_step ? HALF_WAY : r == COARSE ? FROM_FINER : FROM_COARSER;
  const kerf_array u = round->stages[coarse + r].u, ghosts = receiver->ghosts[seams];
  const int64_t first = seams ? space->first_seam : 0;
  kerf_binding bindings[3 + 2 * TERMS] = {{"u", kerf_array_part(u, first, u.count - first)},
                                          {"offsets", ghosts}};
  static const char *const names[TERMS][2] = {{"values0", "factor0"},
                                              {"values1", "factor1"},
                                              {"values2", "factor2"},
                                              {"values3", "factor3"}};
  for (int k = 0; k < TERMS; k++) {
    /* In step, the later rows have a factor of 0, and one that is in the cache stands for them. */
    const kerf_array row = junction->rows[in_step && k > round->index ? round->index : k];
    const int factor = (blend * TERMS + round->index) * TERMS + k;
    bindings[2 + 2 * k] =
        (kerf_binding){names[k][0], kerf_array_part(row, receiver->starts[seams], ghosts.count)};
    bindings[3 + 2 * k] = (kerf_binding){names[k][1], kerf_array_part(space->blends, factor, 1)};
  }
  return ghosts.count
             ? kerf_graph_add(space->context, graph, "blend", bindings, ghosts.count, error)
             : KERF_OK;
}

static kerf_status record_blends(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_round *round, bool seams, kerf_error *error) {
  for (int level = round->coarsest; level <= maxwell_finest(space); level++) {
    if (level > 0)
      KERF_TRY(record_blend(space, graph, round, level - 1, FINE, seams, error));
    if (level < maxwell_finest(space))
      KERF_TRY(record_blend(space, graph, round, level, COARSE, seams, error));
  }
  return KERF_OK;
}

kerf_status maxwell_junctions_send(const maxwell_space *space, kerf_graph *graph,
                                   const maxwell_round *round, kerf_error *error) {
  for (int coarse = round->coarsest; coarse < maxwell_finest(space); coarse++) {
    const maxwell_junction *junction = &space->junctions[coarse];
    const kerf_array row = junction->rows[round->index];
    for (int r = COARSE; r <= FINE; r++) {
      const maxwell_receiver *receiver = &junction->receivers[r];
      const kerf_binding bindings[] = {
          {"u", round->stages[coarse + 1 - r].u},
          {"plus", receiver->plus},
          {"minus", receiver->minus},
          {"out", kerf_array_part(row, receiver->starts[0], receiver->plus.count)},
          {0}};
      if (receiver->plus.count > 0)
        KERF_TRY(
            kerf_graph_add(space->context, graph, "pack", bindings, receiver->plus.count, error));
    }
    KERF_TRY(kerf_halo_begin(space->context, graph, &junction->halo, row, error));
  }
  return record_blends(space, graph, round, false, error);
}

kerf_status maxwell_junctions_receive(const maxwell_space *space, kerf_graph *graph,
                                      const maxwell_round *round, kerf_error *error) {
  for (int coarse = round->coarsest; coarse < maxwell_finest(space); coarse++)
    KERF_TRY(kerf_halo_finish(space->context, graph, &space->junctions[coarse].halo,
                              space->junctions[coarse].rows[round->index], error));
  return record_blends(space, graph, round, true, error);
}
