/* Loads an MSH file. Gmsh parses it, but would run a script of that name and take a part of a mesh
 * for the whole, so the file's framing is checked first. */
#include "runtime/import/job.h"
#include "runtime/import/library.h"

#include <ctype.h>
#include <kerf/system.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define EXPORT_AGAIN "export or copy it again"

/* The bytes from start to end. A NUL follows the last byte of the file. */
typedef struct {
  const char *start, *end;
} span;

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *find(span within, const char *text) {
  return memmem(within.start, within.end - within.start, text, strlen(text));
}

static const char *next_line(const char *at, const char *end) {
  const char *newline = memchr(at, '\n', end - at);
  return newline ? newline + 1 : end;
}

static const char *skip_space(const char *at) {
  while (isspace((unsigned char)*at))
    at++;
  return at;
}

/* The lines between $NAME and $EndNAME. Its start is NULL if either is missing. */
static span section(span file, const char *name) {
  char opening[32], closing[32];
  snprintf(opening, sizeof opening, "\n$%s", name);
  snprintf(closing, sizeof closing, "$End%s", name);
  const char *start = find(file, opening);
  start = start ? next_line(start + 1, file.end) : NULL;
  const char *end = start ? find((span){start, file.end}, closing) : NULL;
  return (span){end ? start : NULL, end};
}

/* Skips a byte-order mark and comments. Returns where $MeshFormat starts, or NULL. */
static const char *find_format(span file) {
  const char *at = skip_space(file.start + (starts_with(file.start, "\xef\xbb\xbf") ? 3 : 0));
  while (starts_with(at, "$Comments")) {
    at = find((span){at, file.end}, "$EndComments");
    if (!at)
      return NULL;
    at = skip_space(at + strlen("$EndComments"));
  }
  return starts_with(at, "$MeshFormat") ? at : NULL;
}

static bool last_section_is_closed(span file) {
  const char *at = file.end;
  while ((at = memrchr(file.start, '$', at - file.start)) && at > file.start)
    if (at[-1] == '\n')
      return starts_with(at, "$End");
  return false;
}

/* Gmsh reads as many elements as the section announces, and skips the rest without a word. */
static kerf_status check_element_count(span elements, bool in_blocks, kerf_error *error) {
  char *rest = NULL;
  const long long blocks = in_blocks ? strtoll(elements.start, &rest, 10) : 0;
  const long long announced = strtoll(in_blocks ? rest : elements.start, NULL, 10);
  long long lines = 0;
  for (const char *at = skip_space(elements.start); at < elements.end;
       at = skip_space(next_line(at, elements.end)))
    lines++;
  if (blocks >= 0 && lines - 1 - blocks == announced)
    return KERF_OK;
  return KERF_REFUSE(error,
                     "the file is damaged: $Elements announces %lld elements, and holds %lld; %s",
                     announced, lines - 1 - (blocks > 0 ? blocks : 0), EXPORT_AGAIN);
}

/* Gmsh writes serendipity pyramids of order 3, but fails or crashes as it reads them. */
static kerf_status check_types(span elements, bool in_blocks, kerf_error *error) {
  enum { PYRAMID_21 = 125 };
  for (const char *at = next_line(skip_space(elements.start), elements.end); at < elements.end;) {
    long fields[4] = {0}; /* a block's dimension, entity, type and size; or a tag and a type */
    for (int i = 0; i < (in_blocks ? 4 : 2); i++)
      fields[i] = strtol(at, (char **)&at, 10);
    if (fields[1 + in_blocks] == PYRAMID_21)
      return KERF_REFUSE(error,
                         "it has pyramids of 21 nodes, which Gmsh cannot read; mesh it again "
                         "with Mesh.SecondOrderIncomplete = 0, or at order 2");
    for (long line = -1; line < fields[3] && at < elements.end; line++)
      at = skip_space(next_line(at, elements.end));
  }
  return KERF_OK;
}

/* Gmsh forgets a name that is repeated, and does not list a group that has no elements. */
static kerf_status read_names(import_job *job, span names) {
  if (!names.start)
    return KERF_OK;
  for (const char *at = next_line(names.start, names.end); at < names.end;) {
    const span line = {at, next_line(at, names.end)};
    char *rest = NULL;
    const long dimension = strtol(at, &rest, 10), tag = strtol(rest, NULL, 10);
    const char *open = find(line, "\""), *close = memrchr(at, '"', line.end - at);
    if (open && open < close && dimension >= 0 && dimension <= 3 && tag > 0 && tag <= INT32_MAX)
      KERF_TRY(job_label(job, (int)dimension, (int)tag, open + 1, close - open - 1));
    at = line.end;
  }
  return KERF_OK;
}

/* MSH 2 gives each element its group, yet Gmsh keeps groups by entity, and so merges those that
 * share one. With the two tags exchanged, each group is an entity. */
static void expect_version_2(import_job *job) {
  library_set("Mesh.SwitchElementTags", 1);
  library_set("Mesh.PartitionConvertMsh2", 0);
  job->entities_are_groups = true;
}

/* A number of the section, or NAN from there on. */
static double take_number(span *text) {
  char *rest = NULL;
  const double number = strtod(text->start, &rest);
  const bool found = rest > text->start && rest <= text->end;
  text->start = found ? rest : text->end;
  return found ? number : NAN;
}

/* A whole number from 0 to most. */
static kerf_status take_count(span *text, double most, size_t *count, kerf_error *error) {
  const double number = take_number(text);
  if (!(number >= 0 && number <= most && number == floor(number)))
    return KERF_REFUSE(error,
                       "the file is damaged: $Periodic lacks a count or a tag; " EXPORT_AGAIN);
  *count = (size_t)number;
  return KERF_OK;
}

static kerf_status read_link(import_job *job, span *text, periodic_link *link) {
  kerf_error *error = job->error;
  double *affine = NULL;
  size_t dimension = 0, tags[2];
  KERF_TRY(take_count(text, 3, &dimension, error));
  for (int i = 0; i < 2; i++)
    KERF_TRY(take_count(text, INT32_MAX, &tags[i], error));
  if (starts_with(skip_space(text->start), "Affine")) {
    text->start = skip_space(text->start) + strlen("Affine");
    KERF_TAKE(&job->pool, affine, 16, error);
    for (int i = 0; i < 16; i++)
      affine[i] = take_number(text);
  }
  *link = (periodic_link){.dimension = (int)dimension, .tag = (int)tags[0], .affine = affine};
  KERF_TRY(take_count(text, (double)(text->end - text->start), &link->pair_count, error));
  KERF_TAKE(&job->pool, link->images, link->pair_count, error);
  KERF_TAKE(&job->pool, link->originals, link->pair_count, error);
  for (size_t p = 0; p < link->pair_count; p++) {
    KERF_TRY(take_count(text, INT32_MAX, &link->images[p], error));
    KERF_TRY(take_count(text, INT32_MAX, &link->originals[p], error));
  }
  return KERF_OK;
}

/* With the tags exchanged, Gmsh does not find the entities that MSH 2's $Periodic names. The
 * section is text even in a binary file. */
static kerf_status read_links(import_job *job, span text) {
  size_t count = 0;
  if (!text.start)
    return KERF_OK;
  KERF_TRY(take_count(&text, INT32_MAX, &count, job->error));
  for (periodic_link **tail = &job->links, *link = NULL; count > 0; count--) {
    KERF_TAKE(&job->pool, link, 1, job->error);
    KERF_TRY(read_link(job, &text, link));
    if (link->dimension == 1 || link->dimension == 2) {
      *tail = link;
      tail = &link->next;
    }
  }
  return KERF_OK;
}

/* Gmsh misreads a file whose lines end in several ways. Returns the new length. */
static size_t unify_line_ends(char *text, size_t length) {
  const char *first = memchr(text, '\r', length);
  size_t kept = first ? (size_t)(first - text) : length;
  for (size_t i = kept; i < length; i++)
    if (text[i] != '\r')
      text[kept++] = text[i];
    else if (text[i + 1] != '\n')
      text[kept++] = '\n';
  text[kept] = '\0';
  return kept;
}

static kerf_status check_sections(span file, double version, bool binary, kerf_error *error) {
  const span elements = section(file, "Elements");
  if (!elements.start || !last_section_is_closed(file))
    return KERF_REFUSE(error, "the file is truncated: %s; " EXPORT_AGAIN,
                       elements.start ? "its last section has no end" : "it has no $EndElements");
  if (!(version >= 2 && version < 3) && !(version >= 4 && version <= 4.1))
    return KERF_REFUSE(error, "MSH version %g is not supported; export it as 4.1 or 2.2", version);
  if (binary)
    return KERF_OK;
  KERF_TRY(check_element_count(elements, version >= 4, error));
  return check_types(elements, version >= 4, error);
}

/* Gmsh allocates whatever a damaged count announces. A sound file needs some ten times its size. */
static void limit_memory(size_t file_size) {
  kerf_text usage = {0};
  kerf_error unread;
  struct rlimit limit;
  kerf_file_read("/proc/self/status", &usage, &unread);
  const char *held = strstr(kerf_text_string(&usage), "VmData:");
  if (held && getrlimit(RLIMIT_DATA, &limit) == 0) {
    const rlim_t held_bytes = 1024 * strtoull(held + strlen("VmData:"), NULL, 10);
    const rlim_t ample = held_bytes + 100 * file_size + (1 << 30);
    limit.rlim_cur = ample < limit.rlim_cur ? ample : limit.rlim_cur;
    setrlimit(RLIMIT_DATA, &limit);
  }
  kerf_text_release(&usage);
}

static kerf_status load_contents(import_job *job, kerf_text *contents) {
  kerf_error *error = job->error;
  char *start = (char *)find_format((span){contents->data, contents->data + contents->length});
  if (!start)
    return KERF_REFUSE(error, "this is not a Gmsh mesh, as it does not begin with $MeshFormat; "
                              "export it as MSH 4.1 or 2.2, or name it .geo if it is a script");
  char *rest = NULL;
  const double version = strtod(start + strlen("$MeshFormat"), &rest);
  const bool binary = strtol(rest, NULL, 10) != 0;
  const size_t length = contents->data + contents->length - start;
  const span file = {start, start + (binary ? length : unify_line_ends(start, length))};
  KERF_TRY(check_sections(file, version, binary, error));
  if (version < 3)
    expect_version_2(job);
  if (version < 3 && !job->describing)
    KERF_TRY(read_links(job, section(file, "Periodic")));
  KERF_TRY(read_names(job, section(file, "PhysicalNames")));
  limit_memory(length);
  KERF_TRY(library_merge(file.start, file.end - file.start, error));
  return library_check("the file is damaged",
                       binary ? EXPORT_AGAIN ", as text if it comes from another kind of machine"
                              : EXPORT_AGAIN,
                       error);
}

kerf_status load_msh(import_job *job) {
  kerf_text contents = {0};
  kerf_status status = job_read(job, &contents);
  if (status == KERF_OK)
    status = load_contents(job, &contents);
  kerf_text_release(&contents);
  return status;
}
