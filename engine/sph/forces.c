/* Surface tension, vorticity confinement and viscosity. The kernels have the equations. */
#include "engine/core/numbers.h"
#include "engine/sph/stages.h"

#include <math.h>

/* Of the surface's normals. With two, their noise keeps a drop boiling. */
enum { SMOOTHING_PASSES = 4 };

/* Confinement adds at most this much of the curl in a step. More would only make noise. */
#define MOST_CONFINEMENT 0.5f

/* Times the root of the condition number, the iterations that leave 2% of viscosity's change. */
#define ITERATIONS_PER_ROOT 2.3f

/* Viscosity is cut to keep the condition number near this, which takes about 150 iterations. */
#define MOST_STIFFNESS 4096.0f

/* The part of the old pressure that acts before viscosity. With none, the walls' drag would see a
 * liquid at rest as falling, and stir it. With all, noise in the pressure makes honey swell. */
#define EARLY_PRESSURE 0.85f

void add_surface_tension(const SphStep *step) {
    const Sph *sph = step->sph;
    SphTensionArgs args = {.links = sph->links,
                           .walls = sph->walls,
                           .skin = sph->skin,
                           .position = sph->position,
                           .per_spacing = 1 / step->spacing,

                           .new_normals = sph->spare[0],
                           .predicted = EACH_AXIS_OF(sph->predicted)};
    run_on_blocks(step->liquids, step->kernels->sph_normals, &args);
    for (int pass = 1; pass <= SMOOTHING_PASSES; pass++) {
        args.normals = args.new_normals;
        args.new_normals = sph->spare[pass % 2];
        run_on_blocks(step->liquids, step->kernels->sph_smooth_normals, &args);
    }
    args.normals = args.new_normals;
    run_on_blocks(step->liquids, step->kernels->sph_tension, &args);
}

/* As for the air, the force is the setting times the size of a cell, times the curl. */
void confine_vorticity(const SphStep *step) {
    const Sph *sph = step->sph;
    const float strength = step->liquids->settings->liquid_confinement * step->dt * SPH_SUPPORT;
    const SphCurlArgs args = {.links = sph->links,
                              .velocity = sph->velocity,
                              .curl = sph->spare[0],
                              .strength = MIN(strength, MOST_CONFINEMENT),
                              .predicted = EACH_AXIS_OF(sph->predicted)};
    run_on_blocks(step->liquids, step->kernels->sph_curl, &args);
    run_on_blocks(step->liquids, step->kernels->sph_confine, &args);
}

/* Returns a bound on the eigenvalues of friction over mass. */
static float find_friction(const SphStep *step) {
    const Sph *sph = step->sph;
    const SphFrictionArgs args = {.links = sph->links,
                                  .walls = sph->walls,
                                  .position = sph->position,
                                  .material = sph->material,
                                  .per_spacing = 1 / step->spacing,
                                  .stiffness = sph->block_values};
    run_on_blocks(step->liquids, step->kernels->sph_friction, &args);
    return largest_of_blocks(step->liquids, sph->block_values);
}

/* Chebyshev's iteration, for eigenvalues from 1 to 1 + stiffness. It needs no sums over the
 * particles, and however early it stops, it keeps momentum and adds no energy. */
bool add_viscosity(const SphStep *step) {
    const Sph *sph = step->sph;
    const float full_stiffness = find_friction(step);
    const float stiffness = MIN(full_stiffness, MOST_STIFFNESS);
    const float center = 1 + stiffness / 2, spread = stiffness / 2 / center;
    const int iterations = (int)(ITERATIONS_PER_ROOT * sqrtf(stiffness)) + 1;
    apply_old_pressure(step, EARLY_PRESSURE);
    SphShearArgs args = {.links = sph->links,
                         .walls = sph->walls,
                         .material = sph->material,
                         .inviscid = sph->velocity,
                         .latest = sph->velocity,
                         .viscosity_scale = MOST_STIFFNESS / MAX(full_stiffness, MOST_STIFFNESS)};
    float weight = 2;
    for (int k = 0; k < iterations; k++) {
        weight = k == 0 ? weight : 1 / (1 - weight * spread * spread / 4);
        args.momentum = k == 0 ? 0 : weight - 1;
        args.gain = (k == 0 ? 1 : weight) / center;
        args.next = sph->spare[k % 2];
        for (int axis = 0; axis < 3 && k == iterations - 1; axis++) {
            args.predicted[axis] = sph->predicted[axis];
        }
        run_on_blocks(step->liquids, step->kernels->sph_shear, &args);
        args.before = args.latest;
        args.latest = args.next;
    }
    return full_stiffness <= MOST_STIFFNESS;
}
