/* flue keys --json: the parameter tables, for front ends. docs/formats.md describes the output. */
#ifndef TOOLS_CLI_KEYS_JSON_H
#define TOOLS_CLI_KEYS_JSON_H

void print_keys_json(void);

#endif
