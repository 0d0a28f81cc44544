/* Inside each liquid the pressure is higher by its tension times the curvature of its level set.
 * Between two liquids both jumps count, so the tension there is the sum of theirs.
 *
 * The jump is a ghost-fluid one (Kang, Fedkiw and Liu, 2000). It pushes a face with the coefficient
 * that the pressure has there, so a surface of even curvature is balanced exactly. */
#include "engine/flip/surface_tension.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/level_sets.h"

#include <math.h>

/* Particles leave a level set rough. With one pass the curvature's noise is nearly twice as large,
 * and with more, ripples of several cells go unseen. */
enum { SMOOTHING_PASSES = 2 };

/* In cells squared, along each axis. */
#define VARIANCE_OF_PASS 0.5f

/* Cells round the particles' box that can lie next to a surface. */
enum { CURVATURE_MARGIN = 2 };

/* Times sqrt(density h^3 / tension). Brackbill, Kothe and Zemach (1992) need 0.28, but the
 * smoothing slows the shortest ripples. */
#define LONGEST_CAPILLARY_STEP 0.5

int surface_tension_scratch(const Liquids *liquids) {
    return stiffest_surface(liquids) > 0 ? 1 : 0;
}

double longest_capillary_step(const Liquids *liquids) {
    const double h = (double)liquids->domain->cell_size;
    const double stiffest = (double)stiffest_surface(liquids);
    return stiffest > 0 ? LONGEST_CAPILLARY_STEP * sqrt(h * h * h / stiffest) : HUGE_VAL;
}

/* Returns a borrowed array. */
static float *find_curvature(const Substep *step, const float *level_set) {
    Domain *domain = step->domain;
    float *const arrays[2] = {scratch_borrow(&domain->state, "smooth level set"),
                              scratch_borrow(&domain->state, "smooth level set")};
    CurvatureArgs args = {.in = level_set, .out = arrays[0]};
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        const int margin = CURVATURE_MARGIN + SMOOTHING_PASSES - pass;
        RUN(domain, flip->smooth_level_set, args, .box = cells_near_liquid(step->liquids, margin),
            .reach = 1, .out = {{.values = args.out, .halo = &domain->boundary.zero_gradient}});
        args = (CurvatureArgs){.in = args.out, .out = arrays[(pass + 1) % 2]};
    }
    args.level_set = level_set;
    args.variance = VARIANCE_OF_PASS * SMOOTHING_PASSES;
    RUN(domain, flip->curvature, args, .box = cells_near_liquid(step->liquids, CURVATURE_MARGIN),
        .reach = 1, .out = {{.values = args.out, .halo = &domain->boundary.zero_gradient}});
    scratch_return(&domain->state, args.in);
    return args.out;
}

/* `tension` is in N/m. */
static void pull_surface(const Substep *step, const float *level_set, float tension) {
    Domain *domain = step->domain;
    const float h = domain->cell_size;
    const float *curvature = find_curvature(step, level_set);
    const Box cells = cells_near_liquid(step->liquids, CURVATURE_MARGIN);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const JumpArgs args = {.curvature = {.potential = curvature,
                                             .coefficient = step->coefficient[axis],
                                             .axis = axis,
                                             .solids = domain_solids(domain)},
                               .level_set = level_set,
                               .speed = tension * step->dt / (step->reference_density * h * h),
                               .velocity = grid_velocity(step, axis).values};
        RUN(domain, flip->pressure_jump, args,
            .box = box_intersection(nodes_of_cells(cells, axis), free_faces_of(step, axis)),
            .reach = 1, .is_independent = axis > 0, .cut_distance = CUT_DISTANCE);
    }
    scratch_return(&domain->state, curvature);
}

/* If the limit on substeps makes a step too long, the tension is weakened to what it can carry. */
void add_pressure_jumps(const Substep *step) {
    const Liquids *liquids = step->liquids;
    const double allowed = MIN(longest_capillary_step(liquids) / (double)step->dt, 1);
    const LevelSets sets = level_sets_of(liquids);
    for (int number = 0; number < liquids->count; number++) {
        const float tension = liquids->material[number].surface_tension;
        if (tension > 0) {
            pull_surface(step, sets.distance[number], tension * (float)(allowed * allowed));
        }
    }
}
