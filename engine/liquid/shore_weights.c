/* Several liquids beside solids, where they are taken to lie in level layers. */
#include "engine/core/numbers.h"
#include "engine/liquid/shores.h"

typedef struct WeightArgs {
    const Liquids *liquids;
    LevelSetArgs weights;
} WeightArgs;

/* The weight of the sites, solid or not, below the level to which `density` fills the free ones. A
 * layer with no room is as full as the nearest one that has some. */
static float density_without_solids(const float room[SITE_LAYERS], float density) {
    float sum = 0;
    float filled = 0;
    float weight = 0;
    for (int y = 0; y < SITE_LAYERS; y++) {
        weight += layer_weight(y);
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

static void weigh_on_own_side(const WeightArgs *args, const int at[3], ptrdiff_t i) {
    float of_liquid[FLUE_MAX_LIQUIDS] = {0};
    args->weights.total_weight[i] = density_on_own_side(args->liquids, at, of_liquid);
    for (int number = 0; number < args->weights.sets.count - 1; number++) {
        args->weights.sets.distance[number][i] = of_liquid[number];
    }
}

static void stack_liquids(const WeightArgs *args, const int at[3], ptrdiff_t i, bool is_parted) {
    const LevelSets *sets = &args->weights.sets;
    const float total = args->weights.total_weight[i];
    const int last = sets->count - 1;
    float room[SITE_LAYERS];
    weigh_free_sites(args->liquids, at, is_parted, room);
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

static void correct_cell(const WeightArgs *args, const int at[3], ptrdiff_t i, float distance) {
    const bool is_parted = is_beside_thin_wall(args->liquids, at);
    if (is_parted) {
        weigh_on_own_side(args, at, i);
    }
    if (distance < WEIGHED_SITES_REACH && args->weights.total_weight[i] > 0) {
        stack_liquids(args, at, i, is_parted);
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
        } else if (distance[i] < VOXEL_DIAGONAL && args->weights.total_weight[i] > 0) {
            correct_cell(args, at, i, distance[i]);
        }
    }
}

void correct_weights_at_shores(const Liquids *liquids, const LevelSetArgs *weights, Box cells) {
    const WeightArgs args = {.liquids = liquids, .weights = *weights};
    RUN_FUNCTION(liquids->domain, correct_weights, "weights at shores", args, .box = cells,
                 .cut_distance = VOXEL_DIAGONAL);
}
