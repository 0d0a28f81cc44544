#include "engine/liquid/shores.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/objects/clearance.h"

#include <math.h>

/* In cells. A cell's own sites are within 0.44 of its centre, and those that it weighs within 1.3.
 * The rest is for distances that are interpolated. */
#define OWN_SITES_REACH 0.5f
#define WEIGHED_SITES_REACH 1.5f

/* The sites that a centre weighs, along each axis. */
enum { LAYERS = 2 * PARTICLES_PER_AXIS };
static const float layer_weight[LAYERS] = {0.125f, 0.375f, 0.375f, 0.125f};

typedef struct ShoreArgs {
    const Liquids *liquids;
    Box box;
    float *density;
    const float *level;
    float *out;
} ShoreArgs;

flue_status shores_reserve(Liquids *liquids) {
    const Domain *domain = liquids->domain;
    if (liquids->solid_sites) {
        return FLUE_OK;
    }
    const size_t cells = (size_t)box_volume(grid_box(&domain->grid));
    return memory_get_zeroed(&domain->runtime->memory, cells, &liquids->solid_sites);
}

void shores_free(Liquids *liquids) {
    if (liquids->solid_sites) {
        memory_release(&liquids->domain->runtime->memory, liquids->solid_sites);
    }
    liquids->solid_sites = NULL;
}

static uint8_t *sites_of(const Liquids *liquids, const int at[3]) {
    return liquids->solid_sites + cell_number(&liquids->domain->grid, at[0], at[1], at[2]);
}

static uint8_t sites_in_solids(const Liquids *liquids, const int at[3], float distance) {
    const int dim = liquids_dim(liquids);
    const int count = particles_per_cell(dim);
    if (fabsf(distance) > OWN_SITES_REACH) {
        return distance < 0 ? (uint8_t)((1 << count) - 1) : 0;
    }
    uint8_t bits = 0;
    for (int site = 0; site < count; site++) {
        float point[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = axis < dim ? (float)at[axis] + (site >> axis & 1 ? 0.75f : 0.25f) : 0;
        }
        bits |= (uint8_t)(is_inside_solid(liquids->domain, liquids->objects, point) << site);
    }
    return bits;
}

static void find_sites(const void *context, const Span *span) {
    const Liquids *liquids = ((const ShoreArgs *)context)->liquids;
    const float *distance = field_array(liquids->domain, FIELD_SOLID_DISTANCE);
    FOR_CELLS (span, at, i) {
        *sites_of(liquids, at) = sites_in_solids(liquids, at, distance[i]);
    }
}

void follow_solid_sites(Liquids *liquids) {
    const Domain *domain = liquids->domain;
    if (has_solids(domain) && liquids->sites_version != domain->solids_version + 1) {
        const ShoreArgs args = {.liquids = liquids};
        RUN_FUNCTION(domain, find_sites, "solid sites", args, .box = grid_box(&domain->grid));
        liquids->sites_version = domain->solids_version + 1;
    }
}

/* The weight of the free sites in each horizontal layer round a centre, from the lowest up. Beyond
 * a side of the grid, the sites are the mirror images of those within. */
static void weigh_free_sites(const Liquids *liquids, const int at[3], float room[LAYERS]) {
    const Grid *grid = &liquids->domain->grid;
    int site[3][LAYERS];
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < LAYERS; k++) {
            site[axis][k] = CLAMP(2 * at[axis] - 1 + k, 0, 2 * grid->cells[axis] - 1);
        }
    }
    for (int y = 0; y < LAYERS; y++) {
        room[y] = 0;
        for (int z = 0; z < (grid->dim == 3 ? LAYERS : 1); z++) {
            const uint8_t *row = sites_of(liquids, (int[3]){0, site[1][y] / 2, site[2][z] / 2});
            const int first_bit = site[1][y] % 2 * 2 + site[2][z] % 2 * 4;
            float in_row = 0;
            for (int x = 0; x < LAYERS; x++) {
                const int is_solid = row[site[0][x] >> 1] >> (first_bit + (site[0][x] & 1)) & 1;
                in_row += (float)(1 - is_solid) * layer_weight[x];
            }
            room[y] += in_row * layer_weight[y] * (grid->dim == 3 ? layer_weight[z] : 1);
        }
    }
}

/* How far a centre is above the level to which liquid of this density fills the layers round it. */
static float level_in_layers(const float room[LAYERS], float density) {
    float level = 1;
    for (int y = 0; y < LAYERS; y++) {
        const float filled = room[y] > 0 ? CLAMP(density / room[y], 0, 1) : (float)(density > 0);
        level -= filled / PARTICLES_PER_AXIS;
        density -= room[y];
    }
    return level;
}

/* Under a ceiling the upper layers have no room, and a slight lack of particles would put the
 * surface below the centre. So a centre is under it where this much of the room is filled, and half
 * a cell under it at the second. */
#define WET_DENSITY 0.7f
#define SUBMERGED_DENSITY 0.9f

static float highest_level(float density) {
    return 0.5f * (WET_DENSITY - MIN(density, SUBMERGED_DENSITY)) /
           (SUBMERGED_DENSITY - WET_DENSITY);
}

static void correct_levels(const void *context, const Span *span) {
    const ShoreArgs *args = context;
    const float *distance = field_array(args->liquids->domain, FIELD_SOLID_DISTANCE);
    if (!span->cut) {
        return;
    }
    FOR_CELLS (span, at, i) {
        if (distance[i] < -WEIGHED_SITES_REACH) {
            args->density[i] = UNKNOWN_VALUE;
        } else if (distance[i] < WEIGHED_SITES_REACH &&
                   (args->density[i] > 0 || distance[i] <= 0)) {
            float room[LAYERS];
            weigh_free_sites(args->liquids, at, room);
            const float all_room = (room[0] + room[1]) + (room[2] + room[3]);
            const float level = level_in_layers(room, args->density[i]);
            args->density[i] = all_room > 0 ? args->density[i] / all_room : UNKNOWN_VALUE;
            args->out[i] = MIN(level, highest_level(args->density[i]));
        }
        args->out[i] = distance[i] <= 0 ? UNKNOWN_VALUE : args->out[i];
    }
}

static int32_t links_at(const Domain *domain, const int at[3]) {
    return domain->solid_rows.links[solid_row_start(&domain->solid_rows, at[1], at[2]) + at[0]];
}

/* The sites behind a thin wall may be wet or dry, so a cell beside one cannot tell its own level.
 * This gives the offset to the cell that it takes it from: the next one away from the wall. */
static ptrdiff_t away_from_thin_walls(const ShoreArgs *args, const int at[3], ptrdiff_t i) {
    const Domain *domain = args->liquids->domain;
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    int from[3] = {at[0], at[1], at[2]};
    ptrdiff_t offset = 0;
    for (int axis = 0; axis < (domain->grid.dim == 3 ? 3 : 2); axis += 2) {
        const int32_t links = links_at(domain, from);
        const bool links_up = links & LINK_BIT(CENTERS, axis, 1);
        const bool links_down = links & LINK_BIT(CENTERS, axis, 0);
        const int away = (int)links_up - (int)links_down;
        const int to = from[axis] + away;
        const ptrdiff_t step = away * domain->grid.stride[axis];
        if (distance[i + offset - step] > 0 && to >= args->box.low[axis] &&
            to < args->box.high[axis]) {
            from[axis] = to;
            offset += step;
        }
    }
    return offset;
}

static void level_at_thin_walls(const void *context, const Span *span) {
    const ShoreArgs *args = context;
    const float *distance = field_array(args->liquids->domain, FIELD_SOLID_DISTANCE);
    FOR_CELLS (span, at, i) {
        const bool is_near = span->cut && distance[i] > 0 && distance[i] < 1;
        args->out[i] = args->level[i + (is_near ? away_from_thin_walls(args, at, i) : 0)];
    }
}

void correct_levels_at_shores(const Liquids *liquids, float *density, Extension *level) {
    const Domain *domain = liquids->domain;
    ShoreArgs args = {
        .liquids = liquids, .box = level->box, .density = density, .out = level->values};
    RUN_FUNCTION(domain, correct_levels, "levels at shores", args, .box = level->box,
                 .cut_distance = WEIGHED_SITES_REACH);
    args.level = level->values;
    args.out = level->spare;
    RUN_FUNCTION(domain, level_at_thin_walls, "levels at thin walls", args, .box = level->box,
                 .reach = 1, .cut_distance = WEIGHED_SITES_REACH);
    swap_with_spare(level);
}

/* Weights reach through a thin wall, so a cell beside a solid is dry unless it has particles. */
static void correct_fractions(const void *context, const Span *span) {
    const ShoreArgs *args = context;
    const Domain *domain = args->liquids->domain;
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    const float sites = (float)particles_per_cell(domain->grid.dim);
    if (!span->cut) {
        return;
    }
    FOR_CELLS (span, at, i) {
        if (distance[i] < WEIGHED_SITES_REACH && args->out[i] > 0) {
            const int32_t *start =
                args->liquids->bins.start + cell_number(&domain->grid, at[0], at[1], at[2]);
            const bool is_dry = start[0] == start[1] && args->out[i] < 1 && distance[i] < 1;
            const float solid = (float)__builtin_popcount(*sites_of(args->liquids, at)) / sites;
            args->out[i] *= is_dry ? 0 : 1 - solid;
        }
    }
}

void correct_fractions_at_shores(const Liquids *liquids, Box cells) {
    const Domain *domain = liquids->domain;
    const ShoreArgs args = {.liquids = liquids, .out = field_array(domain, FIELD_LIQUID)};
    RUN_FUNCTION(domain, correct_fractions, "fractions at shores", args, .box = cells,
                 .cut_distance = WEIGHED_SITES_REACH);
}

typedef struct WeightArgs {
    const Liquids *liquids;
    LevelSetArgs weights;
} WeightArgs;

/* The weight of the sites, solid or not, below the level to which `density` fills the free ones. A
 * layer with no room is as full as the nearest one that has some. */
static float density_without_solids(const float room[LAYERS], float density) {
    float sum = 0;
    float filled = 0;
    float weight = 0;
    for (int y = 0; y < LAYERS; y++) {
        weight += layer_weight[y];
        if (room[y] > 0) {
            filled = CLAMP(density / room[y], 0, 1);
            sum += weight * filled;
            weight = 0;
            density -= room[y];
        }
    }
    return sum + weight * filled;
}

static bool settles_below(const Liquids *liquids, int number, int other) {
    const float excess = liquids->material[number].density - liquids->material[other].density;
    return excess == 0 ? number < other : (excess > 0) == (liquids->settings->liquid_gravity >= 0);
}

static void stack_liquids(const WeightArgs *args, const int at[3], ptrdiff_t i) {
    const LevelSets *sets = &args->weights.sets;
    const float total = args->weights.total_weight[i];
    const int last = sets->count - 1;
    float room[LAYERS];
    weigh_free_sites(args->liquids, at, room);
    const float all_room = (room[0] + room[1]) + (room[2] + room[3]);
    float density[FLUE_MAX_LIQUIDS];
    density[last] = all_room;
    for (int number = 0; number < last; number++) {
        density[number] = all_room * (sets->distance[number][i] / total);
        density[last] -= density[number];
    }
    for (int number = 0; number < last && all_room > 0; number++) {
        float below = 0;
        for (int other = 0; other <= last; other++) {
            below += settles_below(args->liquids, other, number) ? density[other] : 0;
        }
        sets->distance[number][i] = total * (density_without_solids(room, below + density[number]) -
                                             density_without_solids(room, below));
    }
}

static void correct_weights(const void *context, const Span *span) {
    const WeightArgs *args = context;
    const float *distance = field_array(args->liquids->domain, FIELD_SOLID_DISTANCE);
    if (!span->cut) {
        return;
    }
    FOR_CELLS (span, at, i) {
        if (distance[i] <= 0) {
            args->weights.total_weight[i] = 0;
        } else if (distance[i] < WEIGHED_SITES_REACH && args->weights.total_weight[i] > 0) {
            stack_liquids(args, at, i);
        }
    }
}

void correct_weights_at_shores(const Liquids *liquids, const LevelSetArgs *weights, Box cells) {
    const WeightArgs args = {.liquids = liquids, .weights = *weights};
    RUN_FUNCTION(liquids->domain, correct_weights, "weights at shores", args, .box = cells,
                 .cut_distance = WEIGHED_SITES_REACH);
}
