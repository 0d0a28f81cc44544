/* Which arrays a simulation has, and how the engine's parts find them. */
#include "engine/sim.h"

#include "engine/fluid/advection.h"
#include "engine/objects/solids.h"
#include "engine/poisson/solve.h"

Solids solids_of(const flue_sim *sim) {
    Solids solids = {.distance = array_of(sim, DISTANCE),
                     .links = (const int32_t *)array_of(sim, LINKS)};
    for (int axis = 0; axis < 3; axis++) {
        solids.open[axis] = array_of(sim, OPENING + axis);
        solids.velocity[axis] = array_of(sim, SOLID_VELOCITY + axis);
    }
    return solids;
}

Output output_of(const flue_sim *sim, int role) {
    const Boundary *boundary = &sim->boundary;
    const Halo *halo = role < DENSITY        ? &boundary->velocity[role]
                       : role == TEMPERATURE ? &boundary->temperature
                       : role == FUEL        ? &boundary->fuel
                       : role < FLAME        ? &boundary->smoke
                       : role == PRESSURE    ? &boundary->pressure
                                             : &boundary->continued;
    return (Output){array_of(sim, role), halo};
}

Box box_of(const flue_sim *sim, int role) {
    return sim->boundary.nodes[role < DENSITY ? role : CENTERS];
}

void refresh_ghosts(flue_sim *sim, Box box, Output output) {
    const Stage stage = {.name = "halo", .grid = &sim->grid, .box = box, .out = {output}};
    chain_add(&sim->runtime.chain, &stage, NULL, 0);
}

typedef struct Errand {
    flue_sim *sim;
    void (*job)(flue_sim *sim, void *context);
    void *context;
} Errand;

static void run_errand(void *context) {
    const Errand *errand = context;
    errand->job(errand->sim, errand->context);
}

void sim_run(flue_sim *sim, double cells, void job(flue_sim *sim, void *context), void *context) {
    Errand errand = {sim, job, context};
    runtime_run(&sim->runtime, cells, run_errand, &errand);
}

static Roles with_companions(const flue_sim *sim, Roles roles, const flue_settings *settings) {
    const int dim = sim->grid.dim;
    roles |= sim->state.reserved | ROLES(VELOCITY, dim) | ROLE(DENSITY) | ROLE(PRESSURE);
    if (roles & ROLES(COLOR, 3)) {
        roles |= ROLES(COLOR, 3);
    }
    if (roles & ROLE(FUEL) && settings->burn_rate > 0) {
        roles |= ROLE(TEMPERATURE) | ROLE(FLAME);
        roles |= settings->soot > 0 && !is_white(settings->soot_color) ? ROLES(COLOR, 3) : 0;
    }
    int scratch = advection_scratch(dim, roles, settings);
    if (roles & (ROLE(PAINTED) | ROLE(DISTANCE))) {
        roles |= ROLE(DISTANCE) | ROLE(LINKS) | ROLES(OPENING, dim) | ROLES(SOLID_VELOCITY, dim);
    }
    return roles | ROLES(SCRATCH, scratch);
}

/* Gives the new arrays that do not start at zero their first values. */
static void start_arrays(flue_sim *sim, void *context) {
    const Roles fresh = *(const Roles *)context;
    const Box cells = grid_box(&sim->grid);
    for (int role = 0; role <= PAINTED; role++) {
        const Output out = output_of(sim, role);
        if (!(fresh & ROLE(role))) {
            continue;
        }
        if (role == PAINTED) {
            const FillArgs args = {out.values, SOLID_BAND};
            RUN(sim, fill, args, .box = cells);
        } else if (role >= COLOR && role < FLAME) { /* the smoke so far is white */
            const BlendArgs args = {out.values, array_of(sim, DENSITY), NULL, 1, 0, 0, VALUE_LIMIT};
            RUN(sim, blend, args, .box = cells, .out = {out});
        } else {
            refresh_ghosts(sim, box_of(sim, role), out);
        }
    }
    if (fresh & ROLE(DISTANCE)) {
        solids_rebuild(sim, cells);
    }
}

flue_status sim_reserve(flue_sim *sim, Roles roles, const flue_settings *settings) {
    roles = with_companions(sim, roles, settings);
    Roles fresh = roles & ~sim->state.reserved;
    if (fresh & ROLE(DISTANCE)) {
        TRY(poisson_operator_reserve(&sim->poisson, POISSON_COEFFICIENTS));
        TRY(regions_reserve(sim, true));
    }
    float *rows = NULL;
    TRY(fresh & ROLE(DISTANCE)
            ? memory_get_zeroed(&sim->runtime.memory, sizeof(float) * (size_t)sim->grid.row_count,
                                &rows)
            : FLUE_OK);
    const flue_status status =
        state_reserve(&sim->state, roles,
                      2 + MAX(1, poisson_scratch_count(settings->pressure, roles & ROLE(DISTANCE))),
                      &sim->grid, &sim->runtime.memory, &sim->runtime.team);
    if (status != FLUE_OK) {
        memory_release(&sim->runtime.memory, rows);
        return status;
    }
    sim->row_distance = rows ? rows : sim->row_distance;
    if (fresh) {
        sim_run(sim, box_volume(grid_box(&sim->grid)), start_arrays, &fresh);
    }
    return FLUE_OK;
}
