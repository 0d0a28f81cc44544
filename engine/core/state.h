/* State[NUM_ARRAYS][N]: all of a grid's arrays in one allocation, found by role. */
#ifndef ENGINE_CORE_STATE_H
#define ENGINE_CORE_STATE_H

#include "engine/core/grid.h"
#include "engine/core/memory.h"
#include "engine/core/team.h"

enum { MAX_SCRATCH = 18 };

/* A role with three axes or colours is followed by the other two. */
enum {
    VELOCITY,
    DENSITY = VELOCITY + 3,
    TEMPERATURE,
    FUEL,
    COLOR,
    FLAME = COLOR + 3,
    PRESSURE, /* the last step's impulse: its difference across a face is a velocity */
    PAINTED,  /* distance to the painted walls, in cells */
    DISTANCE, /* this and the next three are described by Solids */
    LINKS,
    OPENING,
    SOLID_VELOCITY = OPENING + 3,
    SCRATCH = SOLID_VELOCITY + 3,
    NUM_ARRAYS = SCRATCH + MAX_SCRATCH
};

typedef uint64_t Roles;
#define ROLE(role) ((Roles)1 << (role))
#define ROLES(first, count) ((ROLE(count) - 1) << (first))

typedef struct State {
    float *block;
    ptrdiff_t length, origin;
    Roles roles; /* those that take memory */
    int8_t slot[NUM_ARRAYS];
} State;

/* Cell (0, 0, 0) of a role's array, or NULL if it has none. */
static inline float *state_array(const State *state, int role) {
    return state->roles & ROLE(role)
               ? state->block + state->slot[role] * state->length + state->origin
               : NULL;
}

static inline void state_swap(State *state, int a, int b) {
    const int8_t slot = state->slot[a];
    state->slot[a] = state->slot[b];
    state->slot[b] = slot;
}

/* Regrows the state if it lacks any of `roles`. New arrays are zero. */
flue_status state_require(State *state, Roles roles, const Grid *grid, Memory *memory, Team *team);

#endif
