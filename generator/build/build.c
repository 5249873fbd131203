/* No manifest names a path outside its folder. The kernels' folder holds copies of the headers that
 * they include, and a program's folder has a link to the prefix. So a path needs no quoting for
 * Ninja, the shell or nvcc, and moving the prefix or the cache rebuilds nothing. */
#include "generator/build/build.h"

#include "generator/build/hash.h"
#include "generator/build/toolchain.h"

#include <dirent.h>
#include <errno.h>
#include <kerf/system.h>
#include <stdlib.h>
#include <string.h>

/* A folder of the cache while it is being described. */
typedef struct {
  kerf_build *build;
  const kerf_generated *generated;
  const kerf_toolchain *tools;
  kerf_cache_entry entry;
  kerf_text manifest, scratch;
} recipe;

static kerf_status add_file(recipe *folder, kerf_cache_file file, kerf_error *error) {
  return kerf_cache_add(&folder->build->pool, &folder->entry, file, error);
}

/* Moves a text into a file of the folder. */
static kerf_status add_text(recipe *folder, const char *name, kerf_text *text, kerf_error *error) {
  kerf_cache_file file = {.name = name};
  KERF_TRY(kerf_text_check(text, error));
  KERF_FORMAT(&folder->build->pool, file.text, error, "%s", kerf_text_string(text));
  kerf_text_release(text);
  return add_file(folder, file, error);
}

static kerf_status incomplete(kerf_error *error) {
  return KERF_FAIL(error, "%s; kerf is incomplete, so run ninja or install it again",
                   error->message);
}

/* Reads prefix/place/name into the scratch text. */
static kerf_status read_installed(recipe *folder, const char *place, const char *name,
                                  kerf_error *error) {
  char *path;
  KERF_FORMAT(&folder->build->pool, path, error, "%s/%s/%s", folder->build->prefix->root, place,
              name);
  kerf_text_release(&folder->scratch);
  return kerf_file_read(path, &folder->scratch, error) == KERF_OK ? KERF_OK : incomplete(error);
}

static kerf_status copy_file(recipe *folder, const char *place, const char *name,
                             kerf_error *error) {
  KERF_TRY(read_installed(folder, place, name, error));
  return add_text(folder, name, &folder->scratch, error);
}

static int is_header(const struct dirent *item) {
  const char *extension = strrchr(item->d_name, '.');
  return extension && strcmp(extension, ".h") == 0;
}

/* Copies prefix/place/group to group/ in the folder. */
static kerf_status copy_headers(recipe *folder, const char *place, const char *group,
                                kerf_error *error) {
  kerf_pool *pool = &folder->build->pool;
  struct dirent **items = NULL;
  char *path;
  KERF_FORMAT(pool, path, error, "%s/%s/%s", folder->build->prefix->root, place, group);
  const int count = scandir(path, &items, is_header, alphasort);
  if (count < 0) {
    kerf_error_set(error, "cannot read %s: %s", path, strerror(errno));
    return incomplete(error);
  }
  kerf_status status = KERF_OK;
  for (int i = 0; i < count; i++) {
    const char *name = kerf_pool_format(pool, error, "%s/%s", group, items[i]->d_name);
    if (status == KERF_OK)
      status = name ? copy_file(folder, place, name, error) : KERF_FAILURE;
    free(items[i]);
  }
  free((void *)items);
  return status;
}

/* The length of a source's name without its extension, or 0 for a header. */
static int object_stem(const kerf_source *source) {
  const char *extension = strrchr(source->name, '.');
  return extension && strcmp(extension, ".h") != 0 ? (int)(extension - source->name) : 0;
}

static kerf_status add_source(recipe *folder, const kerf_source *source, const char *rule,
                              kerf_error *error) {
  KERF_TRY(add_file(folder, (kerf_cache_file){.name = source->name, .text = source->text}, error));
  if (object_stem(source) == 0)
    return KERF_OK;
  char *object;
  KERF_FORMAT(&folder->build->pool, object, error, "%.*s.o", object_stem(source), source->name);
  kerf_text_print(&folder->manifest, "build %s: %s %s\n", object, rule, source->name);
  return add_file(folder, (kerf_cache_file){.name = object, .source = source->name}, error);
}

static void print_kernel_rules(const recipe *folder, kerf_text *manifest) {
  kerf_text_print(manifest, "\n\nflags = ");
  kerf_toolchain_flags(folder->build->target, folder->generated->flags, manifest);
  kerf_text_print(manifest,
                  "\n\nrule kernel\n  command = %s $flags -c $in -o $out\n\n"
                  "rule table\n  command = gcc -O1 -I. -c $in -o $out\n\n",
                  folder->tools->compiler);
}

/* Takes the hash of the rules and of the files so far, which every object of the folder needs. */
static kerf_status begin_kernel_manifest(recipe *folder, kerf_error *error) {
  uint64_t *hash = &folder->entry.compiling;
  print_kernel_rules(folder, &folder->scratch);
  KERF_TRY(kerf_text_check(&folder->scratch, error));
  const char *rules = kerf_text_string(&folder->scratch);
  *hash = KERF_HASH_START;
  kerf_hash_string(hash, rules);
  for (const kerf_cache_file *file = folder->entry.files; file; file = file->next) {
    kerf_hash_string(hash, file->name);
    kerf_hash_string(hash, file->text);
  }
  kerf_text_print(&folder->manifest, "# Compiles %s for %s. Written by kerf.%s",
                  folder->generated->name, folder->build->target->name, rules);
  return KERF_OK;
}

static kerf_status name_kernels(recipe *folder, kerf_error *error) {
  kerf_build *build = folder->build;
  const char *name = folder->generated->name, *target = build->target->name;
  char *label;
  KERF_FORMAT(&build->pool, label, error, "%s-%s", name, target);
  for (char *colon; (colon = strchr(label, ':'));)
    *colon = '_';
  folder->entry.parent = build->cache;
  folder->entry.label = label;
  KERF_FORMAT(&build->pool, folder->entry.activity, error, "compiling %s for %s", name, target);
  return KERF_OK;
}

static kerf_status describe_kernels(recipe *folder, kerf_error *error) {
  const kerf_generated *generated = folder->generated;
  if (strstr(generated->flags, "=native"))
    return KERF_FAIL(error,
                     "the flags of %s say \"native\", which differs between the machines that "
                     "share a cache; name the architecture",
                     folder->build->target->name);
  KERF_TRY(name_kernels(folder, error));
  KERF_TRY(kerf_toolchain_describe(folder->build->target, &folder->scratch, error));
  KERF_TRY(add_text(folder, "compilers.txt", &folder->scratch, error));
  KERF_TRY(copy_file(folder, "include", "kerf/kernel.h", error));
  for (const char *const *group = folder->tools->headers; *group; group++)
    KERF_TRY(copy_headers(folder, "lib/kerf", *group, error));
  if (folder->tools->script)
    KERF_TRY(copy_file(folder, "lib/kerf", folder->tools->script, error));

  KERF_TRY(begin_kernel_manifest(folder, error));
  for (int i = 0; i < generated->count; i++)
    KERF_TRY(add_source(folder, &generated->sources[i], "kernel", error));
  return add_source(folder, &generated->table, "table", error);
}

/* Names a file of the prefix's lib/ in the manifest, and makes the folder depend on its bytes. */
static kerf_status use_library(recipe *folder, const char *format, const char *part,
                               kerf_error *error) {
  char *name, *path;
  KERF_FORMAT(&folder->build->pool, name, error, format, part);
  KERF_FORMAT(&folder->build->pool, path, error, "%s/lib/%s", folder->build->prefix->root, name);
  kerf_text_print(&folder->manifest, " $\n    prefix/lib/%s", name);
  return kerf_hash_file(&folder->entry.inputs, path, error) ? incomplete(error) : KERF_OK;
}

/* link.flags is a line of shell text, with which kerf itself was linked. */
static kerf_status print_link_rule(recipe *folder, kerf_error *error) {
  kerf_text *manifest = &folder->manifest;
  KERF_TRY(read_installed(folder, "lib/kerf", "link.flags", error));
  kerf_text_print(manifest, "# Links the kernels in the folder above. Written by kerf.\n\nlibs = ");
  for (const char *next = kerf_text_string(&folder->scratch); *next && *next != '\n'; next++)
    kerf_text_print(manifest, *next == '$' ? "$%c" : "%c", *next);
  kerf_text_print(manifest,
                  "\n\n# The adapter and libkerf call each other, so both come twice.\n"
                  "rule link\n  command = %s -o $out $in $again $libs\n\n",
                  folder->tools->linker);
  return KERF_OK;
}

static bool compiles_adapter(const recipe *folder) {
  return strcmp(strrchr(folder->tools->adapter, '.'), ".c") == 0;
}

static kerf_status print_adapter_build(recipe *folder, kerf_error *error) {
  KERF_TRY(copy_headers(folder, "include", "kerf", error));
  KERF_TRY(copy_headers(folder, "lib/kerf", "device", error));
  KERF_TRY(copy_file(folder, "lib/kerf", folder->tools->adapter, error));
  kerf_text_print(&folder->manifest,
                  "rule adapter\n  command = %s -O2 -D_GNU_SOURCE -I. -c $in -o $out\n\n"
                  "build adapter.o: adapter %s\n",
                  folder->tools->adapter_compiler, folder->tools->adapter);
  return KERF_OK;
}

static void use_object(recipe *folder, const kerf_source *source) {
  if (object_stem(source) > 0)
    kerf_text_print(&folder->manifest, " $\n    ../%.*s.o", object_stem(source), source->name);
}

static kerf_status print_program_build(recipe *folder, const char *program, kerf_error *error) {
  kerf_text *manifest = &folder->manifest;
  kerf_text_print(manifest, "build %s: link%s", program,
                  compiles_adapter(folder) ? " adapter.o" : "");
  for (int i = 0; i < folder->generated->count; i++)
    use_object(folder, &folder->generated->sources[i]);
  use_object(folder, &folder->generated->table);
  KERF_TRY(use_library(folder, "kerf/libmain_%s.a", program, error));
  KERF_TRY(use_library(folder, "kerf/%s", "libapps.a", error));
  KERF_TRY(use_library(folder, "kerf/%s", "libgenerator.a", error));
  if (!compiles_adapter(folder))
    KERF_TRY(use_library(folder, "kerf/%s", folder->tools->adapter, error));
  KERF_TRY(use_library(folder, "%s", "libkerf.a", error));
  kerf_text_print(manifest, "\n");
  if (!compiles_adapter(folder))
    kerf_text_print(manifest, "  again = prefix/lib/kerf/%s prefix/lib/libkerf.a\n",
                    folder->tools->adapter);
  return KERF_OK;
}

static kerf_status describe_program(recipe *folder, const char *program, kerf_error *error) {
  kerf_build *build = folder->build;
  folder->entry =
      (kerf_cache_entry){.parent = build->folder, .label = program, .inputs = KERF_HASH_START};
  KERF_FORMAT(&build->pool, folder->entry.activity, error, "linking the %s program", program);
  const kerf_cache_file link = {.name = "prefix", .link_to = build->prefix->root};
  KERF_TRY(add_file(folder, link, error));
  KERF_TRY(add_file(folder, (kerf_cache_file){.name = program}, error));
  KERF_TRY(print_link_rule(folder, error));
  if (compiles_adapter(folder))
    KERF_TRY(print_adapter_build(folder, error));
  return print_program_build(folder, program, error);
}

static kerf_status obtain(recipe *folder, const char **path, kerf_error *error) {
  KERF_TRY(add_text(folder, "build.ninja", &folder->manifest, error));
  return kerf_cache_obtain(&folder->build->pool, &folder->entry, &folder->build->report, path,
                           error);
}

static kerf_status compile_and_link(recipe *folder, const char *program, kerf_error *error) {
  kerf_build *build = folder->build;
  const char *linked = NULL;
  KERF_TRY(describe_kernels(folder, error));
  KERF_TRY(obtain(folder, &build->folder, error));
  KERF_TRY(describe_program(folder, program, error));
  KERF_TRY(obtain(folder, &linked, error));
  KERF_FORMAT(&build->pool, build->program, error, "%s/%s", linked, program);
  return KERF_OK;
}

kerf_status kerf_build_program(kerf_build *build, const kerf_generated *generated,
                               const char *program, kerf_error *error) {
  recipe folder = {
      .build = build, .generated = generated, .tools = kerf_toolchain_of(build->target)};
  const kerf_status status = compile_and_link(&folder, program, error);
  kerf_text_release(&folder.manifest);
  kerf_text_release(&folder.scratch);
  return status;
}

void kerf_build_release(kerf_build *build) {
  kerf_text_release(&build->report.log);
  kerf_pool_release(&build->pool);
}
