/* The gas: a domain, and what its step keeps from one frame to the next. */
#ifndef ENGINE_FLUID_GAS_H
#define ENGINE_FLUID_GAS_H

#include "engine/fluid/confinement.h"
#include "engine/fluid/projection.h"
#include "engine/fluid/transport.h"

/* What lets a call reserve rows of solids for one obstacle without looking at all the others. */
typedef struct RowBudget {
    int64_t for_motion;  /* at least as many rows as the obstacles need to move in */
    uint64_t audit_step; /* the gas's steps when that was last exact */
    int calls;           /* since then */
} RowBudget;

typedef struct Gas {
    Domain domain;
    Projection projection;
    TransportRows transport;
    Confinement confinement;
    float *row_burnt; /* the fuel that each row burnt in the latest substep */
    RowBudget row_budget;

    double time;               /* s */
    uint64_t steps;            /* substeps so far */
    float last_dt;             /* s, of the substep that left the pressure; 0 before the first */
    bool pressure_is_impulse;  /* that substep started a jet or an obstacle, or had liquids */
    bool solids_need_emptying; /* their cells may hold smoke, heat or fuel */
    bool needs_projection; /* something outside the step has changed the velocity or the solids */
} Gas;

/* Makes a zeroed gas still, clean air in a window of the lattice. It must not be moved, and must be
 * freed even if this fails. */
flue_status gas_create(Gas *gas, Runtime *runtime, const flue_grid *lattice, Box window,
                       const flue_settings *settings);
void gas_free(Gas *gas);

/* The same, but with no fields and no scratch arrays. */
flue_status gas_create_bare(Gas *gas, Runtime *runtime, const flue_grid *lattice, Box window,
                            const flue_settings *settings);

/* How many scratch arrays a step takes. */
int gas_scratch_count(const Gas *gas, const flue_settings *settings);

/* All that it would have, if `fields` were reserved with these settings. */
FieldSet gas_fields_with(const Gas *gas, FieldSet fields, const flue_settings *settings);

/* Makes room for `fields`, and for all that a step needs with them and these settings. If that
 * gives the gas its first solids, they are built from the objects. */
flue_status gas_reserve(Gas *gas, FieldSet fields, const flue_settings *settings,
                        const Objects *objects);

/* Makes room for `count` more rows near solids, and for all obstacles to move. Call it before a
 * wall is painted. */
flue_status gas_reserve_solid_rows(Gas *gas, const Objects *objects, int count);

/* Makes room for an obstacle, before it joins the objects or replaces the one that has its id. */
flue_status gas_reserve_obstacle(Gas *gas, const Objects *objects, const Object *obstacle);

#endif
