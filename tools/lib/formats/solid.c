#include "tools/lib/formats/solid.h"

/* The samples along a solid's longest side. The least keeps a small solid's shape, and the most
 * bounds the memory that a large one takes. */
enum { MIN_SAMPLES = 24, MAX_SAMPLES = 384 };

/* If even the most samples would be this many cells apart, the grid sees no shape in them, and the
 * solid's units are probably wrong. It then gets few samples, so that the note comes quickly. */
enum { HOPELESS_SPACING = 8, HOPELESS_SAMPLES = 64 };

enum { PADDING_SAMPLES = 3 }; /* on each side, so that the lattice holds the whole surface */

#define MIN_LENGTH 1e-6 /* m; keeps the spacing of a mere point from being zero */

/* The grid's bounds, in the solid's own coordinates. */
static Bounds grid_as_seen_by_solid(const SolidRequest *request, const Bounds *bounds) {
    const Vector middle = bounds_center(bounds);
    const Vector place = request->center ? vector_of(request->center) : middle;
    const Bounds grid = {.low = vector_scale(place, -1),
                         .high = vector_subtract(request->grid_size, place)};
    const Rotation back = rotation_inverse(&request->rotation);
    return transform_bounds(&grid, &back, middle);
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

/* As fine as the cells, within the limits above. */
static double choose_spacing(double length, double cell_size) {
    if (length / (double)MAX_SAMPLES > (double)HOPELESS_SPACING * cell_size) {
        return length / (double)HOPELESS_SAMPLES;
    }
    return CLAMP(cell_size, length / (double)MAX_SAMPLES, length / (double)MIN_SAMPLES);
}

bool solid_make_lattice(const SolidRequest *request, const Bounds *bounds, SampledSolid *solid,
                        Problem *problem) {
    const double cell_size = (double)request->cell_size;
    Bounds covered = *bounds;
    solid->bounds = *bounds;
    solid->is_cropped = request->may_crop && is_oversize(bounds, request->grid_size);
    if (solid->is_cropped) {
        const Bounds window = grid_as_seen_by_solid(request, bounds);
        covered = crop(bounds, &window);
    }
    const Vector size = bounds_size(&covered);
    const double length = MAX(vector_largest(size), MIN_LENGTH);
    const float spacing = (float)(solid->is_cropped ? MAX(cell_size, length / (double)MAX_SAMPLES)
                                                    : choose_spacing(length, cell_size));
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
