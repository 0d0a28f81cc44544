#include "engine/core/state.h"

#include "engine/core/error.h"

#include <string.h>

typedef struct Regrowth {
    const State *old;
    State grown;
    Team *team;
} Regrowth;

/* The thread that will work on a part of the grid touches it first, which places it in its memory.
 */
static void fill_part(void *context, int part, int worker) {
    (void)worker;
    const Regrowth *job = context;
    const State *grown = &job->grown;
    const ptrdiff_t from = grown->length * part / job->team->size;
    const size_t bytes =
        sizeof(float) * (size_t)(grown->length * (part + 1) / job->team->size - from);
    for (int role = 0; role < NUM_ARRAYS; role++) {
        float *to = state_array(grown, role);
        const float *old = state_array(job->old, role);
        if (old) {
            memcpy(to - grown->origin + from, old - grown->origin + from, bytes);
        } else if (to) {
            memset(to - grown->origin + from, 0, bytes);
        }
    }
}

static void fill_all(void *context) {
    Regrowth *job = context;
    team_run(job->team, fill_part, job, job->team->size);
}

flue_status state_require(State *state, Roles roles, const Grid *grid, Memory *memory, Team *team) {
    if (!(roles & ~state->roles)) {
        return FLUE_OK;
    }
    Regrowth job = {state, {NULL, grid->length, grid->origin, roles | state->roles, {0}}, team};
    int8_t count = 0;
    for (int role = 0; role < NUM_ARRAYS; role++) {
        if (job.grown.roles & ROLE(role)) {
            job.grown.slot[role] = count++;
        }
    }
    const size_t bytes = sizeof(float) * (size_t)grid->length * (size_t)count;
    TRY(memory_get(memory, bytes, &job.grown.block));
    team_lead(team, bytes > 1 << 20, fill_all, &job);
    memory_release(memory, state->block);
    *state = job.grown;
    return FLUE_OK;
}
