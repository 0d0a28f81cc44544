#include "engine/core/state.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <stdio.h>
#include <string.h>

/* A rough break-even point. On less memory, waking threads costs more than it saves. */
enum { BYTES_WORTH_THREADS = 1 << 20 };

typedef struct Growth {
    const State *old;
    const State *grown;
    Team *team;
} Growth;

/* The thread that will work on a part of the grid touches it first, which places that part in the
 * memory nearest to it. */
static void fill_part(void *context, int part, int worker) {
    (void)worker;
    const Growth *growth = context;
    const State *grown = growth->grown;
    const ptrdiff_t from = grown->length * part / growth->team->size - grown->origin;
    const ptrdiff_t to = grown->length * (part + 1) / growth->team->size - grown->origin;
    const size_t bytes = sizeof(float) * (size_t)(to - from);
    for (int id = 0; id < MAX_ARRAYS; id++) {
        float *array = state_array(grown, id);
        const float *old = state_array(growth->old, id);
        if (array && old) {
            memcpy(array + from, old + from, bytes);
        } else if (array) {
            memset(array + from, 0, bytes);
        }
    }
    for (int k = 0; k < grown->scratch_count; k++) {
        memset(state_slot(grown, grown->scratch[k].slot) + from, 0, bytes);
    }
}

static void fill_all(void *context) {
    Growth *growth = context;
    team_run(growth->team, fill_part, growth, growth->team->size);
}

flue_status state_reserve(State *state, ArraySet ids, int scratch_count, const Grid *grid,
                          Memory *memory, Team *team) {
    if (!(ids & ~state->reserved) && scratch_count <= state->scratch_count) {
        return FLUE_OK;
    }
    ENSURE(scratch_count <= MAX_SCRATCH, "%d scratch arrays exceed MAX_SCRATCH", scratch_count);
    for (int k = 0; k < state->scratch_count; k++) {
        ENSURE(!state->scratch[k].name, "the state grows while \"%s\" is borrowed",
               state->scratch[k].name);
    }
    State grown = {.length = grid->length,
                   .origin = grid->origin,
                   .reserved = ids | state->reserved,
                   .scratch_count = MAX(scratch_count, state->scratch_count)};
    for (int id = 0; id < MAX_ARRAYS; id++) {
        if (grown.reserved & ARRAY_BIT(id)) {
            grown.slot[id] = (int8_t)grown.slot_count++;
        }
    }
    for (int k = 0; k < grown.scratch_count; k++) {
        grown.scratch[k].slot = grown.slot_count++;
    }
    const size_t bytes = sizeof(float) * (size_t)grid->length * (size_t)grown.slot_count;
    TRY(memory_get(memory, bytes, &grown.block));
    Growth growth = {.old = state, .grown = &grown, .team = team};
    team_lead(team, bytes > BYTES_WORTH_THREADS, fill_all, &growth);
    state_free(state, memory);
    *state = grown;
    return FLUE_OK;
}

void state_free(State *state, Memory *memory) {
    memory_release(memory, state->block);
}

/* Always the first that is free, so that stages in a row reuse what is still in cache. */
float *scratch_borrow(State *state, const char *name) {
    for (int k = 0; k < state->scratch_count; k++) {
        Scratch *scratch = &state->scratch[k];
        if (!scratch->name) {
            scratch->name = name;
            return state_slot(state, scratch->slot);
        }
    }
    char names[1024] = "";
    for (int k = 0; k < state->scratch_count; k++) {
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, " \"%s\"", state->scratch[k].name);
    }
    internal_error("no scratch array is left for \"%s\"; all %d are borrowed:%s", name,
                   state->scratch_count, names);
}

static Scratch *find_borrowed(State *state, const float *array) {
    for (int k = 0; k < state->scratch_count; k++) {
        Scratch *scratch = &state->scratch[k];
        if (scratch->name && state_slot(state, scratch->slot) == array) {
            return scratch;
        }
    }
    internal_error("an array was returned that is not borrowed");
}

void scratch_return(State *state, const float *array) {
    if (array) {
        find_borrowed(state, array)->name = NULL;
    }
}

void scratch_keep_as(State *state, const float *array, int id) {
    Scratch *scratch = find_borrowed(state, array);
    ENSURE(state->reserved & ARRAY_BIT(id), "\"%s\" replaces an absent array", scratch->name);
    const int8_t old_slot = state->slot[id];
    state->slot[id] = (int8_t)scratch->slot;
    *scratch = (Scratch){.slot = old_slot};
}
