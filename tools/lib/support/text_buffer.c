#include "tools/lib/support/text_buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool text_open(TextBuffer *buffer, Problem *problem) {
    errno = ENOMEM;
    if (memory_stream_open(buffer)) {
        return true;
    }
    /* On Windows the stream is a temporary file. */
    return errno == ENOMEM ? FAIL(problem, "out of memory")
                           : FAIL(problem, "cannot write in the folder that TMP or TEMP names: %s",
                                  strerror(errno));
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
