#include "apps/case/keys.h"

#include <kerf/json.h>

static void write_value(kerf_json *json, const case_value *value) {
  switch (value->type) {
  case CASE_BOOLEAN:
    kerf_json_boolean(json, value->key, value->boolean);
    break;
  case CASE_NUMBER:
    kerf_json_number(json, value->key, value->number);
    break;
  case CASE_TEXT:
    kerf_json_string(json, value->key, value->text);
    break;
  case CASE_FUNCTION:
    kerf_json_string(json, value->key, "function");
    break;
  case CASE_TABLE:
    if (value->list || value->item_count > 0)
      kerf_json_array(json, value->key);
    else
      kerf_json_object(json, value->key);
    for (const case_value *inner = value->first; inner; inner = inner->next)
      write_value(json, inner);
    kerf_json_end(json);
  }
}

void case_to_json(const case_file *file, kerf_text *json) {
  write_value(&(kerf_json){.text = json}, case_root(file));
}
