#include "tools/cli/timeline.h"

#include "tools/lib/support/file.h"

#include <stdatomic.h>

enum { MAX_SPANS = 1 << 20 }; /* which take 32 MB */

/* One thread's work on one kernel. */
typedef struct Span {
    const char *kernel;
    double start, end; /* s */
    int thread;
} Span;

/* A ring buffer, in which the newest spans overwrite the oldest. */
struct Timeline {
    atomic_size_t count; /* of all the spans ever recorded */
    Span spans[MAX_SPANS];
};

/* The simulation's threads call this concurrently. */
static void record_span(void *context, int32_t thread, const char *kernel, double start,
                        double end) {
    Timeline *timeline = context;
    const size_t slot = atomic_fetch_add(&timeline->count, 1) % MAX_SPANS;
    timeline->spans[slot] = (Span){.kernel = kernel, .start = start, .end = end, .thread = thread};
}

Timeline *timeline_create(flue_host *host, Problem *problem) {
    Timeline *timeline = allocate(1, sizeof(Timeline), problem);
    host->trace = record_span;
    host->context = timeline;
    return timeline;
}

bool timeline_write(const Timeline *timeline, const char *path, Problem *problem) {
    const size_t count = timeline->count;
    const size_t first = count > MAX_SPANS ? count - MAX_SPANS : 0;
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fputs("{\"traceEvents\": [", file.stream);
    for (size_t k = first; k < count; k++) {
        const Span *span = &timeline->spans[k % MAX_SPANS];
        /* The phase "X" is an event with a start and a duration, both in microseconds. */
        fprintf(file.stream,
                "%s\n{\"name\":\"%s\",\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
                k > first ? "," : "", span->kernel, span->thread + 1, 1e6 * span->start,
                1e6 * (span->end - span->start));
    }
    fputs("\n]}\n", file.stream);
    return new_file_commit(&file, false, problem);
}
