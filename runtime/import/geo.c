/* Runs a .geo script with the case's parameters, and meshes what it defines. */
#include "runtime/import/library.h"
#include "runtime/import/meshing.h"

#include <ctype.h>
#include <kerf/system.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const char WORD[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
static const char SPACE[] = " \t\r\n";

enum { DEEPEST_INCLUDE = 8 };

/* The end of the comment, string, word or single character that starts at text. */
static const char *token_end(const char *text) {
  if (text[0] == '/' && text[1] == '/')
    return strchrnul(text, '\n');
  if (text[0] == '/' && text[1] == '*') {
    const char *close = strstr(text + 2, "*/");
    return close ? close + 2 : strchr(text, '\0');
  }
  if (text[0] == '"' || text[0] == '\'') {
    const char *close = strchrnul(text + 1, text[0]);
    return close + (*close != '\0');
  }
  const size_t length = strspn(text, WORD);
  return text + (length > 0 ? length : 1);
}

static bool is_word(const char *start, const char *end, const char *word) {
  return (size_t)(end - start) == strlen(word) && strncmp(start, word, end - start) == 0;
}

static bool script_reads(const char *path, const char *name, int depth);

/* argument follows Include or Merge in the script at path. */
static bool included_script_reads(const char *path, const char *argument, const char *name,
                                  int depth) {
  if (*argument != '"' && *argument != '\'')
    return isalpha((unsigned char)*argument); /* a computed path, which cannot be followed */
  const char *slash = strrchr(path, '/');
  kerf_text included = {0};
  if (slash && argument[1] != '/')
    kerf_text_append(&included, path, slash + 1 - path);
  kerf_text_append(&included, argument + 1, strchrnul(argument + 1, *argument) - argument - 1);
  const bool reads = script_reads(kerf_text_string(&included), name, depth + 1);
  kerf_text_release(&included);
  return reads;
}

/* Whether the script, or one that it includes, has the name anywhere but left of an "=". */
static bool script_reads(const char *path, const char *name, int depth) {
  kerf_text script = {0};
  kerf_error unread; /* Gmsh reports a missing file */
  bool reads = false;
  if (depth <= DEEPEST_INCLUDE)
    kerf_file_read(path, &script, &unread);
  for (const char *at = kerf_text_string(&script), *end = NULL; *at && !reads; at = end) {
    end = token_end(at);
    const char *next = end + strspn(end, SPACE);
    if (is_word(at, end, name))
      reads = next[0] != '=' || next[1] == '=';
    else if (is_word(at, end, "Include") || is_word(at, end, "Merge"))
      reads = included_script_reads(path, next, name, depth);
  }
  kerf_text_release(&script);
  return reads;
}

static kerf_status set_parameter(import_job *job, const kerf_parameter *parameter) {
  const char *name = parameter->name;
  if (!isfinite(parameter->value))
    return KERF_REFUSE(job->error, "the parameter %s is %g; it must be a finite number", name,
                       parameter->value);
  const bool is_name = *name && !isdigit((unsigned char)*name) && !name[strspn(name, WORD)];
  if (!is_name || !script_reads(job->request.file, name, 0))
    return KERF_REFUSE(job->error,
                       "the script does not use the parameter \"%s\"; correct its name, or remove "
                       "it from mesh.parameters",
                       name);
  KERF_TRY(library_run(job->error, "%s = %.17g;\n", name, parameter->value));
  if (library_check("", "", job->error) != KERF_OK)
    return KERF_REFUSE(job->error, "the parameter \"%s\" is a word of Gmsh's language; rename it",
                       name);
  return KERF_OK;
}

static kerf_status check_parameter_held(import_job *job, const kerf_parameter *parameter) {
  const char *name = parameter->name;
  double *values = NULL;
  size_t count = 0;
  KERF_TRY(library_run(job->error,
                       "SetNumber(\"kerf\", %.17g);\n"
                       "If (Exists(%s))\nSetNumber(\"kerf\", %s);\nEndIf\n",
                       parameter->value, name, name));
  gmshOnelabGetNumber("kerf", &values, &count, library_status());
  if (count == 0 || values[0] == parameter->value)
    return KERF_OK;
  return KERF_REFUSE(job->error,
                     "the script ignores the parameter %s = %g, as it sets it to %g; declare it "
                     "with DefineConstant[ %s = %g ]; and assign nothing to it",
                     name, parameter->value, values[0], name, values[0]);
}

/* The script is included rather than opened. Gmsh then runs no .opt file beside it, and version
 * 4.8 does not drop the end of a last line that has no newline. */
static kerf_status run_script(import_job *job) {
  const char *file = job->request.file, *path = file;
  if (file[0] != '/') {
    const char *folder = get_current_dir_name();
    KERF_FORMAT(&job->pool, path, job->error, "%s/%s", folder ? folder : "/proc/self/cwd", file);
  }
  const char quote = strchr(path, '"') ? '\'' : '"';
  if (strchr(path, quote))
    return KERF_REFUSE(job->error, "Gmsh cannot open a path with both kinds of quote; rename it");
  KERF_TRY(library_run(job->error, "Include %c%s%c;\n\n\n", quote, path, quote));
  const kerf_status status =
      library_check("the script fails", "correct it, and check that it opens in Gmsh", job->error);
  if (status == KERF_OK || !strstr(job->error->message, "HXT"))
    return status;
  return library_check("the script fails",
                       "remove its Mesh 3, or set Mesh.Algorithm3D = 1 before it: kerf's default, "
                       "HXT, cannot fill a volume that has quadrilaterals on it",
                       job->error);
}

/* As in a file that Gmsh saves, physical groups say which regions belong to the mesh. */
static void choose_groups(import_job *job) {
  job->drops_ungrouped =
      library_groups_of(job->dimension).count > 0 && library_get("Mesh.SaveAll") == 0;
  job->groups_are_ours = library_groups_of(-1).count == 0;
  if (job->groups_are_ours) {
    meshing_group_entities(job->dimension);
    meshing_group_entities(job->dimension - 1);
  }
}

kerf_status load_geo(import_job *job) {
  const kerf_import *request = &job->request;
  kerf_text script = {0};
  const kerf_status status = job_read(job, &script);
  kerf_text_release(&script);
  KERF_TRY(status);
  meshing_set_defaults(job);
  for (int i = 0; i < request->parameter_count; i++)
    KERF_TRY(set_parameter(job, &request->parameters[i]));
  KERF_TRY(run_script(job));
  for (int i = 0; i < request->parameter_count; i++)
    KERF_TRY(check_parameter_held(job, &request->parameters[i]));
  job->scale = library_get("Mesh.ScalingFactor");
  KERF_TRY(meshing_run(job));
  choose_groups(job);
  return KERF_OK;
}
