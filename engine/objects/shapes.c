#include "engine/objects/shapes.h"

#include "engine/core/numbers.h"
#include "kernels/morph.h"

#include <math.h>

/* Six halvings leave pieces a sixty-fourth of a segment long. A piece is clear if its ends'
 * distances add up to its length, with 1% to spare for rounding. */
enum { MOST_HALVINGS = 6, MOST_FINE_HALVINGS = 14 };
#define CLEARANCE_MARGIN 1.01f

static void rotate_axes(Shape *shape, int about, double degrees) {
    const int b = (about + 1) % 3, c = (about + 2) % 3;
    double sine = 0, cosine = 0;
    sine_and_cosine(degrees, &sine, &cosine);
    for (int k = 0; k < 3; k++) {
        const double along_b = (double)shape->axes[k][b], along_c = (double)shape->axes[k][c];
        shape->axes[k][b] = (float)(cosine * along_b - sine * along_c);
        shape->axes[k][c] = (float)(sine * along_b + cosine * along_c);
    }
}

Shape place_shape(const flue_shape *shape, const Pose *pose, double time, int dim,
                  float cell_size) {
    const bool is_round = shape->kind == FLUE_SHAPE_SPHERE || shape->kind == FLUE_SHAPE_CAPSULE;
    Shape placed = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                    .radius = is_round ? shape->radius / cell_size : 0,
                    .samples = shape->samples,
                    .sample_scale = 1 / cell_size};
    for (int axis = 0; axis < dim; axis++) {
        placed.center[axis] = pose->center[axis] / cell_size;
        placed.half[axis] = is_round ? 0 : shape->extent[axis] / (2 * cell_size);
        placed.sample_counts[axis] = shape->sample_counts[axis];
    }
    if (shape->kind == FLUE_SHAPE_CAPSULE) {
        placed.half[1] = shape->length / (2 * cell_size);
    }
    if (shape->kind == FLUE_SHAPE_CYLINDER || shape->kind == FLUE_SHAPE_CONE) {
        placed.profile = shape->kind == FLUE_SHAPE_CONE ? PROFILE_CONE
                         : dim == 3                     ? PROFILE_CYLINDER
                                                        : PROFILE_NONE;
        for (int axis = 0; axis < dim; axis++) {
            placed.half[axis] = (axis == 1 ? shape->length / 2 : shape->radius) / cell_size;
        }
    }
    for (int about = dim == 2 ? 2 : 0; about < 3; about++) {
        rotate_axes(&placed, about,
                    (double)pose->rotation[about] + (double)shape->spin[about] * time);
    }
    return placed;
}

Shape place_segment(const float from[3], const float to[3], float radius, int dim,
                    float cell_size) {
    Shape shape = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .radius = radius / cell_size};
    float along[3] = {0};
    for (int axis = 0; axis < dim; axis++) {
        shape.center[axis] = (from[axis] + to[axis]) / (2 * cell_size);
        along[axis] = (to[axis] - from[axis]) / (2 * cell_size);
    }
    shape.half[0] = sqrtf(dot3(along, along));
    /* The Householder reflection that takes x to the segment's line. A mere point needs none. */
    if (shape.half[0] > 1e-6f) {
        along[0] += along[0] < 0 ? -shape.half[0] : shape.half[0];
        const float scale = 2 / dot3(along, along);
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 3; column++) {
                shape.axes[row][column] -= scale * along[row] * along[column];
            }
        }
    }
    return shape;
}

float shape_half_extent(const Shape *shape, int dim, int axis) {
    float half_extent = shape->radius;
    for (int own = 0; own < dim; own++) {
        half_extent += fabsf(shape->axes[own][axis]) * shape->half[own];
    }
    return half_extent;
}

float shape_circumradius(const Shape *shape) {
    return shape->radius + sqrtf(dot3(shape->half, shape->half));
}

Box shape_box(const Shape *shape, int dim, float margin) {
    Box box = {.high = {1, 1, 1}};
    for (int axis = 0; axis < dim; axis++) {
        const float half_extent = shape_half_extent(shape, dim, axis) + margin;
        box.low[axis] =
            (int)CLAMP(floorf(shape->center[axis] - half_extent), -FURTHEST_CELL, FURTHEST_CELL);
        box.high[axis] =
            (int)CLAMP(ceilf(shape->center[axis] + half_extent), -FURTHEST_CELL, FURTHEST_CELL) + 1;
    }
    return box;
}

float shape_inradius(const Shape *shape, int dim) {
    if (shape->profile == PROFILE_CONE) {
        const float base = shape->half[0], height = 2 * shape->half[1];
        return shape->radius + base * height / (base + sqrtf(base * base + height * height));
    }
    return shape->radius + MIN(MIN(shape->half[0], shape->half[1]), shape->half[dim - 1]);
}

Shape shape_thickened(Shape shape, int dim, float inradius) {
    if (shape.radius > 0 || shape.samples || shape.profile == PROFILE_CONE) {
        shape.radius += MAX(inradius - shape_inradius(&shape, dim), 0);
        return shape;
    }
    for (int axis = 0; axis < dim; axis++) {
        shape.half[axis] = MAX(shape.half[axis], inradius);
    }
    return shape;
}

static double fraction_of_samples_inside(const Shape *shape, int dim) {
    const ptrdiff_t count = (ptrdiff_t)shape->sample_counts[0] * shape->sample_counts[1] *
                            (dim == 3 ? shape->sample_counts[2] : 1);
    ptrdiff_t inside = 0;
    for (ptrdiff_t k = 0; k < count; k++) {
        inside += shape->samples[k] < 0;
    }
    return (double)inside / (double)count;
}

/* Of a cylinder or a cone. Only a stamp has a radius round these, which counts as sharp. */
static double turned_volume(const Shape *shape, int dim) {
    const double base = (double)(shape->half[0] + shape->radius);
    const double height = 2 * (double)(shape->half[1] + shape->radius);
    const double prism = (dim == 3 ? PI * base * base : 2 * base) * height;
    return shape->profile == PROFILE_CONE ? prism / dim : prism;
}

static double morphed_volume(const Shape *shape, int dim) {
    const double *volumes = shape->morph->volumes;
    const double scale = (double)shape->sample_scale;
    const double volume = volumes[0] + (double)shape->morph_fraction * (volumes[1] - volumes[0]);
    return volume * scale * scale * (dim == 3 ? scale : 1);
}

/* Steiner's formula: the box, its faces pushed out, its edges and its corners. */
double shape_volume(const Shape *shape, int dim) {
    if (shape->profile != PROFILE_NONE) {
        return turned_volume(shape, dim);
    }
    if (shape->morph) {
        return morphed_volume(shape, dim);
    }
    const double x = 2 * (double)shape->half[0], y = 2 * (double)shape->half[1];
    const double z = 2 * (double)shape->half[2], r = (double)shape->radius;
    const double volume = dim == 2 ? x * y + 2 * r * (x + y) + PI * r * r
                                   : x * y * z + 2 * r * (x * y + y * z + z * x) +
                                         PI * r * r * (x + y + z + r * 4 / 3);
    return shape->samples ? volume * fraction_of_samples_inside(shape, dim) : volume;
}

float distance_between(const float a[3], const float b[3]) {
    const float apart[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return sqrtf(dot3(apart, apart));
}

float shape_travel(const Shape *from, const Shape *to, int dim) {
    float turning = 0;
    for (int axis = 0; axis < dim; axis++) {
        const float moved = distance_between(from->axes[axis], to->axes[axis]);
        turning += (to->half[axis] + to->radius / (float)dim) * moved;
    }
    return distance_between(from->center, to->center) + turning;
}

static float turned_distance_and_normal(const Shape *shape, int dim, const float point[3],
                                        float normal[3]) {
    float local[3], in_profile[2];
    shape_to_local(shape, point, local);
    local[2] = dim == 3 ? local[2] : 0;
    const float out = sqrtf(local[0] * local[0] + local[2] * local[2]);
    const float distance = profile_distance(shape, out, local[1], in_profile);
    const float own[3] = {out > 0 ? in_profile[0] * local[0] / out : in_profile[0], in_profile[1],
                          out > 0 ? in_profile[0] * local[2] / out : 0};
    for (int axis = 0; axis < 3; axis++) {
        const float column[3] = {shape->axes[0][axis], shape->axes[1][axis], shape->axes[2][axis]};
        normal[axis] = dot3(column, own);
    }
    return distance - shape->radius;
}

float shape_distance_and_normal(const Shape *shape, int dim, const float point[3],
                                float normal[3]) {
    if (shape->profile != PROFILE_NONE) {
        return turned_distance_and_normal(shape, dim, point, normal);
    }
    float local[3];
    float outside[3] = {0}; /* from the nearest point of the box */
    float max_beyond = -INFINITY;
    int nearest_side = 0;
    shape_to_local(shape, point, local);
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        const float beyond = fabsf(local[axis]) - shape->half[axis];
        outside[axis] = copysignf(MAX(beyond, 0), local[axis]);
        nearest_side = beyond > max_beyond ? axis : nearest_side;
        max_beyond = MAX(beyond, max_beyond);
    }
    const float length = sqrtf(dot3(outside, outside));
    for (int axis = 0; axis < 3; axis++) {
        const float column[3] = {shape->axes[0][axis], shape->axes[1][axis], shape->axes[2][axis]};
        normal[axis] = length > 0 ? dot3(column, outside) / length
                                  : copysignf(1, local[nearest_side]) * column[nearest_side];
    }
    return (length > 0 ? length : max_beyond) - shape->radius;
}

/* A ball round each end, as large as that end's distance, is clear of the shape. So halve the
 * segment until those balls cover each piece. That finds a wall of any thickness, and needs nothing
 * of a shape but its distance. */
static bool meets_between(const Shape *shape, int dim, const float from[3], float from_distance,
                          const float to[3], float to_distance, int halvings) {
    if (from_distance <= 0 || to_distance <= 0) {
        return true;
    }
    if (from_distance + to_distance > CLEARANCE_MARGIN * distance_between(from, to)) {
        return false;
    }
    const float middle[3] = {(from[0] + to[0]) / 2, (from[1] + to[1]) / 2, (from[2] + to[2]) / 2};
    const float distance = shape_distance(shape, dim, middle);
    return halvings == 0 ||
           meets_between(shape, dim, from, from_distance, middle, distance, halvings - 1) ||
           meets_between(shape, dim, middle, distance, to, to_distance, halvings - 1);
}

bool shape_surely_meets_segment(const Shape *shape, int dim, const float from[3],
                                const float to[3]) {
    return meets_between(shape, dim, from, shape_distance(shape, dim, from), to,
                         shape_distance(shape, dim, to), MOST_FINE_HALVINGS);
}

bool shape_meets_segment(const Shape *shape, int dim, const float from[3], const float to[3]) {
    return meets_between(shape, dim, from, shape_distance(shape, dim, from), to,
                         shape_distance(shape, dim, to), MOST_HALVINGS);
}
