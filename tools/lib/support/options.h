/* Command lines. Options are long, never abbreviated, and take "--name value" or "--name=value". */
#ifndef TOOLS_LIB_SUPPORT_OPTIONS_H
#define TOOLS_LIB_SUPPORT_OPTIONS_H

#include "tools/lib/support/problem.h"

#include <stdio.h>

typedef struct Option {
    const char *name;     /* without the dashes; NULL ends a table */
    const char *argument; /* its name in the help, or NULL if it takes none */
    const char *help;
} Option;

/* Gets each option with its value, and each other word with a NULL name. */
typedef bool OptionHandler(void *context, const char *name, const char *value, Problem *problem);

bool parse_options(char **words, const Option *options, OptionHandler *handle, void *context,
                   Problem *problem);
void print_options(FILE *stream, const Option *options);

/* Whether any word is this flag. */
bool has_flag(char **words, const char *flag);

#endif
