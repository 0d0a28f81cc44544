#include "engine/liquid/surface.h"

#include "engine/core/error.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/extension.h"
#include "engine/liquid/level_sets.h"
#include "engine/liquid/shores.h"
#include "engine/liquid/splat.h"

flue_status surface_reserve(Liquids *liquids) {
    liquids->surface_cells = grid_box(&liquids->domain->grid); /* a checkpoint may fill them next */
    TRY(domain_reserve(liquids->domain, 0, SURFACE_SCRATCH_COUNT));
    TRY(shores_reserve(liquids));
    return bins_reserve(liquids);
}

void surface_free(Liquids *liquids) {
    shores_free(liquids);
    bins_free(liquids);
}

static float *cleared_field(const Liquids *liquids, int field) {
    float *values = field_array(liquids->domain, field);
    fill_array(liquids->domain, values, field_table[field].initial_value, liquids->surface_cells);
    return values;
}

/* Leaves the particles' weights in `weight`. */
static void find_foam(const Liquids *liquids, Box cells, float *weight, float *spare) {
    const Domain *domain = liquids->domain;
    const Splat splat = {.value = liquids->particles.array[PARTICLE_FOAM],
                         .stagger = CENTERS,
                         .sum = spare,
                         .weight = weight};
    splat_particles(liquids, &splat, 1, cells);
    take_weighted_mean(domain, &splat, cells, 0, cleared_field(liquids, FIELD_FOAM));
}

/* The weights in `density` become what its name says. */
static void find_levels(const Liquids *liquids, float *density, Extension *level) {
    const LevelArgs args = {.weight = density, .density = density, .level = level->values};
    RUN(liquids->domain, liquid->find_level, args, .box = level->box);
    if (has_solids(liquids->domain)) {
        correct_levels_at_shores(liquids, density, level);
    }
    const Box cells = cells_near_liquid(liquids, 1);
    const HoleArgs holes = {.range = node_range(cells), .density = density, .level = level->values};
    RUN(liquids->domain, liquid->close_holes, holes, .box = cells, .reach = 1);
    if (has_solids(liquids->domain)) {
        deepen_at_thin_walls(level);
    }
}

static void find_distance(const Liquids *liquids, Extension *level) {
    redistance(level);
    extend_sideways(level, has_solids(liquids->domain) ? LAYERS_IN_SOLIDS : 0);
    copy_known_values(level, cleared_field(liquids, FIELD_LIQUID_DISTANCE));
}

static void find_fraction(const Liquids *liquids, const float *density, float *share,
                          float *of_room) {
    const Domain *domain = liquids->domain;
    const Box cells = cells_near_liquid(liquids, 1);
    float *fraction = cleared_field(liquids, FIELD_LIQUID);
    const SharpenArgs args = {.range = node_range(cells),
                              .density = density,
                              .level_set = field_array(domain, FIELD_LIQUID_DISTANCE),
                              .share = share,
                              .fraction = has_solids(domain) ? of_room : fraction};
    RUN(domain, liquid->find_shares, args, .box = cells, .reach = 1);
    RUN(domain, liquid->sharpen, args, .box = cells, .reach = 1);
    if (has_solids(domain)) {
        correct_fractions_at_shores(liquids, cells, of_room, fraction);
    }
}

float *build_surface_and_density(Liquids *liquids) {
    Domain *domain = liquids->domain;
    float *density = scratch_borrow(&domain->state, "density of particles");
    Extension level = {.domain = domain,
                       .box = cells_near_liquid(liquids, SURFACE_MARGIN),
                       .values = scratch_borrow(&domain->state, "level"),
                       .spare = scratch_borrow(&domain->state, "next level")};
    follow_shores(liquids);
    find_foam(liquids, level.box, density, level.spare);
    find_levels(liquids, density, &level);
    find_distance(liquids, &level);
    find_fraction(liquids, density, level.spare, level.values);
    const Box changed = box_union(liquids->surface_cells, level.box);
    fill_ghosts(domain, FIELD_LIQUID, changed);
    fill_ghosts(domain, FIELD_LIQUID_DISTANCE, changed);
    fill_ghosts(domain, FIELD_FOAM, changed);
    liquids->surface_cells = level.box;
    scratch_return(&domain->state, level.spare);
    scratch_return(&domain->state, level.values);
    build_level_sets(liquids);
    return density;
}

void build_surface(Liquids *liquids) {
    scratch_return(&liquids->domain->state, build_surface_and_density(liquids));
}
