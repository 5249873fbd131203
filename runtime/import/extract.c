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

/* Elements of one type, as Gmsh lists them. */
typedef struct {
  int type;
  size_t count, *tags, *nodes, length; /* the last is that of nodes */
} element_list;

/* Appends a block that is otherwise like `common` at *tail, and moves that on. */
static kerf_status add_block(import_job *job, const node_table *table, const model_block *common,
                             element_list list, model_block ***tail) {
  model_block *block = NULL;
  KERF_TAKE(&job->pool, block, 1, job->error);
  *block = *common;
  block->tags = list.tags;
  block->count = list.count;
  KERF_TRY(kind_of_type(list.type, &job->pool, &block->kind, job->error));
  const size_t length = list.count * block->kind->node_count;
  KERF_TAKE(&job->pool, block->nodes, length, job->error);
  for (size_t i = 0; i < length; i++) {
    block->nodes[i] = *node_slot(table, list.nodes[i]) - 1;
    if (block->nodes[i] < 0)
      return KERF_REFUSE(job->error,
                         "the file is damaged: element %zu has node %zu, which does not exist; "
                         "export it again",
                         block->tags[i / block->kind->node_count], list.nodes[i]);
  }
  **tail = block;
  *tail = &block->next;
  return KERF_OK;
}

/* Returns the number of shapes. Of each, Gmsh lists only the elements that have the type of the
 * first; its call that takes a type lists them all, but overruns its buffer. */
static size_t list_elements(const library_entity *entity, element_list lists[SHAPE_COUNT]) {
  size_t count = 0, **tags = NULL, *counts = NULL, **nodes = NULL, *lengths = NULL;
  int *types = NULL;
  gmshModelMeshGetElements(&types, &count, &tags, &counts, &count, &nodes, &lengths, &count,
                           entity->dimension, entity->tag, library_status());
  count = count < SHAPE_COUNT ? count : SHAPE_COUNT;
  for (size_t t = 0; t < count; t++)
    lists[t] = (element_list){types[t], counts[t], tags[t], nodes[t], lengths[t]};
  return count;
}

/* The entity's elements of that shape, in all orders. */
static size_t count_shape(const library_entity *entity, int type) {
  size_t *tags = NULL, *nodes = NULL, count = 0, length = 0;
  gmshModelMeshPreallocateElementsByType(type, 1, 0, &tags, &count, &nodes, &length, entity->tag,
                                         library_status());
  gmshFree(tags);
  return count;
}

static bool has_nodes(const size_t *nodes, size_t count, const size_t *wanted, size_t length) {
  size_t found = 0;
  for (size_t i = 0; i < length; i++)
    for (size_t n = 0; n < count; n++)
      found += nodes[n] == wanted[i];
  return found >= length;
}

/* Moves the listed elements behind the others of their shape, so that Gmsh lists the next type. */
static kerf_status send_back(import_job *job, const library_entity *entity, element_list list,
                             size_t total) {
  size_t *ends = NULL, *order = NULL, length = 0, listed = 0, others = 0;
  gmshModelMeshGetElementEdgeNodes(list.type, &ends, &length, entity->tag, 1, 0, 1,
                                   library_status());
  KERF_TAKE(&job->pool, order, total, job->error);
  const size_t each = list.count > 0 ? list.length / list.count : 0;
  const size_t stride = total > 0 ? length / total : 0;
  for (size_t i = 0; i < total; i++)
    if (listed < list.count &&
        has_nodes(list.nodes + listed * each, each, ends + i * stride, stride))
      order[total - list.count + listed++] = i;
    else
      order[others++] = i;
  gmshModelMeshReorderElements(list.type, entity->tag, order, total, library_status());
  gmshFree(ends);
  return KERF_OK;
}

/* Replaces the list by that which Gmsh now gives for the same shape. */
static kerf_status list_again(import_job *job, const library_entity *entity, element_list *list) {
  element_list lists[SHAPE_COUNT];
  const element_kind *before = NULL, *kind = NULL;
  KERF_TRY(kind_of_type(list->type, &job->pool, &before, job->error));
  list->count = 0;
  for (size_t t = 0, count = list_elements(entity, lists); t < count; t++) {
    KERF_TRY(kind_of_type(lists[t].type, &job->pool, &kind, job->error));
    *list = kind->shape == before->shape ? lists[t] : *list;
  }
  return KERF_OK;
}

/* Appends a block for each order that the entity has of the list's shape. */
static kerf_status add_blocks(import_job *job, const node_table *table, const model_block *common,
                              const library_entity *entity, element_list list,
                              model_block ***tail) {
  const size_t total = count_shape(entity, list.type);
  bool seen[KIND_TYPE_LIMIT] = {false};
  for (size_t taken = list.count;; taken += list.count) {
    KERF_TRY(add_block(job, table, common, list, tail));
    seen[list.type] = true;
    if (taken < total)
      KERF_TRY(send_back(job, entity, list, total));
    gmshFree(list.nodes);
    if (taken >= total)
      return KERF_OK;
    KERF_TRY(list_again(job, entity, &list));
    if (list.count == 0 || seen[list.type])
      return KERF_REFUSE(job->error, "%s %d has one element in two orders; mesh it again",
                         group_nouns[entity->dimension], entity->tag);
  }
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
  element_list lists[SHAPE_COUNT];
  KERF_TRY(find_groups(job, entity, &common));
  if (library_is_a(*entity, "Ghost") || (!job->describing && is_seam(*entity)))
    return KERF_OK;
  if (job->drops_ungrouped && entity->dimension == job->dimension && common.group_count == 0) {
    job_note(job, "%s %d is in no %s, so it is left out", group_nouns[job->dimension], entity->tag,
             group_commands[job->dimension]);
    return KERF_OK;
  }
  for (size_t s = 0, count = list_elements(entity, lists); s < count; s++)
    KERF_TRY(add_blocks(job, table, &common, entity, lists[s], tail));
  return KERF_OK;
}

static kerf_status extract_links(import_job *job, int dimension) {
  const library_entities entities = library_entities_of(dimension);
  for (size_t i = entities.count; i-- > 0;) {
    periodic_link link = {.dimension = dimension, .tag = entities.items[i].tag, .next = job->links};
    int original = link.tag;
    double *affine = NULL;
    size_t length = 0;
    gmshModelMeshGetPeriodicNodes(dimension, link.tag, &original, &link.images, &link.pair_count,
                                  &link.originals, &link.pair_count, &affine, &length, 0,
                                  library_status());
    if (original == link.tag)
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
  bool solid = false;
  KERF_TRY(extract_nodes(job, model, &table));
  for (size_t i = 0; i < entities.count; i++)
    KERF_TRY(extract_entity(job, &table, &entities.items[i], &tail));
  for (const model_block *block = blocks; block; block = block->next)
    solid = solid || block->dimension == 3;
  if (!job->describing && !job->entities_are_groups)
    KERF_TRY(extract_links(job, solid ? 2 : 1));
  for (periodic_link *link = job->links; link; link = link->next)
    find_pairs(&table, link);
  KERF_TRY(library_check("the file is damaged", "export it again", job->error));
  return model_assemble(job, blocks, model);
}
