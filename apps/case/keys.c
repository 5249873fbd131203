#include "apps/case/file.h"

#include <inttypes.h>
#include <string.h>

static kerf_status refuse_unknown(const case_value *value, const char *known, const char *later,
                                  kerf_error *error) {
  const bool may_be_param = value->setting && !value->parent->parent;
  const char *parameters = may_be_param ? kerf_text_string(&value->file->parameters) : "";
  const char *all = NULL;
  KERF_FORMAT(&value->file->pool, all, error, "%s %s%s", known, parameters, later);
  const case_phrase near = case_word_near(all, value->key);
  if (case_word_index(later, near.text) >= 0)
    return CASE_REFUSE(value, NULL, error, "unknown key; %s is near, but is not supported yet",
                       near.text);
  if (near.text[0])
    return CASE_REFUSE(value, NULL, error, "unknown key; did you mean %s?", near.text);
  return CASE_REFUSE(value, NULL, error, "unknown key; the keys here are %s%s%s",
                     case_word_list(known, "", " and ").text,
                     parameters[0] ? ", and the case's params are " : "",
                     case_word_list(parameters, "", " and ").text);
}

kerf_status case_keys(case_value *table, const char *known, const char *later, kerf_error *error) {
  for (const case_value *value = table->first; value; value = value->next) {
    if (!value->key)
      return CASE_REFUSE(value, NULL, error, "%s has no key; the keys here are %s",
                         case_describe(value).text, case_word_list(known, "", " and ").text);
    if (case_word_index(later, value->key) >= 0)
      return CASE_REFUSE(value, NULL, error, "is not supported yet; remove it");
    if (case_word_index(known, value->key) < 0)
      return refuse_unknown(value, known, later, error);
  }
  table->checked = true;
  return KERF_OK;
}

kerf_status case_allow_only(const case_value *table, const char *allowed, const char *reason,
                            kerf_error *error) {
  for (const case_value *other = table->first; other; other = other->next)
    if (case_word_index(allowed, other->key) < 0)
      return CASE_REFUSE(other, NULL, error, "has no meaning with %s; remove it", reason);
  return KERF_OK;
}

/* `problem` and `type` are read before their table's keys are known, so a misspelling of them is
 * looked for here. */
static void blame_missing(const case_value *table, const char *key, const char *wanted,
                          kerf_error *error) {
  case_blame(table, key, error, "is missing; give %s", wanted);
  for (const case_value *other = table->first; other && !table->checked; other = other->next)
    if (other->key && case_word_near(key, other->key).text[0])
      case_blame(other, NULL, error, "unknown key; did you mean %s?", key);
}

static kerf_status refuse_value(const case_value *value, const char *wanted, kerf_error *error) {
  const bool quoted = case_is_quoted_number(value) && strstr(wanted, "number");
  return CASE_REFUSE(value, NULL, error, "is %s, but must be %s%s", case_describe(value).text,
                     wanted, quoted ? ", with no quotes" : "");
}

/* Finds the key, or adds it with the fallback's value. It is required if fallback is NULL. */
static kerf_status obtain(case_value *table, const char *key, const case_value *fallback,
                          const char *wanted, case_value **value, kerf_error *error) {
  *value = case_find(table, key);
  if (*value)
    return KERF_OK;
  if (!fallback) {
    blame_missing(table, key, wanted, error);
    return KERF_BAD_INPUT;
  }
  KERF_TRY(case_add(table, key, fallback->type, value, error));
  (*value)->boolean = fallback->boolean;
  (*value)->number = fallback->number;
  (*value)->text = fallback->text;
  return KERF_OK;
}

static const char *const range_names[] = {[CASE_ANY] = "a finite number",
                                          [CASE_POSITIVE] = "a finite positive number",
                                          [CASE_NOT_NEGATIVE] = "a finite number, 0 or more"};

const char *case_range_name(case_range range) {
  return range_names[range];
}

bool case_is_in_range(double number, case_range range) {
  return isfinite(number) && (range != CASE_POSITIVE || number > 0) &&
         (range != CASE_NOT_NEGATIVE || number >= 0);
}

kerf_status case_check_number(const case_value *value, case_range range, kerf_error *error) {
  if (value->type != CASE_NUMBER || !case_is_in_range(value->number, range))
    return refuse_value(value, range_names[range], error);
  return KERF_OK;
}

kerf_status case_number(case_value *table, const char *key, case_range range, double fallback,
                        double *number, kerf_error *error) {
  const case_value standard = {.type = CASE_NUMBER, .number = fallback};
  case_value *value = NULL;
  KERF_TRY(
      obtain(table, key, isnan(fallback) ? NULL : &standard, range_names[range], &value, error));
  *number = value->number;
  return case_check_number(value, range, error);
}

static case_phrase name_integers(int64_t low, int64_t high) {
  case_phrase name;
  snprintf(name.text, sizeof name.text, "a whole number from %" PRId64 " to %" PRId64, low, high);
  return name;
}

kerf_status case_check_integer(const case_value *value, int64_t low, int64_t high,
                               kerf_error *error) {
  if (value->type != CASE_NUMBER || value->number != floor(value->number) ||
      value->number < (double)low || value->number > (double)high)
    return refuse_value(value, name_integers(low, high).text, error);
  return KERF_OK;
}

kerf_status case_integer(case_value *table, const char *key, int64_t low, int64_t high,
                         double fallback, int64_t *integer, kerf_error *error) {
  const case_value standard = {.type = CASE_NUMBER, .number = fallback};
  case_value *value = NULL;
  KERF_TRY(obtain(table, key, isnan(fallback) ? NULL : &standard, name_integers(low, high).text,
                  &value, error));
  KERF_TRY(case_check_integer(value, low, high, error));
  *integer = (int64_t)value->number;
  return KERF_OK;
}

static kerf_status add_numbers(case_value *table, const char *key, const double *numbers, int count,
                               kerf_error *error) {
  case_value *list = NULL, *item = NULL;
  KERF_TRY(case_add(table, key, CASE_TABLE, &list, error));
  for (int i = 0; i < count; i++) {
    KERF_TRY(case_add(list, NULL, CASE_NUMBER, &item, error));
    item->number = numbers[i];
  }
  return KERF_OK;
}

kerf_status case_numbers(case_value *table, const char *key, int count, case_range range,
                         const double *fallback, double *numbers, kerf_error *error) {
  case_phrase wanted;
  snprintf(wanted.text, sizeof wanted.text, "a list of %d numbers", count);
  if (fallback && !case_find(table, key))
    KERF_TRY(add_numbers(table, key, fallback, count, error));
  case_value *list = NULL;
  KERF_TRY(obtain(table, key, NULL, wanted.text, &list, error));
  if (list->item_count != count)
    return refuse_value(list, wanted.text, error);
  for (const case_value *item = list->first; item; item = item->next) {
    if (item->key)
      return CASE_REFUSE(item, NULL, error, "unknown key in %s", wanted.text);
    KERF_TRY(case_check_number(item, range, error));
    *numbers++ = item->number;
  }
  return KERF_OK;
}

kerf_status case_flag(case_value *table, const char *key, bool fallback, bool *flag,
                      kerf_error *error) {
  const case_value standard = {.type = CASE_BOOLEAN, .boolean = fallback};
  case_value *value = NULL;
  KERF_TRY(obtain(table, key, &standard, "", &value, error));
  *flag = value->boolean;
  return value->type == CASE_BOOLEAN ? KERF_OK : refuse_value(value, "true or false", error);
}

static kerf_status obtain_text(case_value *table, const char *key, const char *fallback,
                               const char *wanted, const char **text, kerf_error *error) {
  const case_value standard = {.type = CASE_TEXT, .text = fallback};
  case_value *value = NULL;
  KERF_TRY(obtain(table, key, fallback ? &standard : NULL, wanted, &value, error));
  *text = value->text;
  return value->type == CASE_TEXT ? KERF_OK : refuse_value(value, wanted, error);
}

kerf_status case_text(case_value *table, const char *key, const char *fallback, const char **text,
                      kerf_error *error) {
  return obtain_text(table, key, fallback, "text in quotes", text, error);
}

kerf_status case_choice(case_value *table, const char *key, const char *known, const char *later,
                        const char *fallback, int *index, kerf_error *error) {
  const case_phrase choices = case_word_list(known, "\"", " or ");
  const char *text = NULL;
  KERF_TRY(obtain_text(table, key, fallback, choices.text, &text, error));
  *index = case_word_index(known, text);
  if (*index >= 0)
    return KERF_OK;
  if (case_word_index(later, text) >= 0)
    return CASE_REFUSE(table, key, error, "\"%s\" is not supported yet; use %s", text,
                       choices.text);
  const bool only_case = *text && strcasecmp(case_word_near(known, text).text, text) == 0;
  return CASE_REFUSE(table, key, error, "is \"%s\", but must be %s%s", text, choices.text,
                     only_case ? "; letter case matters" : "");
}

kerf_status case_kind_of(case_value *table, const case_kind *kinds, int count, int *index,
                         kerf_error *error) {
  const char *known = "", *later = "";
  for (int i = 0; i < count; i++) {
    const char **words = kinds[i].known ? &known : &later;
    KERF_FORMAT(&table->file->pool, *words, error, "%s%s ", *words, kinds[i].name);
  }
  KERF_TRY(case_choice(table, "type", known, later, NULL, index, error));
  const case_kind *kind = kinds;
  while (case_word_index(known, kind->name) != *index)
    kind++;
  *index = (int)(kind - kinds);
  return case_keys(table, kind->known, kind->later, error);
}

kerf_status case_callable(case_value *table, const char *key, case_function *function,
                          kerf_error *error) {
  const case_value *value = case_find(table, key);
  *function = value ? value->function : 0;
  return !value || value->type == CASE_FUNCTION ? KERF_OK
                                                : refuse_value(value, "a function", error);
}

static const case_value empty_table = {.type = CASE_TABLE};

static bool is_table_of_keys(const case_value *value) {
  return value->type == CASE_TABLE && value->item_count == 0;
}

kerf_status case_table(case_value *table, const char *key, const char *example, case_value **inner,
                       kerf_error *error) {
  case_phrase wanted;
  snprintf(wanted.text, sizeof wanted.text, "a table such as %s",
           example ? example : "{ name = value }");
  KERF_TRY(obtain(table, key, example ? NULL : &empty_table, wanted.text, inner, error));
  return is_table_of_keys(*inner) ? KERF_OK : refuse_value(*inner, wanted.text, error);
}

kerf_status case_list(case_value *table, const char *key, case_value **list, kerf_error *error) {
  static const char wanted[] = "a list of tables, each in braces of its own: { { ... }, { ... } }";
  KERF_TRY(obtain(table, key, &empty_table, wanted, list, error));
  if ((*list)->type != CASE_TABLE || ((*list)->first && (*list)->item_count == 0))
    return refuse_value(*list, wanted, error);
  for (const case_value *item = (*list)->first; item; item = item->next) {
    if (item->key)
      return CASE_REFUSE(item, NULL, error, "lies between the items of %s; move it inside one",
                         key);
    if (item->type != CASE_TABLE)
      return refuse_value(item, "a table of keys", error);
  }
  (*list)->list = true;
  return KERF_OK;
}

kerf_status case_either(case_value *table, const char *first, const char *second, bool *is_first,
                        kerf_error *error) {
  case_value *a = case_find(table, first), *b = case_find(table, second);
  if (!a && !b)
    return CASE_REFUSE(table, NULL, error, "needs %s or %s", first, second);
  if (a && b && !a->setting == !b->setting)
    return CASE_REFUSE(table, NULL, error, "has both %s and %s; keep one", first, second);
  *is_first = a && (!b || a->setting);
  if (a && b)
    case_remove(*is_first ? b : a);
  return KERF_OK;
}
