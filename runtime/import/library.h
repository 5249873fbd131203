/* Gmsh, behind calls that are the same for all its versions. A call that goes wrong writes to
 * Gmsh's log, or sets its status, and library_check looks at both for all calls so far. */
#ifndef RUNTIME_IMPORT_LIBRARY_H
#define RUNTIME_IMPORT_LIBRARY_H

#include <gmshc.h>
#include <kerf/error.h>
#include <stdbool.h>

/* Pass this as the last argument of every gmsh function. */
int *library_status(void);

/* Starts Gmsh silent, on one thread and without the user's own settings. */
kerf_status library_start(kerf_error *error);

/* Refuses if anything went wrong since the start, as "PROBLEM (Gmsh: its first error); REMEDY". */
kerf_status library_check(const char *problem, const char *remedy, kerf_error *error);

/* Forgives all that has gone wrong so far. */
void library_forget(void);

void library_set(const char *option, double value);
double library_get(const char *option);

/* Has Gmsh read bytes from a file with no name: it goes by their first line alone, and finds no
 * .opt file beside them. Anything but MSH is run as a script. */
kerf_status library_merge(const void *bytes, size_t length, kerf_error *error);

/* Runs a script of our own. */
kerf_status library_run(kerf_error *error, const char *format, ...) KERF_PRINTF(2);

/* Entities or groups, in the layout of Gmsh's lists. */
typedef struct {
  int dimension, tag;
} library_entity;

typedef struct {
  library_entity *items;
  size_t count;
} library_entities;

/* A dimension of -1 stands for all. */
library_entities library_entities_of(int dimension);
library_entities library_groups_of(int dimension);

/* Whether the name of the entity's type, such as "Plane" or "Ghost volume", starts with prefix. */
bool library_is_a(library_entity entity, const char *prefix);

void library_add_group(int dimension, int tag, int *entities, size_t count);

#endif
