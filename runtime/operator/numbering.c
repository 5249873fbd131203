/* A cell is made of pieces: its vertices, edges and faces, and its inside. The nodes of a piece are
 * consecutive, counted from its lowest vertex and first towards the lower neighbour of that, so
 * every cell that has the piece counts them alike. */
#include "runtime/mesh/lookup.h"
#include "runtime/mesh/middles.h"
#include "runtime/operator/sharing.h"

#include <kerf/text.h>
#include <string.h>

enum { PIECE_LIMIT = 27, ORDER_LIMIT = 15 };

/* A node's place is x + (order + 1) (y + (order + 1) z), for its point of the lattice. */
typedef struct {
  kerf_numbering *made;
  const kerf_index *corners;
  kerf_index vertex_count;
  const kerf_mesh *mesh;                /* or NULL, for a rank by itself */
  int piece_count, masks[PIECE_LIMIT];  /* of the corners; those with nodes, but for the inside */
  int faces[PIECE_LIMIT];               /* that each lies on, a bit each */
  int corner_places[KERF_CORNER_LIMIT]; /* at order 1 */
  int16_t nodes[(ORDER_LIMIT + 1) * (ORDER_LIMIT + 1) * (ORDER_LIMIT + 1)]; /* by place */
  kerf_lookup firsts;
  kerf_pool scratch;
} census;

/* Its nodes lie at origin + i steps[0] + j steps[1] + k steps[2], from 1 on. */
typedef struct {
  int dimension, origin, steps[3];
  kerf_index key[3];
} piece;

static bool precedes(const census *job, kerf_index a, kerf_index b) {
  return job->mesh ? job->mesh->vertex_ids[a] < job->mesh->vertex_ids[b] : a < b;
}

static piece piece_of(const census *job, int64_t cell, int mask) {
  const kerf_shape_facts *facts = &kerf_shapes[job->made->shape];
  const kerf_index *corners = job->corners + cell * facts->corner_count;
  const bool is_inside = mask + 1 == 1 << facts->corner_count;
  int lowest = __builtin_ctz(mask), axes[3] = {0};
  for (int i = lowest + 1; !is_inside && i < facts->corner_count; i++)
    lowest = mask >> i & 1 && precedes(job, corners[i], corners[lowest]) ? i : lowest;
  piece found = {.origin = job->made->order * job->corner_places[lowest]};
  for (int i = 0; i < facts->corner_count; i++)
    if (mask >> i & 1 && i != lowest && (facts->simplex || !((i ^ lowest) & ((i ^ lowest) - 1))))
      axes[found.dimension++] = i;
  const int turned =
      found.dimension == 2 && !is_inside && precedes(job, corners[axes[1]], corners[axes[0]]);
  found.key[0] = corners[lowest];
  for (int i = 0; i < found.dimension; i++)
    found.steps[i] = job->corner_places[axes[i ^ turned]] - job->corner_places[lowest];
  for (int i = 0; i < 2; i++)
    found.key[i + 1] = i < found.dimension ? corners[axes[i ^ turned]] : found.key[i];
  return found;
}

/* Returns how many nodes it has. indices may be NULL. */
static int number_piece(const census *job, const piece *own, kerf_index first,
                        kerf_index *indices) {
  const int order = job->made->order, simplex = kerf_shapes[job->made->shape].simplex;
  int count = 0;
  for (int k = own->dimension > 2; k < (own->dimension > 2 ? order : 1); k++)
    for (int j = own->dimension > 1; j < (own->dimension > 1 ? order - simplex * k : 1); j++)
      for (int i = own->dimension > 0; i < (own->dimension > 0 ? order - simplex * (j + k) : 1);
           i++, count++)
        if (indices)
          indices[job->nodes[own->origin + i * own->steps[0] + j * own->steps[1] +
                             k * own->steps[2]]] = first + count;
  return count;
}

/* Any corners of a simplex span a piece; of another cell, those that fill a box. */
static int dimension_of(const kerf_shape_facts *facts, int mask) {
  int varying = 0;
  for (int i = 0; i < facts->corner_count; i++)
    varying |= mask >> i & 1 ? i ^ __builtin_ctz(mask) : 0;
  const int count = __builtin_popcount(mask), dimension = __builtin_popcount(varying);
  return facts->simplex ? count - 1 : count == 1 << dimension ? dimension : -1;
}

static int faces_holding(const kerf_shape_facts *facts, int mask) {
  int found = 0;
  for (int face = 0; face < facts->face_count; face++) {
    int left = mask;
    for (int i = 0; i < kerf_shapes[facts->face].corner_count; i++)
      left &= ~(1 << facts->face_corners[face][i]);
    found |= (left == 0) << face;
  }
  return found;
}

static void describe_cell(census *job) {
  const kerf_numbering *made = job->made;
  const kerf_shape_facts *facts = &kerf_shapes[made->shape];
  const int row = made->order + 1;
  int point[3];
  for (int node = 0; node < made->cell_nodes; node++) {
    kerf_lattice_point(made->shape, made->order, node, point);
    job->nodes[point[0] + row * (point[1] + row * point[2])] = (int16_t)node;
  }
  for (int i = 0; i < facts->corner_count; i++) {
    kerf_lattice_point(made->shape, 1, i, point);
    job->corner_places[i] = point[0] + row * (point[1] + row * point[2]);
  }
  for (int i = 0; i < facts->corner_count; i++) /* in the order of their last corners */
    for (int mask = 1 << i; mask < 2 << i; mask++) {
      const piece own = {.dimension = dimension_of(facts, mask)};
      if (own.dimension >= 0 && own.dimension < facts->dimension &&
          number_piece(job, &own, 0, NULL))
        job->masks[job->piece_count++] = mask;
    }
  for (int i = 0; i < job->piece_count; i++)
    job->faces[i] = faces_holding(facts, job->masks[i]);
}

static piece piece_at(const census *job, int64_t number) {
  return piece_of(job, number / job->piece_count, job->masks[number % job->piece_count]);
}

/* The number of a piece's first node, which is the next free one if the piece is new. */
static kerf_index first_of(census *job, const piece *own) {
  kerf_index *next = &job->made->node_count;
  const kerf_index first = kerf_lookup_insert(&job->firsts, own->key, *next);
  *next += first == *next ? number_piece(job, own, 0, NULL) : 0;
  return first;
}

/* The faces of a cell, a bit each, that have no neighbour in this part; or that have an earlier
 * one. */
static int faces_where(const census *job, int64_t cell, bool earlier) {
  const int count = kerf_shapes[job->made->shape].face_count;
  int found = 0;
  for (int face = 0; job->mesh && face < count; face++) {
    const kerf_index other = kerf_mesh_across(job->mesh, (kerf_index)cell * count + face);
    found |= (earlier ? other >= 0 && other < cell * count : other < 0) << face;
  }
  return found;
}

static bool is_exposed(const census *job, int64_t number) {
  return job->faces[number % job->piece_count] & faces_where(job, number / job->piece_count, false);
}

/* Ids may repeat far apart, and places where parts only touch; both together do not. */
static kerf_claim claim_of(const census *job, int64_t number) {
  const piece own = piece_at(job, number);
  kerf_claim claim = {.piece = number};
  for (int i = 0; i < 3; i++) {
    uint64_t bits = 0;
    memcpy(&bits, &(double){job->mesh->vertices[own.key[0]][i] + 0.0}, sizeof bits);
    claim.key[0] = kerf_scramble(claim.key[0] + (uint64_t)job->mesh->vertex_ids[own.key[i]]);
    claim.key[1] = kerf_scramble(claim.key[1] ^ bits);
  }
  return claim;
}

/* A claim for each piece on the surface of this part. */
static kerf_status make_claims(census *job, kerf_parcel *parcel, kerf_error *error) {
  const int64_t total = (int64_t)job->made->cell_count * job->piece_count;
  kerf_lookup seen;
  kerf_claim *claims = NULL;
  int64_t count = 0;
  KERF_TRY(kerf_lookup_begin(&seen, job->vertex_count, &job->scratch, error));
  for (int64_t i = 0; i < total; i++)
    if (is_exposed(job, i)) {
      kerf_lookup_announce(&seen, piece_at(job, i).key);
      count++;
    }
  KERF_TRY(kerf_lookup_allocate(&seen, &job->scratch, error));
  KERF_TAKE(&job->scratch, claims, count, error);
  count = 0;
  for (int64_t i = 0; i < total; i++)
    if (is_exposed(job, i) && kerf_lookup_find(&seen, piece_at(job, i).key) == KERF_LOOKUP_NONE) {
      kerf_lookup_insert(&seen, piece_at(job, i).key, 0);
      claims[count++] = claim_of(job, i);
    }
  *parcel = (kerf_parcel){claims, count};
  return KERF_OK;
}

static kerf_status number_shared(census *job, kerf_pool *pool, kerf_error *error) {
  kerf_numbering *made = job->made;
  kerf_parcel parcel;
  size_t count = 0;
  KERF_TRY(make_claims(job, &parcel, error));
  KERF_TRY(kerf_match_claims(&job->scratch, parcel, &parcel, error));
  const kerf_claim *matches = parcel.items;
  for (int64_t i = 0; i < parcel.count; i++) {
    const piece own = piece_at(job, matches[i].piece);
    count += number_piece(job, &own, 0, NULL);
  }
  KERF_TAKE(pool, made->links, count, error);
  for (int64_t i = 0; i < parcel.count; i++) {
    const piece own = piece_at(job, matches[i].piece);
    const kerf_index first = first_of(job, &own), end = first + number_piece(job, &own, 0, NULL);
    for (kerf_index node = first; node < end; node++)
      made->links[made->link_count++] = (kerf_link){matches[i].peer, node};
    if (matches[i].peer < kerf_rank())
      made->foreign_count = made->node_count;
  }
  made->shared_count = made->node_count;
  return KERF_OK;
}

/* Announces or numbers the pieces, but for those that an earlier neighbour has, which are most. */
static void meet_pieces(census *job, bool announcing) {
  for (int64_t cell = 0; cell < job->made->cell_count; cell++) {
    const int met = faces_where(job, cell, true);
    for (int i = 0; i < job->piece_count; i++) {
      if (job->faces[i] & met)
        continue;
      const piece own = piece_of(job, cell, job->masks[i]);
      if (announcing)
        kerf_lookup_announce(&job->firsts, own.key);
      else
        first_of(job, &own);
    }
  }
}

static kerf_status number_all(census *job, kerf_pool *pool, kerf_error *error) {
  kerf_numbering *made = job->made;
  describe_cell(job);
  KERF_TRY(kerf_lookup_begin(&job->firsts, job->vertex_count, &job->scratch, error));
  meet_pieces(job, true);
  KERF_TRY(kerf_lookup_allocate(&job->firsts, &job->scratch, error));
  if (made->spread)
    KERF_TRY(number_shared(job, pool, error));
  meet_pieces(job, false);
  made->surface_count = made->node_count;
  if (made->cell_count == 0)
    return KERF_OK;
  const piece inside = piece_of(job, 0, (1 << kerf_shapes[made->shape].corner_count) - 1);
  const kerf_index each = number_piece(job, &inside, 0, NULL);
  made->node_count += made->cell_count * each;
#pragma omp parallel for schedule(static)
  for (kerf_index cell = 0; cell < made->cell_count; cell++) {
    kerf_index *indices = made->indices + (int64_t)cell * made->cell_nodes;
    for (int i = 0; i < job->piece_count; i++) {
      const piece own = piece_of(job, cell, job->masks[i]);
      number_piece(job, &own, kerf_lookup_find(&job->firsts, own.key), indices);
    }
    number_piece(job, &inside, made->surface_count + cell * each, indices);
  }
  return KERF_OK;
}

static kerf_status check_size(kerf_numbering *made, kerf_error *error) {
  const bool known = made->order >= 1 && made->order <= ORDER_LIMIT && made->cell_count >= 0;
  made->cell_nodes = known ? kerf_lattice_size(made->shape, made->order) : 0;
  if (!known || (double)made->cell_count * made->cell_nodes > INT32_MAX)
    return KERF_REFUSE(error,
                       "cannot number %d cells of order %d; the order is 1 or more, up to %d, and "
                       "their nodes must be under 2^31 on a rank",
                       made->cell_count, made->order, ORDER_LIMIT);
  return KERF_OK;
}

static kerf_status take_census(census *job, kerf_pool *pool, kerf_error *error) {
  KERF_TAKE(pool, job->made->indices, (size_t)job->made->cell_count * job->made->cell_nodes, error);
  const kerf_status status = number_all(job, pool, error);
  kerf_pool_release(&job->scratch);
  return status;
}

kerf_status kerf_check_continuous(const char *name, unsigned shape_set, kerf_error *error) {
  const bool flat = shape_set & (1U << KERF_TRI | 1U << KERF_QUAD);
  if (__builtin_popcount(shape_set) == 1 && !(shape_set & (1U << KERF_PRISM | 1U << KERF_PYRAMID)))
    return KERF_OK;
  kerf_text list = {0};
  for (int shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (shape_set >> shape & 1)
      kerf_text_print(&list, "%s%s",
                      list.length == 0          ? ""
                      : shape_set >> shape == 1 ? " and "
                                                : ", ",
                      kerf_shapes[shape].plural);
  kerf_error_set(error, "%s has %s, but continuous elements need %s", name, kerf_text_string(&list),
                 flat ? "triangles alone (no Recombine in Gmsh), or quadrilaterals alone "
                        "(Mesh.SubdivisionAlgorithm = 1)"
                      : "tetrahedra alone (no Recombine in Gmsh), or hexahedra alone "
                        "(Mesh.SubdivisionAlgorithm = 2)");
  kerf_text_release(&list);
  return KERF_BAD_INPUT;
}

kerf_status kerf_number_mesh(kerf_pool *pool, const kerf_mesh *mesh, int order,
                             kerf_numbering *numbering, kerf_error *error) {
  *numbering = (kerf_numbering){.order = order,
                                .cell_count = mesh->cell_count,
                                .shape = mesh->shape,
                                .spread = kerf_ranks() > 1};
  census job = {numbering, kerf_mesh_corners(mesh, 0), mesh->vertex_count, .mesh = mesh};
  KERF_TRY(kerf_check_continuous(mesh->name, kerf_mesh_shape_set(mesh), error));
  KERF_TRY(check_size(numbering, error));
  return take_census(&job, pool, error);
}

static kerf_status check_corners(kerf_index (*cells)[8], kerf_index cell_count,
                                 kerf_index vertex_count, kerf_error *error) {
  for (kerf_index cell = 0; cell < cell_count; cell++)
    for (int i = 0; i < 8; i++) {
      bool sound = cells[cell][i] >= 0 && cells[cell][i] < vertex_count;
      for (int j = 0; j < i; j++)
        sound = sound && cells[cell][j] != cells[cell][i];
      if (!sound)
        return KERF_REFUSE(error, "cell %d has vertex %d; give it 8 distinct vertices from 0 to %d",
                           cell, cells[cell][i], vertex_count - 1);
    }
  return KERF_OK;
}

kerf_status kerf_number_hexahedra(kerf_pool *pool, kerf_index (*cells)[8], kerf_index cell_count,
                                  kerf_index vertex_count, int order, kerf_numbering *numbering,
                                  kerf_error *error) {
  *numbering = (kerf_numbering){.order = order, .cell_count = cell_count, .shape = KERF_HEX};
  census job = {numbering, (const kerf_index *)cells, .vertex_count = vertex_count};
  KERF_TRY(check_size(numbering, error));
  KERF_TRY(check_corners(cells, cell_count, vertex_count, error));
  return take_census(&job, pool, error);
}

kerf_status kerf_number_parents(kerf_pool *pool, const kerf_mesh *fine,
                                const kerf_numbering *vertices, kerf_numbering *parents,
                                kerf_error *error) {
  const kerf_shape_facts *facts = &kerf_shapes[fine->shape];
  if (!fine->origins || vertices->order != 1 || vertices->cell_count != fine->cell_count)
    return KERF_FAIL(error, "only a refined mesh, numbered at order 1, has parents to list");
  *parents = *vertices;
  parents->order = 2;
  parents->cell_nodes = kerf_lattice_size(fine->shape, 2);
  parents->cell_count = fine->cell_count >> facts->dimension;
  KERF_TAKE(pool, parents->indices, (size_t)parents->cell_count * parents->cell_nodes, error);
  int nodes[1 << KERF_CORNER_LIMIT] = {0}; /* [origin] */
  for (int node = 0, point[3]; node < parents->cell_nodes; node++) {
    kerf_lattice_point(fine->shape, 2, node, point);
    nodes[kerf_origin_at(fine->shape, point)] = node;
  }
  for (int64_t i = 0; i < (int64_t)fine->cell_count * facts->corner_count; i++) {
    const int64_t parent = i / facts->corner_count >> facts->dimension;
    parents->indices[parent * parents->cell_nodes + nodes[fine->origins[i]]] = vertices->indices[i];
  }
  return KERF_OK;
}
