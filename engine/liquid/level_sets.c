#include "engine/liquid/level_sets.h"

#include "engine/liquid/bins.h"
#include "engine/liquid/extension.h"
#include "engine/liquid/shores.h"
#include "engine/liquid/splat.h"
#include "engine/liquid/surface.h"

_Static_assert((int)MAX_LEVEL_SETS == (int)FLUE_MAX_LIQUIDS, "each liquid has a level set");

LevelSets level_sets_of(const Liquids *liquids) {
    const int first = liquids->count > 1 ? FIELD_LEVEL_SET : FIELD_LIQUID_DISTANCE;
    LevelSets sets = {.count = liquids->count,
                      .surface = field_array(liquids->domain, FIELD_LIQUID_DISTANCE)};
    for (int number = 0; number < liquids->count; number++) {
        sets.distance[number] = field_array(liquids->domain, first + number);
    }
    return sets;
}

/* The last liquid has the weight that the others leave, so it needs no pass over the particles. */
static void weigh_liquids(const Liquids *liquids, const LevelSets *sets, Box cells, float *total) {
    for (int number = 0; number < sets->count - 1; number++) {
        const Splat splat = {.value = liquids->particles.array[PARTICLE_LIQUID],
                             .counts_matches = true,
                             .match = (float)number,
                             .stagger = CENTERS,
                             .sum = sets->distance[number],
                             .weight = total};
        splat_particles(liquids, &splat, 1, cells);
    }
}

static void redistance_in_place(const Domain *domain, float *level_set, Box cells, float *spare) {
    Extension level = {.domain = domain, .box = cells, .values = level_set, .spare = spare};
    redistance(&level);
    extend_sideways(&level, LAYERS_IN_SOLIDS);
    if (level.values != level_set) {
        copy_array(domain, level_set, level.values, cells);
    }
}

void build_level_sets(const Liquids *liquids) {
    if (liquids->count < 2) {
        return;
    }
    Domain *domain = liquids->domain;
    const Box cells = cells_near_liquid(liquids, SURFACE_MARGIN);
    float *scratch = scratch_borrow(&domain->state, "weight of all liquids");
    const LevelSetArgs args = {
        .sets = level_sets_of(liquids), .total_weight = scratch, .band = LIQUID_BAND};
    for (int number = 0; number < liquids->count; number++) {
        fill_array(domain, args.sets.distance[number], LIQUID_BAND, grid_box(&domain->grid));
    }
    weigh_liquids(liquids, &args.sets, cells, scratch);
    if (has_solids(domain)) {
        correct_weights_at_shores(liquids, &args, cells);
    }
    RUN(domain, liquid->find_own_levels, args, .box = cells);
    for (int number = 0; number < liquids->count; number++) {
        redistance_in_place(domain, args.sets.distance[number], cells, scratch);
    }
    RUN(domain, liquid->project_level_sets, args, .box = cells);
    for (int number = 0; number < liquids->count; number++) {
        fill_ghosts(domain, FIELD_LEVEL_SET + number, grid_box(&domain->grid));
    }
    scratch_return(&domain->state, scratch);
}
