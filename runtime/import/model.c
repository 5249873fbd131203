/* Makes a model: merges the elements that a file repeats, and gathers the groups. */
#include "runtime/import/model.h"
#include "runtime/import/library.h"

#include <stdlib.h>

const char *const group_nouns[4] = {"point", "curve", "surface", "volume"};
const char *const group_commands[4] = {"Physical Point", "Physical Curve", "Physical Surface",
                                       "Physical Volume"};

static int corner_count(const model_element *element) {
  return shapes[element->kind->shape].corner_count;
}

/* The same for any order of the corners. */
static uint64_t hash_corners(const model_element *element) {
  uint64_t sum = 0;
  for (int i = 0; i < corner_count(element); i++) {
    const uint64_t mixed = (element->nodes[i] + 1U) * 0x9e3779b97f4a7c15U;
    sum += (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U;
  }
  return sum ^ sum >> 32;
}

static bool covers(const model_element *a, const model_element *b) {
  for (int j = 0; j < corner_count(b); j++) {
    bool found = false;
    for (int i = 0; i < corner_count(a); i++)
      found |= a->nodes[i] == b->nodes[j];
    if (!found)
      return false;
  }
  return true;
}

/* A hash table of the elements of one dimension. */
typedef struct {
  struct {
    uint32_t fingerprint;
    kerf_index number; /* plus 1, or 0 */
  } * slots;
  size_t mask;
} element_table;

/* Returns the number of the element with these corners, which is added if it is new. */
static kerf_index intern(element_table *table, model_element element, model_element *elements,
                         kerf_index *count) {
  const uint64_t hash = hash_corners(&element);
  size_t at = hash & table->mask;
  for (; table->slots[at].number; at = (at + 1) & table->mask) {
    const model_element *known = &elements[table->slots[at].number - 1];
    if (table->slots[at].fingerprint == hash >> 32 && covers(known, &element) &&
        covers(&element, known))
      return table->slots[at].number - 1;
  }
  elements[(*count)++] = element;
  table->slots[at].fingerprint = hash >> 32;
  table->slots[at].number = *count;
  return *count - 1;
}

static kerf_status merge_elements(import_job *job, model_block *blocks, int dimension,
                                  mesh_model *model) {
  size_t total = 0, slot_count = 1;
  for (model_block *block = blocks; block; block = block->next)
    if (block->dimension == dimension) {
      total += block->count;
      KERF_TAKE(&job->pool, block->numbers, block->count, job->error);
    }
  KERF_TRY(kerf_mesh_check_size("the mesh", (double)total, job->error));
  while (2 * slot_count <= 3 * total)
    slot_count *= 2;
  kerf_pool scratch = {0};
  element_table table = {.mask = slot_count - 1};
  KERF_TAKE(&job->pool, model->elements[dimension], total, job->error);
  KERF_TAKE(&scratch, table.slots, slot_count, job->error);
  for (model_block *block = blocks; block; block = block->next)
    for (size_t i = 0; block->dimension == dimension && i < block->count; i++) {
      const model_element element = {block->kind, (kerf_id)block->tags[i],
                                     &block->nodes[i * block->kind->node_count]};
      block->numbers[i] =
          intern(&table, element, model->elements[dimension], &model->counts[dimension]);
    }
  kerf_pool_release(&scratch);
  return KERF_OK;
}

/* Something known of a group: a block that is in it, or its name. */
typedef struct {
  int dimension, tag;
  size_t position;
  const model_block *block;
  const char *name;
} group_fact;

static bool same_group(const group_fact *a, const group_fact *b) {
  return a->dimension == b->dimension && a->tag == b->tag;
}

static int compare_facts(const void *first, const void *second) {
  const group_fact *a = first, *b = second;
  if (same_group(a, b))
    return a->position < b->position ? -1 : 1;
  return a->dimension != b->dimension ? b->dimension - a->dimension : a->tag < b->tag ? -1 : 1;
}

/* Returns their number, and lists them unless facts is NULL. Tag 0 is no group. */
static size_t list_facts(const import_job *job, const model_block *blocks, group_fact *facts) {
  size_t count = 0;
  for (const group_label *label = job->labels; label; label = label->next, count++)
    if (facts)
      facts[count] = (group_fact){label->dimension, label->tag, count, NULL, label->name};
  for (const model_block *block = blocks; block; block = block->next)
    for (size_t g = 0; g < block->group_count; g++) {
      if (facts && block->group_tags[g] != 0)
        facts[count] =
            (group_fact){block->dimension, abs(block->group_tags[g]), count, block, NULL};
      count += block->group_tags[g] != 0;
    }
  return count;
}

/* last_group says of each element which group took it last. */
static kerf_status gather_group(import_job *job, const group_fact *facts, size_t count,
                                const kerf_group **last_group, kerf_group *group) {
  size_t most = 0;
  *group = (kerf_group){.dimension = facts->dimension, .tag = facts->tag, .name = facts->name};
  if (!group->name) {
    char *name = NULL;
    gmshModelGetPhysicalName(group->dimension, group->tag, &name, library_status());
    group->name = name ? name : "";
  }
  for (size_t f = 0; f < count; f++)
    most += facts[f].block ? facts[f].block->count : 0;
  KERF_TAKE(&job->pool, group->members, most, job->error);
  for (size_t f = 0; f < count; f++)
    for (size_t i = 0; facts[f].block && i < facts[f].block->count; i++) {
      const kerf_index number = facts[f].block->numbers[i];
      if (last_group[number] != group)
        group->members[group->count++] = number;
      last_group[number] = group;
    }
  return KERF_OK;
}

static kerf_status gather_groups(import_job *job, const model_block *blocks, mesh_model *model) {
  const size_t count = list_facts(job, blocks, NULL);
  const kerf_group **last_group[4];
  group_fact *facts = NULL;
  for (int d = 0; d < 4; d++)
    KERF_TAKE(&job->pool, last_group[d], model->counts[d], job->error);
  KERF_TAKE(&job->pool, facts, count, job->error);
  KERF_TAKE(&job->pool, model->groups, count, job->error);
  list_facts(job, blocks, facts);
  qsort(facts, count, sizeof *facts, compare_facts);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && same_group(&facts[first], &facts[end]))
      end++;
    KERF_TRY(gather_group(job, &facts[first], end - first, last_group[facts[first].dimension],
                          &model->groups[model->group_count++]));
  }
  return KERF_OK;
}

kerf_status model_assemble(import_job *job, model_block *blocks, mesh_model *model) {
  model->dimension = -1;
  for (int d = 0; d < 4; d++) {
    KERF_TRY(merge_elements(job, blocks, d, model));
    model->dimension = model->counts[d] > 0 ? d : model->dimension;
  }
  if (model->dimension < 0)
    return KERF_REFUSE(job->error, "it has no elements; mesh the geometry before saving it, as "
                                   "gmsh -3 does");
  return gather_groups(job, blocks, model);
}
