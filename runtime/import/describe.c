/* What `kerf mesh info` prints. */
#include "runtime/import/check.h"
#include "runtime/mesh/vector.h"

#include <kerf/json.h>
#include <string.h>

/* Totals over a set of elements. */
typedef struct {
  kerf_index counts[SHAPE_COUNT];
  int order;
  double measure, low[3], high[3];
} tally;

/* Of the group, or with NULL of all cells. */
static tally take_tally(const mesh_model *model, const kerf_group *group) {
  const int dimension = group ? group->dimension : model->dimension;
  tally sum = {.low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
  for (kerf_index m = 0; m < (group ? group->count : model->counts[dimension]); m++) {
    const model_element *element = &model->elements[dimension][group ? group->members[m] : m];
    const element_kind *kind = element->kind;
    sum.counts[kind->shape]++;
    sum.order = kind->order > sum.order ? kind->order : sum.order;
    sum.measure += kind_measure(kind, model->nodes, element->nodes);
    for (int n = 0; n < kind->node_count; n++)
      vector_enclose(model->nodes[element->nodes[n]], sum.low, sum.high);
  }
  return sum;
}

static void write_parts(const kerf_mesh *mesh, kerf_text *out) {
  const int faces = kerf_mesh_face_stride(mesh);
  kerf_index fewest = mesh->cell_count, most = 0, cut = 0;
  for (int p = 0; p < mesh->part_count; p++) {
    const kerf_index first = mesh->part_starts[p], end = mesh->part_starts[p + 1];
    fewest = end - first < fewest ? end - first : fewest;
    most = end - first > most ? end - first : most;
    for (kerf_index side = faces * first; side < faces * end; side++)
      cut += mesh->side_across[side] >= faces * end;
  }
  kerf_text_print(out, "parts   %d, of %d to %d cells, with %d %ss between them\n",
                  mesh->part_count, fewest, most, cut, side_noun(mesh));
}

static void write_json(const kerf_mesh *prepared, const mesh_model *model, const tally *cells,
                       kerf_text *out) {
  kerf_json json = {.text = out, .indented = true};
  kerf_json_object(&json, NULL);
  kerf_json_integer(&json, "dimension", model->dimension);
  kerf_json_object(&json, "cells");
  for (int s = 0; s < SHAPE_COUNT; s++)
    if (cells->counts[s] > 0)
      kerf_json_integer(&json, shapes[s].name, cells->counts[s]);
  kerf_json_end(&json);
  kerf_json_number(&json, "measure", cells->measure);
  if (prepared && prepared->part_count > 0) {
    kerf_json_array(&json, "parts");
    for (int p = 0; p < prepared->part_count; p++)
      kerf_json_integer(&json, NULL, prepared->part_starts[p + 1] - prepared->part_starts[p]);
    kerf_json_end(&json);
  }
  kerf_json_array(&json, "groups");
  for (int g = 0; g < model->group_count; g++) {
    const kerf_group *group = &model->groups[g];
    if (group->count == 0)
      continue;
    kerf_json_object(&json, NULL);
    kerf_json_integer(&json, "dimension", group->dimension);
    kerf_json_integer(&json, "tag", group->tag);
    kerf_json_string(&json, "name", group->name);
    kerf_json_integer(&json, "elements", group->count);
    kerf_json_end(&json);
  }
  kerf_json_end(&json);
  kerf_json_end(&json);
  kerf_text_print(out, "\n");
}

static void write_bounds(const tally *sum, kerf_text *out) {
  const double noise = 1e-12 * sqrt(vector_distance_squared(sum->low, sum->high));
  for (int i = 0; i < 6; i++) {
    const double x = i < 3 ? sum->low[i] : sum->high[i - 3];
    const char *before = i == 0 ? "(" : i == 3 ? ") to (" : ", ";
    kerf_text_print(out, "%s%g", before, fabs(x) > noise ? x : 0);
  }
  kerf_text_print(out, ")");
}

static void write_groups(const mesh_model *model, kerf_text *out) {
  int width = (int)strlen("name");
  for (int g = 0; g < model->group_count; g++)
    width = (int)fmax(width, (double)strlen(model->groups[g].name));
  kerf_text_print(out, "\ngroup      tag  %-*s  elements       measure  bounds\n", width, "name");
  for (int g = 0; g < model->group_count; g++) {
    const kerf_group *group = &model->groups[g];
    kerf_text_print(out, "%-7s %6d  %-*s %9d", group_nouns[group->dimension], group->tag, width,
                    group->name, group->count);
    if (group->count > 0) {
      const tally sum = take_tally(model, group);
      kerf_text_print(out, " %13.7g  ", sum.measure);
      write_bounds(&sum, out);
    }
    kerf_text_print(out, "\n");
  }
}

static void write_table(const import_job *job, const mesh_model *model, const tally *cells,
                        kerf_text *out) {
  static const char *const measures[4] = {"measure", "length", "area", "volume"};
  kerf_text_print(out, "%s: %dD mesh of order %d\n", job->request.file, model->dimension,
                  cells->order);
  for (int s = 0; s < SHAPE_COUNT; s++)
    if (cells->counts[s] > 0)
      kerf_text_print(out, "cells   %d %s\n", cells->counts[s], shapes[s].name);
  if (job->prepared && job->prepared->part_count > 0)
    write_parts(job->prepared, out);
  if (job->stated_unit > 0)
    kerf_text_print(out, "unit    %g m\n", job->stated_unit);
  kerf_text_print(out, "%-7s %.10g\nbounds  ", measures[model->dimension], cells->measure);
  write_bounds(cells, out);
  kerf_text_print(out, "\n");
  if (model->group_count > 0)
    write_groups(model, out);
  else
    kerf_text_print(out, "groups  none\n");
  if (job->notes.length > 0)
    kerf_text_print(out, "\n%s", kerf_text_string(&job->notes));
}

kerf_status model_describe(import_job *job, const mesh_model *model, bool json, kerf_text *out) {
  const tally cells = take_tally(model, NULL);
  if (json)
    write_json(job->prepared, model, &cells, out);
  else
    write_table(job, model, &cells, out);
  return kerf_text_check(out, job->error);
}
