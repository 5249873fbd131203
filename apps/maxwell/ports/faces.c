#include "apps/maxwell/ports/faces.h"

#include "apps/maxwell/metrics.h"
#include "runtime/mesh/vector.h"

/* In 2D the second edge is z. */
static int edge_of(const maxwell_face *face, int value) {
  return face->edges == 2 ? value % 2 : face->space->problem.in_plane == MAXWELL_H;
}

/* Fills the mode, and densities[value] with its contravariant components times the area. */
static void sample_mode(maxwell_face *face, double scale, double *densities) {
  const kerf_mesh *mesh = face->space->problem.mesh;
  const kerf_element *element = maxwell_element_of(&face->space->problem, face->cell);
  const int number = kerf_mesh_side_face(mesh, face->side);
  for (int j = 0; j < element->face_sizes[number]; j++) {
    const maxwell_geometry geometry =
        maxwell_geometry_on_face(mesh, element, face->side, j, face->space->length);
    const maxwell_facet facet = maxwell_facet_of(&geometry, maxwell_frame(element->shape, number));
    double point[3], field[3];
    kerf_mesh_position(mesh, face->cell, element->nodes[kerf_element_face(element, number, 0)[j]],
                       point);
    maxwell_port_field(face->port, point, field);
    const double a = scale * vector_dot(field, facet.edges[0]), *g = face->metrics[j];
    const double b = scale * vector_dot(field, facet.edges[1]);
    for (int value = j * face->edges; value < (j + 1) * face->edges; value++) {
      face->mode[value] = edge_of(face, value) ? b : a;
      densities[value] = edge_of(face, value) ? g[0] * b - g[1] * a : g[2] * a - g[1] * b;
    }
  }
}

void maxwell_face_of(const maxwell_solver *solver, int port, kerf_index member,
                     maxwell_face *face) {
  const maxwell_space *space = &solver->space;
  const maxwell_terminal *terminal = &solver->ports->terminals[port];
  const kerf_index side = solver->model->ports[port].sides[member];
  const kerf_index cell = kerf_mesh_side_cell(space->problem.mesh, side);
  const kerf_element *element = maxwell_element_of(&space->problem, cell);
  const maxwell_update *row = space->kinds.rows[space->kinds.of_cell[cell]];
  const int number = kerf_mesh_side_face(space->problem.mesh, side), edges = space->flat ? 1 : 2;
  *face = (maxwell_face){space,
                         &solver->model->ports[port],
                         side,
                         cell,
                         .count = edges * element->face_sizes[number],
                         .edges = edges,
                         .variables = terminal->first + member * terminal->width,
                         .share = row[MAXWELL_E].weights[number],
                         .impedance = sqrt(row[MAXWELL_H].capacity / row[MAXWELL_E].capacity)};
  maxwell_face_metrics(space, side, face->metrics);
  double densities[MAXWELL_FACE_VALUE_LIMIT] = {0};
  sample_mode(face, terminal->scale, densities);
  const int stride = element->face_node_count;
  const double *mass = element->face_mass + number * stride * stride;
  const double area = pow(solver->metres, edges);
  for (int value = 0; value < face->count; value++)
    for (int other = value % edges; other < face->count; other += edges)
      face->duals[value] += area * mass[value / edges * stride + other / edges] * densities[other];
}

/* That is share (E + Z H x n). */
void maxwell_rows_add_outgoing(maxwell_row_list *list, const maxwell_face *face, int value,
                               double weight) {
  const kerf_element *element = maxwell_element_of(&face->space->problem, face->cell);
  const int number = kerf_mesh_side_face(face->space->problem.mesh, face->side);
  const int j = value / face->edges, node = kerf_element_face(element, number, 0)[j];
  const int edge = edge_of(face, value);
  const kerf_face_frame *frame = maxwell_frame(element->shape, number);
  const double *g = face->metrics[j];
  for (int c = 0; c < 6; c++) {
    const double factor =
        c < 3 ? frame->edges[edge][c]
              : frame->turn * face->impedance *
                    (g[edge] * frame->edges[1][c - 3] - g[edge + 1] * frame->edges[0][c - 3]);
    if (maxwell_space_holds(face->space, c))
      maxwell_rows_add(list, maxwell_space_offset(face->space, face->cell, node, c),
                       weight * face->share * factor);
  }
}

/* A ghost of E alone sends in half as much. */
void maxwell_rows_add_returning(maxwell_row_list *list, const maxwell_face *face, int value,
                                int64_t origin, double weight) {
  const maxwell_match *match = &face->port->match;
  weight *= face->port->spec->tm ? -2 : 2;
  for (int k = 0; k < match->count; k++) {
    const int64_t column = face->variables + 2 * (value * match->count + k) - origin;
    maxwell_rows_add(list, column, weight * creal(match->gains[k]));
    maxwell_rows_add(list, column + 1, -weight * cimag(match->gains[k]));
  }
}
