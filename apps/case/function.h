/* Calls to the functions that a case gave. A call allocates nothing unless the function does. */
#ifndef CASE_FUNCTION_H
#define CASE_FUNCTION_H

#include "apps/case/case.h"

/* What a function takes and must return. It may return `count` numbers, or one list of them. With
 * `parts`, it may also return a list for each part, or a table of such lists by name, in which a
 * part that is left out is zero. */
typedef struct {
  const char *arguments; /* a letter each, such as "xyzt"; a _ is passed as no number */
  int count;
  const char *parts;  /* a letter each, such as "EH"; they share the numbers equally */
  const char *wanted; /* the result, for messages */
  bool truth;         /* the one result is true or false, which give 1 and 0 */
} case_signature;

/* Fills results with finite numbers. A fault is bad input, and names the arguments. */
kerf_status case_call(case_file *file, case_function function, const case_signature *signature,
                      const double *arguments, double *results, kerf_error *error);

/* The place of the parameter with this name, from 1; or 0. */
int case_parameter_place(case_file *file, case_function function, const char *name);

#endif
