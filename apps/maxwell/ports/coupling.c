/* The ports' tasks in a stage.
 *
 * Seen through a sheet, the cell beyond has its E scaled by its part of their joint admittance.
 *
 * A guide's wall has the resistance r of its medium. With a field E' in its ghost it obeys
 * E - r H x n = E', so E' / 2 enters, and E - E' / 2 leaves. The first is the incident field plus G
 * times the second less the incident field. That is a generator behind the mode's impedance. */
#include "apps/maxwell/ports/faces.h"

typedef struct {
  maxwell_row_list sheets[2], ghosts, rates; /* a sheet's row is just its factor */
} lists;

/* Of the cut-off. */
static double angular_frequency(const maxwell_solver *solver, const maxwell_port *port) {
  return 2 * M_PI * maxwell_port_cutoff(port) * solver->seconds;
}

/* Fills offsets[value] with the places of E in the side's ghost. */
static void find_ghost(const maxwell_face *face, int64_t *offsets) {
  maxwell_ghost_value values[MAXWELL_GHOST_LIMIT];
  const int count = maxwell_space_ghost(face->space, face->side, values);
  for (int i = 0; i < count; i++)
    if (values[i].field == MAXWELL_E)
      *offsets++ = values[i].offset;
}

static void list_sheet(const maxwell_face *face, lists *made) {
  const bool seam = kerf_mesh_across(face->space->problem.mesh, face->side) == KERF_SEAM;
  int64_t ghost[MAXWELL_FACE_VALUE_LIMIT] = {0};
  find_ghost(face, ghost);
  const double factor = 1 - maxwell_face_load(face) / (1 - face->share);
  for (int value = 0; value < face->count; value++) {
    maxwell_rows_start(&made->sheets[seam], ghost[value] - (seam ? face->space->first_seam : 0));
    kerf_text_append(&made->sheets[seam].values, &factor, sizeof factor);
  }
}

static void list_guide(const maxwell_solver *solver, const maxwell_face *face, lists *made) {
  const maxwell_match *match = &face->port->match;
  int64_t ghost[MAXWELL_FACE_VALUE_LIMIT] = {0};
  find_ghost(face, ghost);
  for (int value = 0; value < face->count; value++) {
    maxwell_rows_start(&made->ghosts, ghost[value]);
    maxwell_rows_add_returning(&made->ghosts, face, value, solver->ports->first, 1);
    for (int k = 0; k < match->count; k++) {
      const double complex pole = match->poles[k] * angular_frequency(solver, face->port);
      const int64_t real = face->variables + 2 * (value * match->count + k), imaginary = real + 1;
      maxwell_rows_start(&made->rates, real);
      maxwell_rows_add(&made->rates, real, creal(pole));
      maxwell_rows_add(&made->rates, imaginary, -cimag(pole));
      maxwell_rows_add_outgoing(&made->rates, face, value, -creal(pole));
      maxwell_rows_add(&made->rates, ghost[value], -creal(pole) * (0.5 - face->share));
      maxwell_rows_start(&made->rates, imaginary);
      maxwell_rows_add(&made->rates, real, cimag(pole));
      maxwell_rows_add(&made->rates, imaginary, creal(pole));
    }
  }
}

/* The incident field is not in the ghost, where it would be twice the mode. */
int64_t maxwell_port_drive(const maxwell_solver *solver, int port, int level, double *offsets,
                           double *weights) {
  const maxwell_port *own = &solver->model->ports[port];
  const int poles = own->match.count;
  int64_t count = 0;
  for (kerf_index member = 0; poles > 0 && member < own->count; member++) {
    maxwell_face face;
    maxwell_face_of(solver, port, member, &face);
    if (maxwell_level_of(&solver->space.problem.levels, face.cell) != level)
      continue;
    for (int64_t i = 0; offsets && i < (int64_t)face.count * poles; i++) {
      const double rate = creal(own->match.poles[i % poles]) * angular_frequency(solver, own);
      offsets[count + i] = (double)(face.variables + 2 * i);
      weights[count + i] = rate * 2 * face.share * face.mode[i / poles];
    }
    count += (int64_t)face.count * poles;
  }
  return count;
}

kerf_status maxwell_coupling_create(const maxwell_solver *solver, int level,
                                    maxwell_coupling *coupling, kerf_error *error) {
  const maxwell_model *model = solver->model;
  lists made = {0};
  for (int port = 0; port < solver->spec->port_count; port++)
    for (kerf_index member = 0; member < model->ports[port].count; member++) {
      maxwell_face face;
      maxwell_face_of(solver, port, member, &face);
      if (maxwell_level_of(&solver->space.problem.levels, face.cell) != level)
        continue;
      if (model->sheets[face.side])
        list_sheet(&face, &made);
      else if (face.port->match.count > 0)
        list_guide(solver, &face, &made);
    }
  maxwell_rows sheets[2] = {0};
  maxwell_row_list *const from[] = {&made.sheets[0], &made.sheets[1], &made.ghosts, &made.rates};
  maxwell_rows *const to[] = {&sheets[0], &sheets[1], &coupling->ghosts, &coupling->rates};
  kerf_status status = KERF_OK;
  for (int i = 0; i < KERF_COUNT(from); i++) {
    const kerf_status own = maxwell_rows_upload(&solver->space, from[i], to[i], error);
    status = own == KERF_OK ? status : own;
  }
  for (int seam = 0; seam < 2; seam++) {
    coupling->sheets[seam] = sheets[seam].offsets;
    coupling->factors[seam] = sheets[seam].values;
  }
  coupling->first = solver->ports->first;
  return status;
}

static kerf_status record_guides(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_coupling *coupling, const maxwell_stage *stage,
                                 kerf_error *error) {
  const maxwell_rows *rates = &coupling->rates;
  const kerf_array variables =
      kerf_array_part(stage->u, coupling->first, stage->u.count - coupling->first);
  KERF_TRY(maxwell_rows_record(space, graph, &coupling->ghosts, variables,
                               kerf_array_part(stage->u, 0, space->part_size), error));
  const kerf_binding bindings[] = {{"starts", rates->starts},
                                   {"columns", rates->columns},
                                   {"values", rates->values},
                                   {"offsets", rates->offsets},
                                   {"u", stage->u},
                                   {"base", stage->base},
                                   {"step", stage->step},
                                   {"out", stage->out},
                                   {0}};
  return kerf_graph_add(space->context, graph, "advance_rows", bindings, rates->offsets.count,
                        error);
}

kerf_status maxwell_coupling_record(const maxwell_space *space, kerf_graph *graph, int level,
                                    const maxwell_stage *stage, bool seams, kerf_error *error) {
  if (!space->couplings)
    return KERF_OK;
  const maxwell_coupling *coupling = &space->couplings[level];
  const int64_t first = seams ? space->first_seam : 0;
  const kerf_binding bindings[] = {
      {"u", kerf_array_part(stage->u, first, space->part_size - first)},
      {"offsets", coupling->sheets[seams]},
      {"factors", coupling->factors[seams]},
      {0}};
  KERF_TRY(kerf_graph_add(space->context, graph, "rescale", bindings, coupling->sheets[seams].count,
                          error));
  return seams ? KERF_OK : record_guides(space, graph, coupling, stage, error);
}
