#include "engine/flip/densities.h"

#include "engine/liquid/bins.h"
#include "engine/liquid/level_sets.h"
#include "engine/liquid/surface.h"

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

const float *find_inverse_density(const Substep *step, int axis, float *out) {
    const Liquids *liquids = step->liquids;
    if (liquids->count < 2) {
        return NULL;
    }
    float density[FLUE_MAX_LIQUIDS];
    for (int number = 0; number < liquids->count; number++) {
        density[number] = liquids->material[number].density / step->reference_density;
    }
    mix(liquids, density, axis, true, out);
    return out;
}
