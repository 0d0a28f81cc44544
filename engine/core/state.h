/* All arrays of one grid. Those that are reserved together share an allocation, and none ever
 * moves.
 *
 * A lasting array is found by an id that the state's owner chooses, and takes memory only once it
 * has been reserved. A scratch array is borrowed under a name and returned. */
#ifndef ENGINE_CORE_STATE_H
#define ENGINE_CORE_STATE_H

#include "engine/core/grid.h"
#include "engine/core/memory.h"
#include "engine/core/team.h"

enum { MAX_ARRAYS = 64, MAX_SCRATCH = 32, MAX_SLOTS = MAX_ARRAYS + MAX_SCRATCH };

/* A bit for each id. */
typedef uint64_t ArraySet;
#define ARRAY_BIT(id) ((ArraySet)1 << (id))
#define ARRAY_BITS(first, count) ((ARRAY_BIT(count) - 1) << (first))

typedef struct Scratch {
    int slot;
    const char *name; /* that it was borrowed under; NULL while it is free */
} Scratch;

/* A slot is the memory of one array. Giving a scratch array an id only exchanges two slots. */
typedef struct State {
    bool is_in_pieces; /* each slot is an allocation of its own; set it before reserving any */
    int slot_count;
    float *slot_start[MAX_SLOTS]; /* before its padding */
    int block_count;
    float *block[MAX_SLOTS];  /* the allocations, each with one slot or more */
    ptrdiff_t length, origin; /* as in Grid */
    ArraySet reserved;
    int8_t slot[MAX_ARRAYS];
    int scratch_count;
    Scratch scratch[MAX_SCRATCH];
} State;

/* Makes room for the arrays in `ids` and for `scratch_count` scratch arrays, if the state lacks
 * any. None may be borrowed meanwhile. New arrays are zero, and a failure changes nothing. */
flue_status state_reserve(State *state, ArraySet ids, int scratch_count, const Grid *grid,
                          Memory *memory, Team *team);
void state_free(State *state, Memory *memory);

/* Memory for arrays of a grid. On slabs it is sparse, and only this rank's share counts as used. */
flue_status get_memory_for_arrays(const Grid *grid, size_t bytes, Memory *memory, void *pointer);

/* Frees the scratch arrays of a state that is in pieces. None may be borrowed. */
void state_release_scratch(State *state, Memory *memory);

/* On slabs, lets the free scratch arrays take no memory until they are next used. */
void state_discard_scratch(const State *state, const Grid *grid);

/* What this many arrays take in a state that is in pieces. */
uint64_t state_bytes_of_pieces(const Grid *grid, int count);

/* Zeroes an array that the caller has allocated and will free, and makes it the lasting array `id`.
 */
void state_attach(State *state, int id, float *start, const Grid *grid, Team *team);

/* Cell (0, 0, 0) of the array in a slot. */
static inline float *state_slot(const State *state, int slot) {
    return state->slot_start[slot] + state->origin;
}

/* Cell (0, 0, 0) of a lasting array, or NULL if it has not been reserved. */
static inline float *state_array(const State *state, int id) {
    return state->reserved & ARRAY_BIT(id) ? state_slot(state, state->slot[id]) : NULL;
}

/* Lends an array, which may hold anything. It is never NULL: to borrow more than was reserved is a
 * bug, and stops the program with the names of all that is out. */
float *scratch_borrow(State *state, const char *name);

/* Stages that use the array may still be waiting in the chain, since those of its next borrower
 * will come after them. Returning NULL does nothing. */
void scratch_return(State *state, const float *array);

/* Makes a borrowed array the lasting array `id`, and returns that one's old memory in its place. */
void scratch_keep_as(State *state, const float *array, int id);

#endif
