/* Decodes text files as editors on any system save them. */
#ifndef TOOLS_LIB_SCENE_FILE_TEXT_H
#define TOOLS_LIB_SCENE_FILE_TEXT_H

#include "tools/lib/support/problem.h"

/* Converts UTF-8, UTF-16 or Windows-1252 to a UTF-8 string, which the caller frees. Every line end
 * becomes a line feed, and typographic double quotes, minus signs and spaces become plain ASCII. */
char *decode_text(const unsigned char *data, size_t size, Problem *problem);

#endif
