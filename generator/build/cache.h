/* Folders that Ninja builds once: named by a hash of what goes in, built in private and published
 * by a rename, so that a folder is whole or absent however many builds run or are killed. */
#ifndef KERF_CACHE_H
#define KERF_CACHE_H

#include <kerf/pool.h>
#include <kerf/text.h>
#include <stdint.h>

typedef struct kerf_cache_file {
  const char *name;    /* relative to the folder */
  const char *text;    /* NULL for a file that build.ninja makes, and for a link */
  const char *link_to; /* a link is not hashed: put what it leads to in the entry's `inputs` */
  const char *source;  /* for an object that other folders may share: the file it is made from */
  struct kerf_cache_file *next;
} kerf_cache_file;

typedef struct {
  const char *parent; /* made if it is missing */
  const char *label;  /* the folder is parent/label-hash */
  uint64_t inputs;    /* a hash of whatever else the result depends on */
  uint64_t compiling; /* of what objects depend on, besides sources and their quoted includes */
  kerf_cache_file *files;
  const char *activity; /* such as "compiling curl for avx2" */
} kerf_cache_entry;

/* How a build talks to its user. */
typedef struct {
  void (*announce)(const char *activity); /* called before slow work; may be NULL */
  kerf_text log;                          /* after a failure, all that the tools printed */
  bool keeps_log;                         /* a folder that is built holds that too, as build.log */
} kerf_cache_report;

/* Borrows the file's strings. */
kerf_status kerf_cache_add(kerf_pool *pool, kerf_cache_entry *entry, kerf_cache_file file,
                           kerf_error *error);

/* Finds the entry's folder, waits for another process that is building it, or builds it. A build
 * that fails is kept for reading, with its log, under the same name with ".failed" added. */
kerf_status kerf_cache_obtain(kerf_pool *pool, const kerf_cache_entry *entry,
                              kerf_cache_report *report, const char **folder, kerf_error *error);

#endif
