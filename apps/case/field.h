/* Keys that take a number or a function of position. A function is traced: it is called once, on
 * symbols, and what it computes becomes part of the kernels. */
#ifndef CASE_FIELD_H
#define CASE_FIELD_H

#include "apps/case/keys.h"

typedef struct {
  double number; /* if text is NULL */
  /* "function(x, y, z) ... end", in the Lua of a physics file. It has no branch, loop or outer
   * name, and equal traces give equal texts. */
  const char *text;
  const case_value *value; /* for messages */
  bool varies; /* with the index of arguments.h; the text then takes a list `a` of the arguments */
} case_field;

/* `range` applies to a number, and to a function whose result turns out to be one. A function that
 * cannot be traced is refused at its author's line. */
kerf_status case_field_read(case_value *table, const char *key, case_range range, double fallback,
                            case_field *field, kerf_error *error);

/* The same for a value in hand. */
kerf_status case_field_of(const case_value *value, case_range range, case_field *field,
                          kerf_error *error);

/* The same for each result of a function that returns three, alone or in a list. */
kerf_status case_fields_of(const case_value *function, case_field fields[3], kerf_error *error);

/* The same for a key whose default is another field. */
kerf_status case_field_inherit(case_value *table, const char *key, case_range range,
                               const case_field *outer, case_field *field, kerf_error *error);

#endif
