#include "engine/flip/densities.h"

#include "engine/liquid/bins.h"
#include "engine/liquid/level_sets.h"
#include "engine/liquid/surface.h"

/* Of the densest liquid's density. Single precision cannot solve for a pressure across more. */
#define LEAST_DENSITY 1e-4f

static void mix(const Liquids *liquids, const float value[], int stagger, bool inverts,
                float *out) {
    const Domain *domain = liquids->domain;
    MixArgs args = {
        .sets = level_sets_of(liquids), .stagger = stagger, .inverts = inverts, .out = out};
    for (int number = 0; number < liquids->count; number++) {
        args.value[number] = value[number];
    }
    const Halo *ghosts = stagger == CENTERS ? &domain->boundary.zero_gradient : NULL;
    RUN(domain, flip->mix_liquids, args,
        .box = nodes_of_cells(cells_near_liquid(liquids, SURFACE_MARGIN), stagger), .reach = 1,
        .out = {{.values = out, .halo = ghosts}});
}

void mix_property(const Liquids *liquids, const float value[FLUE_MAX_LIQUIDS], int stagger,
                  float *out) {
    mix(liquids, value, stagger, false, out);
}

float largest_density(const Liquids *liquids) {
    float largest = 0;
    for (int number = 0; number < liquids->count; number++) {
        largest = fmaxf(largest, liquids->material[number].density);
    }
    return largest;
}

float relative_density(const Substep *step, int number) {
    return fmaxf(step->liquids->material[number].density / step->reference_density, LEAST_DENSITY);
}

const float *find_inverse_density(const Substep *step, int axis, float *out) {
    const Liquids *liquids = step->liquids;
    if (liquids->count < 2) {
        return NULL;
    }
    float density[FLUE_MAX_LIQUIDS];
    for (int number = 0; number < liquids->count; number++) {
        density[number] = relative_density(step, number);
    }
    mix(liquids, density, axis, true, out);
    return out;
}
