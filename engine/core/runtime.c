#include "engine/core/runtime.h"

#include "engine/core/system.h"

/* A rough break-even point, 64 by 64. On fewer cells, waking threads costs more than it saves. */
enum { CELLS_WORTH_THREADS = 4096 };

void runtime_init(Runtime *runtime, const flue_host *host, flue_error *error) {
    runtime->memory = (Memory){.host = host, .error = error, .limit = system_memory()};
    if (host->max_bytes > 0 && host->max_bytes < runtime->memory.limit) {
        runtime->memory.limit = host->max_bytes;
    }
    runtime->team.host = host;
    runtime->chain.team = &runtime->team;
#ifdef FLUE_DEBUG
    runtime->chain.reach_check.is_on = true;
#endif
    team_resize(&runtime->team, host->threads);
}

void runtime_free(Runtime *runtime) {
    team_free(&runtime->team);
}

flue_status runtime_get_rows(Runtime *runtime, const Grid *grid, float **rows) {
    return memory_get_zeroed(&runtime->memory, sizeof(float) * (size_t)grid->row_count, rows);
}

typedef struct Job {
    Chain *chain;
    void (*function)(void *context);
    void *context;
} Job;

static void run_and_finish(void *context) {
    const Job *job = context;
    job->function(job->context);
    chain_finish(job->chain);
}

void runtime_run(Runtime *runtime, double cells, void job(void *context), void *context) {
    Job whole = {.chain = &runtime->chain, .function = job, .context = context};
    team_lead(&runtime->team, cells >= (double)CELLS_WORTH_THREADS, run_and_finish, &whole);
}
