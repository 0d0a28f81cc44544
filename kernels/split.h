/* The arguments of the kernels of split advection, which moves the fields one axis at a time. */
#ifndef KERNELS_SPLIT_H
#define KERNELS_SPLIT_H

#include "kernels/kernels.h"

/* Nothing moves further than this many cells along an axis in one step. It bounds a buffer. */
enum { MAX_SWEEP_REACH = 256 };

/* A link that is closed has a solid within this many cells of its nodes' cells, with a margin. */
#define CLOSED_LINK_DISTANCE 1.5f

/* The lines of nodes that a sweep runs along. */
typedef struct SweepAxis {
    int axis;
    int nodes; /* that the step computes, from 0 on */
    bool periodic;
    int first, last; /* the nodes that may be read; those beyond repeat them, or wrap round */
    int reach;       /* nothing moves further than this many nodes */
    float dt_over_h;
    Solids solids;
} SweepAxis;

/* ---- Velocity ------------------------------------------------------------------------------- */

/* What the sides do to a stagger's traces. */
typedef struct SweepLimits {
    int stagger;
    float low, high; /* a trace ends between these nodes, which are infinite if nothing stops it */
    /* The ghost of an open side is the wind, which air that is leaving must not feel. */
    bool is_open[2];
} SweepLimits;

typedef struct TraceSpeedArgs {
    SweepAxis along;
    SweepLimits limits;
    const float *velocity[3];
    float
        largest_cross_shift; /* cells by which the correction for the splitting may move a trace */
    float *speed;            /* m/s, on the faces across the axis */
} TraceSpeedArgs;

typedef struct SweepArgs {
    SweepAxis along;
    SweepLimits limits;
    const float *speed;
    const float *in;
    float *out;
} SweepArgs;

/* ---- Scalars -------------------------------------------------------------------------------- */

/* A row is cut into at most 64 equal blocks, and this has a bit for each. The kernels choose the
 * blocks' length. Outside them, only the difference between zero and other values has a meaning. */
typedef uint64_t BlockMask;

/* The fields that move together, and the air that carries them. */
typedef struct Cargo {
    int count; /* of fields */
    int cells; /* in a row */
    float *field[MAX_BATCH];
    float *air; /* in each cell, in cell volumes; after the last sweep, its share of the repair */
    BlockMask *occupied; /* for each row, the blocks outside which all fields are zero */
} Cargo;

/* What passes the faces across one axis in a step. */
typedef struct Fluxes {
    float *air; /* in cell volumes */
    float *field[MAX_BATCH];
    BlockMask *crossed; /* for each row; in other blocks, the fields' fluxes are zero and unset */
    int row_stride;     /* from one row's entry to that of the next row along the axis */
} Fluxes;

typedef struct LoadAirArgs {
    Cargo cargo;
    const float *flame;        /* or NULL */
    float swelling;            /* volumes gained in this step, per unit of flame */
    bool is_amount[MAX_BATCH]; /* the field is stored per volume, and not per unit of air */
    bool concentrates;         /* air that shrinks leaves its amounts behind */
} LoadAirArgs;

typedef struct FluxArgs {
    Cargo cargo;
    Fluxes fluxes;
    SweepAxis along;
    const float *velocity;
    bool is_fed[2]; /* some field enters through the low or the high side */
} FluxArgs;

/* For each field and row. They add up over the sweeps. */
typedef struct Ledger {
    float *missing[MAX_BATCH]; /* the amount that the stored values lack */
    float *weight[MAX_BATCH];  /* the amount that a repair with a gain of 1 adds */
} Ledger;

typedef struct UpdateArgs {
    Cargo cargo;
    Fluxes fluxes;
    Ledger ledger; /* NULL for a field that is not an amount */
    int axis;
    float decay_factor[MAX_BATCH]; /* applied in the last sweep */
    bool is_signed[MAX_BATCH];
    bool is_last; /* of the sweeps */
} UpdateArgs;

typedef struct RepairArgs {
    Cargo cargo;
    float gain[MAX_BATCH]; /* from -1 to 1; a value is scaled by 1 + gain times its share */
} RepairArgs;

#endif
