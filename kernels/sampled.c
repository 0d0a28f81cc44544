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

/* The index of the corner with this number, which is the lower one along x. */
INLINE vint row_of_corner(const Stencils *at, int c) {
    return at->first + (c & 2 ? at->step[1] : (vint){0}) + (c & 4 ? at->step[2] : (vint){0});
}

/* The field must have at least two samples along x. */
INLINE void load_sample_corners(const float *samples, const Stencils *at, vfloat corner[CORNERS]) {
#pragma GCC unroll 4
    for (int c = 0; c < CORNERS; c += 2) {
        load_sample_pairs(samples, row_of_corner(at, c), at->step[0], corner + c);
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

/* These follow morph.c, which explains the method. A set of lanes is a vint that is -1 in them. */

INLINE bool has_any_lane(vint lanes) {
    return lane_bits(has_bits(lanes, 1)) != 0;
}

INLINE vfloat in_lanes(vint lanes, vfloat yes, vfloat no) {
    return choose_by_bit(lanes, 0, yes, no);
}

/* `local` is set to the points from the box's centre. */
INLINE Stencils stencils_in_box(const SampleBox *box, const vfloat meters[3], vfloat local[3]) {
    vfloat position[3];
    FOR_AXES (axis) {
        local[axis] = meters[axis] - box->center[axis];
        position[axis] = (local[axis] + box->half[axis]) * box->cells_per_meter[axis] - 0.5f;
    }
    return stencils_at(box->counts, position);
}

INLINE vfloat blend_along_x_first(const vfloat corner[CORNERS], const Stencils *at) {
    vfloat plane[2];
    for (int z = 0; z < CORNERS / 4; z++) {
        plane[z] = lerp(lerp(corner[4 * z], corner[4 * z + 1], at->weight[0]),
                        lerp(corner[4 * z + 2], corner[4 * z + 3], at->weight[0]), at->weight[1]);
    }
    return DIM == 2 ? plane[0] : lerp(plane[0], plane[DIM - 2], at->weight[2]);
}

static vfloat distance_in_field(const SampledField *field, const vfloat meters[3]) {
    vfloat local[3], corner[CORNERS];
    const Stencils at = stencils_in_box(&field->box, meters, local);
    load_sample_corners(field->distances, &at, corner);
    return continued_outside(blend_along_x_first(corner, &at), local, field->box.half);
}

/* The velocities of two samples along x are three pairs of floats in a row. */
INLINE void displacements_at(const Morph *morph, const vfloat meters[3], vfloat way[3]) {
    static const ptrdiff_t pairs[3] = {0, 2, 4};
    vfloat local[3], corner[3][CORNERS];
    const Stencils at = stencils_in_box(&morph->to.box, meters, local);
    for (int c = 0; c < CORNERS; c += 2) {
        int32_t offset[LANES];
        vfloat both[6];
        store_all(offset, (vfloat)(3 * (row_of_corner(&at, c) + at.step[0] - 1) - LANE_INDEX));
        gather_pairs(morph->velocities, offset, pairs, 3, both);
        FOR_AXES (axis) {
            corner[axis][c] = choose_by_bit(at.step[0], 0, both[axis], both[3 + axis]);
            corner[axis][c + 1] = both[3 + axis];
        }
    }
    FOR_AXES (axis) {
        way[axis] = morph->seconds * blend_along_x_first(corner[axis], &at);
    }
}

INLINE vfloat length_between(const vfloat a[3], const vfloat b[3]) {
    vfloat squared = splat(0);
    FOR_AXES (axis) {
        squared += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    }
    return vsqrt(squared);
}

/* Refines a guess at the displacement in some lanes, and returns the distance that it gives there.
 * `better` is set to the next guess. */
static vfloat distance_by_way(const Morph *morph, float fraction, const vfloat point[3], vint lanes,
                              vfloat way[3], vfloat better[3]) {
    const float same_way = SAME_WAY * morph->spacing;
    vfloat start[3], end[3], error;
    for (int tries = 1;; tries++) {
        FOR_AXES (axis) {
            end[axis] = point[axis] + (1 - fraction) * way[axis];
        }
        displacements_at(morph, end, better);
        error = length_between(way, better);
        const vint unsettled = lanes & (error > same_way);
        if (tries == MORPH_ITERATIONS || !has_any_lane(unsettled)) {
            break;
        }
        FOR_AXES (axis) {
            way[axis] = in_lanes(unsettled, better[axis], way[axis]);
        }
    }
    FOR_AXES (axis) {
        start[axis] = point[axis] - fraction * way[axis];
    }
    const vfloat doubt = vmax(error - same_way, splat(0));
    return lerp(distance_in_field(&morph->from, start), distance_in_field(&morph->to, end),
                splat(fraction)) +
           2 * fraction * (1 - fraction) * doubt;
}

/* For the lanes that are swept. */
static vfloat distance_where_swept(const Morph *morph, float fraction, const vfloat point[3],
                                   vint swept, vint sweepers) {
    vfloat way[3] = {0}, better[3];
    const vfloat first = distance_by_way(morph, fraction, point, swept, way, better);
    const vint index = 3 * (sweepers & swept);
    FOR_AXES (axis) {
#define VELOCITY_OF_LANE(lane) morph->velocities[index[lane] + axis]
        way[axis] = morph->seconds * (vfloat){EACH_LANE(VELOCITY_OF_LANE)};
    }
    const vint has_second = swept & (length_between(way, better) >= morph->spacing / 2);
    if (!has_any_lane(has_second)) {
        return first;
    }
    const vfloat second = distance_by_way(morph, fraction, point, has_second, way, better);
    return in_lanes(has_second, vmin(first, second), first);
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
 * followed along their ways. */
static vfloat distance_to_morph(const Shape *shape, const vfloat local[3], float limit) {
    const Morph *morph = shape->morph;
    const float fraction = shape->morph_fraction;
    const float cell_size = 1 / shape->sample_scale;
    const vfloat meters[3] = {local[0] * cell_size, local[1] * cell_size, local[2] * cell_size};
    const vint sweepers = morph->sweepers ? sweepers_at(morph, meters) : NO_SWEEPER + (vint){0};
    const bool may_skip = (limit + shape->radius) * cell_size <= morph->clearance;
    const vint clear = may_skip ? sweepers == CLEAR_CELL : (vint){0};
    vint swept = sweepers >= 0;
    FOR_AXES (axis) {
        swept &= vabs(meters[axis]) < morph->swept.half[axis] + morph->margin;
    }
    vfloat distance = splat(0);
    if (has_any_lane(~(clear | swept))) {
        distance = lerp(distance_in_field(&morph->from, meters),
                        distance_in_field(&morph->to, meters), splat(fraction));
    }
    if (has_any_lane(swept)) {
        const vfloat moved = distance_where_swept(morph, fraction, meters, swept, sweepers);
        distance = in_lanes(swept, moved, distance);
    }
    return in_lanes(clear, splat(limit), distance * shape->sample_scale - shape->radius);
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
