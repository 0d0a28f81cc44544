#include "tools/cli/timeline.h"

#include "tools/lib/support/file.h"

#include <stdatomic.h>

enum { KEPT = 1 << 20 };

typedef struct Piece {
    const char *kernel;
    double start, end;
    int thread;
} Piece;

struct Timeline {
    atomic_size_t count;
    Piece pieces[KEPT];
};

static void record(void *context, int32_t thread, const char *kernel, double start, double end) {
    Timeline *timeline = context;
    timeline->pieces[atomic_fetch_add(&timeline->count, 1) % KEPT] =
        (Piece){kernel, start, end, thread};
}

Timeline *timeline_create(flue_host *host, Problem *problem) {
    host->trace = record;
    return host->context = allocate(1, sizeof(Timeline), problem);
}

bool timeline_write(const Timeline *timeline, const char *path, Problem *problem) {
    const size_t count = timeline->count, first = count > KEPT ? count - KEPT : 0;
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fputs("{\"traceEvents\": [", file.stream);
    for (size_t k = first; k < count; k++) {
        const Piece *piece = &timeline->pieces[k % KEPT];
        fprintf(file.stream,
                "%s\n{\"name\":\"%s\",\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
                k > first ? "," : "", piece->kernel, piece->thread + 1, 1e6 * piece->start,
                1e6 * (piece->end - piece->start));
    }
    fputs("\n]}\n", file.stream);
    return new_file_commit(&file, false, problem);
}
