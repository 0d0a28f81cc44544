/* The start of a step: what each particle is made of, and who its neighbours are. */
#include "engine/core/numbers.h"
#include "engine/sph/stages.h"

/* Viscosities and tensions are kept within this in the step's units, so that products of them are
 * still floats. It is far more than a step can resolve. */
#define LARGEST_PROPERTY 1e12

typedef struct Properties {
    float material[2], skin[2]; /* as in the pairs of those names */
} Properties;

typedef struct Linking {
    const SphStep *step;
    SphPackArgs pack;
    SphLinkArgs link;
    Properties properties[FLUE_MAX_LIQUIDS];
} Linking;

static Properties properties_of(const SphStep *step, int number) {
    const flue_liquid *liquid = &step->liquids->material[number];
    const double dt = (double)step->dt, spacing = (double)step->spacing;
    const double mass = (double)liquid->density / (double)step->liquids->material[0].density;
    const double viscosity = mass * (double)liquid->viscosity * dt / (spacing * spacing);
    const double tension = (double)liquid->surface_tension / (double)liquid->density * dt * dt /
                           (spacing * spacing * spacing);
    return (Properties){.material = {(float)mass, (float)MIN(viscosity, LARGEST_PROPERTY)},
                        .skin = {(float)number, (float)MIN(tension, 1)}};
}

/* The lanes past the last particle get the first liquid's, so that they too have a mass. */
static void fill_properties(const Linking *linking, const Span *span) {
    const Sph *sph = linking->step->sph;
    const float *liquid = linking->step->liquids->particles.array[PARTICLE_LIQUID];
    for (int k = 0; k < SPH_BLOCK; k++) {
        const ptrdiff_t particle = span->start + k;
        const Properties *own =
            &linking->properties[liquid && k < span->width ? (int)liquid[particle] : 0];
        for (int half = 0; half < 2 && sph->material.values; half++) {
            sph->material.values[2 * particle + half] = own->material[half];
        }
        for (int half = 0; half < 2 && sph->skin.values; half++) {
            sph->skin.values[2 * particle + half] = own->skin[half];
        }
    }
}

static void link_block(const void *args, const Span *span) {
    const Linking *linking = args;
    const SphStep *step = linking->step;
    step->kernels->sph_pack(&linking->pack, span);
    step->kernels->sph_link(&linking->link, span);
    if (step->sph->material.values || step->sph->skin.values) {
        fill_properties(linking, span);
    }
}

void link_particles(const SphStep *step) {
    const Sph *sph = step->sph;
    const Liquids *liquids = step->liquids;
    const SortedParticles particles = sorted_particles(liquids);
    Linking linking = {
        .step = step,
        .pack = {.particles = particles,
                 .old_pressure = liquids->particles.array[PARTICLE_PRESSURE],
                 .velocity_scale = step->dt / step->spacing,
                 .pressure_scale = WARM_START / pressure_unit(step),
                 .position = sph->position,
                 .velocity = sph->velocity,
                 .pressure = sph->pressure},
        .link = {.particles = particles,
                 .links = sph->links,
                 .walls = sph->walls,
                 .meet_walls = meet_walls,
                 .context = step,
                 .solid_distance = field_array(liquids->domain, FIELD_SOLID_DISTANCE)}};
    for (int number = 0; number < liquids->count; number++) {
        linking.properties[number] = properties_of(step, number);
    }
    run_on_blocks(liquids, link_block, &linking);
}
