/* Poured particles lie at sites: the centres of the halves of cells. Every pour uses the same
 * sites, so liquids that are poured side by side fit without a gap or an overlap. */
#include "engine/liquid/pouring.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"

/* The box of sites that may lie in a shape. */
static Box sites_round(const Liquids *liquids, const Shape *shape) {
    const int dim = liquids_dim(liquids);
    Box sites = cells_in(liquids->domain, shape_box(shape, dim, 0));
    for (int axis = 0; axis < dim && !box_is_empty(sites); axis++) {
        sites.low[axis] *= PARTICLES_PER_AXIS;
        sites.high[axis] *= PARTICLES_PER_AXIS;
    }
    return sites;
}

/* Finds where a site is, in cells, and says whether a pour in this shape fills it. */
static bool fills_site(const Liquids *liquids, const Shape *shape, const int site[3],
                       float point[3]) {
    const int dim = liquids_dim(liquids);
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = axis < dim ? ((float)site[axis] + 0.5f) / PARTICLES_PER_AXIS : 0;
    }
    return shape_distance(shape, dim, point) < 0 &&
           !is_inside_solid(liquids->domain, liquids->objects, point);
}

/* A shape, with a box round it that saves looking at it for most particles. */
typedef struct BoundedShape {
    const Shape *shape;
    Box bounds;
} BoundedShape;

static BoundedShape bounded(const Liquids *liquids, const Shape *shape) {
    return (BoundedShape){.shape = shape, .bounds = shape_box(shape, liquids_dim(liquids), 0)};
}

/* How many cells a particle is inside a shape. It is not positive for one that is outside. */
static float depth_in(const Liquids *liquids, const BoundedShape *region, int particle) {
    float point[3];
    particle_in_cells(liquids, particle, point);
    for (int axis = 0; axis < 3; axis++) {
        if (point[axis] < (float)region->bounds.low[axis] ||
            point[axis] > (float)region->bounds.high[axis]) {
            return 0;
        }
    }
    return -shape_distance(region->shape, liquids_dim(liquids), point);
}

int64_t count_after_pouring(const Liquids *liquids, const Shape *shape, int limit) {
    const BoundedShape region = bounded(liquids, shape);
    int64_t count = 0;
    for (int k = 0; k < liquids->particles.count; k++) {
        count += depth_in(liquids, &region, k) <= 0;
    }
    const Box sites = sites_round(liquids, shape);
    for (int z = sites.low[2]; z < sites.high[2]; z++) {
        for (int y = sites.low[1]; y < sites.high[1] && count <= limit; y++) {
            for (int x = sites.low[0]; x < sites.high[0]; x++) {
                float point[3];
                count += fills_site(liquids, shape, (int[3]){x, y, z}, point);
            }
        }
    }
    return count;
}

void erase_liquid(Liquids *liquids, const Shape *shape) {
    const BoundedShape region = bounded(liquids, shape);
    for (int k = 0; k < liquids->particles.count; k++) {
        if (depth_in(liquids, &region, k) > 0) {
            liquids->particles.array[PARTICLE_POSITION][k] = PARTICLE_REMOVED;
        }
    }
    particles_compact(&liquids->particles);
}

void pour_liquid(Liquids *liquids, const Shape *shape, int number, const float velocity[3]) {
    erase_liquid(liquids, shape);
    const float h = liquids->domain->cell_size;
    const Box sites = sites_round(liquids, shape);
    for (int z = sites.low[2]; z < sites.high[2]; z++) {
        for (int y = sites.low[1]; y < sites.high[1]; y++) {
            for (int x = sites.low[0]; x < sites.high[0]; x++) {
                float point[3];
                if (fills_site(liquids, shape, (int[3]){x, y, z}, point)) {
                    const float position[3] = {point[0] * h, point[1] * h, point[2] * h};
                    particles_append(&liquids->particles, position, velocity, number);
                }
            }
        }
    }
}

void stir_liquid(Liquids *liquids, const Shape *shape, float softness, const float velocity[3]) {
    const BoundedShape region = bounded(liquids, shape);
    for (int k = 0; k < liquids->particles.count; k++) {
        const float depth = depth_in(liquids, &region, k);
        for (int axis = 0; axis < liquids_dim(liquids) && depth > 0; axis++) {
            float *own = &liquids->particles.array[PARTICLE_VELOCITY + axis][k];
            *own += MIN(depth / softness, 1) * (velocity[axis] - *own);
        }
    }
}
