#include "tools/lib/support/text_buffer.h"

#include <stdlib.h>

bool text_open(TextBuffer *buffer, Problem *problem) {
    *buffer = (TextBuffer){0};
    buffer->stream = open_memstream(&buffer->text, &buffer->size);
    return buffer->stream || FAIL(problem, "out of memory");
}

char *text_close(TextBuffer *buffer, bool keep, Problem *problem) {
    bool has_failed = false;
    if (buffer->stream) {
        has_failed = ferror(buffer->stream) != 0;
        has_failed |= fclose(buffer->stream) != 0;
        buffer->stream = NULL;
    }
    if (keep && !has_failed) {
        return buffer->text;
    }
    if (keep) {
        set_problem(problem, RUN_FAILED, "out of memory");
    }
    free(buffer->text);
    return NULL;
}
