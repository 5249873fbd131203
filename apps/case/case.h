/* Case files: sandboxed Lua that returns a table. This part is the same for every problem. */
#ifndef CASE_CASE_H
#define CASE_CASE_H

#include <kerf/import.h>
#include <kerf/mesh.h>

/* Not safe to use from several threads at once. */
typedef struct case_file case_file;

/* A value in the table that the case returned. See keys.h. */
typedef struct case_value case_value;

/* A Lua function that the case gave, or 0 for none. */
typedef int case_function;

/* What an `on` key names. */
typedef struct case_groups *case_selection;

typedef struct {
  kerf_import import; /* import.file is NULL for the box, else resolved against the case's folder */
  bool prepared;      /* import.file is a prepared mesh already */
  bool geometry;      /* import.file is a .geo or STEP file, which kerf meshes */
  kerf_shape shape;   /* the box's; a file's is known only from its mesh */
  int cells[3];       /* in 2D the last count is 1, and the last size 0 */
  double size[3];
  int refine;
} case_mesh;

/* Runs the case, and applies the settings, "KEY=VALUE" ending in NULL, in order. With text NULL it
 * reads path; otherwise path only names the case and anchors its relative paths. */
kerf_status case_open(const char *path, const char *text, const char *const *settings,
                      case_file **file, kerf_error *error);

/* Accepts NULL. */
void case_close(case_file *file);

const char *case_path(const case_file *file);

/* A path that the case gives, which is relative to its folder. */
kerf_status case_resolve(case_file *file, const char *name, const char **path, kerf_error *error);

/* The `problem` key, or NULL if it is not text. problem_read checks it. */
const char *case_problem(const case_file *file);

/* The table that the case returned. */
case_value *case_root(const case_file *file);

/* Memory that lasts until the case is closed. */
kerf_pool *case_pool(case_file *file);

/* Appends the case as a JSON object, with the defaults that reading it has filled in. */
void case_to_json(const case_file *file, kerf_text *json);

/* Reads the `mesh` key. import.unit is 0 for a prepared mesh whose unit the case leaves out. */
kerf_status case_mesh_read(case_file *file, case_mesh *spec, kerf_error *error);

/* Makes this rank's part of the box, or reads it from the prepared mesh: the case's own, or else
 * the one at `prepared`, which was imported for it. Then refines it. */
kerf_status case_mesh_load(const case_file *file, const case_mesh *spec, const char *prepared,
                           kerf_mesh **mesh, kerf_error *error);

#endif
