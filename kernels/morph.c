/* A point of the surface goes straight, by d = velocity * seconds. What is at x at fraction t was
 * at x - t d in the first field, and will be at x + (1 - t) d in the second. So the distance is
 *
 *   (1 - t) from(x - t d) + t to(x + (1 - t) d),   where   d = seconds velocity(x + (1 - t) d),
 *
 * which is exact at both ends whatever d is. The second equation is solved by fixed-point
 * iteration. Where a limb passes a body it has a solution for each, and the nearer one counts. The
 * iteration finds one from the velocity at x, and the other from that of the fastest sample that
 * passes x. All builds share this file; sampled.c does the same for whole vectors. */
#include "kernels/morph.h"

#include <math.h>
#include <stddef.h>

/* The functions that take `dim` are inlined, so that their loops unroll for each dimension. */
#define UNROLLED static inline __attribute__((always_inline))
#define FOR_DIM(axis, dim) _Pragma("GCC unroll 3") for (int axis = 0; (axis) < (dim); (axis)++)

static inline float clamp(float value, float low, float high) {
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/* Where a point lies among the samples of a box, whose outermost ones are continued outwards. */
typedef struct Stencil {
    ptrdiff_t first;   /* the lowest corner */
    ptrdiff_t step[3]; /* from a lower corner to the upper one */
    float weight[3];
    float outside_squared; /* the squared distance to the box */
} Stencil;

UNROLLED Stencil stencil_at(const SampleBox *box, int dim, const float point[3]) {
    Stencil stencil = {0};
    ptrdiff_t stride = 1;
    FOR_DIM (axis, dim) {
        const int last = box->counts[axis] - 1;
        const float local = point[axis] - box->center[axis];
        const float beyond = fabsf(local) - box->half[axis];
        const float position =
            clamp((local + box->half[axis]) * box->cells_per_meter[axis] - 0.5f, 0, (float)last);
        const int below = (int)position < last ? (int)position : last;
        stencil.outside_squared += beyond > 0 ? beyond * beyond : 0;
        stencil.weight[axis] = position - (float)below;
        stencil.step[axis] = below < last ? stride : 0;
        stencil.first += below * stride;
        stride *= last + 1;
    }
    return stencil;
}

static inline float mix(float a, float b, float weight) {
    return a + weight * (b - a);
}

static inline float bilinear(const float *corner, ptrdiff_t x, ptrdiff_t y, const float weight[3]) {
    return mix(mix(corner[0], corner[x], weight[0]), mix(corner[y], corner[x + y], weight[0]),
               weight[1]);
}

/* Each sample is `width` floats, of which this reads the first. */
UNROLLED float interpolate(const float *values, ptrdiff_t width, const Stencil *at, int dim) {
    const float *corner = values + width * at->first;
    const ptrdiff_t x = width * at->step[0], y = width * at->step[1];
    const float lower = bilinear(corner, x, y, at->weight);
    return dim == 2 ? lower
                    : mix(lower, bilinear(corner + width * at->step[2], x, y, at->weight),
                          at->weight[2]);
}

/* Outside the box it continues as shape_distance does. */
UNROLLED float distance_at(const SampledField *field, const Stencil *at, int dim) {
    const float sampled = interpolate(field->distances, 1, at, dim);
    const float gap = sampled > 0 ? sampled : 0;
    return at->outside_squared > 0 ? sqrtf(at->outside_squared + gap * gap) : sampled;
}

UNROLLED float distance_in(const SampledField *field, int dim, const float point[3]) {
    const Stencil at = stencil_at(&field->box, dim, point);
    return distance_at(field, &at, dim);
}

float field_distance(const SampledField *field, int dim, const float point[3]) {
    return dim == 2 ? distance_in(field, 2, point) : distance_in(field, 3, point);
}

UNROLLED int32_t cell_at(const SampleBox *box, int dim, const float point[3]) {
    int32_t index = 0;
    int32_t stride = 1;
    FOR_DIM (axis, dim) {
        const int last = box->counts[axis] - 1;
        const float from_corner = point[axis] - box->center[axis] + box->half[axis];
        const int cell = (int)clamp(from_corner * box->cells_per_meter[axis], 0, (float)last);
        index += stride * (cell < last ? cell : last);
        stride *= last + 1;
    }
    return index;
}

int32_t sample_box_cell(const SampleBox *box, int dim, const float point[3]) {
    return dim == 2 ? cell_at(box, 2, point) : cell_at(box, 3, point);
}

static int32_t sweeper_at(const Morph *morph, const float point[3]) {
    return morph->sweepers[sample_box_cell(&morph->swept, morph->dim, point)];
}

/* A guess at the displacement of what is at a point. */
typedef struct Guess {
    float way[3];
    float better[3]; /* the displacement of the place in the second field that `way` leads to */
    float error;     /* how far the two differ */
} Guess;

static inline float difference(const float a[3], const float b[3]) {
    const float apart[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return sqrtf(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
}

UNROLLED Guess guess_for(const Morph *morph, int dim, float fraction, const float point[3],
                         const float way[3]) {
    Guess guess = {.way = {way[0], way[1], way[2]}};
    float end[3];
    for (int axis = 0; axis < 3; axis++) {
        end[axis] = point[axis] + (1 - fraction) * way[axis];
    }
    const Stencil at = stencil_at(&morph->to.box, dim, end);
    FOR_DIM (axis, dim) {
        guess.better[axis] = morph->seconds * interpolate(morph->velocities + axis, 3, &at, dim);
    }
    guess.error = difference(guess.way, guess.better);
    return guess;
}

static Guess try_way(const Morph *morph, float fraction, const float point[3], const float way[3]) {
    return morph->dim == 2 ? guess_for(morph, 2, fraction, point, way)
                           : guess_for(morph, 3, fraction, point, way);
}

static Guess refined(const Morph *morph, float fraction, const float point[3], Guess guess) {
    for (int k = 1; k < MORPH_ITERATIONS && guess.error > SAME_WAY * morph->spacing; k++) {
        guess = try_way(morph, fraction, point, guess.better);
    }
    return guess;
}

/* Finds the solutions at a point, and returns their number. The first must hold a guess. */
static int solve_for_ways(const Morph *morph, float fraction, const float point[3],
                          Guess solutions[2]) {
    solutions[0] = refined(morph, fraction, point, solutions[0]);
    const int32_t sweeper = sweeper_at(morph, point);
    if (sweeper < 0) {
        return 1;
    }
    const float *velocity = morph->velocities + 3 * (ptrdiff_t)sweeper;
    const float way[3] = {morph->seconds * velocity[0], morph->seconds * velocity[1],
                          morph->dim == 3 ? morph->seconds * velocity[2] : 0};
    if (difference(way, solutions[0].better) < morph->spacing / 2) {
        return 1;
    }
    solutions[1] = refined(morph, fraction, point, try_way(morph, fraction, point, way));
    return 2;
}

/* In the second field, at the place that a guess leads to. */
static float end_distance(const Morph *morph, float fraction, const float point[3],
                          const Guess *guess) {
    float end[3];
    for (int axis = 0; axis < 3; axis++) {
        end[axis] = point[axis] + (1 - fraction) * guess->way[axis];
    }
    return field_distance(&morph->to, morph->dim, end);
}

/* A guess that has not converged may join two parts that have nothing to do with each other. Its
 * error counts against it, except at the ends, where the displacement has no effect. */
static float distance_by(const Morph *morph, float fraction, const float point[3],
                         const Guess *guess) {
    float start[3];
    for (int axis = 0; axis < 3; axis++) {
        start[axis] = point[axis] - fraction * guess->way[axis];
    }
    const float doubt = guess->error - SAME_WAY * morph->spacing;
    return mix(field_distance(&morph->from, morph->dim, start),
               end_distance(morph, fraction, point, guess), fraction) +
           (doubt > 0 ? 2 * fraction * (1 - fraction) * doubt : 0);
}

bool morph_is_swept(const Morph *morph, const float point[3]) {
    bool is_near = sweeper_at(morph, point) >= 0;
    for (int axis = 0; axis < 3; axis++) {
        is_near &= fabsf(point[axis]) < morph->swept.half[axis] + morph->margin;
    }
    return is_near;
}

float morph_distance(const Morph *morph, float fraction, const float point[3]) {
    if (!morph->velocities || !morph_is_swept(morph, point)) {
        return mix(field_distance(&morph->from, morph->dim, point),
                   field_distance(&morph->to, morph->dim, point), fraction);
    }
    Guess solutions[2];
    solutions[0] = try_way(morph, fraction, point, (float[3]){0});
    const int count = solve_for_ways(morph, fraction, point, solutions);
    const float first = distance_by(morph, fraction, point, &solutions[0]);
    const float second = count > 1 ? distance_by(morph, fraction, point, &solutions[1]) : first;
    return first < second ? first : second;
}

void morph_displacement(const Morph *morph, float fraction, const float point[3], float way[3]) {
    Guess solutions[2];
    const Guess *nearest = &solutions[0];
    solutions[0] = try_way(morph, fraction, point, (float[3]){0});
    if (fraction < 1 && solve_for_ways(morph, fraction, point, solutions) > 1 &&
        end_distance(morph, fraction, point, &solutions[1]) + solutions[1].error <
            end_distance(morph, fraction, point, &solutions[0]) + solutions[0].error) {
        nearest = &solutions[1];
    }
    for (int axis = 0; axis < 3; axis++) {
        way[axis] = nearest->better[axis];
    }
}
