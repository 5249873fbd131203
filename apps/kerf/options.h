/* Command lines, described by tables that also give the help. */
#ifndef KERF_OPTIONS_H
#define KERF_OPTIONS_H

#include <kerf/pool.h>
#include <kerf/text.h>

typedef struct {
  const char *name;  /* such as "--target" */
  const char *value; /* what the help calls its value, or NULL for a switch */
  const char *help;  /* NULL keeps it out of the help and of suggestions */
  const char *alias; /* another spelling, or NULL */
} cli_option;

enum { CLI_OPTION_LIMIT = 12 };

typedef struct {
  const char *name;    /* such as "kerf run" */
  const char *operand; /* what the help calls the one operand, or NULL if it takes none */
  const char *summary, *example;
  const cli_option *options[CLI_OPTION_LIMIT + 1];
} cli_syntax;

typedef struct {
  const cli_syntax *syntax;
  const char *operand; /* NULL if none was given */
  bool help;
  const char **values[CLI_OPTION_LIMIT]; /* [option]: all that it was given, ending in NULL */
} cli_arguments;

/* words ends in NULL, and is borrowed. A value is the next word, or follows "="; every word after
 * "--" is an operand. */
kerf_status cli_parse(kerf_pool *pool, const cli_syntax *syntax, char *const *words,
                      cli_arguments *arguments, kerf_error *error);

/* Refuses a command line that has no operand. */
kerf_status cli_need_operand(const cli_arguments *arguments, kerf_error *error);

/* Every value of an option in order, ending in NULL. A switch's value is its name. */
const char *const *cli_list(const cli_arguments *arguments, const char *name);

/* The last value of an option, or `otherwise`. */
const char *cli_value(const cli_arguments *arguments, const char *name, const char *otherwise);

bool cli_has(const cli_arguments *arguments, const char *name);

/* A whole number from least to most, which may be written 60e6, 60M, 500k or 2G. *number stays as
 * it is if the option was not given. */
kerf_status cli_number(const cli_arguments *arguments, const char *name, long long least,
                       long long most, long long *number, kerf_error *error);

void cli_help(const cli_syntax *syntax, kerf_text *help);

/* Appends "; did you mean X?" if one of names, which spaces separate, is close to word, and
 * otherwise "; use A, B or C". */
void cli_suggest(const char *word, const char *names, kerf_error *error);

#endif
