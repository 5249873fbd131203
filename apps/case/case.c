/* Runs a case file and keeps what it returned. */
#include "apps/case/file.h"

#include <kerf/system.h>
#include <string.h>

/* What load_protected takes and gives. */
typedef struct {
  const kerf_text *source;
  const char *const *settings;
  kerf_error *error;
  kerf_status status;
} loading;

/* The failure of the Lua call that has just ended, as "CASE:LINE: message". */
static kerf_status refuse_lua_error(case_file *file, int code, kerf_error *error) {
  const int line = case_sandbox_error(file, code, error);
  if (line > 0)
    kerf_error_prefix(error, "%s:%d", file->path, line);
  else
    kerf_error_prefix(error, "%s", file->path);
  for (int i = 0; i < file->setting_count; i++)
    if (file->settings[i].not_number)
      return KERF_REFUSE(error, "%s; note that --set %s does not give a number", error->message,
                         file->settings[i].whole);
  return KERF_BAD_INPUT;
}

/* Passes over a byte order mark and a #! line, but for the line's end. */
static const char *skip_preamble(const char *text) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
    text += strlen(byte_order_mark);
  return text[0] == '#' ? text + strcspn(text, "\r\n") : text;
}

static kerf_status check_is_lua_text(const case_file *file, const kerf_text *source,
                                     kerf_error *error) {
  const char *text = kerf_text_string(source);
  if (strlen(text) != source->length || text[0] == LUA_SIGNATURE[0])
    return KERF_REFUSE(error, "%s: is binary or UTF-16; a case is Lua text, saved as UTF-8",
                       file->path);
  if (text[0] == '$')
    return KERF_REFUSE(error, "%s: looks like a mesh; give a Lua case that names it in mesh.file",
                       file->path);
  return KERF_OK;
}

/* Whether the text is a table that lacks only `return` before it. */
static bool is_bare_table(lua_State *lua, const char *text) {
  const char *code = lua_pushfstring(lua, "return %s", text);
  const bool compiles = luaL_loadbufferx(lua, code, strlen(code), "", "t") == LUA_OK;
  lua_pop(lua, 2);
  return compiles && strchr(text, '{');
}

/* Leaves the case's table on top of the stack. */
static kerf_status run(case_file *file, const char *text, kerf_error *error) {
  lua_State *lua = file->lua;
  int code = luaL_loadbufferx(lua, text, strlen(text), "=" CASE_CHUNK, "t");
  if (code == LUA_ERRSYNTAX) {
    refuse_lua_error(file, code, error);
    if (is_bare_table(lua, text))
      return KERF_REFUSE(error, "%s: write `return` before the table", file->path);
    if (strstr(error->message, "near '{'"))
      return KERF_REFUSE(error, "%s; is `return`, `=` or a comma missing?", error->message);
    if (strstr(error->message, "near '<\\"))
      return KERF_REFUSE(error, "%s; look for a curly quote, a long dash or a no-break space",
                         error->message);
    return KERF_BAD_INPUT;
  }
  if (code == LUA_OK)
    code = lua_pcall(lua, 0, 1, 0);
  if (code != LUA_OK)
    return refuse_lua_error(file, code, error);
  if (!lua_istable(lua, -1))
    return KERF_REFUSE(error,
                       "%s: returns %s%s; end it with return { problem = ... }, or start from "
                       "`kerf new maxwell`",
                       file->path, lua_isnil(lua, -1) ? "" : "a ",
                       lua_isnil(lua, -1) ? "nothing" : luaL_typename(lua, -1));
  return KERF_OK;
}

static kerf_status load(case_file *file, const loading *job, kerf_error *error) {
  KERF_TRY(check_is_lua_text(file, job->source, error));
  KERF_TRY(case_settings_prepare(file, job->settings, error));
  KERF_FORMAT(&file->pool, file->source, error, "%s", skip_preamble(kerf_text_string(job->source)));
  KERF_TRY(run(file, file->source, error));
  KERF_TAKE(&file->pool, file->root, 1, error);
  file->root->file = file;
  KERF_TRY(case_copy(file->root, error));
  return case_settings_apply(file, error);
}

/* Almost any use of Lua can run out of memory, so all of loading is one protected call. */
static int load_protected(lua_State *lua) {
  loading *job = lua_touserdata(lua, 1);
  job->status = load(case_sandbox_owner(lua), job, job->error);
  return 0;
}

static kerf_status fill(case_file *file, const char *path, loading job) {
  KERF_FORMAT(&file->pool, file->path, job.error, "%s", path);
  KERF_TRY(kerf_text_check(job.source, job.error));
  KERF_TRY(case_sandbox_create(file, job.error));
  lua_pushcfunction(file->lua, load_protected);
  lua_pushlightuserdata(file->lua, &job);
  const int code = case_sandbox_call(file, 1);
  return code == LUA_OK ? job.status : refuse_lua_error(file, code, job.error);
}

kerf_status case_open(const char *path, const char *text, const char *const *settings,
                      case_file **file, kerf_error *error) {
  kerf_pool pool = {0};
  KERF_TAKE(&pool, *file, 1, error);
  (*file)->pool = pool;
  kerf_text source = {0};
  kerf_status status = KERF_OK;
  if (text)
    kerf_text_append(&source, text, strlen(text));
  else if (kerf_file_read_lua(path, &source, error) != KERF_OK)
    status = KERF_BAD_INPUT;
  if (status == KERF_OK)
    status = fill(*file, path, (loading){.source = &source, .settings = settings, .error = error});
  kerf_text_release(&source);
  if (status != KERF_OK) {
    case_close(*file);
    *file = NULL;
  }
  return status;
}

void case_close(case_file *file) {
  if (!file)
    return;
  if (file->lua)
    lua_close(file->lua);
  case_release_names(file);
  kerf_text_release(&file->parameters);
  kerf_pool_release(&file->pool);
}

const char *case_path(const case_file *file) {
  return file->path;
}

kerf_status case_resolve(case_file *file, const char *name, const char **path, kerf_error *error) {
  const char *slash = strrchr(file->path, '/');
  const int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - file->path) : 0;
  KERF_FORMAT(&file->pool, *path, error, "%.*s%s", folder_length, file->path, name);
  return KERF_OK;
}

const char *case_problem(const case_file *file) {
  const case_value *value = case_find(file->root, "problem");
  return value && value->type == CASE_TEXT ? value->text : NULL;
}

case_value *case_root(const case_file *file) {
  return file->root;
}

kerf_pool *case_pool(case_file *file) {
  return &file->pool;
}
