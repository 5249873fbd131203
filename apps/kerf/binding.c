#include "apps/kerf/binding.h"

#include "apps/kerf/program.h"
#include "generator/build/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "kerf-case "
enum { VERSION = 1, FOOTER_SIZE = 32 };

/* The records that come once. There is also a "set" for each setting. */
static const struct {
  const char *name;
  size_t offset;
} fields[] = {
    {"case_path", offsetof(case_binding, case_path)},
    {"case_text", offsetof(case_binding, case_text)},
    {"kernels", offsetof(case_binding, kernels)},
    {"import", offsetof(case_binding, import)},
    {"mesh_hash", offsetof(case_binding, mesh_hash)},
};

static const char **field_of(case_binding *binding, int field) {
  return (const char **)((char *)binding + fields[field].offset);
}

static void append_record(kerf_text *bytes, const char *name, const char *value) {
  kerf_text_append(bytes, name, strlen(name) + 1);
  kerf_text_append(bytes, value, strlen(value) + 1);
}

static void append_trailer(kerf_text *bytes, case_binding binding) {
  const size_t start = bytes->length;
  for (int i = 0; i < KERF_COUNT(fields); i++)
    append_record(bytes, fields[i].name, *field_of(&binding, i));
  for (const char *const *setting = binding.settings; *setting; setting++)
    append_record(bytes, "set", *setting);
  kerf_text_print(bytes, MAGIC "%04d %016zu\n", VERSION, bytes->length - start);
}

static kerf_status write_program(const kerf_text *bytes, const char *path, kerf_error *error) {
  const mode_t mask = umask(0);
  umask(mask);
  KERF_TRY(kerf_text_check(bytes, error));
  KERF_TRY(kerf_file_write(path, bytes->data, bytes->length, error));
  if (chmod(path, ACCESSPERMS & ~mask) != 0)
    return KERF_FAIL(error, "cannot make %s executable: %s", path, strerror(errno));
  return KERF_OK;
}

kerf_status binding_write(const case_binding *binding, const char *program, const char *path,
                          kerf_error *error) {
  kerf_text bytes = {0};
  kerf_status status = kerf_file_read(program, &bytes, error);
  append_trailer(&bytes, *binding);
  if (status == KERF_OK)
    status = write_program(&bytes, path, error);
  kerf_text_release(&bytes);
  return status;
}

/* False for a file with no trailer. */
static bool read_footer(FILE *file, long *version, long *length) {
  char footer[FOOTER_SIZE + 1] = "", *end = NULL;
  if (fseek(file, -FOOTER_SIZE, SEEK_END) != 0 || fread(footer, FOOTER_SIZE, 1, file) != 1 ||
      strncmp(footer, MAGIC, strlen(MAGIC)) != 0)
    return false;
  *version = strtol(footer + strlen(MAGIC), &end, 10);
  *length = strtol(end, NULL, 10);
  return true;
}

bool binding_is_present(const char *path) {
  long version = 0, length = 0;
  FILE *file = fopen(path, "rbe");
  if (!file)
    return false;
  const bool present = read_footer(file, &version, &length);
  fclose(file);
  return present;
}

/* Two NULs follow the records, so a value that is cut short still ends. */
static kerf_status parse_records(kerf_pool *pool, const char *records, size_t length,
                                 case_binding *binding, kerf_error *error) {
  const char **settings;
  KERF_TAKE(pool, settings, length / sizeof "set" + 2, error);
  binding->settings = settings;
  for (const char *name = records; name < records + length;) {
    const char *value = name + strlen(name) + 1;
    if (strcmp(name, "set") == 0)
      *settings++ = value;
    for (int i = 0; i < KERF_COUNT(fields); i++)
      if (strcmp(name, fields[i].name) == 0)
        *field_of(binding, i) = value;
    name = value + strlen(value) + 1;
  }
  for (int i = 0; i < KERF_COUNT(fields); i++)
    if (!*field_of(binding, i))
      return KERF_REFUSE(error, "its case is damaged: it has no %s", fields[i].name);
  return KERF_OK;
}

static kerf_status read_trailer(kerf_pool *pool, FILE *file, case_binding *binding,
                                kerf_error *error) {
  long version = 0, length = 0;
  char *records;
  if (!read_footer(file, &version, &length))
    return KERF_OK;
  if (version != VERSION)
    return KERF_REFUSE(error, "its case has format %ld, not %d", version, VERSION);
  if (length <= 0 || length > ftell(file) || fseek(file, -FOOTER_SIZE - length, SEEK_END) != 0)
    return KERF_REFUSE(error, "its case is damaged: it cannot be %ld bytes long", length);
  KERF_TAKE(pool, records, (size_t)length + 2, error);
  if (fread(records, (size_t)length, 1, file) != 1)
    return KERF_FAIL(error, "cannot read its case");
  return parse_records(pool, records, (size_t)length, binding, error);
}

kerf_status binding_read(kerf_pool *pool, const char *path, case_binding *binding,
                         kerf_error *error) {
  *binding = (case_binding){0};
  FILE *file = fopen(path, "rbe");
  if (!file)
    return KERF_FAIL(error, "cannot read %s: %s", path, strerror(errno));
  const kerf_status status = read_trailer(pool, file, binding, error);
  fclose(file);
  if (status != KERF_OK)
    kerf_error_set(error, "%s: %s; make it again with `kerf build`", path, error->message);
  return status;
}

kerf_status binding_mesh_path(kerf_pool *pool, const char *path, const char **mesh,
                              kerf_error *error) {
  KERF_FORMAT(pool, *mesh, error, "%s.mesh.h5", path);
  return KERF_OK;
}

kerf_status binding_hash_mesh(kerf_pool *pool, const char *mesh, const char **hash,
                              kerf_error *error) {
  uint64_t value = KERF_HASH_START;
  KERF_TRY(kerf_hash_file(&value, mesh, error));
  KERF_FORMAT(pool, *hash, error, "%016" PRIx64, value);
  return KERF_OK;
}

kerf_status binding_describe_kernels(kerf_pool *pool, const kerf_request *requests, int count,
                                     const char **description, kerf_error *error) {
  kerf_text text = {0};
  for (int i = 0; i < count; i++) {
    const kerf_request *request = &requests[i];
    kerf_text_print(&text, "%s %s order=%d %s", request->kernel, request->element, request->order,
                    request->precision);
    for (const char *const *knob = request->knobs; knob && *knob; knob++)
      kerf_text_print(&text, " %s", *knob);
    if (request->physics_text) {
      uint64_t hash = KERF_HASH_START;
      kerf_hash_string(&hash, request->physics_text);
      kerf_text_print(&text, " functions=%016" PRIx64, hash);
    }
    kerf_text_print(&text, "\n");
  }
  return program_keep(pool, &text, description, error);
}

kerf_status binding_describe_import(kerf_pool *pool, const case_mesh *mesh,
                                    const char **description, kerf_error *error) {
  const kerf_import *import = &mesh->import;
  kerf_text text = {0};
  if (!import->file || mesh->prepared)
    return program_keep(pool, &text, description, error);
  kerf_text_print(&text, "%s in units of %g m", import->file, import->unit);
  if (import->cell_size > 0) {
    kerf_text_print(&text, ", cell_size=");
    kerf_text_number(&text, import->cell_size);
  }
  if (mesh->geometry)
    kerf_text_print(&text, ", degree=%d", import->degree);
  for (int i = 0; i < import->parameter_count; i++) {
    kerf_text_print(&text, ", %s=", import->parameters[i].name);
    kerf_text_number(&text, import->parameters[i].value);
  }
  return program_keep(pool, &text, description, error);
}
