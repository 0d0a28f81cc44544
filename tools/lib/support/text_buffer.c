#include "tools/lib/support/text_buffer.h"

#include <stdlib.h>

bool text_open(TextBuffer *buffer, Problem *problem) {
    return memory_stream_open(buffer) || FAIL(problem, "out of memory");
}

char *text_close(TextBuffer *buffer, bool keep, Problem *problem) {
    const bool has_failed = buffer->stream && !memory_stream_close(buffer);
    if (keep && !has_failed) {
        return buffer->text;
    }
    if (keep) {
        set_problem(problem, RUN_FAILED, "out of memory");
    }
    free(buffer->text);
    return NULL;
}
