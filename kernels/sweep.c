/* Split advection of the velocity: dq/dt + u dq/dx = 0, along one axis at a time.
 *
 *   path   the speed along the axis at which a straight trace ends in the right place
 *   sweep  q'(x) = q(x - path dt), from a cubic through the four nodes round that point
 *
 * The path lies on the faces across the axis, and q on any faces. Both kernels read ghosts one node
 * out. */
#include "kernels/resample.h"

/* Four times a field on the faces across `axis`, at the faces across `stagger`. */
INLINE vfloat sum_of_four_faces(const float *field, ptrdiff_t axis_stride,
                                ptrdiff_t stagger_stride) {
    const float *before = field - stagger_stride;
    return (load(field) + load(field + axis_stride)) + (load(before) + load(before + axis_stride));
}

/* Splitting traces along an axis from where the later sweeps' traces end, and from where the
 * earlier ones start. Both should be the midpoint. This is the difference that it makes to the
 * speed, and it lifts the scheme from first order in time to second. */
INLINE vfloat splitting_correction(const PathArgs *a, const Span *s, int axis, bool cut,
                                   ptrdiff_t i, const int32_t *links) {
    vfloat sum = splat(0);
    FOR_AXES (other) {
        if (other == axis) {
            continue;
        }
        const float *u = a->velocity[axis] + i;
        vfloat term = (load(u + s->stride[other]) - load(u - s->stride[other])) *
                      sum_of_four_faces(a->velocity[other] + i, s->stride[other], s->stride[axis]);
        if (cut) {
            const int both = LINK_BIT(axis, other, 0) | LINK_BIT(axis, other, 1);
            term = choose(has_bits(~load_int(links), both), splat(0), term);
        }
        sum = other > axis ? sum + term : sum - term;
    }
    const float largest = LARGEST_CROSS_SHIFT / a->along.dt_over_h;
    return vclamp(sum * (a->along.dt_over_h / 16), -largest, largest);
}

INLINE void path_rows(const PathArgs *a, const Span *s, int axis, bool cut) {
    const SweepAxis *along = &a->along;
    const Speeds to_midpoint = {
        .values = a->velocity[axis], .count = 1, .scale = -0.5f * along->dt_over_h};
    Samples samples;
    _Alignas(64) float speed[TILE_NODES];
    const Resampling job = {
        .field = a->velocity[axis], .order = LINEAR, .out = speed, .out_stride = TILE_WIDTH};
    FOR_TILES (along, tile) {
        find_samples(along, &a->limits, s, axis == 0, cut, tile, &to_midpoint, &samples);
        resample(along, s, tile, &samples, &job);
        for (int row = 0; row < tile.rows; row++) {
            const ptrdiff_t i = tile_index(s, tile, row);
            const int32_t *links =
                cut ? along->solids.links + solid_row(&along->solids, s->y + tile.row + row, s->z) +
                          s->x + tile.x
                    : NULL;
            for (int x = 0; x < tile.width; x += LANES) {
                const vfloat correction =
                    splitting_correction(a, s, axis, cut, i + x, cut ? links + x : NULL);
                store(a->path + i + x, load(speed + row * TILE_WIDTH + x) + correction,
                      tile.width - x);
            }
        }
    }
}

KERNEL(path, PathArgs) {
    FOR_AXES (axis) {
        if (axis == a->along.axis && s->cut) {
            path_rows(a, s, axis, true);
        } else if (axis == a->along.axis) {
            path_rows(a, s, axis, false);
        }
    }
}

/* On faces across another axis, the path's speed is the mean of the four faces round each. */
INLINE void find_sweep_samples(const SweepArgs *a, const Span *s, bool is_row, bool cut, Tile tile,
                               Samples *samples) {
    const SweepAxis *along = &a->along;
    if (a->limits.stagger == along->axis) {
        const Speeds own = {.values = a->path, .count = 1, .scale = -along->dt_over_h};
        find_samples(along, &a->limits, s, is_row, cut, tile, &own, samples);
    } else {
        const ptrdiff_t on = s->stride[along->axis];
        const ptrdiff_t back = -s->stride[a->limits.stagger];
        const Speeds mean = {.values = a->path,
                             .offset = {0, on, back, back + on},
                             .count = 4,
                             .scale = -along->dt_over_h / 4};
        find_samples(along, &a->limits, s, is_row, cut, tile, &mean, samples);
    }
}

KERNEL(sweep, SweepArgs) {
    Samples samples;
    FOR_TILES (&a->along, tile) {
        WITH_LINE_KIND(&a->along, find_sweep_samples(a, s, is_row, cut, tile, &samples));
        const Resampling job = {.field = a->in,
                                .order = CUBIC,
                                .out = a->out + tile_index(s, tile, 0),
                                .out_stride = s->stride[1],
                                .zeroes_tiny_values = a->along.axis == DIM - 1};
        resample(&a->along, s, tile, &samples, &job);
    }
}
