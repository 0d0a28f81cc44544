#include "tools/lib/formats/solid.h"

/* The samples along a solid's longest side. The least keeps a small solid's shape, and the most
 * bounds the memory that a large one takes. */
enum { MIN_SAMPLES = 24, MAX_SAMPLES = 384 };

/* If the most samples would be this many cells apart even along a solid's shortest side, its units
 * are probably wrong. It then gets few samples, so that the note comes quickly. */
enum { HOPELESS_SPACING = 8, HOPELESS_SAMPLES = 64 };

enum { PADDING_SAMPLES = 3 }; /* on each side, so that the lattice holds the whole surface */
enum { MAX_PADDING_SAMPLES = 32 };

/* A moving shape is cropped if that leaves less than this of its lattice. Whole lattices are better
 * at telling the inside of a mesh with holes. */
#define WORTHWHILE_CROP 0.5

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
        bounds_include(&places, request->center ? vector_of(request->center)
                                                : vector_subtract(middle, request->origin));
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

double finest_spacing(double length, double cell_size) {
    return MIN(cell_size, MAX(length, MIN_LENGTH) / (double)MIN_SAMPLES);
}

/* Beyond the lattice the library's distances are too short, so it covers what an emitter reaches.
 */
static int padding_samples(const SolidRequest *request, double spacing) {
    const double reach = ceil(request->reach / spacing);
    return (int)CLAMP(reach + 1, (double)PADDING_SAMPLES, (double)MAX_PADDING_SAMPLES);
}

/* A small solid with a long reach gets fewer samples, so that its padding holds that reach. */
static double widen_for_reach(const SolidRequest *request, double spacing) {
    return MAX(spacing, request->reach / (MAX_PADDING_SAMPLES - 2));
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
    const float spacing = (float)widen_for_reach(
        request, choose_spacing(size, (double)request->cell_size, solid->is_cropped));
    solid->spacing = (double)spacing;
    solid->origin = bounds_center(&covered);
    Array *distances = &solid->distances;
    distances->dimensions = 3;
    for (int axis = 0; axis < 3; axis++) {
        distances->count[axis] =
            (int)ceil(size.v[axis] / solid->spacing) + 2 * padding_samples(request, solid->spacing);
        solid->origin.v[axis] -= solid->spacing * (distances->count[axis] - 1) / 2;
    }
    distances->values = allocate(array_size(distances), sizeof(float), problem);
    return distances->values != NULL;
}

static Bounds grow(const Bounds *bounds, double margin) {
    const Vector all_round = {{margin, margin, margin}};
    return (Bounds){.low = vector_subtract(bounds->low, all_round),
                    .high = vector_add_scaled(bounds->high, 1, all_round)};
}

static double volume_of(const Bounds *bounds) {
    const Vector size = bounds_size(bounds);
    return size.v[0] * size.v[1] * size.v[2];
}

/* Returns the part of a moving shape to sample, relative to its pivot. For one that is empty or far
 * from the grid, that is a speck at the pivot. */
static Bounds choose_moving_window(const SolidRequest *request, const LatticePlan *plan,
                                   double spacing, bool *is_cropped) {
    const double margin = padding_samples(request, spacing) * spacing;
    const Bounds own = {.low = vector_subtract(plan->bounds.low, plan->pivot),
                        .high = vector_subtract(plan->bounds.high, plan->pivot)};
    const Bounds whole = grow(&own, margin);
    /* The pivot is already measured from the grid's corner. */
    const Bounds seen =
        grid_as_seen_by_solid(request, vector_add_scaled(plan->pivot, 1, request->origin));
    const Bounds window = grow(&seen, margin + plan->sweep);
    const bool is_empty = own.low.v[0] > own.high.v[0];
    if (is_empty || (request->may_crop && !bounds_overlap(&whole, &window))) {
        *is_cropped = true;
        return grow(&(Bounds){0}, (double)request->cell_size);
    }
    const Bounds cropped = crop(&whole, &window);
    *is_cropped = request->may_crop && volume_of(&cropped) < WORTHWHILE_CROP * volume_of(&whole);
    return *is_cropped ? cropped : whole;
}

SampledSolid plan_moving_lattice(const SolidRequest *request, const LatticePlan *plan) {
    SampledSolid solid = {.bounds = plan->bounds,
                          .spacing = widen_for_reach(request, plan->spacing),
                          .distances.dimensions = 3};
    Bounds covered = choose_moving_window(request, plan, solid.spacing, &solid.is_cropped);
    if (plan->is_centered) {
        covered = bounds_around((Vector){0}, reach_from_origin(&covered));
    }
    const double most = MAX_SAMPLES;
    while (volume_of(&covered) > pow(most * solid.spacing, 3) ||
           vector_largest(bounds_size(&covered)) > OVERSIZE_RATIO * most * solid.spacing) {
        covered = grow(&covered, (double)PADDING_SAMPLES * solid.spacing);
        solid.spacing *= 2;
    }
    for (int axis = 0; axis < 3; axis++) {
        const double first = floor(covered.low.v[axis] / solid.spacing);
        const double end = ceil(covered.high.v[axis] / solid.spacing);
        solid.distances.count[axis] = (int)MAX(end - first, 2);
        solid.origin.v[axis] = plan->pivot.v[axis] + (first + 0.5) * solid.spacing;
    }
    return solid;
}
