/* Loads a STEP file, glues its bodies to each other, and meshes them. */
#include "runtime/import/library.h"
#include "runtime/import/meshing.h"

#include <string.h>

/* A solid or a free sheet of the file, and the pieces that gluing cut it into. */
typedef struct {
  double measure;
  library_entities pieces;
} body;

static size_t count_records(const char *text, const char *type) {
  size_t count = 0;
  for (const char *at = text; (at = strstr(at, type)); count += at[strspn(at, " ")] == '(')
    at += strlen(type);
  return count;
}

/* Also counts the solids that the file declares. An assembly may place each more than once. */
static kerf_status check_framing(import_job *job, size_t *declared) {
  kerf_text contents = {0};
  kerf_status status = job_read(job, &contents);
  const char *text = kerf_text_string(&contents);
  if (status == KERF_OK && !strstr(text, "ISO-10303-21;"))
    status = KERF_REFUSE(job->error, "this is not a STEP file, as it has no ISO-10303-21 header; "
                                     "export it again");
  if (status == KERF_OK && !strstr(text, "END-ISO-10303-21"))
    status = KERF_REFUSE(job->error, "the file is truncated: it has no END-ISO-10303-21; export "
                                     "or copy it again");
  *declared = count_records(text, "MANIFOLD_SOLID_BREP") + count_records(text, "BREP_WITH_VOIDS");
  kerf_text_release(&contents);
  return status;
}

/* OpenCASCADE's tolerances are absolute, and suit parts drawn in millimetres. So it works in those,
 * or in micrometres, its smallest metric unit, and the mesh is scaled afterwards. */
static void choose_unit(import_job *job) {
  job->stated_unit = job->request.unit > 0 ? job->request.unit : 1;
  const bool tiny = job->stated_unit < 1e-5;
  gmshOptionSetString("Geometry.OCCTargetUnit", tiny ? "UM" : "MM", library_status());
  job->scale = (tiny ? 1e-6 : 1e-3) / job->stated_unit;
}

static bool is_free(library_entity surface) {
  int *volumes = NULL, *curves = NULL;
  size_t volume_count = 0, curve_count = 0;
  gmshModelGetAdjacencies(2, surface.tag, &volumes, &volume_count, &curves, &curve_count,
                          library_status());
  return volume_count == 0;
}

/* The solids, in the file's order, and then the free sheets. */
static kerf_status list_bodies(import_job *job, library_entities *bodies, size_t *solid_count) {
  const library_entities solids = library_entities_of(3), surfaces = library_entities_of(2);
  if (solids.count == 0)
    return KERF_REFUSE(job->error, "the file holds %zu surfaces and no solid; export solids",
                       surfaces.count);
  KERF_TAKE(&job->pool, bodies->items, solids.count + surfaces.count, job->error);
  memcpy(bodies->items, solids.items, solids.count * sizeof *solids.items);
  bodies->count = *solid_count = solids.count;
  for (size_t i = 0; i < surfaces.count; i++)
    if (is_free(surfaces.items[i]))
      bodies->items[bodies->count++] = surfaces.items[i];
  return KERF_OK;
}

/* Gmsh's label is the path through the assembly. Its last part is the one that users know. */
static kerf_status name_solid(import_job *job, library_entity solid, int tag) {
  char *label = NULL;
  gmshModelGetEntityName(3, solid.tag, &label, library_status());
  const char *slash = label ? strrchr(label, '/') : NULL;
  return slash ? job_label(job, 3, tag, slash + 1, strlen(slash + 1)) : KERF_OK;
}

static void glue(library_entities entities, body *bodies) {
  int *all = NULL, **pieces = NULL;
  size_t all_length = 0, *lengths = NULL, count = 0;
  if (entities.count == 1) {
    bodies[0].pieces = entities;
    return;
  }
  gmshModelOccFragment((int *)entities.items, 2, (int *)(entities.items + 1),
                       2 * (entities.count - 1), &all, &all_length, &pieces, &lengths, &count, -1,
                       1, 1, library_status());
  gmshModelOccSynchronize(library_status());
  for (size_t b = 0; b < count && b < entities.count; b++)
    bodies[b].pieces = (library_entities){(library_entity *)pieces[b], lengths[b] / 2};
}

static bool has_piece(const body *solid, int tag) {
  for (size_t i = 0; i < solid->pieces.count; i++)
    if (solid->pieces.items[i].tag == tag)
      return true;
  return false;
}

/* Where solids overlap the smallest wins, so a part inside a block of air stays that part. */
static size_t owner_of(const body *solids, size_t count, int piece) {
  size_t owner = count;
  for (size_t s = 0; s < count; s++)
    if (has_piece(&solids[s], piece) &&
        (owner == count || solids[s].measure < solids[owner].measure * (1 - 1e-9)))
      owner = s;
  return owner;
}

static kerf_status group_solid(import_job *job, const body *solids, size_t count, size_t solid) {
  const library_entities pieces = solids[solid].pieces;
  int *owned = NULL;
  size_t owned_count = 0;
  KERF_TAKE(&job->pool, owned, pieces.count, job->error);
  for (size_t i = 0; i < pieces.count; i++) {
    const size_t owner = owner_of(solids, count, pieces.items[i].tag);
    if (owner == solid)
      owned[owned_count++] = pieces.items[i].tag;
    else
      job_note(job, "solids %zu and %zu overlap, and what they share is given to volume %zu",
               solid + 1, owner + 1, owner + 1);
  }
  if (owned_count > 0)
    library_add_group(3, (int)solid + 1, owned, owned_count);
  return KERF_OK;
}

static kerf_status glue_and_group(import_job *job) {
  library_entities entities;
  size_t solid_count = 0;
  body *bodies = NULL;
  KERF_TRY(list_bodies(job, &entities, &solid_count));
  KERF_TAKE(&job->pool, bodies, entities.count, job->error);
  for (size_t s = 0; s < solid_count; s++) {
    gmshModelOccGetMass(3, entities.items[s].tag, &bodies[s].measure, library_status());
    KERF_TRY(name_solid(job, entities.items[s], (int)s + 1));
  }
  glue(entities, bodies);
  KERF_TRY(library_check("its solids cannot be glued to each other",
                         "repair them in the CAD program", job->error));
  for (size_t s = 0; s < solid_count; s++)
    KERF_TRY(group_solid(job, bodies, solid_count, s));
  meshing_group_entities(2);
  job->groups_are_ours = true;
  return KERF_OK;
}

kerf_status load_step(import_job *job) {
  int *shapes = NULL;
  size_t length = 0, declared = 0;
  const int highest_dimension_only = 0;
  KERF_TRY(check_framing(job, &declared));
  choose_unit(job);
  meshing_set_defaults(job);
  gmshModelOccImportShapes(job->request.file, &shapes, &length, highest_dimension_only, "step",
                           library_status());
  gmshModelOccSynchronize(library_status());
  KERF_TRY(library_check("the file is damaged", "export it again", job->error));
  const size_t found = library_entities_of(3).count;
  if (found < declared) /* OpenCASCADE skips what it cannot read */
    return KERF_REFUSE(
        job->error, "the file is damaged: only %zu of its %zu solids can be read; export it again",
        found, declared);
  KERF_TRY(glue_and_group(job));
  return meshing_run(job);
}
