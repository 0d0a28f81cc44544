/* Split advection of the velocity: dq/dt + u dq/dx = 0, along one axis at a time.
 *
 *   path   the speed along the axis at which a straight trace ends in the right place
 *   sweep  q'(x) = q(x - path dt), from a cubic through the four nodes round that point
 *
 * The path lies on the faces across the axis, and q on any faces. Both kernels read ghosts one node
 * out. */
#include "kernels/resample.h"

/* The correction for the splitting is a Taylor series, which only holds for short steps. So it may
 * move a trace by no more than this many cells. With no bound, a vortex at CFL 8 loses 58% of its
 * energy in 128 steps, and with this one 21%. */
#define LARGEST_CROSS_SHIFT 0.1f

/* Loops over one of the span's rows a chunk at a time, with `x` counted from the span's start. */
#define FOR_CHUNKS(x, count) \
    for (int x = 0, count; \
         count = s->width - x < SHIFT_CHUNK ? s->width - x : SHIFT_CHUNK, count > 0; \
         x += SHIFT_CHUNK)

/* Four times a field on the faces across `axis`, at the faces across `stagger`. */
INLINE vfloat sum_of_four_faces(const float *field, ptrdiff_t axis_stride,
                                ptrdiff_t stagger_stride) {
    const float *before = field - stagger_stride;
    return (load(field) + load(field + axis_stride)) + (load(before) + load(before + axis_stride));
}

/* Splitting traces along an axis from where the later sweeps' traces end, and from where the
 * earlier ones start. Both should be the midpoint. This is the difference that it makes to the
 * speed, and it lifts the scheme from first order in time to second. */
INLINE vfloat splitting_correction(const PathArgs *a, const Span *s, const Line *line, int axis,
                                   bool cut, ptrdiff_t i) {
    const Solids *solids = &a->along.solids;
    vfloat sum = splat(0);
    FOR_AXES (other) {
        if (other == axis) {
            continue;
        }
        const float *u = a->velocity[axis] + i;
        vfloat term = (load(u + s->stride[other]) - load(u - s->stride[other])) *
                      sum_of_four_faces(a->velocity[other] + i, s->stride[other], s->stride[axis]);
        if (cut) {
            const vint links =
                load_int(solids->links + solid_row(solids, line->at[1], line->at[2]) + line->at[0]);
            const int both = LINK_BIT(axis, other, 0) | LINK_BIT(axis, other, 1);
            term = choose(has_bits(~links, both), splat(0), term);
        }
        sum = other > axis ? sum + term : sum - term;
    }
    const float largest = LARGEST_CROSS_SHIFT / a->along.dt_over_h;
    return vclamp(sum * (a->along.dt_over_h / 16), -largest, largest);
}

INLINE void path_rows(const PathArgs *a, const Span *s, int axis, bool cut) {
    const float *u = a->velocity[axis];
    Shifts to_midpoint;
    _Alignas(64) float speed[SHIFT_CHUNK];
    FOR_ROWS (row) {
        FOR_CHUNKS(x, count) {
            const ptrdiff_t i = row_start(s, row) + x;
            Line line = line_at(&a->along, s, axis == 0, row, s->x + x);
            find_shifts(&a->along, &a->limits, line, cut, count, u + i, NULL, 1,
                        -0.5f * a->along.dt_over_h, &to_midpoint);
            const int whole_vectors = (count + LANES - 1) / LANES * LANES;
            resample(&a->along, &line, &to_midpoint, u, LINEAR, whole_vectors, speed);
            for (int k = 0; k < count; k += LANES) {
                const vfloat correction = splitting_correction(a, s, &line, axis, cut, i + k);
                store(a->path + i + k, load(speed + k) + correction, count - k);
                line = next_vector(line);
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
INLINE void find_sweep_shifts(const SweepArgs *a, const Span *s, int row, int x, int count,
                              bool is_row, bool cut, Shifts *shifts) {
    const Line line = line_at(&a->along, s, is_row, row, s->x + x);
    const float *path = a->path + row_start(s, row) + x;
    const float scale = -a->along.dt_over_h;
    if (a->limits.stagger == a->along.axis) {
        find_shifts(&a->along, &a->limits, line, cut, count, path, NULL, 1, scale, shifts);
    } else {
        const ptrdiff_t back = -s->stride[a->limits.stagger];
        const ptrdiff_t faces[4] = {0, line.stride, back, back + line.stride};
        find_shifts(&a->along, &a->limits, line, cut, count, path, faces, 4, scale / 4, shifts);
    }
}

KERNEL(sweep, SweepArgs) {
    Shifts shifts;
    FOR_ROWS (row) {
        FOR_CHUNKS(x, count) {
            WITH_LINE_KIND(&a->along, find_sweep_shifts(a, s, row, x, count, is_row, cut, &shifts));
            const Line line = line_at(&a->along, s, a->along.axis == 0, row, s->x + x);
            resample(&a->along, &line, &shifts, a->in, CUBIC, count,
                     a->out + row_start(s, row) + x);
        }
    }
}
