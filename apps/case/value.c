/* The tree of values that a case returned, and how messages point into it. */
#include "apps/case/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_LIMIT = 12, VALUE_LIMIT = 2000000 };

case_value *case_find(const case_value *table, const char *key) {
  for (case_value *value = table->first; value; value = value->next)
    if (value->key && strcmp(value->key, key) == 0)
      return value;
  return NULL;
}

/* Makes a value and puts it where `link` points, which for an item is after the others. */
static kerf_status insert(case_value *table, case_value **link, const char *key,
                          kerf_error *error) {
  case_value *value = NULL;
  if (++table->file->value_count > VALUE_LIMIT)
    return CASE_REFUSE(table->file->root, NULL, error, "holds over %d values, which is the limit",
                       VALUE_LIMIT);
  KERF_TAKE(&table->file->pool, value, 1, error);
  *value = (case_value){.file = table->file, .parent = table, .next = *link};
  if (key)
    KERF_FORMAT(&table->file->pool, value->key, error, "%s", key);
  else
    value->position = ++table->item_count;
  *link = value;
  return KERF_OK;
}

kerf_status case_add(case_value *table, const char *key, case_type type, case_value **value,
                     kerf_error *error) {
  case_value **link = &table->first;
  while (*link && (!(*link)->key || (key && strcmp((*link)->key, key) < 0)))
    link = &(*link)->next;
  KERF_TRY(insert(table, link, key, error));
  *value = *link;
  (*value)->type = type;
  return KERF_OK;
}

void case_remove(case_value *value) {
  case_value **link = &value->parent->first;
  while (*link != value)
    link = &(*link)->next;
  *link = value->next;
  if (value->key)
    return;
  value->parent->item_count--;
  for (case_value *later = value->next; later && !later->key; later = later->next)
    later->position--;
}

/* The key on top of the stack must be text, or the number of the table's next item. */
static kerf_status check_key(const case_value *table, kerf_error *error) {
  lua_State *lua = table->file->lua;
  if (lua_type(lua, -1) == LUA_TSTRING || lua_tointeger(lua, -1) == table->item_count + 1)
    return KERF_OK;
  if (lua_tointeger(lua, -1) > 0)
    return CASE_REFUSE(table, NULL, error, "item %d is nil, but more follow; a list has no gaps",
                       table->item_count + 1);
  return CASE_REFUSE(table, NULL, error, "has the key [%s]; lists count from 1, and keys are names",
                     luaL_tolstring(lua, -1, NULL));
}

static kerf_status check_table(const case_value *table, kerf_error *error) {
  int depth = 0;
  for (const case_value *outer = table; outer->parent; outer = outer->parent)
    depth++;
  if (depth > DEPTH_LIMIT)
    return CASE_REFUSE(table, NULL, error, "is nested too deeply; does a table contain itself?");
  if (luaL_getmetafield(table->file->lua, -1, "__index") != LUA_TNIL)
    return CASE_REFUSE(table, NULL, error,
                       "inherits through a metatable, which kerf does not follow; copy the keys");
  return KERF_OK;
}

static kerf_status copy_table(case_value *table, kerf_error *error) {
  lua_State *lua = table->file->lua;
  KERF_TRY(check_table(table, error));
  const int source = lua_gettop(lua), count = case_push_keys(lua, source);
  case_value **link = &table->first;
  for (int i = 1; i <= count; i++, link = &(*link)->next) {
    const bool named = lua_rawgeti(lua, source + 1, i) == LUA_TSTRING;
    KERF_TRY(check_key(table, error));
    KERF_TRY(insert(table, link, named ? lua_tostring(lua, -1) : NULL, error));
    (*link)->setting = table->setting;
    lua_rawget(lua, source);
    KERF_TRY(case_copy(*link, error));
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return KERF_OK;
}

kerf_status case_copy(case_value *value, kerf_error *error) {
  lua_State *lua = value->file->lua;
  value->first = NULL;
  value->item_count = 0;
  switch (lua_type(lua, -1)) {
  case LUA_TBOOLEAN:
    value->type = CASE_BOOLEAN;
    value->boolean = lua_toboolean(lua, -1);
    return KERF_OK;
  case LUA_TNUMBER:
    value->type = CASE_NUMBER;
    value->number = lua_tonumber(lua, -1);
    return KERF_OK;
  case LUA_TSTRING:
    value->type = CASE_TEXT;
    KERF_FORMAT(&value->file->pool, value->text, error, "%s", lua_tostring(lua, -1));
    if (strlen(value->text) != lua_rawlen(lua, -1))
      return CASE_REFUSE(value, NULL, error, "has a zero byte after \"%s\"", value->text);
    return KERF_OK;
  case LUA_TFUNCTION:
    value->type = CASE_FUNCTION;
    lua_pushvalue(lua, -1);
    value->function = luaL_ref(lua, LUA_REGISTRYINDEX);
    return KERF_OK;
  default: /* the sandbox can make no other kind of value */
    value->type = CASE_TABLE;
    return copy_table(value, error);
  }
}

KERF_PRINTF(2) static void extend(case_phrase *phrase, const char *format, ...) {
  const size_t length = strlen(phrase->text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
  va_end(arguments);
}

static void extend_by_key(case_phrase *place, const char *key) {
  extend(place, "%s%s", place->text[0] ? "." : "", key);
}

case_phrase case_place(const case_value *value) {
  if (!value->parent)
    return (case_phrase){""};
  case_phrase place = case_place(value->parent);
  if (value->key)
    extend_by_key(&place, value->key);
  else
    extend(&place, "[%d]", value->position);
  return place;
}

case_phrase case_describe(const case_value *value) {
  case_phrase phrase = {""};
  if (value->type == CASE_BOOLEAN)
    extend(&phrase, "%s", value->boolean ? "true" : "false");
  else if (value->type == CASE_NUMBER)
    extend(&phrase, "%.15g", isnan(value->number) ? NAN : value->number);
  else if (value->type == CASE_TEXT)
    extend(&phrase, "\"%.200s\"", value->text);
  else if (value->type == CASE_FUNCTION)
    extend(&phrase, "a function");
  else if (value->item_count > 0)
    extend(&phrase, "a list of %d", value->item_count);
  else
    extend(&phrase, "%s", value->first ? "a table of keys" : "an empty table");
  return phrase;
}

bool case_is_quoted_number(const case_value *value) {
  char *end = NULL;
  return value->type == CASE_TEXT && isfinite(strtod(value->text, &end)) && end != value->text &&
         *end == '\0';
}

case_phrase case_point(const double point[3]) {
  case_phrase phrase = {""};
  extend(&phrase, "(%.7g, %.7g, %.7g)", point[0], point[1], point[2]);
  return phrase;
}

static void compose(const case_value *value, const char *key, kerf_error *message,
                    const char *format, va_list arguments) {
  kerf_error body; /* an argument may be the old message */
  vsnprintf(body.message, sizeof body.message, format, arguments);
  *message = body;
  case_phrase place = case_place(value);
  const case_value *inner = key ? case_find(value, key) : NULL;
  const char *setting = inner ? inner->setting : key ? NULL : value->setting;
  if (setting)
    kerf_error_set(message, "%s (from --set %s)", body.message, setting);
  if (key)
    extend_by_key(&place, key);
  if (place.text[0])
    kerf_error_prefix(message, "%s", place.text);
  kerf_error_prefix(message, "%s", value->file->path);
}

void case_blame(const case_value *value, const char *key, kerf_error *error, const char *format,
                ...) {
  va_list arguments;
  va_start(arguments, format);
  compose(value, key, error, format, arguments);
  va_end(arguments);
}

void case_warn(const case_value *value, const char *key, kerf_text *warnings, const char *format,
               ...) {
  kerf_error line;
  va_list arguments;
  va_start(arguments, format);
  compose(value, key, &line, format, arguments);
  va_end(arguments);
  kerf_text_print(warnings, "%s\n", line.message);
}
