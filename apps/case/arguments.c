#include "apps/case/arguments.h"

#include "apps/case/file.h"
#include "apps/case/function.h"

/* As many as the first call returns, alone or in a list. If that is faulty, the next call says why.
 */
static int count_results(case_file *file) {
  lua_State *lua = file->lua;
  lua_settop(lua, 0);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, file->arguments.function);
  lua_pushnumber(lua, 1);
  const bool ran = case_sandbox_call(file, 1) == LUA_OK;
  const bool listed = lua_gettop(lua) == 1 && lua_istable(lua, 1);
  const size_t count = !ran ? 1 : listed ? lua_rawlen(lua, 1) : (size_t)lua_gettop(lua);
  lua_settop(lua, 0);
  return count >= 1 && count <= CASE_ARGUMENT_LIMIT ? (int)count : 1;
}

kerf_status case_arguments_read(case_value *table, const char *key, int64_t index_count,
                                kerf_error *error) {
  case_file *file = table->file;
  KERF_TRY(case_callable(table, key, &file->arguments.function, error));
  file->arguments.count = file->arguments.function ? count_results(file) : 1;
  file->arguments.index_count = index_count;
  KERF_TAKE(&file->pool, file->arguments.values, index_count * file->arguments.count, error);
  const case_signature signature = {"k", file->arguments.count,
                                    .wanted = "1 to 8 numbers, and as many for each k"};
  for (int64_t i = 0; i < index_count; i++) {
    const double index = (double)i + 1;
    double *values = file->arguments.values + i * file->arguments.count;
    *values = index;
    if (file->arguments.function)
      KERF_TRY(case_call(file, file->arguments.function, &signature, &index, values, error));
  }
  return KERF_OK;
}

kerf_status case_arguments_time(case_file *file, double stop, kerf_error *error) {
  enum { TIMES = 17 };
  file->arguments.timed = true;
  file->arguments.count = 1;
  file->arguments.index_count = TIMES;
  KERF_TAKE(&file->pool, file->arguments.values, TIMES, error);
  for (int i = 0; i < TIMES; i++)
    file->arguments.values[i] = stop * i / (TIMES - 1);
  return KERF_OK;
}

void case_arguments_at(const case_file *file, int64_t index, double values[CASE_ARGUMENT_LIMIT]) {
  for (int i = 0; i < CASE_ARGUMENT_LIMIT; i++)
    values[i] = i < file->arguments.count
                    ? file->arguments.values[(index - 1) * file->arguments.count + i]
                    : 0;
}
