/* Text that is written to memory through a stream, and grows as needed. */
#ifndef TOOLS_LIB_SUPPORT_TEXT_BUFFER_H
#define TOOLS_LIB_SUPPORT_TEXT_BUFFER_H

#include "tools/lib/support/problem.h"

#include <stdio.h>

/* The stream points into this struct, which must not move while it is open. */
typedef struct TextBuffer {
    FILE *stream;
    char *text; /* this and the size are up to date only after the stream is flushed */
    size_t size;
} TextBuffer;

/* Starts an empty buffer. Close it whether or not this succeeds. */
bool text_open(TextBuffer *buffer, Problem *problem);

/* Closes the stream and returns the text, which the caller frees. If `keep` is false, or if a write
 * failed, this frees the text and returns NULL. `problem` is used only if `keep` is true. */
char *text_close(TextBuffer *buffer, bool keep, Problem *problem);

#endif
