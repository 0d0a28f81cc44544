/* What the commands share for their --json output. */
#ifndef TOOLS_CLI_JSON_H
#define TOOLS_CLI_JSON_H

#include "tools/lib/support/json.h"

/* A row for a command's table of options. */
#define JSON_OPTION \
    { .name = "json", .help = "print JSON" }

/* Prints text on standard output as a JSON string, with its quotes and escapes. */
static inline void print_json_string(const char *text) {
    write_json_string(stdout, text);
}

#endif
