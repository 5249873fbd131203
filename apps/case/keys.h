/* Typed reading of a case's keys. Every fault is reported with the path of the value, such as
 * materials[1].eps_r, and every default that is used is written back for case_to_json.
 * A list of words is one string with single spaces between them. */
#ifndef CASE_KEYS_H
#define CASE_KEYS_H

#include "apps/case/case.h"

#include <math.h>

typedef enum { CASE_BOOLEAN, CASE_NUMBER, CASE_TEXT, CASE_FUNCTION, CASE_TABLE } case_type;

/* A copy of a Lua value, owned by the case. */
struct case_value {
  case_file *file;
  case_value *parent, *next;
  const char *key;     /* NULL for an item of a list */
  int position;        /* of such an item, from 1 */
  const char *setting; /* the --set that gave this value, or NULL */
  case_type type;
  bool boolean;
  double number;
  const char *text;
  case_function function;
  case_value *first; /* of a table: its items in order, then its keys in sorted order */
  int item_count;
  bool list;    /* it was read as a list, though it may be empty */
  bool checked; /* case_keys has passed it */
};

/* NULL if the table lacks the key. */
case_value *case_find(const case_value *table, const char *key);

/* Takes a value out of its table. */
void case_remove(case_value *value);

/* Sets "CASE: PATH: message", about `key` in the table `value`, or about `value` if key is NULL. */
void case_blame(const case_value *value, const char *key, kerf_error *error, const char *format,
                ...) KERF_PRINTF(4);
#define CASE_REFUSE(value, key, error, ...)                                                        \
  (case_blame(value, key, error, __VA_ARGS__), KERF_BAD_INPUT)

/* Appends the same as a line of warnings. */
void case_warn(const case_value *value, const char *key, kerf_text *warnings, const char *format,
               ...) KERF_PRINTF(4);

/* A short string for a message, returned by value. Longer ones are cut. */
typedef struct {
  char text[256];
} case_phrase;

case_phrase case_place(const case_value *value);    /* materials[1].eps_r */
case_phrase case_describe(const case_value *value); /* 2.5, "wal", a list of 2 items */
case_phrase case_point(const double point[3]);      /* (0.5, 0, 1) */

bool case_is_quoted_number(const case_value *value);

/* Refuses any key of the table that is not among `known`: as not supported yet if it is among
 * `later`, else with a suggestion. Call it before reading the keys, so that a misspelt key is not
 * reported as a missing one. */
kerf_status case_keys(case_value *table, const char *known, const char *later, kerf_error *error);

/* After case_keys: refuses all keys but those `allowed`, as having no meaning with `reason`. */
kerf_status case_allow_only(const case_value *table, const char *allowed, const char *reason,
                            kerf_error *error);

/* One value of a `type` key, and the words for case_keys that go with it. `known` is NULL for a
 * type that is not supported yet. */
typedef struct {
  const char *name, *known, *later;
} case_kind;

/* Reads the `type` key as an index into kinds, and checks the table's keys against that kind. */
kerf_status case_kind_of(case_value *table, const case_kind *kinds, int count, int *index,
                         kerf_error *error);

/* Numbers are always finite. */
typedef enum { CASE_ANY, CASE_POSITIVE, CASE_NOT_NEGATIVE } case_range;

/* As the fallback of a number or an integer. For text and lists of numbers it is NULL. */
#define CASE_REQUIRED NAN

kerf_status case_number(case_value *table, const char *key, case_range range, double fallback,
                        double *number, kerf_error *error);
kerf_status case_integer(case_value *table, const char *key, int64_t low, int64_t high,
                         double fallback, int64_t *integer, kerf_error *error);
kerf_status case_numbers(case_value *table, const char *key, int count, case_range range,
                         const double *fallback, double *numbers, kerf_error *error);
kerf_status case_flag(case_value *table, const char *key, bool fallback, bool *flag,
                      kerf_error *error);
kerf_status case_text(case_value *table, const char *key, const char *fallback, const char **text,
                      kerf_error *error);

/* *index is the position of the key's text among the words `known`. */
kerf_status case_choice(case_value *table, const char *key, const char *known, const char *later,
                        const char *fallback, int *index, kerf_error *error);

/* *function is 0 if the key is absent. */
kerf_status case_callable(case_value *table, const char *key, case_function *function,
                          kerf_error *error);

/* A table of keys. With an example of one to show, it is required; with NULL, it may be absent and
 * is then empty. */
kerf_status case_table(case_value *table, const char *key, const char *example, case_value **inner,
                       kerf_error *error);

/* A list of tables of keys, empty if the key is absent. */
kerf_status case_list(case_value *table, const char *key, case_value **list, kerf_error *error);

/* The checks of case_number and case_integer, for a value in hand. */
kerf_status case_check_number(const case_value *value, case_range range, kerf_error *error);
kerf_status case_check_integer(const case_value *value, int64_t low, int64_t high,
                               kerf_error *error);

/* Requires exactly one of two keys. One that --set gave displaces one that the file gave. */
kerf_status case_either(case_value *table, const char *first, const char *second, bool *is_first,
                        kerf_error *error);

/* Names of files are compared without case, as some file systems do. */
typedef enum { CASE_FILE_NAMES, CASE_COLUMN_NAMES } case_namespace;

/* Refuses the item's `name` if another has taken it. The text must last as long as the case. */
kerf_status case_claim_name(case_value *entry, case_namespace space, const char *name,
                            kerf_error *error);

#endif
