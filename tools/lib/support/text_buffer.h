/* Text that is written to memory through a stream, and grows as needed. */
#ifndef TOOLS_LIB_SUPPORT_TEXT_BUFFER_H
#define TOOLS_LIB_SUPPORT_TEXT_BUFFER_H

#include "tools/lib/support/problem.h"
#include "tools/lib/system/text.h"

typedef MemoryStream TextBuffer;

/* Starts an empty buffer. Close it whether or not this succeeds. */
bool text_open(TextBuffer *buffer, Problem *problem);

/* Closes the stream and returns the text, which the caller frees. If `keep` is false, or if a write
 * failed, this frees the text and returns NULL. `problem` is used only if `keep` is true. */
char *text_close(TextBuffer *buffer, bool keep, Problem *problem);

#endif
