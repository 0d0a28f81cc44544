#ifndef TOOLS_LIB_SCENE_FILE_TEXT_H
#define TOOLS_LIB_SCENE_FILE_TEXT_H

#include "tools/lib/support/problem.h"

/* A text file in UTF-8, UTF-16 or Windows-1252, as UTF-8 to free(). Lines end in '\n', and the
 * typographic quotes, minus signs and spaces that editors put in are made plain. */
char *decode_text(const unsigned char *data, size_t size, Problem *problem);

#endif
