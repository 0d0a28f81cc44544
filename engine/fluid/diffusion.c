/* Viscosity and diffusion: dq/dt = nu L q, by the theta method.
 *
 * Theta is 1/2 (Crank-Nicolson, second order) for short steps, and rises towards 1 (backward Euler)
 * so that no ripple ever changes sign: the carried pressure would chase one that did, and grow.
 * The implicit system's spectrum is known, so Chebyshev iteration solves it in a number of sweeps
 * fixed in advance, with no reductions; and being a polynomial in L, it conserves the total. */
#include "engine/fluid/diffusion.h"

#include <math.h>

#define ERROR_LEFT 1e-4 /* of the change that a step makes */

static void diffuse(flue_sim *sim, int role, float diffusivity, float dt) {
    const Grid *grid = &sim->grid;
    const Output field = output_of(sim, role);
    if (!field.values || diffusivity == 0) {
        return;
    }
    const Box box = box_of(sim, role);
    const double longest = MAX(MAX(grid->cells[0], grid->cells[1]), grid->cells[2]);
    const double h = (double)sim->cell_size;
    /* Beyond this bound one step evens out the whole grid anyway. */
    const double alpha = MIN((double)diffusivity * (double)dt / (h * h), 100 * longest * longest);
    const double theta = MAX(0.5, 1 - 1 / (6 * grid->dim * alpha));
    const double spread = 2 * grid->dim * theta * alpha, middle = 1 + spread;

    DiffuseArgs args = {.rhs = field.values,
                        .current = field.values,
                        .alpha = (float)(theta * alpha),
                        .step = (float)(1 / middle),
                        .stagger = role < DENSITY ? role : CENTERS,
                        .solids = solids_of(sim)};
    const BlendArgs copy = {
        array_of(sim, SCRATCH + 1), field.values, NULL, 1, 0, -INFINITY, INFINITY};
    RUN(sim, blend, copy, .box = box);
    double ratio =
        spread / middle; /* of successive Chebyshev polynomials; their product is the error */
    double error = 1;
    for (int sweep = 0; error > ERROR_LEFT; sweep++) {
        if (sweep > 0) {
            const double next = 1 / (2 * middle / spread - ratio);
            args.momentum = (float)(next * ratio);
            args.step = (float)(2 * next / spread);
            ratio = next;
        }
        args.next = array_of(sim, SCRATCH + sweep % 2);
        RUN(sim, diffuse, args, .box = box, .reach = 1, .cut_distance = CUT_DISTANCE,
            .out = {{args.next, field.halo}});
        args.current = args.next;
        error *= ratio;
    }
    const bool is_signed = role <= TEMPERATURE && role != DENSITY;
    /* Leaning back by the error keeps the finest ripples from changing sign. */
    const double weight = (1 - error) / theta;
    const BlendArgs finish = {field.values,  args.current,        field.values,
                              (float)weight, (float)(1 - weight), is_signed ? -VALUE_LIMIT : 0,
                              VALUE_LIMIT};
    RUN(sim, blend, finish, .box = box, .out = {field});
}

void diffuse_scalars(flue_sim *sim, float dt) {
    sim->runtime.chain.timer = FLUE_STAGE_DIFFUSE;
    diffuse(sim, TEMPERATURE, sim->settings.heat_diffusion, dt);
    diffuse(sim, DENSITY, sim->settings.density_diffusion, dt);
    for (int c = 0; c < 3; c++) {
        diffuse(sim, COLOR + c, sim->settings.density_diffusion, dt);
    }
}

void diffuse_velocity(flue_sim *sim, float dt) {
    sim->runtime.chain.timer = FLUE_STAGE_DIFFUSE;
    for (int c = 0; c < sim->grid.dim; c++) {
        diffuse(sim, VELOCITY + c, sim->settings.viscosity, dt);
    }
}
