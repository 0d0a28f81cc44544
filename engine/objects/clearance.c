#include "engine/objects/clearance.h"

#include "engine/core/numbers.h"
#include "engine/objects/nearby.h"

#include <math.h>

/* Cells by which a point may lie inside a solid, from rounding, and count as on its surface. */
#define SURFACE_TOLERANCE 1e-3f

/* The step of the differences that give a normal is the distance to the solid, so that it does not
 * reach across a thin one, but within these bounds. Below the first, rounding swamps it. */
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
        for (int axis = 0; axis < grid->dim; axis++) {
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

/* The signed distance to the nearest solid, or `reach` if that is less. */
static float distance_to_solids(const Domain *domain, const Objects *objects, const float point[3],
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

/* The digits of `index` in a base, mirrored about the point. In bases 2, 3 and 5 these are Halton's
 * points, which fill a cube evenly. */
static float radical_inverse(int index, int base) {
    float value = 0;
    for (float digit = 1 / (float)base; index > 0; index /= base) {
        value += digit * (float)(index % base);
        digit /= (float)base;
    }
    return value;
}

float exposed_fraction(const Domain *domain, const Objects *objects, const Shape *shape) {
    static const int bases[3] = {2, 3, 5};
    const int dim = domain->grid.dim;
    int in_shape = 0;
    int covered = 0;
    const float reach = shape_circumradius(shape);
    const bool may_touch = has_field(domain, FIELD_PAINTED_DISTANCE) ||
                           distance_to_solids(domain, objects, shape->center, reach) < reach;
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
            covered += is_in_lattice(domain, point) && is_inside_solid(domain, objects, point);
        }
    }
    return covered > 0 ? 1 - (float)covered / (float)in_shape : 1;
}

/* How far a shape reaches from its centre in the direction of a unit vector. */
static float extent_along(const Shape *shape, const float direction[3]) {
    float extent = shape->radius;
    for (int own_axis = 0; own_axis < 3; own_axis++) {
        extent += fabsf(dot3(shape->axes[own_axis], direction)) * shape->half[own_axis];
    }
    return extent;
}

/* The direction out of the solid that is `distance` from a point. False if there is none. */
static bool find_normal(const Domain *domain, const Objects *objects, const float point[3],
                        float distance, float normal[3]) {
    const float step = CLAMP(fabsf(distance), MIN_GRADIENT_STEP, MAX_GRADIENT_STEP);
    const float reach = fabsf(distance) + 1;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + step;
        normal[axis] = distance_to_solids(domain, objects, beside, reach);
        beside[axis] = point[axis] - step;
        normal[axis] -= distance_to_solids(domain, objects, beside, reach);
    }
    const float length = sqrtf(dot3(normal, normal));
    for (int axis = 0; axis < 3 && length > 0; axis++) {
        normal[axis] /= length;
    }
    return length > 0;
}

Shape lifted_off_solids(const Domain *domain, const Objects *objects, const Shape *shape,
                        Shape thick, float edge) {
    const int dim = domain->grid.dim;
    const bool has_grown = edge > 0 || shape_inradius(&thick, dim) > shape_inradius(shape, dim);
    if (!has_solids(domain) || !has_grown) {
        return thick;
    }
    const float reach = MIN(shape_circumradius(&thick) + edge + 1, SOLID_BAND);
    const float distance = distance_to_solids(domain, objects, shape->center, reach);
    float normal[3] = {0};
    if (distance >= reach || !find_normal(domain, objects, shape->center, distance, normal)) {
        return thick;
    }
    const float extent = extent_along(shape, normal);
    if (distance < -extent) { /* it is buried */
        return thick;
    }
    const float stamp_extent = extent_along(&thick, normal) + edge + 2 * SOLID_SKIN;
    const float lift = MAX(stamp_extent - MAX(distance, extent), 0);
    for (int axis = 0; axis < 3; axis++) {
        thick.center[axis] += lift * normal[axis];
    }
    return thick;
}
