/* The distance to a sampled shape, rigid or deforming, at a vector of points.
 *
 * Each lane gets exactly the bits that shape.c and morph.c give for its point, so the operations
 * here are in their order. No sample outside a field is read. */
#include "kernels/stamp.h"

/* Where a vector of points lies among a field's samples, whose outermost ones are continued. */
typedef struct Stencils {
    vint first;   /* the lowest corner */
    vint step[3]; /* from a lower corner to the upper one; 0 at the last sample */
    vfloat weight[3];
} Stencils;

/* `position` is in spacings, from the first sample. */
INLINE Stencils stencils_at(const int counts[3], const vfloat position[3]) {
    Stencils stencils = {0};
    int32_t stride = 1;
    FOR_AXES (axis) {
        const int32_t last = counts[axis] - 1;
        const vfloat clamped = vclamp(position[axis], 0, (float)last);
        const vint rounded = to_int(clamped);
        const vint is_inner = rounded < last; /* a float may round a large `last` up */
        const vint below = (rounded & is_inner) | (last & ~is_inner);
        stencils.weight[axis] = clamped - to_float(below);
        stencils.step[axis] = stride & is_inner;
        stencils.first += below * stride;
        stride *= counts[axis];
    }
    return stencils;
}

/* Loads each lane's sample and the next along x. Where the samples are spaced as the nodes are,
 * they lie side by side. At the end of a row the pair before is loaded, and its second is used. */
INLINE void load_sample_pairs(const float *samples, vint index, vint step, vfloat pair[2]) {
    static const ptrdiff_t own_row[1] = {0};
    const vint from_lane = index + (step - 1) - LANE_INDEX;
    if (lane_bits(has_bits(from_lane ^ from_lane[0], ~0)) == 0) {
        pair[0] = load(samples + from_lane[0]);
        pair[1] = load(samples + from_lane[0] + 1);
    } else {
        int32_t offset[LANES];
        store_all(offset, (vfloat)from_lane);
        gather_pairs(samples, offset, own_row, 1, pair);
    }
    pair[0] = choose_by_bit(step, 0, pair[0], pair[1]);
}

/* The field must have at least two samples along x. */
INLINE void load_sample_corners(const float *samples, const Stencils *at, vfloat corner[CORNERS]) {
#pragma GCC unroll 4
    for (int c = 0; c < CORNERS; c += 2) {
        const vint index =
            at->first + (c & 2 ? at->step[1] : (vint){0}) + (c & 4 ? at->step[2] : (vint){0});
        load_sample_pairs(samples, index, at->step[0], corner + c);
    }
}

/* Outside its box, the way to the box and the way on from there count as perpendicular. */
INLINE vfloat continued_outside(vfloat sampled, const vfloat local[3], const float half[3]) {
    vfloat outside_squared = splat(0);
    FOR_AXES (axis) {
        const vfloat beyond = vmax(vabs(local[axis]) - half[axis], splat(0));
        outside_squared += beyond * beyond;
    }
    if (lane_bits(positive(outside_squared)) == 0) {
        return sampled;
    }
    const vfloat gap = vmax(sampled, splat(0));
    return choose(positive(outside_squared), vsqrt(outside_squared + gap * gap), sampled);
}

INLINE vfloat distance_to_samples(const Shape *shape, const vfloat local[3]) {
    vfloat position[3], corner[CORNERS];
    FOR_AXES (axis) {
        const float count = (float)shape->sample_counts[axis];
        position[axis] = (local[axis] / shape->half[axis] + 1) * 0.5f * count - 0.5f;
    }
    const Stencils at = stencils_at(shape->sample_counts, position);
    load_sample_corners(shape->samples, &at, corner);
#pragma GCC unroll 3
    for (int axis = DIM - 1; axis >= 0; axis--) {
#pragma GCC unroll 4
        for (int c = 0; c < 1 << axis; c++) {
            corner[c] = lerp(corner[c], corner[c + (1 << axis)], at.weight[axis]);
        }
    }
    return continued_outside(corner[0] * shape->sample_scale, local, shape->half) - shape->radius;
}

/* ---- Morphs --------------------------------------------------------------------------------- */

/* field_distance for a vector of points. */
static vfloat distance_in_field(const SampledField *field, const vfloat meters[3]) {
    const SampleBox *box = &field->box;
    vfloat local[3], position[3], corner[CORNERS];
    FOR_AXES (axis) {
        local[axis] = meters[axis] - box->center[axis];
        position[axis] = (local[axis] + box->half[axis]) * box->cells_per_meter[axis] - 0.5f;
    }
    const Stencils at = stencils_at(box->counts, position);
    load_sample_corners(field->distances, &at, corner);
    FOR_AXES (axis) {
#pragma GCC unroll 4
        for (int c = 0; c < CORNERS >> (axis + 1); c++) {
            corner[c] = lerp(corner[2 * c], corner[2 * c + 1], at.weight[axis]);
        }
    }
    return continued_outside(corner[0], local, box->half);
}

INLINE vint sweepers_at(const Morph *morph, const vfloat meters[3]) {
    const SampleBox *box = &morph->swept;
    vfloat position[3];
    FOR_AXES (axis) {
        position[axis] =
            (meters[axis] - box->center[axis] + box->half[axis]) * box->cells_per_meter[axis];
    }
    const vint cell = stencils_at(box->counts, position).first;
#define SWEEPER_OF_LANE(lane) morph->sweepers[cell[lane]]
    return (vint){EACH_LANE(SWEEPER_OF_LANE)};
}

/* Most points are clear of the shape, or take a blend. Only those that a fast part passes are
 * followed along their ways, one at a time. */
static vfloat distance_to_morph(const Shape *shape, const vfloat local[3], float limit) {
    const Morph *morph = shape->morph;
    const float cell_size = 1 / shape->sample_scale;
    const vfloat meters[3] = {local[0] * cell_size, local[1] * cell_size, local[2] * cell_size};
    const vint sweepers = morph->sweepers ? sweepers_at(morph, meters) : NO_SWEEPER + (vint){0};
    const bool may_skip = (limit + shape->radius) * cell_size <= morph->clearance;
    const vmask is_near = has_bits(may_skip ? sweepers != CLEAR_CELL : 1 + (vint){0}, ~0);
    if (lane_bits(is_near) == 0) {
        return splat(limit);
    }
    vfloat distance = lerp(distance_in_field(&morph->from, meters),
                           distance_in_field(&morph->to, meters), splat(shape->morph_fraction));
    for (unsigned swept = lane_bits(has_bits(sweepers >= 0, ~0)); swept; swept &= swept - 1) {
        const int lane = __builtin_ctz(swept);
        const float point[3] = {meters[0][lane], meters[1][lane], meters[2][lane]};
        distance[lane] = morph_distance(morph, shape->morph_fraction, point);
    }
    return choose(is_near, distance * shape->sample_scale - shape->radius, splat(limit));
}

static bool has_pairs_along_x(const Shape *shape) {
    const Morph *morph = shape->morph;
    return morph ? morph->from.box.counts[0] > 1 && morph->to.box.counts[0] > 1
                 : shape->sample_counts[0] > 1;
}

vfloat BUILT(sampled_distance)(const Shape *shape, const vfloat point[3], float limit) {
    if (!has_pairs_along_x(shape)) {
        vfloat distance = splat(0);
        for (int lane = 0; lane < LANES; lane++) {
            const float lane_point[3] = {point[0][lane], point[1][lane], point[2][lane]};
            distance[lane] = shape_distance(shape, DIM, lane_point);
        }
        return distance;
    }
    vfloat local[3];
    to_local(shape, point, local);
    return shape->morph ? distance_to_morph(shape, local, limit)
                        : distance_to_samples(shape, local);
}
