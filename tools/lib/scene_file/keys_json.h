/* flue keys --json: the parameter tables, for front ends. docs/formats.md describes the output. */
#ifndef TOOLS_LIB_SCENE_FILE_KEYS_JSON_H
#define TOOLS_LIB_SCENE_FILE_KEYS_JSON_H

#include <stdio.h>

void write_keys_json(FILE *stream);

#endif
