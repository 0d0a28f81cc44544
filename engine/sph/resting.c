/* Poured particles lie on a lattice, so each has a site under it and one at each side. A site holds
 * it up if there is a wall there, or a liquid that is at least as dense. */
#include "engine/sph/resting.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/objects/clearance.h"
#include "engine/objects/nearby.h"

#include <math.h>

#define SITE_SPACING (1.0f / PARTICLES_PER_AXIS) /* cells */

static float density_of(const Liquids *liquids, int particle) {
    const float *liquid = liquids->particles.array[PARTICLE_LIQUID];
    return liquids->material[liquid ? (int)liquid[particle] : 0].density;
}

/* It is 0 if there is no particle at the site, which must be in the grid. */
static float density_at(const Liquids *liquids, const float site[3]) {
    const int32_t *start = liquids->bins.start + cell_number(&liquids->domain->grid, (int)site[0],
                                                             (int)site[1], (int)site[2]);
    for (int particle = start[0]; particle < start[1]; particle++) {
        float point[3];
        particle_in_cells(liquids, particle, point);
        const float way[3] = {point[0] - site[0], point[1] - site[1], point[2] - site[2]};
        if (sqrtf(dot3(way, way)) < SITE_SPACING / 2) {
            return density_of(liquids, particle);
        }
    }
    return 0;
}

static bool meets_solid(const Liquids *liquids, const float from[3], const float to[3]) {
    Nearby nearby = obstacles_near(liquids->domain, liquids->objects, from, from, 1);
    FOR_NEARBY (obstacle, &nearby) {
        if (shape_meets_segment(&obstacle->placed, liquids_dim(liquids), from, to)) {
            return true;
        }
    }
    return is_inside_solid(liquids->domain, liquids->objects, to);
}

/* `side` is numbered as those of the grid are. */
static bool is_held_from(const Liquids *liquids, int particle, int side) {
    const Domain *domain = liquids->domain;
    const int axis = side / 2;
    float point[3];
    particle_in_cells(liquids, particle, point);
    float site[3] = {point[0], point[1], point[2]};
    site[axis] += side % 2 == 1 ? SITE_SPACING : -SITE_SPACING;
    if (site[axis] < 0 || site[axis] >= (float)domain->grid.cells[axis]) {
        return side_is_wall(domain->boundary.kind[side]);
    }
    return density_at(liquids, site) >= density_of(liquids, particle) ||
           (has_solids(domain) && meets_solid(liquids, point, site));
}

bool is_resting_tank(const Liquids *liquids) {
    const float gravity = liquids->settings->liquid_gravity;
    const int upper_side = gravity > 0 ? FLUE_TOP : FLUE_BOTTOM;
    bool rests = gravity != 0;
    for (int particle = 0; particle < liquids->particles.count && rests; particle++) {
        for (int side = 0; side < 2 * MIN(liquids_dim(liquids), 3) && rests; side++) {
            rests = liquids->particles.array[PARTICLE_VELOCITY + side / 2][particle] == 0 &&
                    (side == upper_side || is_held_from(liquids, particle, side));
        }
    }
    return rests;
}
