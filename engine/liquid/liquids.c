#include "engine/liquid/liquids.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/surface.h"

FieldSet liquid_fields(const Liquids *liquids) {
    const FieldSet shared = FIELD_BIT(FIELD_LIQUID) | FIELD_BIT(FIELD_LIQUID_DISTANCE) |
                            FIELD_BIT(FIELD_LIQUID_PRESSURE) | FIELD_BIT(FIELD_FOAM);
    return shared | (liquids->count > 1 ? FIELD_BITS(FIELD_LEVEL_SET, liquids->count) : 0);
}

static ParticleArrays needed_arrays(const Liquids *liquids) {
    const int dim = liquids_dim(liquids);
    ParticleArrays arrays = PARTICLE_BITS(PARTICLE_POSITION, dim) |
                            PARTICLE_BITS(PARTICLE_VELOCITY, dim) | PARTICLE_BITS(PARTICLE_FOAM, 1);
    if (liquids->count > 1) {
        arrays |= PARTICLE_BITS(PARTICLE_LIQUID, 1);
    }
    if (liquids->settings->liquid_method == FLUE_LIQUIDS_SPH) {
        arrays |= PARTICLE_BITS(PARTICLE_PRESSURE, 1);
    }
    for (int number = 0; number < liquids->count; number++) {
        const bool is_elastic = liquids->material[number].elasticity > 0;
        arrays |= is_elastic ? PARTICLE_BITS(PARTICLE_STRAIN, dim * (dim + 1) / 2) : 0;
    }
    return arrays;
}

int tap_particle_limit(const Liquids *liquids) {
    const Grid *grid = &liquids->domain->grid;
    const double when_full = box_volume(grid_box(grid)) * particles_per_cell(grid->dim);
    return (int)MIN(when_full, (double)liquids->settings->max_particles);
}

flue_status liquids_reserve(Liquids *liquids, int capacity) {
    TRY(particles_reserve(&liquids->particles, needed_arrays(liquids), capacity,
                          &liquids->domain->runtime->memory));
    return surface_reserve(liquids);
}

void liquids_free(Liquids *liquids, Memory *memory) {
    surface_free(liquids);
    particles_free(&liquids->particles, memory);
}

void liquids_catch_up(Liquids *liquids) {
    sort_particles(liquids);
    build_surface(liquids);
}
