/* Surface tension of one liquid. Each of these reads the ghosts, corners included.
 *
 *   smooth_level_set  weights of 1/4, 1/2 and 1/4 along each axis
 *   curvature         div n at the centres beside the surface, with unit normals n at their corners
 *   pressure_jump     u += coefficient / open times the jump in pressure across the face */
#include "kernels/flip/family.h"

/* Cells. Further out a level set comes from a first-order scheme, whose errors follow the grid. */
#define TRUSTED_BAND 1.5f

/* Added to a squared gradient, so that the normal is zero where a level set is flat. */
#define LEAST_SQUARED_SLOPE 1e-6f

/* Smoothing moves a surface by its curvature times half the variance (Merriman, Bence and Osher,
 * 1992). That is a noisy measure, but it sees teeth one cell wide, which div n does not. Without
 * this share of it they grow until a drop bursts, and with twice as much a drop starts to wander.
 */
#define SHARE_OF_SHIFT 0.05f

/* A drop of a few cells needs more to hold together. This is the share at LARGEST_CURVATURE. */
#define SHARE_WHEN_TIGHT 0.2f

/* Per cell: that of a drop 2.5 cells in radius. The errors in a smaller one's would drive it about
 * like a rocket, while an even curvature has no net force. */
#define LARGEST_CURVATURE ((DIM - 1) / 2.5f)

/* The rows of a cell's neighbours, and its own. */
enum { ROWS_ROUND = DIM == 3 ? 9 : 3 };

#define FOR_ROWS_ROUND(r) _Pragma("GCC unroll 9") for (int r = 0; r < ROWS_ROUND; r++)

INLINE ptrdiff_t row_round(const Span *s, int r) {
    return (r % 3 - 1) * s->stride[1] + (DIM == 3 ? r / 3 - 1 : 0) * s->stride[2];
}

INLINE vfloat trusted_level(const float *level_set) {
    return vclamp(load(level_set), -TRUSTED_BAND, TRUSTED_BAND);
}

INLINE vfloat binomial(vfloat before, vfloat own, vfloat after) {
    return 0.25f * (before + after) + 0.5f * own;
}

KERNEL(smooth_level_set, CurvatureArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat mean[ROWS_ROUND];
            FOR_ROWS_ROUND (r) {
                const float *in = a->in + i + row_round(s, r);
                mean[r] = binomial(trusted_level(in - 1), trusted_level(in), trusted_level(in + 1));
            }
            for (int r = 0; r < ROWS_ROUND; r += 3) {
                mean[r / 3] = binomial(mean[r], mean[r + 1], mean[r + 2]);
            }
            store(a->out + i, DIM == 3 ? binomial(mean[0], mean[1], mean[2]) : mean[0], n);
        }
    }
}

INLINE ptrdiff_t corner_offset(const Span *s, int corner) {
    return (corner & 1) + (corner >> 1 & 1) * s->stride[1] + (corner >> 2) * s->stride[2];
}

/* The unit normal at one corner of a cell, summed over the axes with the signs that point out. */
INLINE vfloat outward_normal(const float *level_set, const Span *s, int corner) {
    const float *lowest = level_set + corner_offset(s, corner) - corner_offset(s, CORNERS - 1);
    vfloat slope[DIM] = {{0}};
    FOR_CORNERS (c) {
        const vfloat level = load(lowest + corner_offset(s, c));
        FOR_AXES (axis) {
            slope[axis] += c >> axis & 1 ? level : -level;
        }
    }
    vfloat squares = splat(LEAST_SQUARED_SLOPE);
    vfloat outward = splat(0);
    FOR_AXES (axis) {
        squares += slope[axis] * slope[axis];
        outward += corner >> axis & 1 ? slope[axis] : -slope[axis];
    }
    return outward / vsqrt(squares);
}

INLINE vfloat curvature_at(const CurvatureArgs *a, const Span *s, ptrdiff_t i) {
    vfloat outflow = splat(0);
    for (int corner = 0; corner < CORNERS; corner++) {
        outflow += outward_normal(a->in + i, s, corner);
    }
    const vfloat tightness = vclamp(outflow * (2.0f / CORNERS / LARGEST_CURVATURE), -1, 1);
    const vfloat by_shift = (load(a->in + i) - load(a->level_set + i)) * (2 / a->variance);
    const vfloat share =
        lerp(splat(SHARE_OF_SHIFT), splat(SHARE_WHEN_TIGHT), tightness * tightness);
    return lerp(tightness * LARGEST_CURVATURE, by_shift, share);
}

/* Cells that are not beside the surface get zero. */
KERNEL(curvature, CurvatureArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vmask is_near = less(vabs(load(a->level_set + i)), splat(TRUSTED_BAND));
            const vfloat curvature = any_of_first(is_near, n) ? curvature_at(a, s, i) : splat(0);
            store(a->out + i, choose(is_near, curvature, splat(0)), n);
        }
    }
}

KERNEL(pressure_jump, JumpArgs) {
    const Gradient *of = &a->curvature;
    const ptrdiff_t back = s->stride[of->axis];
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&of->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat below = load(a->level_set + i - back);
            const vfloat above = load(a->level_set + i);
            const vmask is_crossed = is_negative(below) ^ is_negative(above);
            if (any_of_first(is_crossed, n)) {
                const vfloat crossing = below / choose(is_crossed, below - above, splat(1));
                const vfloat curvature =
                    lerp(load(of->potential + i - back), load(of->potential + i), crossing);
                const vfloat jump = choose(is_negative(above), curvature, -curvature) * a->speed;
                const vfloat velocity = load(a->velocity + i);
                const vfloat pushed = velocity + push_of(of, s, i, to_solids, jump);
                store(a->velocity + i, choose(is_crossed, pushed, velocity), n);
            }
        }
    }
}
