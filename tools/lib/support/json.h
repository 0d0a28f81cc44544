/* Writes the parts of JSON that printf cannot. */
#ifndef TOOLS_LIB_SUPPORT_JSON_H
#define TOOLS_LIB_SUPPORT_JSON_H

#include <stdio.h>

/* Writes a text in quotes, with the escapes that it needs. */
void write_json_string(FILE *stream, const char *text);

#endif
