/* --set KEY=VALUE, for a name that the case declares with param() or for a path into its table. */
#include "apps/case/file.h"

#include <stdlib.h>
#include <string.h>

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* Other expressions stay text, or a file named 2024-01 would become 2023. */
static bool looks_like_literal(const char *text) {
  return case_word_index("true false nil", text) >= 0 || strspn(text, "{\"'") > 0 ||
         starts_with(text, "[[") || starts_with(text, "function(") ||
         starts_with(text, "function ");
}

static void push_literal_or_text(lua_State *lua, const char *text) {
  if (lua_stringtonumber(lua, text) > 0)
    return;
  if (looks_like_literal(text)) {
    const char *code = lua_pushfstring(lua, "return (%s)", text);
    if (luaL_loadbufferx(lua, code, strlen(code), "=--set", "t") == LUA_OK &&
        lua_pcall(lua, 0, 1, 0) == LUA_OK)
      return;
  }
  lua_pushstring(lua, text);
}

static kerf_status copy_trimmed(kerf_pool *pool, const char *text, size_t length, const char **copy,
                                kerf_error *error) {
  const size_t start = strspn(text, " ");
  while (length > start && text[length - 1] == ' ')
    length--;
  KERF_FORMAT(pool, *copy, error, "%.*s", (int)(length - start), text + start);
  return KERF_OK;
}

static kerf_status parse_setting(case_file *file, const char *text, case_setting *setting,
                                 kerf_error *error) {
  const char *equals = strchr(text, '=');
  if (!equals)
    return KERF_REFUSE(error, "--set %s: write KEY=VALUE, such as --set order=3", text);
  KERF_FORMAT(&file->pool, setting->whole, error, "%s", text);
  KERF_TRY(copy_trimmed(&file->pool, text, (size_t)(equals - text), &setting->key, error));
  KERF_TRY(copy_trimmed(&file->pool, equals + 1, strlen(equals + 1), &setting->value, error));
  const int top = lua_gettop(file->lua);
  push_literal_or_text(file->lua, setting->value);
  setting->reference = luaL_ref(file->lua, LUA_REGISTRYINDEX);
  lua_settop(file->lua, top);
  return KERF_OK;
}

/* param(name, default): the value of the last --set of that name, or else the default. */
static int param(lua_State *lua) {
  enum { NAME = 1, DEFAULT, VALUE };
  case_file *file = case_sandbox_owner(lua);
  const char *name = luaL_checkstring(lua, NAME);
  if (!name[0] || name[strspn(name, name_characters)])
    return luaL_error(lua, "param \"%s\": a name has only letters, digits and _", name);
  if (case_word_index(kerf_text_string(&file->parameters), name) < 0)
    kerf_text_print(&file->parameters, "%s ", name);
  lua_settop(lua, DEFAULT);
  case_setting *last = NULL;
  for (int i = 0; i < file->setting_count; i++)
    if (strcmp(file->settings[i].key, name) == 0) {
      last = &file->settings[i];
      last->parameter = true;
    }
  if (!last && lua_isnil(lua, DEFAULT))
    return luaL_error(lua, "param \"%s\" has no default; give it one, or use --set %s=VALUE", name,
                      name);
  if (!last)
    return 1;
  lua_rawgeti(lua, LUA_REGISTRYINDEX, last->reference);
  /* Lua would take "no", "False" and 0 all as true. */
  if (lua_isboolean(lua, DEFAULT) && !lua_isboolean(lua, VALUE))
    return luaL_error(lua, "--set %s: param \"%s\" must be true or false", last->whole, name);
  last->not_number = lua_type(lua, DEFAULT) == LUA_TNUMBER && lua_type(lua, VALUE) != LUA_TNUMBER;
  return 1;
}

kerf_status case_settings_prepare(case_file *file, const char *const *settings, kerf_error *error) {
  int count = 0;
  while (settings && settings[count])
    count++;
  KERF_TAKE(&file->pool, file->settings, count, error);
  for (int i = 0; i < count; i++)
    KERF_TRY(parse_setting(file, settings[i], &file->settings[i], error));
  file->setting_count = count;
  lua_register(file->lua, "param", param);
  return KERF_OK;
}

/* One step of a path: a key, or with key NULL the position of an item. */
typedef struct {
  const char *key;
  long position;
} path_step;

static kerf_status parse_step(case_file *file, const case_setting *setting, const char **path,
                              path_step *step, kerf_error *error) {
  const bool first = *path == setting->key;
  const char *name = *path + !first;
  const size_t length = strspn(name, **path == '[' ? "0123456789" : name_characters);
  *step = (path_step){0};
  if (length > 0 && !first && **path == '[' && name[length] == ']') {
    step->position = strtol(name, NULL, 10);
    *path = name + length + 1;
    return KERF_OK;
  }
  if (length == 0 || !(first || **path == '.'))
    return KERF_REFUSE(error,
                       "--set %s: \"%s\" is not a key; write a path such as materials[1].eps_r, "
                       "or the name of a param",
                       setting->whole, setting->key);
  KERF_FORMAT(&file->pool, step->key, error, "%.*s", (int)length, name);
  *path = name + length;
  return KERF_OK;
}

/* Moves *value one step down, making an empty table where there is nothing. */
static kerf_status descend(case_value **value, path_step step, const case_setting *setting,
                           kerf_error *error) {
  case_value *table = *value;
  if (table->type != CASE_TABLE)
    return CASE_REFUSE(table, NULL, error, "is %s, so --set %s finds nothing inside it",
                       case_describe(table).text, setting->whole);
  if (step.key && table->item_count > 0)
    return CASE_REFUSE(table, NULL, error, "is a list, so --set %s needs a position, as in %s[1]",
                       setting->whole, case_place(table).text);
  if (!step.key && (step.position < 1 || step.position > table->item_count + 1))
    return CASE_REFUSE(table, NULL, error,
                       "has no item %ld for --set %s; it has %d, counted from 1", step.position,
                       setting->whole, table->item_count);
  *value = step.key ? case_find(table, step.key) : NULL;
  if (!step.key && step.position <= table->item_count) {
    *value = table->first;
    for (long i = 1; i < step.position; i++)
      *value = (*value)->next;
  }
  if (*value)
    return KERF_OK;
  KERF_TRY(case_add(table, step.key, CASE_TABLE, value, error));
  (*value)->setting = setting->whole;
  return KERF_OK;
}

static kerf_status apply(case_file *file, const case_setting *setting, kerf_error *error) {
  case_value *value = file->root;
  const char *path = setting->key;
  do {
    path_step step;
    KERF_TRY(parse_step(file, setting, &path, &step, error));
    KERF_TRY(descend(&value, step, setting, error));
  } while (*path);
  if (lua_rawgeti(file->lua, LUA_REGISTRYINDEX, setting->reference) != LUA_TNIL) {
    value->setting = setting->whole;
    KERF_TRY(case_copy(value, error));
  } else if (value->setting == setting->whole) { /* descend has just made it */
    return CASE_REFUSE(value, NULL, error, "is not in the case, so it cannot be removed");
  } else {
    case_remove(value);
  }
  lua_pop(file->lua, 1);
  return KERF_OK;
}

kerf_status case_settings_apply(case_file *file, kerf_error *error) {
  for (int i = 0; i < file->setting_count; i++)
    if (!file->settings[i].parameter)
      KERF_TRY(apply(file, &file->settings[i], error));
  return kerf_text_check(&file->parameters, error);
}
