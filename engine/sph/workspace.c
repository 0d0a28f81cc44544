#include "engine/sph/workspace.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/sizes.h"

#include <string.h>

enum { CACHE_LINE = 64 };

/* A light particle among heavy ones needs steps that are shorter by the root of this. */
#define LARGEST_DENSITY_RATIO 16.0f

/* Each moves the same part of the way to the densest, so they keep their order. */
float simulated_density(const Liquids *liquids, int number) {
    const float own = liquids->material[number].density;
    float lightest = own, densest = own;
    for (int other = 0; other < liquids->count; other++) {
        lightest = MIN(lightest, liquids->material[other].density);
        densest = MAX(densest, liquids->material[other].density);
    }
    const float lack = densest / LARGEST_DENSITY_RATIO - lightest;
    return lack > 0 ? own + lack * ((densest - own) / (densest - lightest)) : own;
}

SphFeatures features_of(const Liquids *liquids) {
    SphFeatures features = {.has_confinement = liquids->settings->liquid_confinement > 0};
    for (int number = 0; number < liquids->count; number++) {
        const flue_liquid *liquid = &liquids->material[number];
        features.has_masses |= liquid->density != liquids->material[0].density;
        features.has_viscosity |= liquid->viscosity > 0;
        features.has_tension |= liquid->surface_tension > 0;
    }
    return features;
}

SortedParticles sorted_particles(const Liquids *liquids) {
    float *const *array = liquids->particles.array;
    return (SortedParticles){.position = EACH_AXIS_OF(array + PARTICLE_POSITION),
                             .velocity = EACH_AXIS_OF(array + PARTICLE_VELOCITY),
                             .cell_start = liquids->bins.start,
                             .cells = EACH_AXIS_OF(liquids->domain->grid.cells),
                             .per_spacing = 1 / particle_spacing(liquids)};
}

/* ---- Memory --------------------------------------------------------------------------------- */

/* Hands out the parts of one block. With no block, it only adds up their sizes. */
typedef struct Layout {
    char *block;
    uint64_t bytes;
    size_t particles; /* that each array has room for: a whole number of blocks */
    int dim;
} Layout;

/* The extra line keeps arrays whose size is a power of two out of each other's cache sets. */
static void *take_bytes(Layout *layout, uint64_t bytes) {
    void *part = layout->block ? layout->block + layout->bytes : NULL;
    layout->bytes += (bytes / CACHE_LINE + 1) * CACHE_LINE;
    return part;
}

static void *take_array(Layout *layout, int per_particle) {
    return take_bytes(layout, layout->particles * (uint64_t)per_particle * sizeof(float));
}

static void take_vectors(Layout *layout, float *arrays[3]) {
    for (int axis = 0; axis < layout->dim; axis++) {
        arrays[axis] = take_array(layout, 1);
    }
}

static Pairs take_pairs(Layout *layout, int planes) {
    return (Pairs){.values = take_array(layout, 2 * planes),
                   .plane = 2 * (ptrdiff_t)layout->particles};
}

static void lay_out_features(Sph *sph, Layout *layout) {
    const SphFeatures features = sph->room_for;
    const int planes = layout->dim - 1;
    if (features.has_masses || features.has_viscosity) {
        sph->material = take_pairs(layout, 1);
    }
    if (features.has_viscosity) {
        sph->links.friction = take_array(layout, MAX_NEIGHBORS(layout->dim));
        sph->walls.drag = take_array(layout, 1);
        take_vectors(layout, sph->walls.drag_pull);
    }
    if (features.has_tension) {
        sph->skin = take_pairs(layout, 1);
    }
    if (features.has_viscosity || features.has_tension || features.has_confinement) {
        sph->spare[0] = take_pairs(layout, planes);
        sph->spare[1] = take_pairs(layout, planes);
    }
}

/* Points the arrays into the block, and returns the bytes that they take. */
static size_t lay_out(Sph *sph, int dim) {
    const size_t blocks = ((size_t)sph->capacity + PARTICLE_PADDING) / SPH_BLOCK + 1;
    Layout layout = {.block = sph->block, .particles = blocks * SPH_BLOCK, .dim = dim};
    sph->survey = take_bytes(&layout, blocks * sizeof *sph->survey);
    sph->residual = take_bytes(&layout, blocks * sizeof *sph->residual);
    sph->block_values = take_bytes(&layout, blocks * sizeof *sph->block_values);
    sph->reach = take_bytes(&layout, blocks * sizeof *sph->reach);
    sph->links.range = take_bytes(&layout, layout.particles / FEWEST_LANES * sizeof(LinkRange));
    sph->links.offset = take_array(&layout, MAX_NEIGHBORS(dim));
    sph->links.gradient = take_array(&layout, (dim - 1) * MAX_NEIGHBORS(dim));
    sph->walls.density = take_array(&layout, 1);
    sph->walls.distance = take_array(&layout, 1);
    sph->walls.approach = take_array(&layout, 1);
    take_vectors(&layout, sph->walls.gradient);
    sph->position = take_pairs(&layout, dim - 1);
    sph->velocity = take_pairs(&layout, dim - 1);
    sph->pressure = take_pairs(&layout, 1);
    sph->shear = take_pairs(&layout, SHEAR_PLANES(dim));
    take_vectors(&layout, sph->own_gradient);
    take_vectors(&layout, sph->predicted);
    sph->bias = take_array(&layout, 1);
    sph->step_size = take_array(&layout, 1);
    sph->virial = take_array(&layout, 1);
    lay_out_features(sph, &layout);
    return saturated_size(layout.bytes);
}

static SphFeatures both_features(SphFeatures a, SphFeatures b) {
    return (SphFeatures){.has_masses = a.has_masses || b.has_masses,
                         .has_viscosity = a.has_viscosity || b.has_viscosity,
                         .has_tension = a.has_tension || b.has_tension,
                         .has_confinement = a.has_confinement || b.has_confinement};
}

flue_status sph_reserve(Sph **sph, Liquids *liquids) {
    Memory *memory = &liquids->domain->runtime->memory;
    TRY(*sph ? FLUE_OK : memory_get_zeroed(memory, sizeof **sph, sph));
    Sph *old = *sph;
    Sph grown = {.capacity = MAX(old->capacity, liquids->particles.capacity),
                 .room_for = both_features(old->room_for, features_of(liquids))};
    if (old->block && grown.capacity == old->capacity &&
        memcmp(&grown.room_for, &old->room_for, sizeof(SphFeatures)) == 0) {
        return FLUE_OK;
    }
    TRY(memory_get(memory, lay_out(&grown, liquids_dim(liquids)), &grown.block));
    lay_out(&grown, liquids_dim(liquids));
    memory_release(memory, old->block);
    *old = grown;
    return FLUE_OK;
}

void sph_free(Sph *sph, Memory *memory) {
    if (sph) {
        memory_release(memory, sph->block);
        memory_release(memory, sph);
    }
}
