/* Decodes text files as editors on any system save them. */
#ifndef TOOLS_LIB_SUPPORT_TEXT_H
#define TOOLS_LIB_SUPPORT_TEXT_H

#include "tools/lib/support/problem.h"

/* Converts UTF-8, UTF-16 or Windows-1252 to a UTF-8 string, which the caller frees. Every line end
 * becomes a line feed, and typographic double quotes, minus signs and spaces become plain ASCII. */
char *decode_text(const unsigned char *data, size_t size, Problem *problem);

/* Does the same for a format in which only ASCII has a meaning, so that names and comments may be
 * in any code page. What is not valid in UTF-8 or UTF-16 becomes '?', and null characters are left
 * out. No text makes it fail. */
char *decode_text_leniently(const unsigned char *data, size_t size, Problem *problem);

#endif
