/* Neighbours and densities. A block does both at once, while its links are in the cache. */
#include "engine/sph/boundaries.h"
#include "engine/sph/stages.h"

/* Particles that are more compressed, as FLIP or a tap may leave them, part no faster than this. */
#define DEEPEST_COMPRESSION 0.1f

/* Particles under pressure resist a shear, like a weak solid, since their forces differ a little
 * with direction. With none of that cancelled, a tank sloshes 4% too fast. With all, it never
 * settles, and in 3D it does not with three quarters. */
#define SHEAR_CANCELLED(dim) ((dim) == 2 ? 0.75f : 0.6f)

/* The viscosity that damps noise, over the spacing and the flow's speed. */
#define SMOOTHING 0.02f

typedef struct Linking {
    const SphKernels *kernels;
    SphLinkArgs link;
    SphDensityArgs density;
} Linking;

static SphLinkArgs link_args(const SphStep *step) {
    const Sph *sph = step->sph;
    const Liquids *liquids = step->liquids;
    return (SphLinkArgs){.particles = sorted_particles(liquids),
                         .links = sph->links,
                         .walls = sph->walls,
                         .meet_walls = meet_walls,
                         .context = step,
                         .reach = sph->reach,
                         .solid_distance = field_array(liquids->domain, FIELD_SOLID_DISTANCE)};
}

static SphDensityArgs density_args(const SphStep *step) {
    const Sph *sph = step->sph;
    const flue_settings *settings = step->liquids->settings;
    return (SphDensityArgs){.links = sph->links,
                            .walls = sph->walls,
                            .position = sph->position,
                            .velocity = sph->velocity,
                            .pressure = sph->pressure,
                            .material = masses_of(step),
                            .per_spacing = 1 / step->spacing,
                            .fall = settings->liquid_gravity * step->dt * step->dt / step->spacing,
                            .smoothing = SMOOTHING * settings->liquid_smoothing * step->flow_speed,
                            .push_rate = PUSH_RATE,
                            .deepest = DEEPEST_COMPRESSION,
                            .skin = step->features.has_tension ? sph->skin : (Pairs){0},
                            .pressure_weight = 1 / WARM_START,
                            .shear_weight = SHEAR_CANCELLED(liquids_dim(step->liquids)),
                            .shear = sph->shear,
                            .own_gradient = EACH_AXIS_OF(sph->own_gradient),
                            .bias = sph->bias,
                            .step_size = sph->step_size,
                            .virial = sph->virial,
                            .predicted = EACH_AXIS_OF(sph->predicted),
                            .compression = sph->block_values};
}

static void link_block(const void *context, const Span *span) {
    const Linking *linking = context;
    linking->kernels->sph_link(&linking->link, span);
    linking->kernels->sph_density(&linking->density, span);
}

double find_densities(SphStep *step) {
    const Liquids *liquids = step->liquids;
    const Linking linking = {
        .kernels = step->kernels, .link = link_args(step), .density = density_args(step)};
    run_on_blocks(liquids, link_block, &linking);
    step->reach = (int)largest_of_blocks(liquids, step->sph->reach);
    double total = 0;
    for (int block = 0; block < block_count(liquids); block++) {
        total += (double)step->sph->block_values[block];
    }
    return total / liquids->particles.count;
}
