/* For tests of the engine's parts, without a simulation round them. */
#ifndef TESTS_ENGINE_INTERNALS_H
#define TESTS_ENGINE_INTERNALS_H

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/runtime.h"
#include "tests/support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A runtime, with what it points to. */
typedef struct TestRuntime {
    Runtime runtime;
    flue_host host;
    flue_error error;
} TestRuntime;

/* `host` may be NULL, for one thread. */
static inline Runtime *create_runtime(int dim, const flue_host *host) {
    TestRuntime *made = aligned_alloc(_Alignof(TestRuntime), sizeof *made);
    assert_non_null(made);
    memset(made, 0, sizeof *made);
    flue_host_init(&made->host);
    made->host.threads = 1;
    if (host) {
        made->host = *host;
    }
    runtime_init(&made->runtime, &made->host, &made->error);
    made->runtime.kernels = kernels_for(KERNELS_BASELINE, dim);
    return &made->runtime;
}

/* Asserts that all memory was released. */
static inline void destroy_runtime(Runtime *runtime) {
    assert_int_equal(runtime->memory.used, 0);
    runtime_free(runtime);
    free(runtime);
}

/* A random whole number from `low` to `high`, inclusive. */
static inline int whole_between(uint64_t *seed, int low, int high) {
    return low + MIN((int)uniform(seed, 0, (float)(high - low + 1)), high - low);
}

/* Visits every node of a box. */
#define FOR_BOX(box, at) \
    for (int at[3] = {0, 0, (box).low[2]}; at[2] < (box).high[2]; at[2]++) \
        for (at[1] = (box).low[1]; at[1] < (box).high[1]; at[1]++) \
            for (at[0] = (box).low[0]; at[0] < (box).high[0]; at[0]++)

static inline ptrdiff_t index_of(const Grid *grid, const int at[3]) {
    return grid_index(grid, at[0], at[1], at[2]);
}

/* Asserts that `job`, in a process of its own, aborts with a message that contains `wanted`. */
static inline void assert_aborts(void job(void *context), void *context, const char *wanted) {
    FILE *output = tmpfile();
    assert_non_null(output);
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(fileno(output), STDERR_FILENO);
        job(context);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    char message[1024] = "";
    rewind(output);
    message[fread(message, 1, sizeof message - 1, output)] = 0;
    fclose(output);
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT || !strstr(message, wanted)) {
        fail_msg("wanted an abort with \"%s\", and got status %d with \"%s\"", wanted, status,
                 message);
    }
}

#endif
