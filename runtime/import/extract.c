/* Copies nodes and elements out of Gmsh. */
#include "runtime/import/library.h"
#include "runtime/import/model.h"

#include <math.h>
#include <stdlib.h>

/* A hash table from a node's tag, which may be any number, to its position. */
typedef struct {
  const size_t *tags;
  kerf_index *slots; /* position + 1, or 0 */
  size_t mask;
} node_table;

/* Runs of tags stay together, so that dense ones are looked up as in a plain array. */
static kerf_index *node_slot(const node_table *table, size_t tag) {
  size_t at = tag + ((tag >> 10) * 0x9e3779b97f4a7c15U >> 32 << 10);
  const size_t stride = 1025;
  while (table->slots[at & table->mask] && table->tags[table->slots[at & table->mask] - 1] != tag)
    at += stride;
  return &table->slots[at & table->mask];
}

static kerf_status extract_nodes(import_job *job, mesh_model *model, node_table *table) {
  size_t *tags = NULL, count = 0, length = 0, slot_count = 1;
  double *coordinates = NULL, *unused = NULL;
  gmshModelMeshGetNodes(&tags, &count, &coordinates, &length, &unused, &length, -1, -1, 0, 0,
                        library_status());
  if (count >= INT32_MAX)
    return KERF_REFUSE(job->error, "it has %zu nodes, too many to index; use a coarser mesh",
                       count);
  while (slot_count <= 2 * count)
    slot_count *= 2;
  *table = (node_table){.tags = tags, .mask = slot_count - 1};
  KERF_TAKE(&job->pool, table->slots, slot_count, job->error);
  for (size_t n = 0; n < count; n++) {
    double *x = &coordinates[3 * n];
    if (!isfinite(x[0] + x[1] + x[2]))
      return KERF_REFUSE(job->error,
                         "the file is damaged: node %zu is at (%g, %g, %g); export it "
                         "again",
                         tags[n], x[0], x[1], x[2]);
    for (int d = 0; d < 3; d++)
      x[d] *= job->scale;
    *node_slot(table, tags[n]) = (kerf_index)n + 1;
  }
  model->node_count = (kerf_index)count;
  model->nodes = (const double(*)[3])coordinates;
  return KERF_OK;
}

static kerf_status extract_block(import_job *job, const node_table *table, int entity, int type,
                                 model_block *block) {
  size_t *nodes = NULL, length = 0;
  KERF_TRY(kind_of_type(type, &job->pool, &block->kind, job->error));
  gmshModelMeshGetElementsByType(type, &block->tags, &block->count, &nodes, &length, entity, 0, 1,
                                 library_status());
  if (length != block->count * block->kind->node_count)
    return KERF_REFUSE(job->error, "entity %d mixes orders of one shape; use one order", entity);
  KERF_TAKE(&job->pool, block->nodes, length, job->error);
  for (size_t i = 0; i < length; i++) {
    block->nodes[i] = *node_slot(table, nodes[i]) - 1;
    if (block->nodes[i] < 0)
      return KERF_REFUSE(job->error,
                         "the file is damaged: element %zu has node %zu, which does not exist; "
                         "export it again",
                         block->tags[i / block->kind->node_count], nodes[i]);
  }
  gmshFree(nodes);
  return KERF_OK;
}

/* A cut between the parts of a partitioned mesh. It may carry the tag of the volume that it cuts,
 * which would make it part of an unrelated surface. */
static bool is_seam(library_entity entity) {
  int parent_dimension = -1, parent = -1;
  gmshModelGetParent(entity.dimension, entity.tag, &parent_dimension, &parent, library_status());
  return parent_dimension > entity.dimension;
}

static kerf_status find_groups(import_job *job, const library_entity *entity, model_block *block) {
  int *tags = NULL;
  if (entity->tag < 0)
    return KERF_REFUSE(job->error, "a %s has the tag %d; tags must be positive",
                       group_nouns[entity->dimension], entity->tag);
  if (job->entities_are_groups) {
    block->group_tags = &entity->tag;
    block->group_count = 1;
    return KERF_OK;
  }
  gmshModelGetPhysicalGroupsForEntity(entity->dimension, entity->tag, &tags, &block->group_count,
                                      library_status());
  block->group_tags = tags;
  return KERF_OK;
}

/* Appends the entity's blocks at *tail, and moves that on. */
static kerf_status extract_entity(import_job *job, const node_table *table,
                                  const library_entity *entity, model_block ***tail) {
  model_block common = {.dimension = entity->dimension};
  int *types = NULL;
  size_t type_count = 0;
  KERF_TRY(find_groups(job, entity, &common));
  if (library_is_a(*entity, "Ghost") || (!job->describing && is_seam(*entity)))
    return KERF_OK;
  if (job->drops_ungrouped && entity->dimension == 3 && common.group_count == 0) {
    job_note(job, "volume %d is in no Physical Volume, so it is left out", entity->tag);
    return KERF_OK;
  }
  gmshModelMeshGetElementTypes(&types, &type_count, entity->dimension, entity->tag,
                               library_status());
  for (size_t t = 0; t < type_count; t++) {
    model_block *block = NULL;
    KERF_TAKE(&job->pool, block, 1, job->error);
    *block = common;
    KERF_TRY(extract_block(job, table, entity->tag, types[t], block));
    **tail = block;
    *tail = &block->next;
  }
  return KERF_OK;
}

static kerf_status extract_links(import_job *job) {
  const library_entities surfaces = library_entities_of(2);
  for (size_t i = surfaces.count; i-- > 0;) {
    periodic_link link = {.surface = surfaces.items[i].tag, .next = job->links};
    int original = link.surface;
    double *affine = NULL;
    size_t length = 0;
    gmshModelMeshGetPeriodicNodes(2, link.surface, &original, &link.images, &link.pair_count,
                                  &link.originals, &link.pair_count, &affine, &length, 0,
                                  library_status());
    if (original == link.surface)
      continue;
    link.affine = length >= 12 ? affine : NULL;
    KERF_TAKE(&job->pool, job->links, 1, job->error);
    *job->links = link;
  }
  return KERF_OK;
}

/* Pairs with a node that Gmsh has dropped, as no element has it, are dropped too. */
static void find_pairs(const node_table *table, periodic_link *link) {
  size_t kept = 0;
  for (size_t p = 0; p < link->pair_count; p++) {
    const kerf_index image = *node_slot(table, link->images[p]) - 1;
    const kerf_index original = *node_slot(table, link->originals[p]) - 1;
    if (image < 0 || original < 0)
      continue;
    link->images[kept] = image;
    link->originals[kept++] = original;
  }
  link->pair_count = kept;
}

kerf_status model_from_gmsh(import_job *job, mesh_model *model) {
  const library_entities entities = library_entities_of(-1);
  model_block *blocks = NULL, **tail = &blocks;
  node_table table;
  KERF_TRY(extract_nodes(job, model, &table));
  for (size_t i = 0; i < entities.count; i++)
    KERF_TRY(extract_entity(job, &table, &entities.items[i], &tail));
  if (!job->describing && !job->entities_are_groups)
    KERF_TRY(extract_links(job));
  for (periodic_link *link = job->links; link; link = link->next)
    find_pairs(&table, link);
  KERF_TRY(library_check("the file is damaged", "export it again", job->error));
  return model_assemble(job, blocks, model);
}
