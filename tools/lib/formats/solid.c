#include "tools/lib/formats/solid.h"

/* The samples along a solid's longest side. The least keeps a small solid's shape, and the most
 * bounds the memory that a large one takes. */
enum { MIN_SAMPLES = 24, MAX_SAMPLES = 384 };

/* If the most samples would be this many cells apart even along a solid's shortest side, its units
 * are probably wrong. It then gets few samples, so that the note comes quickly. */
enum { HOPELESS_SPACING = 8, HOPELESS_SAMPLES = 64 };

enum { PADDING_SAMPLES = 3 }; /* on each side, so that the lattice holds the whole surface */

#define MIN_LENGTH 1e-6 /* m; keeps the spacing of a mere point from being zero */

/* How far a box extends from the origin along each axis, in either direction. */
static Vector reach_from_origin(const Bounds *bounds) {
    Vector reach;
    for (int axis = 0; axis < 3; axis++) {
        reach.v[axis] = MAX(-bounds->low.v[axis], bounds->high.v[axis]);
    }
    return reach;
}

static bool moves(const SolidRequest *request) {
    return request->destinations || request->turns;
}

/* The bounds of the grid at all times, in the solid's own axes and relative to its middle. */
static Bounds grid_as_seen_by_solid(const SolidRequest *request, Vector middle) {
    Bounds places = request->destinations ? *request->destinations : bounds_empty();
    if (!request->has_path) {
        bounds_include(&places, request->center ? vector_of(request->center) : middle);
    }
    const Bounds grid = {.low = vector_scale(places.high, -1),
                         .high = vector_subtract(request->grid_size, places.low)};
    if (request->turns) {
        const double radius = vector_length(reach_from_origin(&grid));
        return bounds_around((Vector){0}, (Vector){{radius, radius, radius}});
    }
    const Rotation back = rotation_inverse(&request->rotation);
    return transform_bounds(&grid, &back, (Vector){0});
}

/* Along an axis where the two do not meet, this leaves the nearest side of `bounds`. */
static Bounds crop(const Bounds *bounds, const Bounds *window) {
    Bounds cropped;
    for (int axis = 0; axis < 3; axis++) {
        const double low = bounds->low.v[axis];
        const double high = bounds->high.v[axis];
        cropped.low.v[axis] = CLAMP(window->low.v[axis], low, high);
        cropped.high.v[axis] = CLAMP(window->high.v[axis], low, high);
    }
    return cropped;
}

/* Sets `covered` to the part of a solid that is to be sampled, and returns whether it is cropped.
 */
static bool choose_window(const SolidRequest *request, const Bounds *bounds, Bounds *covered) {
    *covered = *bounds;
    if (!request->may_crop || !is_oversize(bounds, request->grid_size)) {
        return false;
    }
    const Vector middle = bounds_center(bounds);
    const Bounds seen = grid_as_seen_by_solid(request, middle);
    if (!moves(request)) {
        const Bounds window = {.low = vector_add_scaled(middle, 1, seen.low),
                               .high = vector_add_scaled(middle, 1, seen.high)};
        *covered = crop(bounds, &window);
        return true;
    }
    /* The library moves and turns a field by its lattice's middle, which must stay the solid's. */
    const Bounds window = bounds_around(middle, reach_from_origin(&seen));
    const Bounds cropped = crop(bounds, &window);
    const double length = vector_largest(bounds_size(bounds));
    const bool is_blurred_whole = length > (double)MAX_SAMPLES * (double)request->cell_size;
    if (!is_blurred_whole || vector_largest(bounds_size(&cropped)) >= length) {
        return false;
    }
    *covered = cropped;
    return true;
}

/* As fine as the cells, within the limits above. */
static double choose_spacing(Vector size, double cell_size, bool is_cropped) {
    const double length = MAX(vector_largest(size), MIN_LENGTH);
    if (vector_smallest(size) / (double)MAX_SAMPLES > (double)HOPELESS_SPACING * cell_size) {
        return length / (double)HOPELESS_SAMPLES;
    }
    const double spacing = MAX(cell_size, length / (double)MAX_SAMPLES);
    return is_cropped ? spacing : MIN(spacing, length / (double)MIN_SAMPLES);
}

bool solid_make_lattice(const SolidRequest *request, const Bounds *bounds, SampledSolid *solid,
                        Problem *problem) {
    Bounds covered;
    solid->bounds = *bounds;
    solid->is_cropped = choose_window(request, bounds, &covered);
    const Vector size = bounds_size(&covered);
    const float spacing =
        (float)choose_spacing(size, (double)request->cell_size, solid->is_cropped);
    solid->spacing = (double)spacing;
    solid->origin = bounds_center(&covered);
    Array *distances = &solid->distances;
    distances->dimensions = 3;
    for (int axis = 0; axis < 3; axis++) {
        distances->count[axis] = (int)ceil(size.v[axis] / solid->spacing) + 2 * PADDING_SAMPLES;
        solid->origin.v[axis] -= solid->spacing * (distances->count[axis] - 1) / 2;
    }
    distances->values = allocate(array_size(distances), sizeof(float), problem);
    return distances->values != NULL;
}
