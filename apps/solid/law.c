/* A material's model: its file says which constants the case must give, and whether they are
 * stable. */
#include "apps/solid/case.h"

#include "generator/build/hash.h"
#include "generator/generate.h"

#include <kerf/system.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char models[] =
    "linear neo_hookean neo_hookean_split mooney_rivlin ogden hencky fibre "
    "plastic viscoelastic";

/* Of materials in one evaluation, whose expressions grow with each. */
enum { BATCH_LIMIT = 1000 };

enum { YOUNG, POISSON, LAMBDA, MU, BULK, ELASTIC_COUNT };
static const char *const elastic_names[] = {"young", "poisson", "lambda", "mu", "bulk"};

/* A line of material.describe. */
typedef struct {
  char kind[16], name[48];
  case_range range;
  double fallback;
} constant;

/* A material whose model an earlier one has. */
typedef struct follower {
  case_value *entry;
  const char *key;
  solid_law *law;
  struct follower *next;
} follower;

typedef struct solid_law_reader {
  case_value *entry;
  const char *key;
  solid_law *law;
  kerf_text text;
  int count;
  constant constants[SOLID_CONSTANT_LIMIT];
  bool is_isotropic; /* any two elastic constants serve it */
  double elastic[ELASTIC_COUNT];
  struct solid_law_reader *next; /* these three are for the first of each model, which is kept */
  follower *followers, **end;
} reader;

static void print_string(kerf_text *text, const char *bytes, size_t length) {
  kerf_text_print(text, "\"");
  for (const unsigned char *at = (const unsigned char *)bytes; length > 0; length--, at++)
    kerf_text_print(text, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\%03d" : "%c",
                    *at);
  kerf_text_print(text, "\"");
}

static kerf_status print_file(reader *in, kerf_error *error) {
  const char *name = in->law->name, *path = NULL;
  kerf_text contents = {0};
  KERF_TRY(case_resolve(in->entry->file, name, &path, error));
  const kerf_status status = kerf_file_read_lua(path, &contents, error);
  print_string(&in->text, name, strlen(name));
  kerf_text_print(&in->text, ", include(");
  print_string(&in->text, name, strlen(name));
  kerf_text_print(&in->text, ", ");
  print_string(&in->text, contents.data, contents.length);
  kerf_hash_bytes(&in->law->checksum, contents.data, contents.length);
  kerf_text_release(&contents);
  return status == KERF_OK ? KERF_OK : CASE_REFUSE(in->entry, in->key, error, "%s", error->message);
}

static kerf_status find_source(reader *in, kerf_error *error) {
  solid_law *law = in->law;
  int index = 0;
  if (!case_find(in->entry, in->key))
    KERF_TRY(case_choice(in->entry, in->key, models, "", NULL, &index, error));
  KERF_TRY(case_text(in->entry, in->key, NULL, &law->name, error));
  law->checksum = KERF_HASH_START;
  const char *dot = strrchr(law->name, '.');
  kerf_text_print(&in->text, "include(\"material\").read(");
  if (dot && strcmp(dot, ".lua") == 0) {
    KERF_TRY(print_file(in, error));
  } else if (case_choice(in->entry, in->key, models, "", NULL, &index, error) == KERF_OK) {
    kerf_text_print(&in->text, "\"%s\", include(\"%s\"", law->name, law->name);
    kerf_hash_string(&law->checksum, law->name);
  } else {
    return KERF_REFUSE(error, "%s; or %sname a material file that ends in .lua", error->message,
                       strcmp(in->key, "model") == 0 ? "use \"poroelastic\", or " : "");
  }
  KERF_TRY(kerf_text_check(&in->text, error));
  KERF_FORMAT(case_pool(in->entry->file), law->source, error, "%s))", in->text.data);
  return KERF_OK;
}

/* Calls a function of material.lua on the law, and on any more arguments. */
static kerf_status ask(const reader *in, const char *function, const char *more,
                       const char **answer, kerf_error *error) {
  kerf_pool *pool = case_pool(in->entry->file);
  const char *text = NULL;
  KERF_FORMAT(pool, text, error, "return include(\"material\").%s(%s%s)", function, in->law->source,
              more);
  const kerf_status status = kerf_generate_evaluate(pool, in->law->name, text, answer, error);
  if (status != KERF_OK)
    case_blame(in->entry, in->key, error, "%s", error->message);
  return status;
}

static bool has_parameter(const reader *in, const char *name) {
  for (const constant *own = in->constants; own < in->constants + in->count; own++)
    if (strcmp(own->kind, "parameters") == 0 && strcmp(own->name, name) == 0)
      return true;
  return false;
}

static kerf_status refuse_size(const reader *in, kerf_error *error) {
  return CASE_REFUSE(in->entry, in->key, error,
                     "has over %d constants, or over %d values in `history`; use fewer",
                     SOLID_CONSTANT_LIMIT, SOLID_SCALAR_LIMIT);
}

static kerf_status describe(reader *in, kerf_error *error) {
  solid_law *law = in->law;
  const char *line = NULL;
  char *rest = NULL;
  KERF_TRY(ask(in, "describe", "", &line, error));
  law->symmetric = strtol(line, &rest, 10);
  law->small_strain = strtol(rest, &rest, 10);
  law->linear = strtol(rest, &rest, 10);
  law->history = (int)strtol(rest, &rest, 10);
  law->volumetric = (int)strtol(rest, &rest, 10);
  constant own;
  for (int length = 0; sscanf(rest, "%15s %47s%n", own.kind, own.name, &length) == 2;) {
    own.range = (case_range)strtol(rest + length, &rest, 10);
    own.fallback = strtod(rest, &rest);
    const bool is_history = strcmp(own.kind, "history") == 0;
    if (is_history ? law->scalar_count == SOLID_SCALAR_LIMIT : in->count == SOLID_CONSTANT_LIMIT)
      return refuse_size(in, error);
    if (is_history)
      KERF_FORMAT(case_pool(in->entry->file), law->scalars[law->scalar_count++], error, "%s",
                  own.name);
    else
      in->constants[in->count++] = own;
  }
  in->is_isotropic =
      has_parameter(in, "mu") && has_parameter(in, "lambda") != has_parameter(in, "bulk");
  return KERF_OK;
}

static int elastic_index(const reader *in, const char *name) {
  for (int i = 0; in->is_isotropic && i < ELASTIC_COUNT; i++)
    if (strcmp(name, elastic_names[i]) == 0)
      return i;
  return -1;
}

static kerf_status check_keys(reader *in, const char *known, kerf_error *error) {
  kerf_text_release(&in->text);
  kerf_text_print(&in->text, "%s%s", known,
                  in->is_isotropic ? " young poisson lambda mu bulk" : "");
  for (const constant *own = in->constants; own < in->constants + in->count; own++)
    if (elastic_index(in, own->name) < 0)
      kerf_text_print(&in->text, " %s", own->name);
  KERF_TRY(kerf_text_check(&in->text, error));
  return case_keys(in->entry, in->text.data, "", error);
}

/* Those that are not given are not numbers. */
static double shear_modulus(const double given[ELASTIC_COUNT]) {
  const double young = given[YOUNG], nu = given[POISSON], lambda = given[LAMBDA],
               bulk = given[BULK];
  if (!isnan(given[MU]))
    return given[MU];
  if (!isnan(nu))
    return !isnan(young)  ? young / (2 + 2 * nu)
           : !isnan(bulk) ? 1.5 * bulk * (1 - 2 * nu) / (1 + nu)
                          : lambda * (1 - 2 * nu) / (2 * nu);
  if (isnan(young))
    return 1.5 * (bulk - lambda);
  return !isnan(bulk) ? 3 * bulk * young / (9 * bulk - young)
                      : (young - 3 * lambda +
                         sqrt(young * young + 9 * lambda * lambda + 2 * young * lambda)) /
                            4;
}

static kerf_status read_elastic(reader *in, kerf_error *error) {
  double *own = in->elastic;
  const char *given[ELASTIC_COUNT] = {0};
  int count = 0;
  for (int i = 0; i < ELASTIC_COUNT; i++) {
    own[i] = NAN;
    if (case_find(in->entry, elastic_names[i]))
      KERF_TRY(case_number(in->entry, given[count++] = elastic_names[i],
                           i == POISSON || i == LAMBDA ? CASE_ANY : CASE_POSITIVE, CASE_REQUIRED,
                           &own[i], error));
  }
  if (count != 2)
    return CASE_REFUSE(in->entry, NULL, error,
                       "has %d of young, poisson, lambda, mu and bulk; give two", count);
  if (own[POISSON] <= -1 || own[POISSON] >= 0.5)
    return CASE_REFUSE(in->entry, "poisson", error, "is %g, but must lie above -1 and below 0.5",
                       own[POISSON]);
  const double mu = own[MU] = shear_modulus(own);
  if (isnan(own[LAMBDA]))
    own[LAMBDA] = !isnan(own[BULK])      ? own[BULK] - 2 * mu / 3
                  : !isnan(own[POISSON]) ? 2 * mu * own[POISSON] / (1 - 2 * own[POISSON])
                                         : mu * (own[YOUNG] - 2 * mu) / (3 * mu - own[YOUNG]);
  own[BULK] = isnan(own[BULK]) ? own[LAMBDA] + 2 * mu / 3 : own[BULK];
  own[POISSON] = own[LAMBDA] / (2 * (own[LAMBDA] + mu));
  own[YOUNG] = 2 * mu * (1 + own[POISSON]);
  if (mu > 0 && own[BULK] > 0 && isfinite(mu + own[BULK]))
    return KERF_OK;
  return CASE_REFUSE(
      in->entry, NULL, error,
      "%s and %s give the shear modulus %g and the bulk modulus %g, and both must be "
      "positive and finite",
      given[0], given[1], mu, own[BULK]);
}

static kerf_status read_constant(reader *in, const constant *own, kerf_error *error) {
  solid_law *law = in->law;
  const case_value *value = case_find(in->entry, own->name);
  double *to = law->constants + law->constant_count;
  if (own->kind[0] == 'l' && law->length == 0)
    law->length = value && value->item_count > 0 ? value->item_count : 1;
  law->constant_count += own->kind[0] == 'p' ? 1 : own->kind[0] == 'l' ? law->length : 3;
  if (law->constant_count > SOLID_CONSTANT_LIMIT)
    return refuse_size(in, error);
  if (own->kind[0] == 'd')
    return solid_direction_read(in->entry, own->name, to, error);
  if (own->kind[0] == 'l' && !(value && value->type == CASE_NUMBER && law->length == 1))
    return case_numbers(in->entry, own->name, law->length, own->range, NULL, to, error);
  if (elastic_index(in, own->name) < 0)
    return case_number(in->entry, own->name, own->range, own->fallback, to, error);
  *to = in->elastic[elastic_index(in, own->name)];
  return KERF_OK;
}

static void print_constants(kerf_text *text, const solid_law *law) {
  kerf_text_print(text, "{");
  for (int i = 0; i < law->constant_count; i++)
    kerf_text_print(text, "%a, ", law->constants[i]);
  kerf_text_print(text, "}");
}

/* Reads a line of material.examine, and gives the next. */
static const char *take_moduli(const char *line, solid_law *law) {
  char *rest = NULL;
  law->modulus = strtod(line, &rest);
  if (law->modulus > 0) {
    law->bulk = strtod(rest, &rest);
    law->shear = strtod(rest, &rest);
  }
  return rest;
}

static kerf_status examine(reader *in, kerf_error *error) {
  solid_law *law = in->law;
  const char *answer = NULL;
  kerf_text_release(&in->text);
  kerf_text_print(&in->text, ", %d, ", law->length);
  print_constants(&in->text, law);
  KERF_TRY(kerf_text_check(&in->text, error));
  KERF_TRY(ask(in, "examine", in->text.data, &answer, error));
  take_moduli(answer, law);
  if (law->modulus > 0)
    return KERF_OK;
  kerf_text_release(&in->text);
  for (int i = 0; i < in->count; i++)
    kerf_text_print(&in->text, "%s%s",
                    i == 0              ? ""
                    : i + 1 < in->count ? ", "
                                        : " and ",
                    in->constants[i].name);
  return CASE_REFUSE(
      in->entry, NULL, error,
      "these values of %s leave \"%s\" with no positive and finite stiffness at rest "
      "against some strain; its shear and bulk moduli must be positive",
      in->count ? kerf_text_string(&in->text) : "its constants", law->name);
}

static kerf_status read_constants(reader *in, const char *known, kerf_error *error) {
  KERF_TRY(check_keys(in, known, error));
  if (in->is_isotropic)
    KERF_TRY(read_elastic(in, error));
  for (int i = 0; i < in->count; i++)
    KERF_TRY(read_constant(in, &in->constants[i], error));
  return KERF_OK;
}

static kerf_status read_first(reader *in, const char *known, solid_laws *laws, kerf_error *error) {
  KERF_TRY(find_source(in, error));
  KERF_TRY(describe(in, error));
  KERF_TRY(read_constants(in, known, error));
  KERF_TRY(examine(in, error));
  reader *kept = NULL;
  KERF_TAKE(case_pool(in->entry->file), kept, 1, error);
  *kept = *in;
  kept->text = (kerf_text){0};
  kept->end = &kept->followers;
  kept->next = laws->firsts;
  laws->firsts = kept;
  return KERF_OK;
}

static reader reader_of(const reader *first, const follower *own) {
  reader in = *first;
  in.entry = own->entry;
  in.key = own->key;
  in.law = own->law;
  return in;
}

static kerf_status read_follower(reader *in, const char *known, reader *first, kerf_error *error) {
  solid_law *law = in->law;
  follower *own = NULL;
  KERF_TRY(case_text(in->entry, in->key, NULL, &law->name, error));
  KERF_TAKE(case_pool(in->entry->file), own, 1, error);
  *own = (follower){in->entry, in->key, .law = law};
  *first->end = own;
  first->end = &own->next;
  *in = reader_of(first, own);
  *law = *first->law;
  law->length = law->constant_count = 0;
  law->modulus = 0;
  memset(law->constants, 0, sizeof law->constants);
  return read_constants(in, known, error);
}

kerf_status solid_law_read(case_value *entry, const char *key, const char *known, solid_laws *laws,
                           solid_law *law, kerf_error *error) {
  const case_value *name = case_find(entry, key);
  reader in = {entry, key, .law = law};
  reader *first = name && name->type == CASE_TEXT ? laws->firsts : NULL;
  while (first && strcmp(first->law->name, name->text) != 0)
    first = first->next;
  *law = (solid_law){0};
  const kerf_status status =
      first ? read_follower(&in, known, first, error) : read_first(&in, known, laws, error);
  kerf_text_release(&in.text);
  return status;
}

/* Examines a follower with the later ones whose lists are as long. */
static kerf_status examine_batch(reader *in, const follower *start, kerf_error *error) {
  solid_law *batch[BATCH_LIMIT];
  const char *answer = NULL;
  int count = 0;
  kerf_text_print(&in->text, ", %d, {", in->law->length);
  for (const follower *own = start; own && count < BATCH_LIMIT; own = own->next)
    if (own->law->length == in->law->length) {
      print_constants(&in->text, batch[count++] = own->law);
      kerf_text_print(&in->text, ", ");
    }
  kerf_text_print(&in->text, "}");
  KERF_TRY(kerf_text_check(&in->text, error));
  KERF_TRY(ask(in, "examine_all", in->text.data, &answer, error));
  for (int i = 0; i < count; i++) {
    answer = take_moduli(answer, batch[i]);
    batch[i]->modulus = batch[i]->modulus > 0 ? batch[i]->modulus : -1;
  }
  return KERF_OK;
}

/* A modulus is 0 until its batch. One that fails there is examined alone, which finds the cause. */
kerf_status solid_laws_examine(const solid_laws *laws, kerf_error *error) {
  for (const reader *first = laws->firsts; first; first = first->next)
    for (const follower *own = first->followers; own; own = own->next) {
      reader in = reader_of(first, own);
      kerf_status status = own->law->modulus == 0 ? examine_batch(&in, own, error) : KERF_OK;
      if (status == KERF_OK && own->law->modulus < 0)
        status = examine(&in, error);
      kerf_text_release(&in.text);
      KERF_TRY(status);
    }
  return KERF_OK;
}
