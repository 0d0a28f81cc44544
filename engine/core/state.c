#include "engine/core/state.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/sizes.h"
#include "engine/core/slabs.h"
#include "engine/core/system.h"

#include <stdio.h>
#include <string.h>

/* A rough break-even point. On less memory, waking threads costs more than it saves. */
enum { BYTES_WORTH_THREADS = 1 << 20 };

typedef struct Growth {
    const State *state;
    int first_slot; /* of those that are new */
    const Grid *grid;
    Team *team;
} Growth;

/* What this process computes of an array, counted from its start. */
static Entries own_entries(const Grid *grid) {
    if (!is_cut_into_slabs(grid)) {
        return (Entries){.to = grid->length};
    }
    const Entries own = entries_of_slices(grid, grid->own);
    return (Entries){.from = grid->origin + own.from, .to = grid->origin + own.to};
}

/* The thread that will work on a part of the grid touches it first, which places that part in the
 * memory nearest to it. */
static void fill_part(void *context, int part, int worker) {
    (void)worker;
    const Growth *growth = context;
    const State *state = growth->state;
    const Entries own = own_entries(growth->grid);
    const ptrdiff_t from = own.from + (own.to - own.from) * part / growth->team->size;
    const ptrdiff_t to = own.from + (own.to - own.from) * (part + 1) / growth->team->size;
    for (int slot = growth->first_slot; slot < state->slot_count; slot++) {
        memset(state->slot_start[slot] + from, 0, sizeof(float) * (size_t)(to - from));
    }
}

static void fill_all(void *context) {
    Growth *growth = context;
    const Entries own = own_entries(growth->grid);
    for (int slot = growth->first_slot;
         is_cut_into_slabs(growth->grid) && slot < growth->state->slot_count; slot++) {
        system_prefer_huge_pages(growth->state->slot_start[slot] + own.from,
                                 sizeof(float) * (size_t)(own.to - own.from));
    }
    team_run(growth->team, fill_part, growth, growth->team->size);
}

/* Arrays that lie end to end use different cache sets, by the grid's choice of their length. So a
 * later block's first array takes the place in a page that it would have had after the last. */
static float *continue_skew(const State *state, float *block) {
    const float *end = state->slot_start[state->slot_count - 1] + state->length;
    return block + ((uintptr_t)end - (uintptr_t)block) % PAGE_BYTES / sizeof(float);
}

flue_status get_memory_for_arrays(const Grid *grid, size_t bytes, Memory *memory, void *pointer) {
    if (!is_cut_into_slabs(grid)) {
        return memory_get(memory, bytes, pointer);
    }
    return memory_get_sparse(memory, bytes, (size_t)((double)bytes * held_fraction(grid)), pointer);
}

static flue_status add_slots(State *state, int count, const Grid *grid, Memory *memory,
                             Team *team) {
    const bool is_first = state->slot_count == 0;
    const uint64_t bytes = sizeof(float) * (uint64_t)grid->length * (uint64_t)count;
    const size_t slack = is_first && !state->is_in_pieces ? 0 : PAGE_BYTES;
    float *block = NULL;
    TRY(get_memory_for_arrays(grid, saturated_size(bytes + slack), memory, &block));
    state->block[state->block_count++] = block;
    state->length = grid->length;
    state->origin = grid->origin;

    Growth growth = {.state = state, .first_slot = state->slot_count, .grid = grid, .team = team};
    float *start = is_first ? block : continue_skew(state, block);
    for (int k = 0; k < count; k++) {
        state->slot_start[state->slot_count++] = start + k * grid->length;
    }
    team_lead(team, bytes > BYTES_WORTH_THREADS, fill_all, &growth);
    return FLUE_OK;
}

uint64_t state_bytes_of_pieces(const Grid *grid, int count) {
    return (sizeof(float) * (uint64_t)grid->length + PAGE_BYTES) * (uint64_t)count;
}

/* A slot and its block have the same number. */
static flue_status add_pieces(State *state, int count, const Grid *grid, Memory *memory,
                              Team *team) {
    const int old_count = state->slot_count;
    flue_status status = FLUE_OK;
    while (status == FLUE_OK && state->slot_count < old_count + count) {
        status = add_slots(state, 1, grid, memory, team);
    }
    while (status != FLUE_OK && state->slot_count > old_count) {
        state->slot_count--;
        memory_release(memory, state->block[--state->block_count]);
    }
    return status;
}

void state_release_scratch(State *state, Memory *memory) {
    ENSURE(state->is_in_pieces, "scratch arrays that share an allocation are released");
    const State old = *state;
    for (int k = 0; k < old.scratch_count; k++) {
        ENSURE(!old.scratch[k].name, "\"%s\" is released while borrowed", old.scratch[k].name);
        memory_release(memory, old.block[old.scratch[k].slot]);
    }
    state->scratch_count = state->slot_count = state->block_count = 0;
    for (int id = 0; id < MAX_ARRAYS; id++) {
        if (old.reserved & ARRAY_BIT(id)) {
            state->slot[id] = (int8_t)state->slot_count;
            state->block[state->block_count++] = old.block[old.slot[id]];
            state->slot_start[state->slot_count++] = old.slot_start[old.slot[id]];
        }
    }
}

void state_discard_scratch(const State *state, const Grid *grid) {
    for (int k = 0; is_cut_into_slabs(grid) && k < state->scratch_count; k++) {
        if (!state->scratch[k].name) {
            system_discard_pages(state->slot_start[state->scratch[k].slot],
                                 sizeof(float) * (size_t)state->length);
        }
    }
}

flue_status state_reserve(State *state, ArraySet ids, int scratch_count, const Grid *grid,
                          Memory *memory, Team *team) {
    const ArraySet new_ids = ids & ~state->reserved;
    const int new_scratch_count = MAX(scratch_count - state->scratch_count, 0);
    if (!new_ids && new_scratch_count == 0) {
        return FLUE_OK;
    }
    ENSURE(scratch_count <= MAX_SCRATCH, "%d scratch arrays exceed MAX_SCRATCH", scratch_count);
    for (int k = 0; k < state->scratch_count; k++) {
        ENSURE(!state->scratch[k].name, "the state grows while \"%s\" is borrowed",
               state->scratch[k].name);
    }
    int slot = state->slot_count;
    const int count = __builtin_popcountll(new_ids) + new_scratch_count;
    TRY(state->is_in_pieces ? add_pieces(state, count, grid, memory, team)
                            : add_slots(state, count, grid, memory, team));
    for (int id = 0; id < MAX_ARRAYS; id++) {
        if (new_ids & ARRAY_BIT(id)) {
            state->slot[id] = (int8_t)slot++;
        }
    }
    state->reserved |= new_ids;
    while (slot < state->slot_count) {
        state->scratch[state->scratch_count++] = (Scratch){.slot = slot++};
    }
    return FLUE_OK;
}

void state_attach(State *state, int id, float *start, const Grid *grid, Team *team) {
    Growth growth = {.state = state, .first_slot = state->slot_count, .grid = grid, .team = team};
    state->length = grid->length;
    state->origin = grid->origin;
    state->reserved |= ARRAY_BIT(id);
    state->slot[id] = (int8_t)state->slot_count;
    state->slot_start[state->slot_count++] = start;
    team_lead(team, sizeof(float) * (size_t)grid->length > BYTES_WORTH_THREADS, fill_all, &growth);
}

void state_free(State *state, Memory *memory) {
    for (int k = 0; k < state->block_count; k++) {
        memory_release(memory, state->block[k]);
    }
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
