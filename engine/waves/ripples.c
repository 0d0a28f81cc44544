/* A dent has the profile (1 - s)^3 (1 - 5 s), where s is the squared distance from its middle over
 * that of its outer edge. Round a point in open water this sums to zero. Along a line, or beside a
 * shore or a solid, it does not, so the rim is scaled to hold just what leaves the trough. */
#include "engine/waves/ripples.h"

#include "engine/core/numbers.h"

#include <math.h>

#define OUTER_RADII 2.236068f /* the profile changes sign at s = 1/5, so this is sqrt(5) */

/* Cells. A narrower trough would be mostly noise that does not travel. */
#define SMALLEST_RADIUS 1.5f

/* A dent changes a cell's depth by at most this fraction, so it fades out towards a shore. */
#define DEEPEST_FRACTION 0.8f

/* A rim is scaled up by at most this, which a long stroke needs, and is then as high as the trough
 * is deep. If that is not enough, the trough is scaled down. */
#define MOST_RIM_SCALE 4.5

/* In one step, rain covers the grid at most this many times. More would only take longer. */
#define MOST_COVERINGS 4.0

/* A dent in cells. */
typedef struct PlacedDent {
    float from[2], along[2];
    float outer_radius;
    float depth; /* m */
    Box cells;
} PlacedDent;

static float outer_radius_of(const Waves *waves, float radius) {
    return OUTER_RADII * MAX(radius / waves->domain->cell_size, SMALLEST_RADIUS);
}

static PlacedDent place_dent(const Waves *waves, const Dent *dent) {
    const Domain *domain = waves->domain;
    PlacedDent placed = {.from = {0, 0.5f},
                         .outer_radius = outer_radius_of(waves, dent->radius),
                         .depth = dent->depth,
                         .cells = grid_box(&domain->grid)};
    for (int axis = 0; axis < wave_axes(waves); axis++) {
        const float from = dent->from[axis] / domain->cell_size;
        const float to = dent->to[axis] / domain->cell_size;
        const float count = (float)domain->grid.cells[axis];
        placed.from[axis] = from;
        placed.along[axis] = to - from;
        placed.cells.low[axis] = (int)CLAMP(MIN(from, to) - placed.outer_radius, 0, count);
        placed.cells.high[axis] = (int)CLAMP(MAX(from, to) + placed.outer_radius + 1, 0, count);
    }
    return placed;
}

/* Whether open faces lead from a cell straight to a point, which is in cells. */
static bool can_reach(const Domain *domain, const int cell[2], const float point[2]) {
    const Solids solids = domain_solids(domain);
    int at[2] = {cell[0], cell[1]};
    int span[2];
    for (int axis = 0; axis < 2; axis++) {
        span[axis] = (int)CLAMP(point[axis], 0, (float)(domain->grid.cells[axis] - 1)) - cell[axis];
    }
    const int64_t length[2] = {span[0] < 0 ? -span[0] : span[0], span[1] < 0 ? -span[1] : span[1]};
    for (int64_t done[2] = {0, 0}; done[0] < length[0] || done[1] < length[1];) {
        const int axis = (2 * done[0] + 1) * length[1] > (2 * done[1] + 1) * length[0];
        int face[2] = {at[0], at[1]};
        face[axis] += span[axis] > 0;
        if (solids.open[axis][solid_row(&solids, face[1], 0) + face[0]] == 0) {
            return false;
        }
        at[axis] += span[axis] > 0 ? 1 : -1;
        done[axis]++;
    }
    return true;
}

/* What the dent would add to a cell's height, before it is balanced. */
static float rise_at(const Waves *waves, const PlacedDent *dent, int x, int y) {
    const Domain *domain = waves->domain;
    const float *along = dent->along;
    const float offset[2] = {(float)x + 0.5f - dent->from[0], (float)y + 0.5f - dent->from[1]};
    const float length_squared = along[0] * along[0] + along[1] * along[1];
    const float projection = offset[0] * along[0] + offset[1] * along[1];
    const float t = length_squared > 0 ? CLAMP(projection / length_squared, 0, 1) : 0;
    const float away[2] = {(offset[0] - t * along[0]) / dent->outer_radius,
                           (offset[1] - t * along[1]) / dent->outer_radius};
    const float s = away[0] * away[0] + away[1] * away[1];
    if (!(s < 1)) {
        return 0;
    }
    const ptrdiff_t cell = grid_index(&domain->grid, x, y, 0);
    const float *solid_distance = field_array(domain, FIELD_SOLID_DISTANCE);
    if (solid_distance && solid_distance[cell] <= dent->outer_radius + 2) {
        const float nearest[2] = {dent->from[0] + t * along[0], dent->from[1] + t * along[1]};
        if (solid_distance[cell] <= 0 || !can_reach(domain, (int[2]){x, y}, nearest)) {
            return 0;
        }
    }
    const float most = DEEPEST_FRACTION * water_depth(waves, cell);
    return -CLAMP(dent->depth, -most, most) * (1 - s) * (1 - s) * (1 - s) * (1 - 5 * s);
}

void make_dent(const Waves *waves, Dent dent) {
    const PlacedDent placed = place_dent(waves, &dent);
    const Box cells = placed.cells;
    double sum[2] = {0}; /* of the cells that fall, and of those that rise */
    for (int y = cells.low[1]; y < cells.high[1]; y++) {
        for (int x = cells.low[0]; x < cells.high[0]; x++) {
            const float rise = rise_at(waves, &placed, x, y);
            sum[rise > 0] += fabs((double)rise);
        }
    }
    const bool rim_rises = dent.depth > 0;
    const double moved = MIN(sum[!rim_rises], MOST_RIM_SCALE * sum[rim_rises]);
    for (int y = cells.low[1]; y < cells.high[1] && moved > 0; y++) {
        for (int x = cells.low[0]; x < cells.high[0]; x++) {
            const float rise = rise_at(waves, &placed, x, y);
            if (rise != 0) {
                add_water(waves, grid_index(&waves->domain->grid, x, y, 0),
                          (float)((double)rise * moved / sum[rise > 0]));
            }
        }
    }
}

void land_drop(const Waves *waves, float x, float y) {
    make_dent(waves, (Dent){.from = {x, y},
                            .to = {x, y},
                            .radius = waves->def.drop_radius,
                            .depth = waves->def.drop_dent});
}

/* The time and the place of a drop each come from 21 bits of its hash, as a fraction. */
static double random_fraction(uint64_t hash, int which) {
    return ((double)(hash >> 21 * which & 0x1fffff) + 0.5) / 0x200000;
}

static double most_drops_in_a_step(const Waves *waves) {
    const Grid *grid = &waves->domain->grid;
    const double width = 2 * (double)outer_radius_of(waves, waves->def.drop_radius);
    return 2 + MOST_COVERINGS * MAX(grid->cells[0] / width, 1) * MAX(grid->cells[1] / width, 1);
}

/* Drop k falls at a random time between k / rate and (k + 1) / rate. It depends on nothing but k
 * and the seed, so the rain is the same however time is cut into steps. */
void let_rain_fall(const Waves *waves, double from, double to) {
    const Domain *domain = waves->domain;
    const double rate = (double)waves->def.rain;
    const double first = floor(from * rate);
    const int64_t count = (int64_t)MIN(ceil(to * rate) - first, most_drops_in_a_step(waves));
    const uint64_t seed = mix_bits((uint64_t)waves->def.seed + 1);
    bool any_fell = false;
    for (int64_t k = 0; k < count; k++) {
        const double number = first + (double)k;
        const uint64_t hash = mix_bits(seed + (uint64_t)fmod(number, 0x1p62));
        const double when = number + random_fraction(hash, 2);
        if (when >= from * rate && when < to * rate) {
            domain_finish(domain);
            land_drop(waves,
                      (float)(random_fraction(hash, 0) * domain->grid.cells[0]) * domain->cell_size,
                      (float)(random_fraction(hash, 1) * domain->grid.cells[1]) *
                          domain->cell_size);
            any_fell = true;
        }
    }
    if (any_fell) {
        fill_height_ghosts(waves);
    }
}
