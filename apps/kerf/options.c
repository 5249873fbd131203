#include "apps/kerf/options.h"

#include "apps/case/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void cli_suggest(const char *word, const char *names, kerf_error *error) {
  const case_phrase near = case_word_near(names, word);
  if (*near.text)
    kerf_error_set(error, "%s; did you mean %s?", error->message, near.text);
  else
    kerf_error_set(error, "%s; use %s", error->message, case_word_list(names, "", " or ").text);
}

/* The position of an option in the syntax, or -1. */
static int find_option(const cli_syntax *syntax, const char *name) {
  for (int i = 0; syntax->options[i]; i++) {
    const cli_option *option = syntax->options[i];
    if (strcmp(name, option->name) == 0 || (option->alias && strcmp(name, option->alias) == 0))
      return i;
  }
  return -1;
}

static kerf_status refuse_option(const cli_syntax *syntax, const char *name, kerf_error *error) {
  kerf_text names = {0};
  for (const cli_option *const *option = syntax->options; *option; option++)
    if ((*option)->help)
      kerf_text_print(&names, "%s ", (*option)->alias ? (*option)->alias : (*option)->name);
  kerf_text_print(&names, "--help");
  kerf_error_set(error, "%s has no option \"%s\"", syntax->name, name);
  cli_suggest(name, kerf_text_string(&names), error);
  kerf_text_release(&names);
  return KERF_BAD_INPUT;
}

/* Takes the option at **next, and moves *next to its value if that is a word of its own. */
static kerf_status take_option(kerf_pool *pool, char *const **next, cli_arguments *arguments,
                               kerf_error *error) {
  const char *word = **next, *equals = strchr(word, '='), *name;
  KERF_FORMAT(pool, name, error, "%.*s", (int)strcspn(word, "="), word);
  const int index = find_option(arguments->syntax, name);
  if (index < 0)
    return refuse_option(arguments->syntax, name, error);
  const cli_option *option = arguments->syntax->options[index];
  if (equals && !option->value)
    return KERF_REFUSE(error, "%s: this option takes no value; write %s alone", word, name);

  const char *value = equals ? equals + 1 : name;
  if (option->value && !equals)
    value = (*next)[1] && strncmp((*next)[1], "--", 2) != 0 ? *++*next : "";
  if (*value == '\0')
    return KERF_REFUSE(error, "%s needs a value; write %s %s", name, name, option->value);
  const char **slot = arguments->values[index];
  while (*slot)
    slot++;
  *slot = value;
  return KERF_OK;
}

static kerf_status take_operand(const char *word, cli_arguments *arguments, kerf_error *error) {
  const cli_syntax *syntax = arguments->syntax;
  if (!syntax->operand)
    return KERF_REFUSE(error, "%s takes only options, but was given \"%s\"; see `%s --help`",
                       syntax->name, word, syntax->name);
  if (arguments->operand)
    return KERF_REFUSE(error, "%s takes one %s, but was given \"%s\" and \"%s\"; see `%s --help`",
                       syntax->name, syntax->operand, arguments->operand, word, syntax->name);
  arguments->operand = word;
  return KERF_OK;
}

kerf_status cli_parse(kerf_pool *pool, const cli_syntax *syntax, char *const *words,
                      cli_arguments *arguments, kerf_error *error) {
  size_t count = 0;
  while (words[count])
    count++;
  *arguments = (cli_arguments){.syntax = syntax};
  for (int i = 0; i < CLI_OPTION_LIMIT; i++)
    KERF_TAKE(pool, arguments->values[i], count + 1, error);

  bool options_ended = false;
  for (char *const *next = words; *next && !arguments->help; next++) {
    if (options_ended || (*next)[0] != '-')
      KERF_TRY(take_operand(*next, arguments, error));
    else if (strcmp(*next, "--") == 0)
      options_ended = true;
    else if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0)
      arguments->help = true;
    else
      KERF_TRY(take_option(pool, &next, arguments, error));
  }
  return KERF_OK;
}

kerf_status cli_need_operand(const cli_arguments *arguments, kerf_error *error) {
  const cli_syntax *syntax = arguments->syntax;
  if (!arguments->operand || !*arguments->operand)
    return KERF_REFUSE(error, "%s needs a %s, as in `%s`", syntax->name, syntax->operand,
                       syntax->example);
  return KERF_OK;
}

const char *const *cli_list(const cli_arguments *arguments, const char *name) {
  static const char *const none[] = {NULL};
  const int index = find_option(arguments->syntax, name);
  return index < 0 ? none : arguments->values[index];
}

const char *cli_value(const cli_arguments *arguments, const char *name, const char *otherwise) {
  const char *last = otherwise;
  for (const char *const *value = cli_list(arguments, name); *value; value++)
    last = *value;
  return last;
}

bool cli_has(const cli_arguments *arguments, const char *name) {
  return *cli_list(arguments, name) != NULL;
}

kerf_status cli_number(const cli_arguments *arguments, const char *name, long long least,
                       long long most, long long *number, kerf_error *error) {
  static const char suffixes[] = "kMG";
  const char *text = cli_value(arguments, name, NULL);
  if (!text)
    return KERF_OK;
  char *end = NULL;
  double value = strtod(text, &end);
  const char *suffix = end != text && *end ? strchr(suffixes, *end) : NULL;
  if (suffix) {
    value = round(value * pow(1000, (double)(suffix - suffixes + 1)));
    end++;
  }
  if (*end || !(value >= (double)least && value <= (double)most) || value != floor(value))
    return KERF_REFUSE(error, "%s: \"%s\" is not a whole number from %lld to %lld", name, text,
                       least, most);
  *number = (long long)value;
  return KERF_OK;
}

static void describe_option(const cli_option *option, kerf_text *help) {
  enum { HELP_COLUMN = 24 };
  const size_t start = help->length;
  kerf_text_print(help, "  %s", option->name);
  if (option->alias)
    kerf_text_print(help, ", %s", option->alias);
  if (option->value)
    kerf_text_print(help, " %s", option->value);
  kerf_text_print(help, "%*s %s\n", HELP_COLUMN - (int)(help->length - start), "", option->help);
}

void cli_help(const cli_syntax *syntax, kerf_text *help) {
  kerf_text_print(help, "Usage: %s", syntax->name);
  if (syntax->operand)
    kerf_text_print(help, " %s", syntax->operand);
  kerf_text_print(help, "%s\n\n%s.\n", syntax->options[0] ? " [OPTION]..." : "", syntax->summary);
  if (syntax->options[0])
    kerf_text_print(help, "\nOptions:\n");
  for (const cli_option *const *option = syntax->options; *option; option++)
    if ((*option)->help)
      describe_option(*option, help);
  kerf_text_print(help, "\nExample:\n  %s\n", syntax->example);
}
