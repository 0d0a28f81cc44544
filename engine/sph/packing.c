/* The start of a step: each particle's state and what it is made of, in the step's units. */
#include "engine/core/numbers.h"
#include "engine/sph/stages.h"

/* Viscosities and tensions are kept within this in the step's units, so that products of them are
 * still floats. It is far more than a step can resolve. */
#define LARGEST_PROPERTY 1e12

typedef struct Properties {
    float material[2], skin[2]; /* as in the pairs of those names */
} Properties;

typedef struct Packing {
    const SphStep *step;
    SphPackArgs pack;
    Properties properties[FLUE_MAX_LIQUIDS];
} Packing;

static Properties properties_of(const SphStep *step, int number) {
    const flue_liquid *liquid = &step->liquids->material[number];
    const double dt = (double)step->dt, spacing = (double)step->spacing;
    const double density = (double)simulated_density(step->liquids, number);
    const double mass = density / (double)simulated_density(step->liquids, 0);
    const double viscosity = mass * (double)liquid->viscosity * dt / (spacing * spacing);
    const double tension =
        (double)liquid->surface_tension / density * dt * dt / (spacing * spacing * spacing);
    return (Properties){.material = {(float)mass, (float)MIN(viscosity, LARGEST_PROPERTY)},
                        .skin = {(float)number, (float)MIN(tension, 1)}};
}

/* The lanes past the last particle get the first liquid's, so that they too have a mass. */
static void fill_properties(const Packing *packing, const Span *span) {
    const Sph *sph = packing->step->sph;
    const float *liquid = packing->step->liquids->particles.array[PARTICLE_LIQUID];
    for (int k = 0; k < SPH_BLOCK; k++) {
        const ptrdiff_t particle = span->start + k;
        const Properties *own =
            &packing->properties[liquid && k < span->width ? (int)liquid[particle] : 0];
        for (int half = 0; half < 2 && sph->material.values; half++) {
            sph->material.values[2 * particle + half] = own->material[half];
        }
        for (int half = 0; half < 2 && sph->skin.values; half++) {
            sph->skin.values[2 * particle + half] = own->skin[half];
        }
    }
}

static void pack_block(const void *args, const Span *span) {
    const Packing *packing = args;
    const SphStep *step = packing->step;
    step->kernels->sph_pack(&packing->pack, span);
    if (step->sph->material.values || step->sph->skin.values) {
        fill_properties(packing, span);
    }
}

void pack_particles(const SphStep *step) {
    const Sph *sph = step->sph;
    const Liquids *liquids = step->liquids;
    Packing packing = {.step = step,
                       .pack = {.particles = sorted_particles(liquids),
                                .old_pressure = liquids->particles.array[PARTICLE_PRESSURE],
                                .velocity_scale = (1 - step->damping) * step->dt / step->spacing,
                                .pressure_scale = WARM_START / pressure_unit(step),
                                .position = sph->position,
                                .velocity = sph->velocity,
                                .pressure = sph->pressure}};
    for (int number = 0; number < liquids->count; number++) {
        packing.properties[number] = properties_of(step, number);
    }
    run_on_blocks(liquids, pack_block, &packing);
}
