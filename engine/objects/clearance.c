#include "engine/objects/clearance.h"

#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/objects/nearby.h"

#include <math.h>

/* Cells by which a point may lie inside a solid, from rounding, and count as on its surface. */
#define SURFACE_TOLERANCE 1e-3f

/* Cells. Below the first, rounding swamps a difference. */
#define MIN_GRADIENT_STEP 2e-3f
#define MAX_GRADIENT_STEP 0.1f

enum { EXPOSURE_SAMPLES = 512 };

float painted_distance(const Domain *domain, const float point[3]) {
    const Grid *grid = &domain->grid;
    const float *distances = field_array(domain, FIELD_PAINTED_DISTANCE);
    float distance = 0;
    for (int corner = 0; corner < 1 << grid->dim; corner++) {
        float weight = 1;
        ptrdiff_t index = 0;
        for (int axis = 0; axis < MIN(grid->dim, 3); axis++) {
            const int last = grid->cells[axis] - 1;
            const int is_high = corner >> axis & 1;
            const float cell =
                CLAMP(point[axis] - ((float)grid->offset[axis] + 0.5f), 0, (float)last);
            const float fraction = cell - floorf(cell);
            weight *= is_high ? fraction : 1 - fraction;
            index += MIN((int)cell + is_high, last) * grid->stride[axis];
        }
        distance += weight * distances[index];
    }
    return distance;
}

float distance_to_solids(const Domain *domain, const Objects *objects, const float point[3],
                         float reach) {
    float least = reach;
    if (has_field(domain, FIELD_PAINTED_DISTANCE)) {
        const float painted = painted_distance(domain, point);
        least = painted < SOLID_BAND - 1 ? MIN(painted, least) : least;
    }
    Nearby nearby = obstacles_near(domain, objects, point, point, reach);
    FOR_NEARBY (obstacle, &nearby) {
        const float distance = shape_distance(&obstacle->placed, domain->grid.dim, point);
        least = MIN(distance, least);
    }
    return least;
}

/* Every rank has all obstacles, but painted walls only in and beside its slab. These are the ranks
 * that must therefore ask each other about solids, or NULL. */
static const Ranks *ranks_with_walls(const Domain *domain) {
    return has_field(domain, FIELD_PAINTED_DISTANCE) ? domain->grid.slabs.ranks : NULL;
}

static int owner_of_point(const Grid *grid, const float point[3]) {
    return owner_of_slice(grid, (int)CLAMP(point[slab_axis(grid)], 0, FURTHEST_CELL));
}

static bool answers_for(const Domain *domain, const float point[3]) {
    const Ranks *ranks = ranks_with_walls(domain);
    return !ranks || ranks->rank == owner_of_point(&domain->grid, point);
}

float shared_distance_to_solids(const Domain *domain, const Objects *objects, const float point[3],
                                float reach) {
    const Ranks *ranks = ranks_with_walls(domain);
    float distance =
        answers_for(domain, point) ? distance_to_solids(domain, objects, point, reach) : 0;
    if (ranks) {
        ranks_broadcast(ranks, owner_of_point(&domain->grid, point), &distance, sizeof distance);
    }
    return distance;
}

bool may_be_near_solid(const Domain *domain, const Objects *objects, const float point[3],
                       float reach) {
    /* The painted distance levels off, and says nothing of walls that are further away. */
    return (reach >= SOLID_BAND - 1 && has_field(domain, FIELD_PAINTED_DISTANCE)) ||
           shared_distance_to_solids(domain, objects, point, reach) < reach;
}

bool is_inside_solid(const Domain *domain, const Objects *objects, const float point[3]) {
    return has_solids(domain) && distance_to_solids(domain, objects, point, 0) < -SURFACE_TOLERANCE;
}

static bool is_in_lattice(const Domain *domain, const float point[3]) {
    bool is_inside = true;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        is_inside &= point[axis] >= 0 && point[axis] <= (float)domain->lattice.cells[axis];
    }
    return is_inside;
}

float exposed_fraction(const Domain *domain, const Objects *objects, const Shape *shape) {
    static const int bases[3] = {2, 3, 5};
    const int dim = domain->grid.dim;
    int in_shape = 0;
    uint64_t covered = 0;
    const bool may_touch =
        may_be_near_solid(domain, objects, shape->center, shape_circumradius(shape));
    for (int k = 1; k <= EXPOSURE_SAMPLES && may_touch; k++) {
        float local[3] = {0};
        float point[3];
        for (int axis = 0; axis < MIN(dim, 3); axis++) {
            local[axis] =
                (2 * radical_inverse(k, bases[axis]) - 1) * (shape->half[axis] + shape->radius);
        }
        shape_from_local(shape, local, point);
        if (shape_distance(shape, dim, point) <= 0) {
            in_shape++;
            covered += is_in_lattice(domain, point) && answers_for(domain, point) &&
                       is_inside_solid(domain, objects, point);
        }
    }
    covered = ranks_total(ranks_with_walls(domain), covered);
    return covered > 0 ? 1 - (float)covered / (float)in_shape : 1;
}

float gradient_step(float distance) {
    return CLAMP(fabsf(distance), MIN_GRADIENT_STEP, MAX_GRADIENT_STEP);
}

float solid_distance(const Domain *domain, const Object *obstacle, const float point[3]) {
    return obstacle ? shape_distance(&obstacle->placed, domain->grid.dim, point)
                    : painted_distance(domain, point);
}

void solid_normal(const Domain *domain, const Object *obstacle, const float point[3], float step,
                  float normal[3]) {
    float gradient[3] = {0};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + step;
        gradient[axis] = solid_distance(domain, obstacle, beside);
        beside[axis] = point[axis] - step;
        gradient[axis] -= solid_distance(domain, obstacle, beside);
    }
    /* Where the gradient vanishes, as at a sphere's centre, the way out is up. */
    const float length = sqrtf(dot3(gradient, gradient));
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = length > 0 ? gradient[axis] / length : (float)(axis == 1);
    }
}
