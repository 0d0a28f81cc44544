/* The step of FLIP (Brackbill and Ruppel, 1986; Zhu and Bridson, 2005). docs/water_method.md has
 * the equations. */
#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/flip/densities.h"
#include "engine/flip/elasticity.h"
#include "engine/flip/flip.h"
#include "engine/flip/pressure.h"
#include "engine/flip/surface_tension.h"
#include "engine/flip/transfers.h"
#include "engine/flip/viscosity.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/pushing.h"
#include "engine/liquid/surface.h"
#include "engine/liquid/taps.h"

#include <math.h>

/* The grid's velocity is extended far enough for steps of this many cells. */
#define LARGEST_CFL 5.0f

/* The surface moves explicitly, so its shortest waves grow in steps much longer than this many
 * times sqrt(h / g). */
#define LONGEST_WAVE_STEP 1.0

struct Flip {
    FreeSurfaceSolver *solver;
};

/* In m/s, of the largest component. */
static float top_grid_speed(const Liquids *liquids) {
    const Domain *domain = liquids->domain;
    const Box cells = cells_near_liquid(liquids, SURFACE_MARGIN);
    float speed = 0;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const int field = liquid_velocity_field(liquids) + axis;
        const Box faces = box_intersection(nodes_of_cells(cells, axis), field_nodes(domain, field));
        const ReduceArgs args = {.a = field_array(domain, field), .row_sums = domain->row_sums};
        RUN(domain, flip->largest_magnitude, args, .box = faces,
            .side_output = row_results(&domain->grid, domain->row_sums));
        domain_finish(domain);
        speed = fmaxf(speed, rows_largest(&domain->grid, faces, domain->row_sums));
    }
    return speed;
}

/* Gives the particles, and the grid, what all forces add to their velocity in step.dt. */
static void accelerate(Substep step) {
    sort_particles(step.liquids);
    push_particles(step.liquids, step.time, step.dt);
    step.cells = cells_near_liquid(step.liquids, SURFACE_MARGIN);
    step.density = build_surface_and_density(step.liquids);
    transfer_to_grid_and_fall(&step);
    build_operator(&step);
    add_pressure_jumps(&step);
    project_liquid(&step);
    if (resists_shear(step.liquids)) {
        apply_stresses(&step);
        project_again(&step);
        advance_strain(&step);
    }
    find_drift(&step);
    transfer_to_particles(&step);
}

/* A leapfrog: the velocities are half a step ahead of the positions. */
void flip_step(Flip *flip, Liquids *liquids, LiquidStep time, flue_stats *stats) {
    const Substep step = {.liquids = liquids,
                          .domain = liquids->domain,
                          .solver = flip->solver,
                          .stats = stats,
                          .time = time.time,
                          .dt = time.dt,
                          .top_speed = top_grid_speed(liquids),
                          .reference_density = largest_density(liquids)};
    if (time.time == 0) {
        Substep first_half = step;
        first_half.dt /= 2;
        accelerate(first_half);
    }
    advect_particles(&step);
    run_taps_and_drains(liquids, time, stats);
    accelerate(step);
    stats->liquid_steps++;
    stats->cfl = fmax(stats->cfl, (double)(step.top_speed * step.dt / step.domain->cell_size));
}

double flip_longest_step(const Liquids *liquids) {
    const double h = (double)liquids->domain->cell_size;
    const double gravity = fabs((double)liquids->settings->liquid_gravity);
    const double speed = (double)top_grid_speed(liquids);
    const double furthest = (double)MIN(liquids->settings->max_cfl, LARGEST_CFL) * h;
    const double for_flow = speed > 0 && furthest > 0 ? furthest / speed : HUGE_VAL;
    const double for_waves = gravity > 0 ? LONGEST_WAVE_STEP * sqrt(h / gravity) : HUGE_VAL;
    return fmin(MIN(for_flow, for_waves),
                fmin(longest_capillary_step(liquids), longest_elastic_step(liquids)));
}

/* The density, and then the outflow or the drift, are out along with two arrays for each axis. */
static int scratch_count(const Liquids *liquids) {
    const int out = 1 + 2 * liquids_dim(liquids);
    const int plain = out + 1 + MAX((int)FREE_SURFACE_SCRATCH, (int)HAND_OVER_SCRATCH);
    return MAX(plain + surface_tension_scratch(liquids),
               out + FREE_SURFACE_KEPT + stress_scratch(liquids));
}

flue_status flip_reserve(Flip **flip, Liquids *liquids) {
    Domain *domain = liquids->domain;
    Runtime *runtime = domain->runtime;
    TRY(domain_reserve(domain, 0, scratch_count(liquids)));
    if (*flip) {
        return FLUE_OK;
    }
    Flip *made = NULL;
    TRY(memory_get_zeroed(&runtime->memory, sizeof *made, &made));
    const flue_status status =
        free_surface_create(&made->solver, runtime, &domain->grid, &domain->state);
    if (status == FLUE_OK) {
        *flip = made;
    } else {
        flip_free(made, &runtime->memory);
    }
    return status;
}

void flip_free(Flip *flip, Memory *memory) {
    if (flip) {
        free_surface_free(flip->solver);
        memory_release(memory, flip);
    }
}
