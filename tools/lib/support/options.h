/* A parser for command lines. Options are long, cannot be abbreviated, and take their values as
 * "--name value" or "--name=value". After "--", no word is an option. */
#ifndef TOOLS_LIB_SUPPORT_OPTIONS_H
#define TOOLS_LIB_SUPPORT_OPTIONS_H

#include "tools/lib/support/problem.h"

#include <stdio.h>

typedef struct Option {
    const char *name;     /* without the dashes; NULL ends a table */
    const char *argument; /* what the help calls its value, or NULL if it takes none */
    const char *help;
} Option;

/* Receives an option's name and its value, which is NULL if it takes none. For a positional
 * argument, `name` is NULL and `value` is the argument. */
typedef bool OptionHandler(void *context, const char *name, const char *value, Problem *problem);

/* Calls `handle` for each option and positional argument, in order. `words` ends with NULL. */
bool parse_options(char **words, const Option *options, OptionHandler *handle, void *context,
                   Problem *problem);

/* Prints a line of help for each option. */
void print_options(FILE *stream, const Option *options);

/* Whether any of the words is exactly `flag`, dashes included. */
bool has_flag(char **words, const char *flag);

#endif
