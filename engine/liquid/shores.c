#include "engine/liquid/shores.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/objects/clearance.h"

#include <math.h>

/* In cells. A cell's own sites are within 0.44 of its centre. The rest is for distances that are
 * interpolated. */
#define OWN_SITES_REACH 0.5f

/* In cells, along an axis. */
#define SITE_PLACE(number) (((float)(number) + 0.5f) / PARTICLES_PER_AXIS)

typedef struct ShoreArgs {
    const Liquids *liquids;
    Box box;
    float *density;
    const float *of_room; /* the filled fraction of the room in each cell */
    float *out;
} ShoreArgs;

/* It is first written when there are solids, so without them it takes no physical memory. */
flue_status shores_reserve(Liquids *liquids) {
    const Domain *domain = liquids->domain;
    const size_t bytes = (size_t)box_volume(grid_box(&domain->grid)) * sizeof(Shore);
    return liquids->shores ? FLUE_OK
                           : memory_get(&domain->runtime->memory, bytes, &liquids->shores);
}

void shores_free(Liquids *liquids) {
    if (liquids->shores) {
        memory_release(&liquids->domain->runtime->memory, liquids->shores);
    }
    liquids->shores = NULL;
}

/* In cells. Bit `axis` of a site's number is set if it is the upper one. */
static void site_point(const Liquids *liquids, const int at[3], int site, float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] =
            axis < liquids_dim(liquids) ? SITE_PLACE(2 * at[axis] + (site >> axis & 1)) : 0;
    }
}

static uint8_t sites_in_solids(const Liquids *liquids, const int at[3], float distance) {
    const int count = particles_per_cell(liquids_dim(liquids));
    if (fabsf(distance) > OWN_SITES_REACH) {
        return distance < 0 ? (uint8_t)((1 << count) - 1) : 0;
    }
    uint8_t bits = 0;
    for (int site = 0; site < count; site++) {
        float point[3];
        site_point(liquids, at, site, point);
        bits |= (uint8_t)(is_inside_solid(liquids->domain, liquids->objects, point) << site);
    }
    return bits;
}

static void find_shores(const void *context, const Span *span) {
    const Liquids *liquids = ((const ShoreArgs *)context)->liquids;
    const float *distance = field_array(liquids->domain, FIELD_SOLID_DISTANCE);
    FOR_CELLS (span, at, i) {
        const bool may_be_parted = fabsf(distance[i]) < VOXEL_DIAGONAL;
        *shore_of(liquids, at) =
            (Shore){.solid_sites = sites_in_solids(liquids, at, distance[i]),
                    .parting = may_be_parted ? find_parting(liquids->domain, at) : (Parting){{0}}};
    }
}

void follow_shores(Liquids *liquids) {
    const Domain *domain = liquids->domain;
    if (has_solids(domain) && liquids->shores_version != domain->solids_version + 1) {
        const ShoreArgs args = {.liquids = liquids};
        RUN_FUNCTION(domain, find_shores, "shores", args, .box = grid_box(&domain->grid),
                     .reach = 1);
        liquids->shores_version = domain->solids_version + 1;
    }
}

void weigh_free_sites(const Liquids *liquids, const int at[3], bool is_parted,
                      float room[SITE_LAYERS]) {
    const Grid *grid = &liquids->domain->grid;
    int site[3][SITE_LAYERS];
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < SITE_LAYERS; k++) {
            site[axis][k] = CLAMP(2 * at[axis] - 1 + k, 0, 2 * grid->cells[axis] - 1);
        }
    }
    for (int y = 0; y < SITE_LAYERS; y++) {
        room[y] = 0;
        for (int z = 0; z < (grid->dim == 3 ? SITE_LAYERS : 1); z++) {
            const Shore *row = shore_of(liquids, (int[3]){0, site[1][y] / 2, site[2][z] / 2});
            const int first_bit = site[1][y] % 2 * 2 + site[2][z] % 2 * 4;
            float in_row = 0;
            for (int x = 0; x < SITE_LAYERS; x++) {
                const int bit = first_bit + (site[0][x] & 1);
                float share = (float)(~row[site[0][x] >> 1].solid_sites >> bit & 1);
                if (is_parted && share > 0) {
                    const float point[3] = {SITE_PLACE(site[0][x]), SITE_PLACE(site[1][y]),
                                            SITE_PLACE(site[2][z])};
                    share = share_of_weight(liquids, point, at);
                }
                in_row += share * layer_weight(x);
            }
            room[y] += in_row * layer_weight(y) * (grid->dim == 3 ? layer_weight(z) : 1);
        }
    }
}

/* How far a centre is above the level to which liquid of this density fills the layers round it. */
static float level_in_layers(const float room[SITE_LAYERS], float density) {
    float level = 1;
    for (int y = 0; y < SITE_LAYERS; y++) {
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

static void correct_cell(const Liquids *liquids, const int at[3], float *density, float *level) {
    const bool is_parted = is_beside_thin_wall(liquids, at);
    const float weight =
        is_parted && *density > 0 ? density_on_own_side(liquids, at, NULL) : *density;
    float room[SITE_LAYERS];
    weigh_free_sites(liquids, at, is_parted, room);
    const float all_room = (room[0] + room[1]) + (room[2] + room[3]);
    *density = all_room > 0 ? weight / all_room : UNKNOWN_VALUE;
    *level = all_room > 0 ? MIN(level_in_layers(room, weight), highest_level(*density)) : 1;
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
        } else if (distance[i] <= 0 || (distance[i] < VOXEL_DIAGONAL && args->density[i] > 0)) {
            correct_cell(args->liquids, at, &args->density[i], &args->out[i]);
        }
        args->out[i] = distance[i] <= 0 ? UNKNOWN_VALUE : args->out[i];
    }
}

void correct_levels_at_shores(const Liquids *liquids, float *density, const Extension *level) {
    const ShoreArgs args = {.liquids = liquids, .density = density, .out = level->values};
    RUN_FUNCTION(liquids->domain, correct_levels, "levels at shores", args, .box = level->box,
                 .reach = 1, .cut_distance = VOXEL_DIAGONAL);
}

static float fraction_of_room(const ShoreArgs *args, const int at[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] < args->box.low[axis] || at[axis] >= args->box.high[axis]) {
            return 0;
        }
    }
    return args->of_room[grid_index(&args->liquids->domain->grid, at[0], at[1], at[2])];
}

/* Each free site is as full as the nearest cell on its own side of any wall. */
static float fraction_of_cell(const ShoreArgs *args, const int at[3]) {
    const Liquids *liquids = args->liquids;
    const int sites = particles_per_cell(liquids_dim(liquids));
    const bool is_parted = is_beside_thin_wall(liquids, at);
    float sum = 0;
    for (int site = 0; site < sites; site++) {
        int owner[3] = {at[0], at[1], at[2]};
        if (is_parted) {
            float point[3];
            site_point(liquids, at, site, point);
            find_cell_on_own_side(liquids, point, owner);
        }
        sum += shore_of(liquids, at)->solid_sites >> site & 1 ? 0 : fraction_of_room(args, owner);
    }
    return sum / (float)sites;
}

/* A cell whose centre lies in a wall has sites on both sides, so it is dry unless it has particles.
 */
static void correct_fractions(const void *context, const Span *span) {
    const ShoreArgs *args = context;
    const Domain *domain = args->liquids->domain;
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    FOR_CELLS (span, at, i) {
        args->out[i] = args->of_room[i];
        if (span->cut && fabsf(distance[i]) < 1) {
            const int32_t *start =
                args->liquids->bins.start + cell_number(&domain->grid, at[0], at[1], at[2]);
            const bool is_dry = distance[i] <= 0 && start[0] == start[1] && args->of_room[i] < 1;
            args->out[i] = is_dry ? 0 : fraction_of_cell(args, at);
        } else if (span->cut && distance[i] < 0) {
            args->out[i] = 0;
        }
    }
}

void correct_fractions_at_shores(const Liquids *liquids, Box cells, const float *of_room,
                                 float *out) {
    const ShoreArgs args = {.liquids = liquids, .box = cells, .of_room = of_room, .out = out};
    RUN_FUNCTION(liquids->domain, correct_fractions, "fractions at shores", args, .box = cells,
                 .reach = 1, .cut_distance = VOXEL_DIAGONAL);
}
